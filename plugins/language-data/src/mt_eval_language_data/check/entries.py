"""Entries that are empty, repeated, untranslated, or known from the training data."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from mt_eval_harness.corpus import Entry, without_overlap
from mt_eval_harness.text import match_key, tidy
from mt_eval_language_data.check.finding import Finding, found, quote, reference


def empty(entries: Sequence[Entry], has_references: bool) -> Iterator[Finding]:
    yield from found(
        "empty",
        "The source or the reference is empty" if has_references else "The source is empty",
        [e for e in entries if not e.source.strip() or (has_references and not reference(e))],
        "Fill them in or remove them.",
    )


def is_copy(entry: Entry) -> bool:
    """Whether a reference repeats the source. Bare numbers and signs rightly do."""
    source = _key(entry.source)
    return any(_key(text) == source for text in entry.references) and any(map(str.isalpha, source))


def duplicates(entries: Sequence[Entry]) -> Iterator[Finding]:
    by_source: defaultdict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_source[_key(entry.source)].append(entry)
    repeats: list[tuple[Entry, Entry]] = []
    rivals: list[tuple[Entry, Entry]] = []
    for group in (group for source, group in by_source.items() if source and len(group) > 1):
        seen: dict[frozenset[str], Entry] = {}
        for entry in group:
            first = seen.setdefault(frozenset(map(_key, entry.references)), entry)
            if first is not entry:
                repeats.append((entry, first))
        distinct = [entry for entry in seen.values() if reference(entry)]
        rivals += [(distinct[0], entry) for entry in distinct[1:]]
    if repeats:
        copy, first = repeats[0]
        yield from found(
            "duplicate",
            "An earlier entry is repeated",
            [entry for entry, _ in repeats],
            "Remove these copies: each counts again in the score, and is no new evidence.",
            f"{quote(copy.source, 60)} repeats entry {first.id}",
        )
    if rivals:
        one, other = rivals[0]
        yield from found(
            "same-source",
            "The same source has different references",
            [entry for both in rivals for entry in both],
            "If both are right, make one entry with several references.",
            f"{quote(one.source, 24)} → {quote(reference(one), 24)}, "
            f"but in {other.id} {quote(reference(other), 24)}",
        )


def overlap(entries: Sequence[Entry], train: Sequence[Entry]) -> Iterator[Finding]:
    leaks = _overlapping(train, entries) if train else []
    if not leaks:
        return
    shared = _overlapping(entries, leaks)
    inside = _inside(entries, without_overlap(leaks, shared))
    chosen = {id(entry) for entry in (*shared, *inside)}
    yield from found(
        "train-overlap",
        f"In the training data, exactly or nearly ({len(leaks):,} of its pairs)",
        [entry for entry in entries if id(entry) in chosen],
        "Runs leave those pairs out of --train. Remove them before you train a model elsewhere.",
    )


def _inside(entries: Sequence[Entry], pairs: Sequence[Entry]) -> Iterator[Entry]:
    """The entries that stand within a longer pair. Core judges each, but only one way round."""
    holders = {match_key(text): pair for pair in pairs for text in _texts(pair)}
    joined = "\n".join(holders)
    for entry in entries:
        keys = [key for key in map(match_key, _texts(entry)) if key and key in joined]
        suspects = [holders[next(text for text in holders if key in text)] for key in keys]
        if suspects and _overlapping(suspects, [entry]):
            yield entry


def _overlapping(these: Sequence[Entry], those: Sequence[Entry]) -> list[Entry]:
    safe = set(map(id, without_overlap(these, those)))
    return [entry for entry in these if id(entry) not in safe]


def _texts(entry: Entry) -> tuple[str, ...]:
    return (entry.source, *entry.references)


def _key(text: str) -> str:
    # Apostrophes may be letters, and a question is not its statement: other signs are kept.
    return tidy(text).casefold().rstrip(". ")
