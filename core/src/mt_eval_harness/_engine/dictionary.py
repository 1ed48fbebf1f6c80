"""The dictionary of a run: which way round it is read, and how well it fits the corpus."""

from pathlib import Path

import attrs

from mt_eval_harness._corpora.corpus import Corpus
from mt_eval_harness._corpora.coverage import coverage
from mt_eval_harness._corpora.dictionary import Dictionary, read_dictionary
from mt_eval_harness._engine.pinned import as_pinned, reading_of
from mt_eval_harness._engine.session import Session
from mt_eval_harness.config import RunConfig
from mt_eval_harness.text import counted


@attrs.frozen
class Fitted:
    dictionary: Dictionary
    hash: str
    covers: list[int] | None
    """How many sources hold a headword, and how many there are. None for a corpus without any."""
    warning: str | None


def fitted(
    session: Session, path: Path, config: RunConfig, corpus: Corpus, pinned: str | None
) -> Fitted:
    """`pinned` is the hash that it had in the log that is being used again."""
    sources = [entry.source for entry in corpus.entries]

    def read(config: RunConfig, turn: bool = False) -> Dictionary:
        key = "dictionary", path, reading_of(config), turn
        return session.once(key, lambda: read_dictionary(path, config, session.registry, turn))

    found = as_pinned(read, config, pinned)
    fit = coverage(found.terms, sources) if sources else None
    if found.may_be_turned and found.content_hash() != pinned:
        is_wanted = fit and fit.looks_reversed
        if is_wanted or (pinned and read(config, True).content_hash() == pinned):
            note = f"{path.name}: read from headword to gloss, as the sources hold its headwords."
            found = attrs.evolve(read(config, True), notes=[*found.notes, note])
            fit = coverage(found.terms, sources) if sources else None
    if fit is None:
        return Fitted(found, found.content_hash(), None, None)
    total = counted(len(sources), "source")
    said = f"{path.name} has a headword for {fit.covered:,} of the {total}."
    said = said if fit.covered else f"No headword of {path.name} is in any of the {total}."
    warning = None
    if fit.looks_reversed:
        warning = (
            f"{said} It looks reversed: the sources hold its translations. Swap its columns, or "
            "name them after their languages and give --source-locale and --target-locale."
        )
    elif not fit.covered:
        warning = f"{said} Check its language, its spelling, and which columns were read."
    return Fitted(found, found.content_hash(), [fit.covered, len(sources)], warning)
