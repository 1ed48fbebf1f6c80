"""How outputs lean on their sources. Where languages share names and loans, that earns points."""

from collections.abc import Sequence
from string import punctuation

from rapidfuzz import fuzz

from mt_eval_harness._log.model import LogEntry, SourceWords
from mt_eval_harness.files import hash_value

Entries = Sequence[LogEntry]

_NOTABLE = 0.2  # of the entries
_NOTABLE_WHOLE, _FEWEST_WHOLE = 0.05, 4  # no translation holds its whole source by accident
# A share of the source's words that the references lack, and beside it a share of their length.
_ADDED = ((0.4, 0.7), (0.8, 0.2))
_FEWEST_LETTERS = 10  # a word or two may be a loan
_MARKS = punctuation + "¿¡«»“”„…"


def copied_share(entries: Entries) -> float:
    return sum(_is_copy(entry) for entry in entries if _has_text(entry)) / len(entries)


def _has_text(entry: LogEntry) -> bool:
    return bool(entry.references and not entry.error and entry.predicted.strip())


def _is_copy(entry: LogEntry) -> bool:
    """Nearly the source, where no reference is: a name may be its own translation."""
    source = entry.source.lower()

    def like_source(text: str) -> bool:
        return bool(fuzz.ratio(source, text.lower(), score_cutoff=85))

    return like_source(entry.predicted) and not any(map(like_source, entry.references))


def added_source(entries: Entries) -> str | None:
    """The warning, if it is due."""
    adding = [entry for entry in entries if _has_text(entry) and _adds_source(entry)]
    whole = sum(entry.source.casefold() in entry.predicted.casefold() for entry in adding)
    share = len(adding) / len(entries)
    if share < _NOTABLE and whole < max(_FEWEST_WHOLE, _NOTABLE_WHOLE * len(entries)):
        return None
    return (
        f"{share:.0%} of the outputs hold their source beside a translation. That earns points "
        "for shared names and loans, so this run cannot be the winner."
    )


def _adds_source(entry: LogEntry) -> bool:
    """Words that are merely left untranslated stand in place of a translation, not beside one."""
    source, references = entry.source.casefold().split(), " ".join(entry.references).casefold()
    words = (word.strip(_MARKS) for word in source)
    foreign = [word for word in words if len(word) > 2 and word not in references]
    if (letters := sum(map(len, foreign))) < _FEWEST_LETTERS:
        return False
    rest = "".join(entry.predicted.casefold().split())
    carried = sum(len(word) for word in foreign if word in rest) / letters
    if carried < _ADDED[0][0]:
        return False
    for word in sorted(source, key=len, reverse=True):
        rest = rest.replace(word, "", 1)
    own = len(rest) / max(1, min(len("".join(text.split())) for text in entry.references))
    return any(carried >= least and own >= beside for least, beside in _ADDED)


def source_words(entries: Entries) -> SourceWords:
    rest, shared, foreign = [], 0, 0
    for entry in entries:
        source, words = set(_words(entry.source)), _words(entry.predicted)
        rest.append(" ".join(word for word in words if word not in source))
        if taken := [word for word in words if word in source]:
            references = " ".join(entry.references).casefold()
            shared += (known := sum(len(word) > 2 and word in references for word in taken))
            foreign += len(taken) - known
    return SourceWords(hash_value(rest)[:16], shared, foreign)


def _words(text: str) -> list[str]:
    return list(filter(None, (word.strip(_MARKS) for word in text.casefold().split())))
