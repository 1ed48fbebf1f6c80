"""Finding the evaluation set in what a method is told: a dictionary, a glossary or free text."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from rapidfuzz import fuzz

from mt_eval_harness._corpora.corpus import Entry
from mt_eval_harness._corpora.likeness import NEAR, SHORTEST_NEAR, Near, digits, tokens
from mt_eval_harness._corpora.overlap import is_one_word, links, sides_of
from mt_eval_harness.errors import InputError
from mt_eval_harness.text import UNSPACED, counted, main_script, match_key, short_list


def in_glossary(
    pairs: Sequence[Entry], evaluation: Sequence[Entry], name: str
) -> tuple[list[int], str | None]:
    """The positions to drop, and a warning about the one-word entries that it may hold."""
    sentences, words = _by_length(evaluation)
    leaks, answered = _leaked_terms(pairs, sentences), _listed(pairs, words)
    if not _is_most(answered, evaluation):
        return leaks, _about_words(answered, name)
    answers = set(map(id, _listed(answered, pairs)))
    return sorted({*leaks, *(n for n, pair in enumerate(pairs) if id(pair) in answers)}), None


def in_text(
    text: str, evaluation: Sequence[Entry], file: Path, is_allowed: bool
) -> Iterator[tuple[str, str]]:
    """Warnings with their codes. A quoted reference is refused unless it is allowed."""
    sentences, words = _quoted(text, evaluation)
    if _is_most(words, evaluation):
        sentences, words = sentences + words, []
    if warning := _about_words(words, file.name):
        yield "dictionary-overlap", warning
    if not sentences:
        return
    ids = short_list([entry.id for entry in sentences])
    problem = f"quotes the references of {counted(len(sentences), 'entry')} (id {ids})"
    if not is_allowed:
        raise InputError(
            f"{file} {problem}, so the scores would be too high. Take those sentences out, or "
            "give --allow-leak to run anyway and have the log say so."
        )
    yield "leak", f"{file.name} {problem}, so these scores are too high."


def _is_most(answered: Sequence[Entry], evaluation: Sequence[Entry]) -> bool:
    """A few words of a corpus are in any dictionary. With most, looking up is all it takes."""
    return 2 * len(answered) > sum(any(entry.references) for entry in evaluation)


def _about_words(entries: Sequence[Entry], name: str) -> str | None:
    if not entries:
        return None
    return (
        f"{name} holds the answer to {counted(len(entries), 'one-word entry')} "
        f"(id {short_list([entry.id for entry in entries])}), which was left in."
    )


def _quoted(text: str, evaluation: Sequence[Entry]) -> tuple[list[Entry], list[Entry]]:
    """The entries whose reference a free text quotes: those of several words, and of one.

    A reference of one or two words counts only if the entry's source is there too.
    """
    unspaced = main_script(sides_of(evaluation)[1][:200]) in UNSPACED
    lines = [line for line in text.split("\n") if line.strip()]
    passages = (" ".join(lines[n : n + 3]) for n in range(len(lines)))
    index = Near({passage: match_key(passage) for passage in passages}, unspaced)

    def stands(sentence: str, unspaced: bool) -> bool:
        return f" {' '.join(tokens(sentence, unspaced))} " in spaced[unspaced]

    def nearly(sentence: str) -> bool:
        key = match_key(sentence)
        if len(key) < SHORTEST_NEAR:
            return False
        for window in index.candidates(sentence, key):
            match = fuzz.partial_ratio_alignment(key, window, score_cutoff=NEAR)
            if (
                match
                and len(window) >= 0.9 * len(key)
                and digits(key) == digits(window[match.dest_start : match.dest_end + 1])
            ):
                return True
        return False

    spaced = {mode: f" {' '.join(tokens(text, mode))} " for mode in (False, True)}
    sentences: list[Entry] = []
    words: list[Entry] = []
    for entry in evaluation:
        for reference in entry.references:
            size = len(tokens(reference, unspaced))
            if size >= 3:
                is_quoted = stands(reference, unspaced) or nearly(reference)
            else:
                has_source = stands(entry.source, main_script([entry.source]) in UNSPACED)
                is_quoted = size > 0 and has_source and stands(reference, unspaced)
            if is_quoted:
                is_short = is_one_word(reference) or is_one_word(entry.source)
                (words if is_short else sentences).append(entry)
                break
    return sentences, words


def _leaked_terms(terms: Sequence[Entry], sentences: Sequence[Entry]) -> list[int]:
    """A dictionary's words and phrases may well stand inside a sentence."""
    unspaced = any(main_script(side[:200]) in UNSPACED for side in sides_of(sentences))
    long = [n for n, t in enumerate(terms) if unspaced or " " in t.source + "".join(t.references)]
    scored = [entry for entry in sentences if any(entry.references)]
    found = links([terms[n] for n in long], scored, are_terms=True)
    return sorted({long[position] for _, position in found})


def _by_length(entries: Sequence[Entry]) -> tuple[list[Entry], list[Entry]]:
    """The sentences, and the entries that any dictionary may hold: one side is a single word."""
    short = [any(map(is_one_word, (entry.source, *entry.references))) for entry in entries]
    sentences = [entry for entry, is_short in zip(entries, short, strict=True) if not is_short]
    return sentences, [entry for entry, is_short in zip(entries, short, strict=True) if is_short]


def _listed(pairs: Sequence[Entry], entries: Sequence[Entry]) -> list[Entry]:
    """The entries that stand, source and reference, among the pairs."""

    def keys(entry: Entry) -> set[tuple[str, str]]:
        return {(match_key(entry.source), match_key(text)) for text in entry.references}

    known = {key for pair in pairs for key in keys(pair)} if entries else set()
    return [entry for entry in entries if keys(entry) & known]
