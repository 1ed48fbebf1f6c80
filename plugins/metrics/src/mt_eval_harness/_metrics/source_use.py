"""How outputs lean on their sources. Where languages share names and loans, that earns points."""

from collections.abc import Callable, Sequence
from itertools import filterfalse
from string import punctuation

import attrs
from rapidfuzz import fuzz

from mt_eval_harness._log.model import LogEntry, SourceWords
from mt_eval_harness.files import hash_value
from mt_eval_harness.text import visible

Entries = Sequence[LogEntry]

_NOTABLE = 0.2  # of the entries
_NOTABLE_WHOLE, _FEWEST_WHOLE = 0.05, 4  # no translation holds its whole source by accident
# A share of the source's words that the references lack, and beside it a share of their length.
_ADDED = ((0.4, 0.7), (0.8, 0.2))
_FEWEST_LETTERS = 10  # a word or two may be a loan
_MARKS = punctuation + "¿¡«»“”„…"


@attrs.frozen
class SourceUse:
    copied: float
    """The share of the outputs that copy their source."""
    added: str | None
    """The warning for outputs that add their source, if it is due."""
    words: SourceWords


def source_use(entries: Entries, seen: Callable[[str], str] = visible) -> SourceUse:
    copies, adding, rest, shared, foreign = 0, [], [], 0, 0
    for entry in (_as_seen(entry, seen) for entry in entries):
        source, words = _words(entry.source), _words(entry.predicted)
        in_source = set(source).__contains__
        if taken := list(filter(in_source, words)):
            words = list(filterfalse(in_source, words))
            references = " ".join(entry.references).casefold()
            shared += (known := sum(len(word) > 2 and word in references for word in taken))
            foreign += len(taken) - known
        rest.append(" ".join(words))
        if entry.references and not entry.error and entry.predicted.strip():
            copies += _is_copy(entry)
            if _adds(entry, source):
                adding.append(entry)
    used = SourceWords(hash_value(rest)[:16], shared, foreign)
    return SourceUse(copies / len(entries), _added(adding, len(entries)), used)


def _as_seen(entry: LogEntry, seen: Callable[[str], str]) -> LogEntry:
    """Invisible signs cost nothing, so they must not hide a copy."""
    if entry.predicted.isprintable() and entry.source.isprintable():
        return entry
    return attrs.evolve(entry, source=seen(entry.source), predicted=seen(entry.predicted))


def _added(adding: Entries, total: int) -> str | None:
    whole = sum(entry.source.casefold() in entry.predicted.casefold() for entry in adding)
    share = len(adding) / total
    if share < _NOTABLE and whole < max(_FEWEST_WHOLE, _NOTABLE_WHOLE * total):
        return None
    return (
        f"{share:.0%} of the outputs hold their source beside a translation. That earns points "
        "for shared names and loans, so this run cannot be the winner."
    )


def _words(text: str) -> list[str]:
    words = [word if word.isalpha() else word.strip(_MARKS) for word in text.casefold().split()]
    return list(filter(None, words))


def _is_copy(entry: LogEntry) -> bool:
    """Nearly the source, where no reference is: a name may be its own translation."""
    source = entry.source.lower()

    def like_source(text: str) -> bool:
        return bool(fuzz.ratio(source, text.lower(), score_cutoff=85))

    return like_source(entry.predicted) and not any(map(like_source, entry.references))


def _adds(entry: LogEntry, source_words: list[str]) -> bool:
    """Words that are merely left untranslated stand in place of a translation, not beside one."""
    rest = "".join(entry.predicted.casefold().split())
    kept = [word for word in source_words if len(word) > 2 and word in rest]
    if sum(map(len, kept)) < _ADDED[0][0] * _FEWEST_LETTERS:
        return False
    references = " ".join(entry.references).casefold()
    foreign = [word for word in source_words if len(word) > 2 and word not in references]
    if (letters := sum(map(len, foreign))) < _FEWEST_LETTERS:
        return False
    carried = sum(len(word) for word in kept if word not in references) / letters
    if carried < _ADDED[0][0]:
        return False
    for word in sorted(entry.source.casefold().split(), key=len, reverse=True):
        rest = rest.replace(word, "", 1)
    own = len(rest) / max(1, min(len("".join(text.split())) for text in entry.references))
    return any(carried >= least and own >= beside for least, beside in _ADDED)
