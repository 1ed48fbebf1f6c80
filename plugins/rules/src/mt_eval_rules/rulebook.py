"""Read a rules file."""

import difflib
import math
import re
import tomllib
import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.corpus import Entry
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_text
from mt_eval_harness.text import nfc, pattern, tidy
from mt_eval_rules.patterns import Pattern, whole_words
from mt_eval_rules.rewrites import Rewrite
from mt_eval_rules.spans import KINDS, Finder

MOST_REPEATS = 1_000_000

Table = dict[str, Any]


@attrs.frozen
class Rulebook:
    sentences: tuple[Entry, ...]
    finder: Finder
    before: tuple[Rewrite, ...]
    after: tuple[Rewrite, ...]


def sentence_key(text: str) -> str:
    """Case and punctuation count, since they can change the translation."""
    return tidy(text)


def read(path: Path) -> Rulebook:
    """Raises InputError, naming the place, for anything that it does not understand."""
    try:
        top = tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: not valid TOML: {error}. Fix it there.") from None
    _known(top, ("sentence", "protect", "before", "after", "sharing", "license"), str(path))
    book = Rulebook(
        _sentences(top, path),
        _finder(top.get("protect", {}), f"{path}, [protect]"),
        tuple(_rewrite(*found) for found in _tables(top, "before", path)),
        tuple(_rewrite(*found) for found in _tables(top, "after", path)),
    )
    if not (book.sentences or book.finder.patterns or book.before or book.after):
        raise InputError(
            f"{path} holds no rules. Add [[sentence]], [protect], [[before]] or [[after]]."
        )
    return book


def _sentences(top: Table, path: Path) -> tuple[Entry, ...]:
    found: dict[str, Entry] = {}
    for table, name, place in _tables(top, "sentence", path):
        _known(table, ("source", "target"), place)
        entry = Entry(name, _text(table, "source", place), (_text(table, "target", place),))
        earlier = found.setdefault(sentence_key(entry.source), entry)
        if earlier.references != entry.references:
            raise InputError(f"{place}: {earlier.id} gives this source another target. Keep one.")
    return tuple(found.values())


def _finder(table: object, place: str) -> Finder:
    if not isinstance(table, dict):
        raise InputError(f"{place}: write it once, as a table headed [protect].")
    _known(table, ("kinds", "names", "patterns"), place)
    kinds, names, own = (_texts(table, key, place) for key in ("kinds", "names", "patterns"))
    _known(kinds, KINDS, f"{place} kinds", "kind")
    patterns = [
        (label, Pattern(pattern(source), f"{place} kinds, {kind}"))
        for kind, (label, source) in KINDS.items()
        if kind in kinds
    ]
    if names:
        forms = [*names, *(unicodedata.normalize("NFD", name) for name in names)]
        patterns.append(("name", Pattern(pattern(whole_words(forms)), f"{place} names")))
    for number, source in enumerate(own, 1):
        patterns.append(("code", _compile(source, f"{place} pattern {number}")))
    return Finder(tuple(patterns), "placeholders" in kinds)


def _rewrite(table: Table, name: str, place: str) -> Rewrite:
    import regex

    _known(table, ("find", "pattern", "replace"), place)
    if ("find" in table) == ("pattern" in table):
        raise InputError(f"{place}: give either `find` (plain words) or `pattern`.")
    replacement = _text(table, "replace", place, blank=True)
    if "find" in table:
        words = Pattern(pattern(whole_words([_text(table, "find", place)])), place)
        return Rewrite(name, words, replacement.replace("\\", "\\\\"))
    own = _compile(_text(table, "pattern", place, blank=True), place)
    # An empty match with the same groups shows a bad template now, before any money is spent.
    names = {number: f"?P<{group}>" for group, number in own.compiled.groupindex.items()}
    groups = "".join(f"({names.get(n + 1, '')})" for n in range(own.compiled.groups))
    try:
        next(pattern(groups).finditer("")).expand(replacement)
    except (regex.error, IndexError, ValueError) as error:
        raise InputError(
            f"{place}: `replace` does not fit the pattern ({error}). Refer only to groups that it "
            "has, and write a backslash twice."
        ) from None
    return Rewrite(name, own, replacement)


def _compile(source: str, place: str) -> Pattern:
    import regex

    if not source:
        raise InputError(f"{place}: the pattern is empty. Write one, or remove the rule.")
    # The library unrolls counted repeats as it compiles, which its timeout does not cover.
    counts = re.findall(r"\)\{(\d+)", source), re.findall(r"(?<![)Nx])\{(\d+)", source)
    of_groups, of_letters = ([max(float(n), 1) for n in found] for found in counts)
    if math.prod(of_groups) * max(of_letters, default=1) > MOST_REPEATS:
        raise InputError(f"{place}: the pattern's repeat counts are too large. Use + or *.")
    try:
        return Pattern(pattern(source), place)
    except (regex.error, RecursionError, OverflowError, ValueError, KeyError) as error:
        raise InputError(f"{place}: not a valid pattern ({error}). Fix it there.") from None


def _tables(top: Table, key: str, path: Path) -> Iterator[tuple[Table, str, str]]:
    """Each table of that name, with what the log calls it and what a message does."""
    tables = top.get(key, [])
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise InputError(f"{path}, {key}: head each such rule [[{key}]], with double brackets.")
    for number, table in enumerate(tables, 1):
        yield table, f"{key} {number}", f"{path}, [[{key}]] number {number}"


def _known(given: Collection[str], known: Collection[str], place: str, what: str = "key") -> None:
    for name in given:
        if name not in known:
            near = difflib.get_close_matches(name, list(known), 1)
            advice = f"Did you mean '{near[0]}'?" if near else f"Use {', '.join(known)}."
            raise InputError(f"{place}: unknown {what} '{name}'. {advice}")


def _text(table: Table, key: str, place: str, blank: bool = False) -> str:
    value = table.get(key)
    if not isinstance(value, str) or not (blank or value.strip()):
        raise InputError(f"{place}: give `{key}` some text, in quotes.")
    return nfc(value)


def _texts(table: Table, key: str, place: str) -> list[str]:
    values = table.get(key, [])
    if not isinstance(values, list) or not all(isinstance(v, str) and v.strip() for v in values):
        raise InputError(f'{place}: write `{key}` as a list of texts, none blank: ["a", "b"].')
    return [nfc(value) for value in values]
