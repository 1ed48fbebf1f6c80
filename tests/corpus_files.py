"""Writing pairs in each format, as the programs that people use would."""

import csv
import io
import json
import xml.etree.ElementTree as ET
from pathlib import Path

import openpyxl

from support import write


def delimited(rows, delimiter=",", **options):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter, **options).writerows(rows)
    return out.getvalue()


def workbook(name, *sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    book.save(name)
    return name


def po(pairs, language="crk"):
    def quoted(text):
        return '"' + text.translate({92: r"\\", 34: r"\"", 10: r"\n", 9: r"\t"}) + '"'

    head = f'msgid ""\nmsgstr ""\n"Language: {language}\\n"\n\n'
    return head + "".join(f"msgid {quoted(s)}\nmsgstr {quoted(t)}\n\n" for s, t in pairs)


def tmx(pairs):
    root = ET.Element("tmx", version="1.4")
    ET.SubElement(root, "header", srclang="en")
    body = ET.SubElement(root, "body")
    for pair in pairs:
        unit = ET.SubElement(body, "tu")
        for language, text in zip(("crk", "en"), pair[::-1], strict=True):
            ET.SubElement(ET.SubElement(unit, "tuv", {"xml:lang": language}), "seg").text = text
    return '<?xml version="1.0"?><!DOCTYPE tmx SYSTEM "tmx14.dtd">' + ET.tostring(root, "unicode")


def xliff(pairs, version):
    root = ET.Element("xliff", xmlns=f"urn:oasis:names:tc:xliff:document:{version}")
    file = ET.SubElement(root, "file", {"source-language": "en", "target-language": "crk"})
    if version == "2.0":
        root.attrib |= {"srcLang": "en", "trgLang": "crk"}
    for number, pair in enumerate(pairs):
        unit = ET.SubElement(file, "unit" if version == "2.0" else "trans-unit", id=str(number))
        part = ET.SubElement(unit, "segment") if version == "2.0" else unit
        for tag, text in zip(("source", "target"), pair, strict=True):
            ET.SubElement(part, tag).text = text
    return ET.tostring(root, "unicode")


def every_format(pairs):
    records = [{"source": source, "reference": reference} for source, reference in pairs]
    rows = [("source", "reference"), *pairs]
    texts = {
        "a.json": json.dumps({"entries": records}),
        "a.jsonl": "\n".join(json.dumps(record, ensure_ascii=False) for record in records),
        "comma.csv": delimited(rows),
        "semicolon.csv": delimited(rows, ";"),
        "quoted.tsv": delimited(rows, "\t", quoting=csv.QUOTE_ALL),
        "excel.txt": delimited(rows, "\t").encode("utf-16"),
        "a.po": po(pairs),
        "a.tmx": tmx(pairs),
        "one.xlf": xliff(pairs, "1.2"),
        "two.xliff": xliff(pairs, "2.0"),
    }
    return [Path(write(name, text)) for name, text in texts.items()] + [
        Path(workbook("a.xlsx", rows))
    ]
