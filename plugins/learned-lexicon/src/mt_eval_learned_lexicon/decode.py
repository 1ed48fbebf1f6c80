"""Choose among candidates by expected overlap with the true translation (minimum Bayes risk)."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

import numpy as np

from mt_eval_learned_lexicon.align import Floats, Ints
from mt_eval_learned_lexicon.candidates import Span
from mt_eval_learned_lexicon.phrases import Phrase

SWEEPS = 3
CHOICES = 12
FLOOR = 0.1
BACKGROUND = 0.3
LETTER_COST = 0.7
LENGTH_COST = 3.0
WORDS_COST = 10.0
FAITH = 1.0
FLUENCY = 1.0
WORD = 4.0
SHARP = 1.3
REPEATS = 12
_BUCKETS = 1 << 20


class Choice(NamedTuple):
    """The translation chosen for source words `start` to `end`."""

    start: int
    end: int
    phrase: Phrase


@lru_cache(50_000)
def _grams(phrase: Phrase) -> Ints:
    """Rows: each n-gram's hash, its number of earlier copies, and whether it is of words."""
    text = "".join(word[:40] for word in phrase).encode("utf-32-le", "replace")
    grams = [text[i : i + n] for n in range(4, 25, 4) for i in range(0, len(text) - n + 1, 4)]
    letters = len(grams)
    grams += [f" {word}".encode(errors="replace") for word in phrase]
    grams += [f" {a} {b}".encode(errors="replace") for a, b in zip(phrase, phrase[1:])]
    hashes = [crc32(gram) % _BUCKETS for gram in grams]
    seen: dict[int, int] = {}
    copies = []
    for h in hashes:
        seen[h] = n = seen.get(h, -1) + 1
        copies.append(n)
    return np.array([hashes, copies, [0] * letters + [1] * (len(grams) - letters)], np.int32)


class Decoder:
    """Knows the target language's n-grams, from its training sentences."""

    def __init__(self, targets: Sequence[Sequence[str]]) -> None:
        words = Counter(word for keys in targets for word in keys)
        self._words = words
        self._total = words.total()
        self._pairs = Counter(p for keys in targets for p in zip(["", *keys], [*keys, ""]))
        words[""] = len(targets)
        common = [(w, n) for w, n in words.most_common(4000) if w]
        grams = [_grams((word,))[0] for word, _ in common]
        weights = np.repeat([n for _, n in common], [len(g) for g in grams])
        self._background = np.bincount(np.concatenate(grams), weights, _BUCKETS) / sum(
            n for _, n in common
        )

    def _bond(self, a: str, b: str) -> float:
        n = self._pairs.get((a, b))
        return n / (min(self._words[a], self._words[b]) + 2) if n else 0.0

    def choose(self, spans: Sequence[Span], letters: float, words: float) -> list[Choice]:
        """Translations of spans that do not overlap, in source order, near the given length."""
        if not spans:
            return []
        ranked = [sorted(s.candidates.items(), key=lambda item: -item[1]) for s in spans]
        phrases = [p for r in ranked for p, _ in r]
        grams = [_grams(p) for p in phrases]
        sizes = np.array([g.shape[1] for g in grams])
        offsets = np.concatenate([[0], np.cumsum(sizes)])
        hashes, copies, is_word = np.concatenate(grams, axis=1)
        distinct, gram = np.unique(hashes, return_inverse=True)
        mass = [s.weight * c for s, r in zip(spans, ranked) for _, c in r]
        expected = np.bincount(gram, np.repeat(mass, sizes)) * SHARP
        expected += BACKGROUND * words * self._background[distinct]
        term = np.exp(-expected)
        tail = np.zeros((REPEATS + 1, len(distinct)))
        left = 1 - term
        for k in range(REPEATS):
            tail[k] = left
            term = term * expected / (k + 1)
            left = left - term
        worth = np.where(is_word, WORD, 1.0)
        used = np.zeros(len(distinct), np.intp)
        n_letters = [sum(map(len, p)) for p in phrases]
        options = []
        first = 0
        for span, r in zip(spans, ranked):
            n = sum(c >= FLOOR * r[0][1] for _, c in r[:CHOICES])
            options.append(range(first, first + n))
            first += len(r)
        bonus = [
            FAITH * c * (s.end - s.start) * (1 if s.end - s.start == 1 else PB)
            for s, r in zip(spans, ranked)
            for _, c in r
        ]

        def gains(a: int, b: int) -> list[float]:
            z = slice(offsets[a], offsets[b])
            g = gram[z]
            v = tail[np.minimum(used[g] + copies[z], REPEATS), g] * worth[z]
            return np.add.reduceat(v, offsets[a:b] - offsets[a]).tolist()

        def mark(c: int, sign: int) -> None:
            np.add.at(used, gram[offsets[c] : offsets[c + 1]], sign)

        def cost(l: float, w: float) -> float:
            return (
                LETTER_COST * l
                + LENGTH_COST * (l - letters) ** 2 / (letters + 10)
                + WORDS_COST * max(0, w - words) ** 2 / (words + 2)
            )

        def flow(left: str, cs: list[int], right: str) -> float:
            ws = [left, *(w for c in cs for w in phrases[c]), right]
            return FLUENCY * sum(map(self._bond, ws, ws[1:]))

        chosen: dict[int, int] = {}
        for sweep in range(SWEEPS):
            before = dict(chosen)
            for i, span in enumerate(spans):
                order = sorted(chosen, key=lambda j: spans[j].start)
                lefts = [chosen[j] for j in order if spans[j].end <= span.start]
                rights = [chosen[j] for j in order if spans[j].start >= span.end]
                out = order[len(lefts) : len(order) - len(rights)]
                l = sum(n_letters[c] for c in lefts + rights)
                w = sum(len(phrases[c]) for c in lefts + rights)
                if sweep == 0 and span.end - span.start == 1:
                    rest = 1 - span.end / max(s.end for s in spans)
                    l += rest * letters
                    w += rest * words
                lw = phrases[lefts[-1]][-1] if lefts else ""
                rw = phrases[rights[0]][0] if rights else ""
                cs = [chosen[j] for j in out]
                keep = flow(lw, cs, rw) - cost(
                    l + sum(n_letters[c] for c in cs), w + sum(len(phrases[c]) for c in cs)
                )
                for c in cs:
                    mark(c, -1)
                    keep += gains(c, c + 1)[0] + bonus[c]
                moves = [
                    (keep + 1e-9, {j: chosen[j] for j in out}),
                    (flow(lw, [], rw) - cost(l, w), {}),
                ]
                if span.required:
                    moves = []
                o = options[i]
                for c, g in zip(o, gains(o.start, o.stop)):
                    moves.append(
                        (
                            g
                            + bonus[c]
                            + flow(lw, [c], rw)
                            - cost(l + n_letters[c], w + len(phrases[c])),
                            {i: c},
                        )
                    )
                best = max(moves, key=lambda m: m[0])[1]
                for j in out:
                    del chosen[j]
                chosen.update(best)
                for c in best.values():
                    mark(c, 1)
            if chosen == before:
                break
        return sorted(Choice(spans[j].start, spans[j].end, phrases[c]) for j, c in chosen.items())


PB = 1.0
