"""Pairing the words that differ, one to one, for many sentences at a time."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, starmap
from typing import NamedTuple
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist

from mt_eval_semantic_score.reading import Text, is_number

OTHER_FORM = 0.95
SYNONYM = 0.9
UNLIKE, ALIKE = 0.4, 0.9  # credit rises between these shares of letters in common
MOST_WORDS = 300  # in one block, so that time grows with length and not with its square
_MOST_PAIRS = 30_000
_LONGEST_WORD = 100
_ACCENT = re.compile("[\u0300-\u036f]")

Glosses = Mapping[str, set[str]]


class Block(NamedTuple):
    """Words of an output and of a reference that have no identical partner."""

    output: Text
    reference: Text
    given: list[str]
    wanted: list[str]
    names: set[str]


def pair(blocks: Sequence[Block], glosses: Glosses) -> Iterator[tuple[int, str, str, float]]:
    """Each pair's block, words and credit. The best pairs go first; no word is used twice."""
    start = size = 0
    for end, block in enumerate(blocks, 1):
        size += len(block.given) * len(block.wanted)
        if size >= _MOST_PAIRS or end == len(blocks):
            yield from _pair(blocks[start:end], start, glosses)
            start, size = end, 0


def _pair(
    blocks: Sequence[Block], first: int, glosses: Glosses
) -> Iterator[tuple[int, str, str, float]]:
    given = list(chain.from_iterable(block.given for block in blocks))
    wanted = list(chain.from_iterable(block.wanted for block in blocks))
    heights = np.array([len(block.given) for block in blocks])
    widths = np.array([len(block.wanted) for block in blocks])
    owner = np.repeat(np.arange(len(blocks)), heights)
    rows = np.repeat(np.arange(len(given)), widths[owner])
    columns = np.arange(len(rows)) + (widths.cumsum()[owner] - widths[owner].cumsum())[rows]
    sides = ((block.given, block.wanted) for block in blocks)
    if max(map(len, given + wanted)) > _LONGEST_WORD:
        sides = ((_clipped(ours), _clipped(theirs)) for ours, theirs in sides)
    likeness = np.concatenate(list(starmap(_likeness, sides)))
    credit = OTHER_FORM * ((likeness - UNLIKE) / (ALIKE - UNLIKE)).clip(0, 1)
    credit *= ~np.fromiter(map(is_number, wanted), bool)[columns]
    ends = (heights * widths).cumsum().tolist()
    for block, start, end in zip(blocks, [0, *ends], ends, strict=False):
        if glosses or block.names or block.reference.readings:
            _apply_knowledge(credit[start:end].reshape(len(block.given), -1), block, glosses)
    order = np.flatnonzero(credit > 1e-9)
    order = order[np.argsort(-credit[order], kind="stable")]
    free_rows, free_columns = [True] * len(given), [True] * len(wanted)
    owners = (owner + first).tolist()
    candidates = rows[order].tolist(), columns[order].tolist(), credit[order].tolist()
    for row, column, value in zip(*candidates, strict=True):
        if free_rows[row] and free_columns[column]:
            free_rows[row] = free_columns[column] = False
            yield owners[row], given[row], wanted[column], value


def _clipped(words: list[str]) -> list[str]:
    return [word[:_LONGEST_WORD] for word in words]


def _likeness(given: list[str], wanted: list[str]) -> NDArray[np.float64]:
    """The share of letters in common, for each word of one list with each of the other."""
    return cdist(given, wanted, scorer=Indel.normalized_similarity, dtype=np.float64).ravel()


def _apply_knowledge(credit: NDArray[np.float64], block: Block, glosses: Glosses) -> None:
    """Overrule the spelling where a name, the analyser or the dictionary says more."""
    for column, name in enumerate(block.wanted if block.names else ()):
        if name in block.names:
            for row in credit[:, column].nonzero()[0].tolist():
                credit[row, column] *= _same_name(block.given[row], name)
    if block.reference.readings:
        analysed = [word in block.output.readings for word in block.given]
        credit[np.outer(analysed, [word in block.reference.readings for word in block.wanted])] = 0
    elif not glosses:
        return
    columns = defaultdict(list)
    for column, word in enumerate(block.wanted):
        for sense in _senses(word, block.reference, glosses):
            columns[sense].append(column)
    for row, word in enumerate(block.given):
        for sense in _senses(word, block.output, glosses):
            for column in columns.get(sense, ()):
                credit[row, column] = max(credit[row, column], sense[0])


def _same_name(one: str, other: str) -> bool:
    """A name may gain or lose an affix or an accent, but "Mario" is not "Maria"."""
    one, other = _bare(one), _bare(other)
    return one in other or other in one


def _bare(word: str) -> str:
    return word if word.isascii() else _ACCENT.sub("", normalize("NFD", word))


def _senses(word: str, text: Text, glosses: Glosses) -> Iterator[tuple[float, str]]:
    """What a word may share with another, and the credit for sharing it."""
    for lemma in text.readings[word].lemmas if word in text.readings else (word,):
        yield OTHER_FORM, lemma
        for gloss in glosses.get(lemma, ()):
            yield SYNONYM, gloss
