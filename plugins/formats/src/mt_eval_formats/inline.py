"""The text of a TMX or XLIFF segment, with its inline codes."""

import re
from collections.abc import Mapping
from xml.etree.ElementTree import Element

from mt_eval_formats.markup import attribute

_FORMATTING = ("bpt", "ept", "it", "ut", "bx", "ex", "sc", "ec")
_PLACEHOLDERS = ("x", "ph")
_IS_ONE = re.compile(
    r"[%$][\w$@.()]{1,24}|[%$]?\{\{? ?[\w.-]{0,40} ?\}\}?|</?\w+ ?/?>|[^\w\s]|&#?\w+;"
)
"""A placeholder as a translator would see it. Any other is a program's code, and no words."""
_BREAK_TYPE = re.compile(r"(?:^|[-:])(?:lb|br|pb|cb|tab)$")
_BREAK = re.compile(r"(?i)<br\s*/?>|\{?\\(?:n|r\\n|line|par|tab) ?\}?")


def segment_text(element: Element | None, data: Mapping[str, str]) -> str:
    """Formatting is dropped, a break separates words, and a placeholder stays.

    `data` has the codes that XLIFF 2 keeps apart.
    """
    if element is None:
        return ""
    parts = (segment_text(c, data) + (c.tail or "") for c in element)
    stated = element.get("equiv-text") or element.get("equiv") or element.get("disp") or ""
    text = (element.text or "") + "".join(parts) or stated
    if element.get("mtype") == "x-sdl-deleted" or attribute(element, "tctype") == "del":
        return ""  # a tracked change of Trados or memoQ
    if element.tag == "cp":  # a control character
        return " "
    if element.tag not in (*_FORMATTING, *_PLACEHOLDERS):
        return text
    text = text or data.get(element.get("dataRef", ""), "")
    types = (element.get(name, "") for name in ("ctype", "type", "subType"))
    if any(map(_BREAK_TYPE.search, types)) or _BREAK.fullmatch(text):
        return text if text.isspace() else " "
    if element.tag in _FORMATTING:
        return ""
    return (
        text if _IS_ONE.fullmatch(text) else f"{{{element.get('id') or element.get('x') or 'x'}}}"
    )
