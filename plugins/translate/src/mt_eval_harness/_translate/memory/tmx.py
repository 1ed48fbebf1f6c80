"""A memory as TMX 1.4, for other tools."""

from datetime import UTC
from pathlib import Path
from xml.etree import ElementTree

from mt_eval_harness._translate.memory.table import Memory, as_xml_text
from mt_eval_harness._version import __version__
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_start, write_bytes
from mt_eval_harness.language import html_attributes
from mt_eval_harness.sharing import check_writable, strictest
from mt_eval_harness.text import counted

_TOOL = "mt-eval"
_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def check_destination(path: Path) -> None:
    if path.suffix.lower() != ".tmx":
        raise InputError(f"--tmx {path} must end in .tmx.")
    if path.exists() and f'creationtool="{_TOOL}"'.encode() not in read_start(path, 1000):
        raise InputError(f"{path} exists, and another tool wrote it. Choose another name.")


def write_tmx(memory: Memory, path: Path, locales: list[str | None], may_leave: bool) -> str:
    """Gives what to tell the user. Other tools may train on it, so barred rows stay out."""
    check_writable(memory.sharing, path, may_leave)
    newest = list(memory.newest().values())
    rows = [row for row in newest if row.may_train]
    sides = {
        side: html_attributes(locale, [row[side] for row in rows])["lang"]
        for side, locale in zip(("source", "reference"), locales, strict=True)
    }
    root = ElementTree.Element("tmx", version="1.4")
    about = {"creationtool": _TOOL, "creationtoolversion": __version__, "o-tmf": _TOOL}
    about |= {"segtype": "sentence", "datatype": "plaintext", "adminlang": "en"}
    header = ElementTree.SubElement(root, "header", about, srclang=sides["source"])
    ElementTree.SubElement(header, "note").text = f'sharing = "{strictest([memory.sharing])}"'
    body = ElementTree.SubElement(root, "body")
    for row in rows:
        unit = ElementTree.SubElement(body, "tu")
        if time := memory.time_of(row):
            unit.set("changedate", f"{time.astimezone(UTC):%Y%m%dT%H%M%SZ}")
        if row["may_credit"].lower() == "yes":
            unit.set("changeid", as_xml_text(row["approved_by"]))
        for side, tag in sides.items():
            variant = ElementTree.SubElement(unit, "tuv", {_LANG: tag})
            ElementTree.SubElement(variant, "seg").text = as_xml_text(row[side])
    ElementTree.indent(root)
    write_bytes(path, ElementTree.tostring(root, encoding="utf-8", xml_declaration=True))
    barred = len(newest) - len(rows)
    left = f" It leaves out {barred:,} that may not be trained on." if barred else ""
    return f"Wrote {path}, with {counted(len(rows), 'sentence')}.{left}"
