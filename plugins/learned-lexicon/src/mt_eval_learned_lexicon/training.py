"""What the model learns from sentence pairs. It is plain data, so that it can be stored."""

import math
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import attrs

from mt_eval_learned_lexicon.align import Links, Side, align
from mt_eval_learned_lexicon.language import LanguageModel
from mt_eval_learned_lexicon.names import capitals_mark_names
from mt_eval_learned_lexicon.similar import SimilarWords
from mt_eval_learned_lexicon.surface import Surface
from mt_eval_learned_lexicon.text import Tokenizer

# Aligning and decoding are quadratic in sentence length, so longer lines go in pieces.
WINDOW = 80


@attrs.frozen(eq=False)
class Learnt:
    tokenizers: tuple[Tokenizer, Tokenizer]
    source: Side
    target: Side
    links: Links
    similar: SimilarWords
    language: LanguageModel
    surface: Surface
    trust_capitals: bool


def learn(pairs: Sequence[tuple[str, str]]) -> Learnt:
    """From (source, target) pairs, ignoring those with no word on one side.

    Raises ValueError if that leaves none.
    """
    cut_source = Tokenizer.learn([source for source, _ in pairs])
    cut_target = Tokenizer.learn([target for _, target in pairs])
    split = [(cut_source(source), cut_target(target)) for source, target in pairs]
    if not (usable := [(s, t) for s, t in split if s.words and t.words]):
        raise ValueError(
            f"none of the {len(pairs)} training pairs has words on both sides; "
            "give at least one sentence with its translation"
        )
    sources, targets = zip(*(p for s, t in usable for p in _pieces(s.keys, t.keys)), strict=True)
    source, target = Side.of(sources), Side.of(targets)
    with ThreadPoolExecutor(1) as thread:  # numpy's work can go on beside Python's
        links = thread.submit(align, source, target)
        return Learnt(
            tokenizers=(cut_source, cut_target),
            source=source,
            target=target,
            similar=SimilarWords.learn(source.vocabulary),
            language=LanguageModel.learn(targets),
            surface=Surface.learn(usable),
            trust_capitals=capitals_mark_names(usable, source),
            links=links.result(),
        )


def _pieces(source: list[str], target: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    """Cut both sides into the same number of even pieces, none empty or longer than WINDOW."""
    n = min(math.ceil(max(len(source), len(target)) / WINDOW), len(source), len(target))
    for i in range(n):
        yield (
            source[i * len(source) // n : (i + 1) * len(source) // n][:WINDOW],
            target[i * len(target) // n : (i + 1) * len(target) // n][:WINDOW],
        )
