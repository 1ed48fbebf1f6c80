"""What a method may learn from: files of parallel text, and the corpus's other folds."""

from collections.abc import Collection
from pathlib import Path

import attrs

from mt_eval_harness._corpora.corpus import Corpus, Entry
from mt_eval_harness._corpora.formats import is_table
from mt_eval_harness._corpora.lines import open_parallel
from mt_eval_harness._corpora.load import cleaned, for_training, open_corpus
from mt_eval_harness._corpora.names import REFERENCE
from mt_eval_harness._corpora.table import ReadOptions
from mt_eval_harness._corpora.training import OWN_ROLE, training_files
from mt_eval_harness._engine.ledger import Ledger
from mt_eval_harness._engine.pinned import as_pinned, reading_of
from mt_eval_harness._engine.session import Session
from mt_eval_harness._engine.warnings import Warnings
from mt_eval_harness._log.model import Resource
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.language import language_code


@attrs.frozen
class TrainingText:
    session: Session
    config: RunConfig

    def files(self, companion: str | None) -> dict[str, tuple[str | Path, str | Path | None]]:
        def has_both_sides(spec: str | Path) -> bool:
            return self._is_name(spec) or is_table(
                self.session.path(spec), self.config, self.session.registry
            )

        return training_files(self.config, companion, has_both_sides)

    def read(
        self,
        spec: str | Path,
        references: str | Path | None,
        pinned: str | None,
        tested: Corpus,
        warnings: Warnings,
    ) -> Corpus:
        """`pinned` is the hash that it had in the log that is being used again."""

        def read(config: RunConfig) -> Corpus:
            key = "train", spec, references, reading_of(config), config.normalize
            return self.session.once(key, lambda: self._open(spec, references, config))

        corpus = as_pinned(read, self.config, pinned)
        for note in corpus.notes:
            warnings.add("reading", note)
        _check_languages(corpus, tested, Path(spec).name, warnings)
        return corpus

    def _is_name(self, spec: str | Path) -> bool:
        session = self.session
        return spec in session.registry.names("corpora") and not session.path(spec).is_file()

    def _open(self, spec: str | Path, references: str | Path | None, config: RunConfig) -> Corpus:
        session = self.session
        spec = spec if self._is_name(spec) else session.path(spec)
        if references:
            options = ReadOptions(config, REFERENCE)
            corpus = open_parallel(spec, [session.path(references)], options, session.registry)
        else:
            corpus = open_corpus(spec, config, session.registry, is_corpus=False)
        return for_training(cleaned(corpus, config.normalize))


def _check_languages(corpus: Corpus, tested: Corpus, name: str, warnings: Warnings) -> None:
    ours, theirs = (
        [locale and language_code(locale) for locale in (c.source_locale, c.target_locale)]
        for c in (tested, corpus)
    )
    if any(mine and other and mine != other for mine, other in zip(ours, theirs, strict=True)):
        says = f"{name} is from {theirs[0] or '?'} to {theirs[1] or '?'}"
        if ours == theirs[::-1]:
            raise InputError(f"{says}, the other way round from this run. Swap its two sides.")
        warnings.add("locale", f"{says}, which are not this run's languages.")


class Folds:
    """The corpus's own pairs, less those of the fold that is being translated."""

    def __init__(self, corpus: Corpus, count: int) -> None:
        self._corpus, self._count = corpus, count
        self._whole = for_training(attrs.evolve(corpus, notes=()))
        self._resource = Resource(
            role=OWN_ROLE,
            name=corpus.id,
            path=None,
            hash=self._whole.content_hash(),
            license=corpus.license,
            sharing=corpus.sharing,
        )
        self.hold_out(())

    def hold_out(self, positions: Collection[int]) -> None:
        self._held_out = {self._corpus.entries[position].id for position in positions}
        self.learners: set[str] = set()
        """Who has asked for the pairs since."""

    def pairs(self, user: str, ledger: Ledger, warnings: Warnings) -> list[Entry]:
        ledger.add_use(self._resource, user)
        self.learners.add(user)
        for note in self._whole.notes:
            warnings.add("reading", note)
        warnings.add(
            "cross-validated",
            f"Cross-validated in {self._count} folds: each entry was translated after training on "
            "the corpus's other folds. The scores are an estimate for a model that is trained on "
            "all of it, and may be higher than on text from elsewhere.",
        )
        return [entry for entry in self._whole.entries if entry.id not in self._held_out]
