"""Splitting an analysis into lemma and tags, in either style."""

import re
from collections.abc import Container, Iterable

from mt_eval_harness.morphology import Analysis

_BRACKETED = re.compile(r"<([^<>]+)>|\[([^\[\]]+)\]")
_TAG_SYMBOL = re.compile(r"\+.+|.+\+|<.+>|\[.+\]")
_DOUBTFUL = re.compile(r"(err|error|guess|guessed|guesser)([/_=].*)?|\?", re.IGNORECASE)


def count_tags(symbols: Iterable[str]) -> int:
    return sum(bool(_TAG_SYMBOL.fullmatch(symbol)) for symbol in symbols)


def is_doubtful(tag: str) -> bool:
    """Whether it marks a misspelling or a guess."""
    return bool(_DOUBTFUL.fullmatch(tag))


def parse(text: str, symbols: Container[str] = ()) -> Analysis:
    """`symbols`, the transducer's own, tell `Tag+` from `+Tag`. A compound's lemma is `a#b`."""
    lemmas: list[str] = []
    tags: list[str] = []
    if _BRACKETED.search(text):
        tags = [angled or square for angled, square in _BRACKETED.findall(text)]
        # A tag inside a stem does not part it; a sign for a boundary does.
        for part in re.split("[+#]", _BRACKETED.sub("", text)):
            (tags if is_doubtful(part) and "/" in part else lemmas).append(part)
    else:
        for part in text.split("#"):
            if pieces := [piece for piece in part.split("+") if piece]:
                lemmas.append(pieces.pop(_lemma_at(pieces, symbols)))
                tags += pieces
    lemma = "#".join(filter(None, lemmas))
    return Analysis(text, lemma, tuple(tags), not any(map(is_doubtful, tags)))


def _lemma_at(pieces: list[str], symbols: Container[str]) -> int:
    unknown = [
        at
        for at, piece in enumerate(pieces)
        if f"{piece}+" not in symbols and "/" not in piece and not (at and f"+{piece}" in symbols)
    ]
    # Where tags are spelt out letter by letter, only a capital tells `IC+nipâw+V` from `Oslo+N`.
    plain = (at for at in unknown if pieces[at][0].islower() and at < len(pieces) - 1)
    return next(plain, unknown[0] if unknown else 0)
