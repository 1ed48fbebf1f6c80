"""XLIFF 1.2 and 2."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from mt_eval_formats.inline import segment_text
from mt_eval_formats.markup import attribute
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.text import counted

_UNSTARTED = ("new", "needs-translation", "initial")
_PO_HEADER = "x-gettext-domain-header"
_CONFIRMED = ("final", "signed-off", "reviewed")
_SUGGESTED = ("mt-suggestion", "tm-suggestion", "leveraged-mt", "fuzzy-match", "rejected-")
_DRAFTS = {"Draft", "RejectedTranslation", "RejectedSignOff"}  # of Trados, and of memoQ:
_DRAFTS |= {"PreTranslated", "MachineTranslated", "AssembledFromFragments", "PartiallyEdited"}


def read_xliff(
    path: Path, root: Element, config: RunConfig, notes: list[str]
) -> tuple[list[dict[str, Any]], str | None, str | None]:
    """As outputs, unfinished targets count: that is how a machine's are marked."""
    files = [root] if root.get("srcLang") else root.findall("file")
    pairs = {
        (f.get("srcLang") or f.get("source-language"), f.get("trgLang") or f.get("target-language"))
        for f in files
    }
    if len(pairs) > 1:
        raise InputError(f"{path} holds several language pairs. Export one at a time.")
    rows, skipped = [], 0
    approves = any(unit.get("approved") == "yes" for unit in root.iter("trans-unit"))
    for unit, is_wanted in _units(root, True):
        data = {d.get("id", ""): d.text or "" for d in unit.findall("originalData/data")}
        for part in unit.findall("segment") or [unit]:
            source, target = (segment_text(part.find(t), data) for t in ("source", "target"))
            # A unit with no target yet is a source to translate.
            is_draft = target and not config.hypotheses and _is_unfinished(unit, part, approves)
            if is_draft or not is_wanted:
                skipped += 1
            else:
                rows.append({"id": unit.get("id"), "source": source, "reference": target})
    if skipped:
        notes.append(
            f"{path.name}: left out {counted(skipped, 'segment')} marked as unfinished, as a "
            "tool's suggestion, or as not to be translated."
        )
    return rows, *next(iter(pairs), (None, None))


def _units(element: Element, is_wanted: bool) -> Iterator[tuple[Element, bool]]:
    """Each with whether it is to be translated, which a file or a group may say for it."""
    is_wanted = {"yes": True, "no": False}.get(element.get("translate", ""), is_wanted)
    if element.tag in ("trans-unit", "unit") and element.get("restype") != _PO_HEADER:
        yield element, is_wanted
    for child in element:
        yield from _units(child, is_wanted)


def state_of(part: Element) -> str:
    return part.get("state") or next((t.get("state", "") for t in part.findall("target")), "")


def _is_unfinished(unit: Element, part: Element, approves: bool) -> bool:
    """Some tools write approved="no" on every unit, so it counts only in a file that `approves`."""
    state = state_of(part)
    if any(not len(own) and not own.text for own in part.findall("target//mrk[@mtype='seg']")):
        return True  # one of its sentences has no translation
    if state in _CONFIRMED or (unit.get("approved") == "yes" and state not in _UNSTARTED):
        return False
    qualifiers = (target.get("state-qualifier", "") for target in part.findall("target"))
    in_trados = {segment.get("conf") for segment in unit.findall("seg-defs/seg")}
    return (
        state.startswith((*_UNSTARTED, "needs-", "x-needs-", "needs_"))
        or any(qualifier.startswith(_SUGGESTED) for qualifier in qualifiers)
        or (approves and not state and unit.get("approved") == "no")
        or not _DRAFTS.isdisjoint({*in_trados, attribute(unit, "status")})
    )
