"""Splitting a corpus for cross-validation, so that no fold gives another away."""

import heapq
from collections import defaultdict
from collections.abc import Sequence

from mt_eval_harness._corpora.corpus import Entry
from mt_eval_harness._corpora.overlap import links
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_value
from mt_eval_harness.text import counted

_SEED = 12345


def split(entries: Sequence[Entry], count: int, name: str) -> list[frozenset[int]]:
    """The positions in each fold. They follow from the text, whatever the order of the rows."""
    if not any(entry.references for entry in entries):
        raise InputError(f"{name} has no references, so --folds has nothing to train on.")
    groups = _near_duplicates(entries)
    if count > len(groups):
        advice = "Give fewer --folds." if len(groups) > 1 else "Add other sentences."
        raise InputError(
            f"{name} cannot be split into {count:,} folds. Near-duplicates stay together, which "
            f"leaves only {counted(len(groups), 'group')} of entries to share out. {advice}"
        )

    def lot(group: list[int]) -> str:
        return min(hash_value([_SEED, entries[n].source, entries[n].references]) for n in group)

    folds: list[list[int]] = [[] for _ in range(count)]
    sizes = [(0, number) for number in range(count)]
    for group in sorted(groups, key=lambda group: (-len(group), lot(group))):
        size, smallest = sizes[0]
        folds[smallest] += group
        heapq.heapreplace(sizes, (size + len(group), smallest))
    return list(map(frozenset, folds))


def _near_duplicates(entries: Sequence[Entry]) -> list[list[int]]:
    """Entries that are linked, directly or through others."""
    parents = list(range(len(entries)))

    def root(position: int) -> int:
        while parents[position] != position:
            parents[position] = parents[parents[position]]
            position = parents[position]
        return position

    for one, other in links(entries, entries):
        parents[root(one)] = root(other)
    groups = defaultdict(list)
    for position in range(len(entries)):
        groups[root(position)].append(position)
    return list(groups.values())


def unevenness(folds: Sequence[frozenset[int]]) -> str | None:
    """A warning, if one fold is translated with much less training text than was asked for."""
    largest, total = max(map(len, folds), default=0), sum(map(len, folds))
    if not folds or largest <= max(1.5 / len(folds), 0.1) * total:
        return None
    return (
        f"One fold has {largest:,} of the {total:,} entries, because so many are near-duplicates "
        "of each other. It is translated with little training text, which lowers the scores."
    )
