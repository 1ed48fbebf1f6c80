"""Naming a file that is not plain text by what it holds, with the way to a file that is read."""

import json
import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from mt_eval_harness.files import read_toml, suffix_of


class Kind(NamedTuple):
    name: str
    way_out: str | None = None
    """None for what a format reads."""


JSON = Kind("JSON", "To read it as a table, end its name in .json or .jsonl.")


_PROLOG = r"\A\s*(?:<[?!][^<>]*>\s*)*+"
_SAMPLE = 1000


def text_kind(text: str) -> Kind | None:
    """For a text that has a structure as a whole."""
    if re.match(r'\s*(?:\{\s*"|\[\s*[\[{"])', text) and text.rstrip().endswith(("]", "}")):
        for sample in (text.lstrip().partition("\n")[0], text):
            try:
                json.loads(sample)
            except (ValueError, RecursionError):
                continue
            return JSON
    return _found_in(text, "whole")


def lines_kind(lines: Sequence[str]) -> Kind | None:
    """For lines that each wrap their sentence in something else."""
    filled = [text for line in lines[:: len(lines) // _SAMPLE + 1] if (text := line.strip())]
    for row in _kinds()["by_line"] if len(filled) > 1 else ():
        fitting = sum(bool(re.fullmatch(row["sign"], line)) for line in filled)
        if fitting >= row["share"] * len(filled):
            return Kind(row["name"], row["way_out"])
    return None


def structured_kind(path: Path, text: str) -> Kind | None:
    """For a file that cannot be translated line by line."""
    for name, suffixes in _kinds()["by_suffix"].items():
        if suffix_of(path) in suffixes.split():
            return Kind(name)
    return text_kind(text) or _found_in(text, "structured")


def _found_in(text: str, table: str) -> Kind | None:
    for row in _kinds()[table]:
        if re.search(row["sign"].replace("PROLOG", _PROLOG), text):
            return Kind(row["name"], row.get("way_out"))
    return None


@cache
def _kinds() -> dict[str, Any]:
    return read_toml(Path(__file__).with_name("kinds.toml"))
