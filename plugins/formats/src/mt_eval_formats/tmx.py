"""Translation memories."""

import re
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element

from mt_eval_formats.inline import segment_text
from mt_eval_formats.languages import matching, unchosen
from mt_eval_harness.config import RunConfig
from mt_eval_harness.language import language_code

_XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"


def read_tmx(
    path: Path, root: Element, config: RunConfig, notes: list[str]
) -> tuple[list[dict[str, Any]], str | None, str | None]:
    units = [
        [(tag_of(tuv), segment_text(tuv.find("seg"), {})) for tuv in unit.findall("tuv")]
        for unit in root.iter("tu")
    ]
    present = list(dict.fromkeys(tag for unit in units for tag, _ in unit))
    if not present:
        return [], None, None
    declared = next((header.get("srclang") for header in root.iter("header")), None)
    wanted = config.source_locale or (None if declared == "*all*" else declared)
    together = {frozenset(tag for tag, _ in unit) for unit in units}

    def side(tags: list[str], locale: str | None, flag: str, is_users: bool) -> list[str]:
        """Those that are asked for, and any of their language that only stand in for them."""
        found = matching(tags, locale or next(iter(tags), None))
        for tag in (tag for tag in tags if found and tag not in found):
            is_rival = any(tag in own and not own.isdisjoint(found) for own in together)
            if not is_rival and _may_stand_for(tag, found[0], is_users):
                found.append(tag)
        scripts = {_subtag(tag, "[a-z]{4}") for tag in found} - {None}
        if (not found if locale else len(found) < len(tags)) or len(scripts) > 1:
            raise unchosen(path, tags, flag)
        return found

    sources = side(present, wanted, "--source-locale", bool(config.source_locale))
    others = [tag for tag in present if tag not in sources]
    targets = side(others, config.target_locale, "--target-locale", bool(config.target_locale))
    for tags in (sources, targets):
        if len({_region(tag) for tag in tags} - {None}) > 1:
            notes.append(f"{path.name}: read {' and '.join(tags)} as one language.")
    rows = [
        {
            "id": element.get("tuid"),
            "source": next((text for tag, text in unit if tag in sources), ""),
            "reference": [text for tag, text in unit if tag in targets],
        }
        for element, unit in zip(root.iter("tu"), units, strict=True)
    ]
    return rows, sources[0], next(iter(targets), None)


def tag_of(variant: Element) -> str:
    return variant.get(_XML_LANG) or variant.get("lang") or ""


def _may_stand_for(tag: str, wanted: str, is_users: bool) -> bool:
    """`en` and `en-US` are one language. A user who asks for `pt-BR` does not get `pt-PT`."""
    scripts = {_subtag(own, "[a-z]{4}") for own in (tag, wanted)} - {None}
    regions = {_region(tag), _region(wanted)} - {None} if is_users else set()
    return language_code(tag) == language_code(wanted) and max(len(scripts), len(regions)) < 2


def _region(tag: str) -> str | None:
    return _subtag(tag, r"[a-z]{2}|\d{3}")


def _subtag(tag: str, shape: str) -> str | None:
    return next(
        (own for own in re.split("[-_]", tag.lower())[1:] if re.fullmatch(shape, own)), None
    )
