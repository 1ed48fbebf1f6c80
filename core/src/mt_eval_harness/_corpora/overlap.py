"""Finding text that gives the evaluation set away."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from mt_eval_harness._corpora.corpus import Entry
from mt_eval_harness._corpora.likeness import Inside, Near
from mt_eval_harness.text import UNSPACED, main_script, match_key, pattern

_SHORTEST_INSIDE = 25  # letters; a shorter sentence may stand in a longer one by chance
_SHORTEST_PIECE = 6  # letters
_MOST_OF_IT = 0.75
_SENTENCE_END = r"(?<=\p{Sentence_Terminal}[\p{Pe}\p{Pf}\"']*)\s+|(?<=[。！？])|\n"

Link = tuple[int, int]
"""The positions of an entry of the set, and of a pair that gives it away."""


def is_one_word(text: str) -> bool:
    return len(text.split()) == 1 and (len(text) <= 4 or main_script([text]) not in UNSPACED)


def leaked(pairs: Sequence[Entry], evaluation: Sequence[Entry]) -> list[int]:
    """Positions of the pairs that give away an entry which has references."""
    scored = [entry for entry in evaluation if any(entry.references)]
    return sorted({pair for _, pair in links(pairs, scored)})


def links(
    pairs: Sequence[Entry], evaluation: Sequence[Entry], are_terms: bool = False
) -> Iterator[Link]:
    """Enough of them to reach every such pair, and to join all that belong together."""
    if not (pairs and evaluation):
        return
    texts = [text for pair in pairs for text in (pair.source, *pair.references)]
    holders, keys = defaultdict(list), {text: match_key(text) for text in texts}
    for position, pair in enumerate(pairs):
        for text in filter(keys.get, (pair.source, *pair.references)):
            holders[keys[text]].append(position)
    reached = set()
    for entry, key in _given_away(keys, evaluation, are_terms):
        own = holders.get(key, [])
        yield from ((entry, pair) for pair in (own[:1] if key in reached else own))
        reached.add(key)
    if not are_terms:
        yield from _pieced_together(pairs, evaluation, keys)


def _given_away(
    keys: dict[str, str], evaluation: Sequence[Entry], are_terms: bool
) -> Iterator[tuple[int, str]]:
    """Each entry with the keys that are, or nearly are, its text or one of its sentences.

    A long text also counts if it holds one of those, or stands inside one.
    """
    known = set(keys.values())
    owners: dict[str, int] = {}
    found: dict[str, list[str]] = {}
    indexes: dict[bool, Near] = {}
    inside = Inside(() if are_terms else known, _SHORTEST_INSIDE)
    for side, texts in enumerate(sides_of(evaluation)):
        unspaced = main_script(texts[:200]) in UNSPACED
        near = indexes[unspaced] = indexes.get(unspaced) or Near(keys, unspaced)
        for position, entry in enumerate(evaluation):
            for text in chain(*map(with_sentences, entry.references if side else [entry.source])):
                if (key := keys.get(text) or match_key(text)) in owners:
                    yield from ((position, other) for other in found[key][:1])
                    continue
                owners[key] = position
                found[key] = [key] if key in known else []
                found[key] += [*near.like(text, key), *(other for _, other in inside.of(key))]
                yield from ((position, other) for other in found[key])
    held = Inside(owners, _SHORTEST_INSIDE)
    for key in known:
        yield from ((owners[part], key) for _, part in held.of(key))


def with_sentences(text: str) -> list[str]:
    """The text, and each of its sentences but for those of one word, such as "Mr." or "Yes!"."""
    sentences = pattern(_SENTENCE_END).split(text)
    return [text, *(s for s in sentences if len(sentences) > 1 and s and not is_one_word(s))]


def _pieced_together(
    pairs: Sequence[Entry], evaluation: Sequence[Entry], keys: dict[str, str]
) -> Iterator[Link]:
    """Short pairs that stand in an entry with both their sides, and together make up most of it."""
    short: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for position, pair in enumerate(pairs):
        if len(keys[pair.source]) < _SHORTEST_INSIDE and not is_one_word(pair.source):
            for text in filter(keys.get, pair.references):
                short[keys[pair.source]][keys[text]].append(position)
    inside = Inside(short, _SHORTEST_PIECE)
    for position, entry in enumerate(evaluation if short else ()):
        source, covered, pieces = match_key(entry.source), set[int](), []
        for start, part in inside.of(source) if source not in short else ():
            references = match_key("\0".join(entry.references))
            if own := [n for text, own in short[part].items() if text in references for n in own]:
                covered.update(range(start, start + len(part)))
                pieces += own
        if len(covered) >= _MOST_OF_IT * len(source):
            yield from ((position, pair) for pair in pieces)


def sides_of(entries: Sequence[Entry]) -> tuple[list[str], list[str]]:
    return [e.source for e in entries], [text for e in entries for text in e.references]
