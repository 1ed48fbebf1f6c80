"""What editors and tokenizers leave in a text, and a reader overlooks."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from mt_eval_harness.corpus import Entry
from mt_eval_harness.text import INVISIBLE, one_apostrophe, pattern, short_list
from mt_eval_language_data.check.finding import Finding, found, quote

Texts = Sequence[tuple[Entry, str]]

_SPLIT = r"(?<![\p{L}\p{M}'])([\p{L}\p{M}]++)( ' ?|' )(\p{L}[\p{L}\p{M}]*+)"
_QUOTED = r"(?<![\p{L}\p{M}])'\p{L}[^']*'(?!\p{L})"
# Halves of the English and French words that tokenizers split.
_ENDINGS = ("t", "s", "re", "ve", "ll", "d", "m")
_BEGINNINGS = ("l", "d", "j", "qu", "n", "c")
_MANY = 30  # words that start with an apostrophe, of which some would start a sentence


def invisible(entries: Sequence[Entry]) -> Iterator[Finding]:
    sign = pattern(INVISIBLE)
    texts = ((e, text) for e in entries for text in (e.source, *e.references))
    hits = [(entry, text) for entry, text in texts if not text.isprintable() and sign.search(text)]
    if hits:
        signs = sorted({own for _, text in hits for own in sign.findall(text)})
        names = [f"U+{ord(own):04X} {unicodedata.name(own, '').lower()}" for own in signs]
        shown = sign.sub(lambda own: f"<U+{ord(own[0]):04X}>", hits[0][1])
        yield from found(
            "invisible-characters",
            f"The text holds invisible characters ({short_list(names, 3)})",
            [entry for entry, _ in hits],
            "They cost no points here, but a method and other tools take them for letters.",
            quote(shown[max(0, shown.index("<U+") - 20) :], 60),
        )


def split_apostrophes(entries: Sequence[Entry]) -> Iterator[Finding]:
    sources = [(entry, entry.source) for entry in entries]
    references = [(entry, text) for entry in entries for text in entry.references]
    if hits := [*_split(sources), *_split(references)]:
        yield from found(
            "split-apostrophes",
            "A space seems to split a word at its apostrophe",
            [entry for entry, _ in hits],
            "Join these words, unless the apostrophe is a letter that starts or ends a word.",
            quote(hits[0][1]),
        )


def _split(texts: Texts) -> Iterator[tuple[Entry, str]]:
    """A quotation mark and a glottal stop rightly stand beside a space, so each needs evidence.

    That is a known half of a word; the word being mostly joined elsewhere; or many such
    words, of which none starts a sentence.
    """
    plain = [(e, text, own) for e, text in texts if "'" in (own := one_apostrophe(text))]
    whole = pattern(r"[\p{L}\p{M}]+'[\p{L}\p{M}]+")
    joined = Counter(word.lower() for _, _, own in plain for word in whole.findall(own))
    splits = []
    for entry, text, own in plain:
        unquoted = pattern(_QUOTED).sub(lambda quoted: "." * len(quoted[0]), own)
        splits += [(entry, text, split) for split in pattern(_SPLIT).finditer(unquoted)]
    # How often the half that has the apostrophe stands as a word.
    alone = Counter(_half(split) for _, _, split in splits)
    opening = sum(split[2] == " '" and split[3].islower() for _, _, split in splits)
    at_start = sum(bool(pattern(r"\P{L}*'\p{Ll}").match(own)) for _, _, own in plain)
    is_habit = opening >= _MANY and at_start < opening / 100
    for entry, text, split in splits:
        left, right = split[1].lower(), split[3].lower()
        is_known = right in _ENDINGS or (left in _BEGINNINGS and split[3].islower())
        is_joined = joined[f"{left}'{right}"] >= alone[_half(split)]
        if is_known or is_joined or (is_habit and split[2] != "' "):
            yield entry, text[split.start() : split.end()]


def _half(split: Any) -> str:
    return (f"{split[1]}'" if split[2] == "' " else f"'{split[3]}").lower()
