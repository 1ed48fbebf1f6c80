"""The dictionary of a run: which way round it is read, and how well it fits the corpus."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import attrs

from mt_eval_harness._tables.dictionary import Terms, terms_in
from mt_eval_harness._tables.table import ReadOptions, Table
from mt_eval_harness._terms import SharingTerms, terms_of
from mt_eval_harness.dictionary import Term
from mt_eval_harness.text import UNSPACED_CLASS, counted, nfc, one_apostrophe, pattern


class Dictionary(NamedTuple):
    terms: tuple[Term, ...]
    hash: str
    stated: SharingTerms
    reading: dict[str, Any] | None
    coverage: list[int] | None
    warnings: list[tuple[str, str]]


_STEM = 4  # letters from which a word is also found with an ending
_LONGEST = 8  # words, or letters of a script without spaces
_SAMPLE = 1000


@attrs.frozen
class Coverage:
    covered: int
    """The sources that hold a headword."""
    looks_reversed: bool
    """Whether they hold far more of the translations than of the headwords."""


def coverage(terms: Sequence[Term], sources: Sequence[str]) -> Coverage:
    texts = list(map(_words, sources))
    forwards = _found((term.source for term in terms), texts)
    step = len(texts) // _SAMPLE + 1
    backwards = _found((target for term in terms for target in term.targets), texts[::step])
    ours, theirs = (len(set().union(*found)) for found in (forwards[::step], backwards))
    return Coverage(sum(map(bool, forwards)), theirs > 2 * ours)


def _words(text: str) -> list[str]:
    if text.isascii() and text.isalpha():
        return [text.lower()]
    word = pattern(rf"[{UNSPACED_CLASS}]|(?:(?![{UNSPACED_CLASS}])[\p{{L}}\p{{M}}'])+")
    return word.findall(one_apostrophe(nfc(text.casefold())))


def _found(phrases: Iterable[str], texts: Sequence[list[str]]) -> list[set[str]]:
    """For each text, the phrases in it."""
    known = {" ".join(words) for words in map(_words, set(phrases)) if len(words) <= _LONGEST}
    openings = {phrase.partition(" ")[0] for phrase in known if " " in phrase}
    forms = {
        word: known.intersection([word, *(word[:n] for n in range(_STEM, min(len(word), 30)))])
        for word in {word for words in texts for word in words}
    }
    return [
        set().union(*map(forms.__getitem__, words))
        | known.intersection(
            " ".join(words[start:end])
            for start, word in enumerate(words)
            if word in openings
            for end in range(start + 2, min(start + _LONGEST, len(words)) + 1)
        )
        for words in texts
    ]


def facing(sources: Sequence[str], table: Table, options: ReadOptions) -> Terms:
    """Only a format with no source side may be turned, if the run's languages did not choose."""
    plain = terms_in(table, options, turn=False)

    def looks_reversed() -> bool:
        is_open = table.about.get("either_way") is True
        return is_open and bool(sources) and coverage(plain.terms, sources).looks_reversed

    is_turned = options.choices.of("turned", lambda: looks_reversed() != options.config.reverse)
    return terms_in(table, options, turn=True) if is_turned else plain


def fitted(found: Terms, sources: Sequence[str], reverse: bool) -> Dictionary:
    table, name = found.table, found.table.path.name
    warnings = [("reading", note) for note in table.notes]
    if found.reading.get("turned") and not reverse:
        note = f"{name}: read from headword to gloss, as the sources hold its headwords."
        warnings.append(("reading", note))
    fit = coverage(found.terms, sources) if sources else None
    if fit and (fit.looks_reversed or not fit.covered):
        warnings.append(
            ("dictionary-coverage", _misfit(fit, name, counted(len(sources), "source")))
        )
    stated = terms_of(table.path, table.about, table.texts())
    covers = [fit.covered, len(sources)] if fit else None
    return Dictionary(found.terms, found.content_hash(), stated, found.reading, covers, warnings)


def _misfit(fit: Coverage, name: str, total: str) -> str:
    said = f"{name} has a headword for {fit.covered:,} of the {total}."
    said = said if fit.covered else f"No headword of {name} is in any of the {total}."
    if not fit.looks_reversed:
        return f"{said} Check its language, its spelling, and which columns were read."
    return (
        f"{said} It looks reversed: the sources hold its translations. Swap its columns, or name "
        "them after their languages and give --source-locale and --target-locale."
    )
