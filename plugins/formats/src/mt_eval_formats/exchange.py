"""TMX and XLIFF, the XML in which translation tools exchange their work."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_bytes
from mt_eval_harness.language import language_code
from mt_eval_harness.limits import check_depth
from mt_eval_harness.tables import Row, Table
from mt_eval_harness.text import counted, short_list

_COLUMNS = ["id", "source", "reference"]
_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_UNREVIEWED = ("new", "needs-translation", "initial")


class Exchange:
    """Translation memories (TMX), and XLIFF 1.2 and 2."""

    suffixes = (".tmx", ".xlf", ".xliff", ".sdlxliff", ".xml")

    def read(self, path: Path, config: RunConfig) -> Table:
        root = _parse(path)
        if root.tag == "tmx":
            return _tmx(path, root, config)
        if root.tag == "xliff":
            return _xliff(path, root)
        raise InputError(f"{path} is XML, but neither TMX nor XLIFF. Export it as one of those.")


def _parse(path: Path) -> Element:
    """The tree, with namespaces taken off its tags. Entities that a file defines are refused."""
    from defusedxml import DefusedXmlException, ElementTree

    depth = 0
    try:
        for event, element in ElementTree.iterparse(io.BytesIO(read_bytes(path)), ("start", "end")):
            element.tag = element.tag.rpartition("}")[2]
            depth += 1 if event == "start" else -1
            check_depth(path, depth)
    except DefusedXmlException:
        raise InputError(
            f"{path} defines XML entities, which are never expanded. Remove them."
        ) from None
    except (ParseError, ValueError, LookupError) as error:
        raise InputError(f"{path} is not valid XML: {error}. Fix it there.") from None
    root: Element = element
    return root


def _text(element: Element | None) -> str:
    """With each inline code as the text that it stands for, where the file gives that."""
    if element is None:
        return ""
    code = element.get("equiv-text") or element.get("equiv") or element.get("disp") or ""
    inner = (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)
    return inner or code


def _tmx(path: Path, root: Element, config: RunConfig) -> Table:
    units = [
        [
            (tuv.get(_XML_LANG) or tuv.get("lang") or "", _text(tuv.find("seg")))
            for tuv in unit.findall("tuv")
        ]
        for unit in root.iter("tu")
    ]
    present = list(dict.fromkeys(locale for unit in units for locale, _ in unit))
    if not present:
        return Table(path, _COLUMNS, [])
    declared = next((header.get("srclang") for header in root.iter("header")), None)
    sources = _matching(
        path, present, config.source_locale or (None if declared == "*all*" else declared), "source"
    )
    targets = _matching(
        path, [x for x in present if x not in sources], config.target_locale, "target"
    )
    rows = [
        {
            "id": element.get("tuid"),
            "source": next((text for locale, text in unit if locale in sources), ""),
            "reference": [text for locale, text in unit if locale in targets],
        }
        for element, unit in zip(root.iter("tu"), units, strict=True)
    ]
    return _table(path, rows, sources[0], next(iter(targets), None), [])


def _matching(path: Path, present: list[str], wanted: str | None, side: str) -> list[str]:
    """The file's tags for one side: the very tag that is wanted, or else those of its language."""
    if wanted is None and len({locale.lower() for locale in present}) <= 1:
        return present
    exact = [locale for locale in present if locale.lower() == (wanted or "").lower()]
    if found := exact or [
        x for x in present if wanted and language_code(x) == language_code(wanted)
    ]:
        return found
    raise InputError(
        f"{path} has the languages {short_list(present, 12)}. Name one with --{side}-locale."
    )


def _xliff(path: Path, root: Element) -> Table:
    files = [root] if root.get("srcLang") else root.findall("file")
    pairs = {
        (f.get("srcLang") or f.get("source-language"), f.get("trgLang") or f.get("target-language"))
        for f in files
    }
    if len(pairs) > 1:
        raise InputError(f"{path} holds several language pairs. Export one at a time.")
    rows, skipped = [], 0
    for id_, part in _xliff_segments(root):
        source, target = _text(part.find("source")), part.find("target")
        state = part.get("state") or (None if target is None else target.get("state"))
        if state in _UNREVIEWED and _text(target) == source:  # a tool's placeholder
            skipped += 1
        else:
            rows.append({"id": id_, "source": source, "reference": _text(target)})
    notes = [f"{path.name}: left out {counted(skipped, 'segment')} marked as not yet translated."]
    return _table(path, rows, *next(iter(pairs), (None, None)), notes if skipped else [])


def _xliff_segments(root: Element) -> Iterator[tuple[str | None, Element]]:
    for unit in root.iter():
        if unit.tag in ("trans-unit", "unit") and unit.get("translate") != "no":
            yield from ((unit.get("id"), part) for part in unit.findall("segment") or [unit])


def _table(
    path: Path, rows: list[dict[str, Any]], source: str | None, target: str | None, notes: list[str]
) -> Table:
    """These formats do not promise ids for all units, nor different ones."""
    has_ids = len({row["id"] for row in rows} - {None, ""}) == len(rows)
    listed = [
        Row(f"unit {n}", {k: v for k, v in row.items() if has_ids or k != "id"})
        for n, row in enumerate(rows, 1)
    ]
    about = {"source_language": source, "target_language": target}
    return Table(path, _COLUMNS if has_ids else _COLUMNS[1:], listed, about, notes)
