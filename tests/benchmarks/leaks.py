"""The leak check on 2,000 and 20,000 real pairs, and how many near copies it finds."""

import random
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from rapidfuzz import fuzz, process

from mt_eval_harness._corpora.folds import split
from mt_eval_harness._corpora.likeness import NEAR, SHORTEST_NEAR, digits
from mt_eval_harness.corpus import Entry, without_overlap
from mt_eval_harness.files import read_lines
from mt_eval_harness.text import match_key
from support import shared


def real_pairs():
    pairs = []
    for code in ("aym", "bzd", "hch"):
        sides = (read_lines(shared(f"americasnlp/{code}/train.{side}")) for side in ("es", code))
        pairs += filter(all, zip(*sides, strict=True))
    random.Random(1).shuffle(pairs)
    return [Entry(n, source, (reference,)) for n, (source, reference) in enumerate(pairs)]


def seconds(work, *arguments):
    times = []
    for _ in range(3):
        start = time.process_time()
        work(*arguments)
        times.append(time.process_time() - start)
    return min(times)


def near_copies(train, test):
    """By comparing every text with every other."""
    keys = [match_key(text) for e in test for text in (e.source, *e.references)]
    keys = [key for key in keys if len(key) >= SHORTEST_NEAR]
    found = set()
    for pair in train:
        for key in map(match_key, (pair.source, *pair.references)):
            near = process.extract(key, keys, scorer=fuzz.ratio, score_cutoff=NEAR, limit=None)
            found.update(pair.id for other, _, _ in near if digits(other) == digits(key))
    return found


entries = real_pairs()
for name, work in (
    ("folds", lambda own: split(own, 5, "")),
    ("training text", lambda own: without_overlap(own[len(own) // 10 :], own[: len(own) // 10])),
):
    small, large = (seconds(work, entries[:size]) for size in (2000, 20000))
    print(f"{name}: {small:.2f} s, then {large:.2f} s: {large / small:.1f} times")
train, test = entries[2000:20000], entries[:2000]
kept, near = {pair.id for pair in without_overlap(train, test)}, near_copies(train, test)
print(f"dropped {len(train) - len(kept):,}, with {len(near - kept):,} of {len(near):,} near copies")
