"""Rows whose two sides do not belong together. Needs no knowledge of either language."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from mt_eval_harness.corpus import Entry
from mt_eval_harness.text import nfc
from mt_eval_language_data.check.entries import is_copy
from mt_eval_language_data.check.finding import Finding, found, quote, reference
from mt_eval_language_data.check.shifts import Floats, shifted_runs

_FEWEST = 20  # entries from which to learn what each side looks like
_BUCKETS = 1 << 20
_BLOCK = 5000


def check_rows(entries: Sequence[Entry]) -> Iterator[Finding]:
    """Each row is reported once, under the fault that explains it best."""
    rows = [entry for entry in entries if entry.source.strip() and reference(entry)]
    copies = [entry for entry in rows if is_copy(entry)]
    yield from found(
        "untranslated",
        "The reference is the same as the source",
        copies,
        "Translate or remove them, unless they are names: they reward copying.",
    )
    rows = _without(rows, copies)
    if len(rows) >= _FEWEST:
        swapped, one_language = _wrong_languages(rows)
        yield from found(
            "swapped", "Source and reference look swapped", swapped, "Swap the two sides back."
        )
        yield from found(
            "one-language",
            "Both sides look like the same language",
            one_language,
            "Have a speaker look. Names and loanwords can also cause this.",
        )
        rows = _without(rows, swapped + one_language)
    if len(rows) < 3:
        return
    lengths = np.array([[len(nfc(e.source)), len(nfc(reference(e)))] for e in rows], dtype=float)
    runs = shifted_runs(rows, lengths)
    shifted = [entry for start, end, _ in runs for entry in rows[start:end]]
    if runs:
        start, _, offset = runs[0]
        spans = ", ".join(f"{rows[a].id} to {rows[b - 1].id}" for a, b, _ in runs[:4])
        partner = rows[start + offset]
        yield from found(
            "shifted",
            f"Rows look shifted, from about {spans}{' and more' if len(runs) > 4 else ''}",
            shifted,
            "Look for a missing, split or extra line where each run starts and ends.",
            f"{quote(rows[start].source, 30)} fits the reference of {partner.id}, "
            f"{quote(reference(partner), 30)}",
        )
    if len(rows) >= _FEWEST:
        yield from found(
            "lopsided",
            "One side is far longer than the other",
            _without([rows[n] for n in _lopsided(lengths)], shifted),
            "Check that each is a whole translation of its own source.",
        )


def _without(entries: Sequence[Entry], others: Sequence[Entry]) -> list[Entry]:
    gone = set(map(id, others))
    return [entry for entry in entries if id(entry) not in gone]


def _lopsided(lengths: Floats) -> list[int]:
    """Positions of rows that are far out for this corpus and in plain terms, worst first."""
    level = lengths * [np.median(lengths[:, 1] / lengths[:, 0]), 1]
    gaps = np.abs(np.log((level[:, 1] + 10) / (level[:, 0] + 10)))
    limit = max(math.log(2.5), 6 * float(np.median(gaps)))
    return [int(n) for n in np.argsort(-gaps, kind="stable") if gaps[n] > limit]


def _wrong_languages(rows: Sequence[Entry]) -> tuple[list[Entry], list[Entry]]:
    """The rows with both sides in the other's language, and those with one side so.

    Each text is judged by its letter triples, as counted in the other entries.
    """
    sides = [[entry.source for entry in rows], [reference(entry) for entry in rows]]
    blocks = [[_triples(s[n : n + _BLOCK]) for n in range(0, len(s), _BLOCK)] for s in sides]
    counts = [
        np.sum([np.bincount(codes, minlength=_BUCKETS) for codes, _ in side], axis=0)
        for side in blocks
    ]
    leanings = []
    for side, own, other in zip(blocks, counts, counts[::-1], strict=True):
        balance = math.sqrt(own.sum() / other.sum())
        odds = np.log((np.maximum(own - 1, 0) / balance + 0.5) / (other * balance + 0.5))
        odds = odds.clip(-3, 3)
        sums = np.concatenate([np.add.reduceat(odds[c], np.cumsum(n) - n) for c, n in side])
        sizes = np.concatenate([n for _, n in side])
        usual = float(np.median(sums / sizes))
        if usual < 0.3:  # two dialects, or two spellings of one language
            return [], []
        leanings.append((sums, sums / sizes / usual))
    (source, source_share), (target, target_share) = leanings
    swapped = (np.maximum(source, target) < -2) & (source + target < -15)
    alike = (source < -40) & (source_share < -0.7) | (target < -40) & (target_share < -0.7)
    return (
        [rows[n] for n in np.flatnonzero(swapped).tolist()],
        [rows[n] for n in np.flatnonzero(alike & ~swapped).tolist()],
    )


def _triples(texts: Sequence[str]) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """The hashed letter triples of all the texts, and how many each text has."""
    padded = [f" {nfc(text).lower()} " for text in texts]
    raw = ("".join(padded) + "  ").encode("utf-32-le", "replace")
    points = np.frombuffer(raw, dtype=np.uint32).astype(np.int64)
    codes = (points[:-2] * 1_000_003 + points[1:-1] * 1009 + points[2:]) % _BUCKETS
    return codes.astype(np.int32), np.array([len(text) for text in padded])
