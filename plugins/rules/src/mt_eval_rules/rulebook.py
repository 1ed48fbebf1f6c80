"""Read a rules file."""

import math
import re
import unicodedata
from pathlib import Path
from typing import Any, Literal

import attrs

from mt_eval_harness.corpus import Entry
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_toml, structure
from mt_eval_harness.text import nfc, pattern, tidy
from mt_eval_rules.patterns import Pattern, whole_words
from mt_eval_rules.rewrites import Rewrite
from mt_eval_rules.spans import CORE_KINDS, KINDS, Finder

MOST_REPEATS = 1_000_000


@attrs.frozen
class _Sentence:
    source: str
    target: str


@attrs.frozen
class _Protect:
    kinds: list[Literal["placeholders", "numbers", "urls", "emails"]] = attrs.Factory(list)
    names: list[str] = attrs.Factory(list)
    patterns: list[str] = attrs.Factory(list)


@attrs.frozen
class _Rewrite:
    replace: str
    find: str | None = None
    pattern: str | None = None


@attrs.frozen
class _File:
    sentence: list[_Sentence] = attrs.Factory(list)
    protect: _Protect = attrs.Factory(_Protect)
    before: list[_Rewrite] = attrs.Factory(list)
    after: list[_Rewrite] = attrs.Factory(list)
    sharing: Any = None  # these two are core's to read
    license: Any = None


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
    file = structure(read_toml(path), _File, path, strict=True)
    book = Rulebook(
        _sentences(file.sentence, path),
        _finder(file.protect, f"{path}, [protect]"),
        tuple(_rewrite(rule, "before", n, path) for n, rule in enumerate(file.before, 1)),
        tuple(_rewrite(rule, "after", n, path) for n, rule in enumerate(file.after, 1)),
    )
    protects = book.finder.patterns or book.finder.core_kinds
    if not (book.sentences or protects or book.before or book.after):
        raise InputError(
            f"{path} holds no rules. Add [[sentence]], [protect], [[before]] or [[after]]."
        )
    return book


def _sentences(rules: list[_Sentence], path: Path) -> tuple[Entry, ...]:
    found: dict[str, Entry] = {}
    for number, rule in enumerate(rules, 1):
        place = f"{path}, [[sentence]] number {number}"
        entry = Entry(f"sentence {number}", _text(rule.source, place), (_text(rule.target, place),))
        earlier = found.setdefault(sentence_key(entry.source), entry)
        if earlier.references != entry.references:
            raise InputError(f"{place}: {earlier.id} gives this source another target. Keep one.")
    return tuple(found.values())


def _finder(protect: _Protect, place: str) -> Finder:
    kinds = protect.kinds
    names, own = ([_text(t, place) for t in texts] for texts in (protect.names, protect.patterns))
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
    return Finder(tuple(patterns), tuple(own for k in kinds for own in CORE_KINDS.get(k, ())))


def _rewrite(rule: _Rewrite, side: str, number: int, path: Path) -> Rewrite:
    import regex

    name, place = f"{side} {number}", f"{path}, [[{side}]] number {number}"
    if (rule.find is None) == (rule.pattern is None):
        raise InputError(f"{place}: give either `find` (plain words) or `pattern`.")
    replacement = nfc(rule.replace)
    if rule.find is not None:
        words = Pattern(pattern(whole_words([_text(rule.find, place)])), place)
        return Rewrite(name, words, replacement.replace("\\", "\\\\"))
    own = _compile(nfc(rule.pattern or ""), place)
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


def _text(value: str, place: str) -> str:
    if not value.strip():
        raise InputError(f"{place}: a text is blank. Fill it in, or remove it.")
    return nfc(value)
