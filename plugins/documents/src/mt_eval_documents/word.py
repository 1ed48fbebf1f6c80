"""Word files. Paragraphs change inside their XML, and every other part is copied."""

import io
import re
import zipfile
import zlib
from collections import Counter
from pathlib import Path

from lxml import etree

from mt_eval_documents.word_links import FieldLink, wrap_links
from mt_eval_documents.word_text import Stretch, stretches
from mt_eval_harness.documents import Passage
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_bytes
from mt_eval_harness.limits import check_parts
from mt_eval_harness.tables import unzipped
from mt_eval_harness.text import counted, short_list

_WITH_TEXT = {
    "document.main": "",
    "header": " of a header",
    "footer": " of a footer",
    "footnotes": " of the footnotes",
    "endnotes": " of the endnotes",
}
"""What a place in such a part ends in, by the end of the part's content type."""
_MAIN = "document.main+xml"
_MOST_PARTS = 2_000_000  # a book of a thousand pages has under half of that
_SKIPPED_PARTS = {"chart": "chart", "diagramData": "SmartArt diagram"}
_SKIPPED_ELEMENTS = {
    "commentReference": "comment",
    "del": "tracked deletion",
    "fldSimple": "field",
    "oMath": "equation",
    "altChunk": "embedded document",
}


class WordFile:
    def __init__(self, path: Path) -> None:
        self._trees: dict[str, etree._Element] = {}
        self._stretches: list[Stretch] = []
        self._flattened: list[str] = []
        self._parts = 0
        self._links: list[FieldLink] = []
        self._skipped: Counter[str] = Counter()
        self.passages: list[Passage] = []
        try:
            with zipfile.ZipFile(io.BytesIO(read_bytes(path))) as archive:
                self._members = {own[0].filename: own for own in unzipped(path, archive)}
            self._read_parts(path)
        except (zipfile.BadZipFile, zlib.error, KeyError, RuntimeError, EOFError):
            raise _not_word(path) from None

    def _read_parts(self, path: Path) -> None:
        parts = self._parts_by_type(path)
        if not any(kind.endswith(_MAIN) for _, kind in parts):
            raise _not_word(path)
        for ending, name in _SKIPPED_PARTS.items():
            self._skipped[name] += sum(kind.endswith(f".{ending}+xml") for _, kind in parts)
        for ending, where in _WITH_TEXT.items():
            for name, kind in parts:
                if kind.endswith(f".{ending}+xml"):
                    self._trees[name] = self._parsed(path, name)
                    self._read(self._trees[name], where)

    def _parts_by_type(self, path: Path) -> list[tuple[str, str]]:
        """.NET gives the main part no type of its own, but makes its type the default for XML."""
        types = self._parsed(path, "[Content_Types].xml")
        stored = {name.replace("\\", "/").lower(): name for name in self._members}
        kinds = {e.get("PartName", ""): e.get("ContentType", "") for e in types.iter("{*}Override")}
        default = (e.get("ContentType", "") for e in types.iter("{*}Default"))
        if main := next((kind for kind in default if kind.endswith(_MAIN)), None):
            for link in self._parsed(path, stored["_rels/.rels"]):
                if link.get("Type", "").endswith("/officeDocument"):
                    kinds.setdefault("/" + link.get("Target", "").lstrip("/"), main)
        found = ((stored.get(name.lstrip("/").lower()), kind) for name, kind in kinds.items())
        return [(name, kind) for name, kind in found if name]

    def _parsed(self, path: Path, name: str) -> etree._Element:
        xml = self._members[name][1]
        self._parts += xml.count(b"<") - xml.count(b"</") + xml.count(b"=")
        check_parts(path, self._parts, "tags and attributes", _MOST_PARTS)
        try:
            parser = etree.XMLParser(resolve_entities=False)
            return etree.fromstring(xml, parser)
        except etree.XMLSyntaxError as error:
            raise InputError(
                f"{path} is damaged in {name}, line {error.lineno}: {error.msg}. Open it in Word, "
                "and save it again."
            ) from None

    def _read(self, root: etree._Element, where: str) -> None:
        word = f"{{{etree.QName(root).namespace}}}"
        self._links += wrap_links(root)
        for tag, name in _SKIPPED_ELEMENTS.items():
            self._skipped[name] += sum(1 for _ in root.iter(f"{{*}}{tag}"))
        marks = root.iter(f"{word}fldChar")
        self._skipped["field"] += sum(mark.get(f"{word}fldCharType") == "begin" for mark in marks)
        described = (element.get("descr") for element in root.iter("{*}docPr"))
        self._skipped["picture description"] += sum(map(bool, described))
        paragraphs = [list(stretches(paragraph)) for paragraph in list(root.iter(f"{word}p"))]
        for number, own in enumerate(filter(None, paragraphs), 1):
            for stretch in own:
                place = f"Paragraph {number}{where}"
                self._stretches.append(stretch)
                self.passages.append(Passage(stretch.text, place, "prose", False, stretch.plain))

    def put(self, position: int, translation: str) -> None:
        passage = self.passages[position]
        if re.search("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", translation):
            raise ValueError("It holds a control character, which Word does not allow.")
        if translation != passage.text and not self._stretches[position].write(translation):
            self._flattened.append(passage.place.lower())

    def content(self) -> bytes:
        while self._links:
            self._links.pop().unwrap()
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w") as archive:
            for name, (member, content) in self._members.items():
                if name in self._trees:
                    tree = self._trees[name].getroottree()
                    content = etree.tostring(tree, encoding="UTF-8", standalone=True)
                archive.writestr(member, content)
        return data.getvalue()

    @property
    def notes(self) -> list[str]:
        skipped = ", ".join(counted(count, name) for name, count in (+self._skipped).items())
        flattened = (
            f"Flattened {counted(len(self._flattened), 'paragraph')} to one style, since the "
            f"translation lost the marks of the others: {short_list(self._flattened, 10)}."
        )
        return [flattened] * bool(self._flattened) + [f"Skipped {skipped}."] * bool(skipped)


def _not_word(path: Path) -> InputError:
    return InputError(
        f"{path} is not a Word file, or is damaged or locked with a password. Open it in Word, and "
        "save it as .docx with no password."
    )
