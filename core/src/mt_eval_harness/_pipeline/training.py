"""What a method may learn from: files of parallel text, and the corpus's other folds."""

import re
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

import attrs

from mt_eval_harness._corpora.corpus import Corpus, Entry, Pin
from mt_eval_harness._corpora.load import cleaned, for_training, open_corpus, open_parallel
from mt_eval_harness._log.model import Resource
from mt_eval_harness._pipeline.ledger import Ledger
from mt_eval_harness._pipeline.session import Session, Warnings
from mt_eval_harness.config import RunConfig, each_file
from mt_eval_harness.errors import InputError
from mt_eval_harness.language import language_code
from mt_eval_harness.text import counted

OWN_ROLE = "train-folds"
"""That of the corpus's own pairs, in a cross-validated run."""


class TrainingFile(NamedTuple):
    spec: str | Path
    """A file, or the name of a corpus."""
    references: str | Path | None = None


def is_training(role: str) -> bool:
    return bool(re.fullmatch(r"train(-folds|-[0-9]{1,4})?", role))


def training_files(
    session: Session, config: RunConfig, companion: str | None
) -> dict[str, TrainingFile]:
    """By role. `companion` is the corpus's own training text."""
    specs, references = each_file(config.train or companion), each_file(config.train_reference_file)
    takers = list(range(len(specs))) if references else []
    if len(references) < len(takers):
        reader = session.registry.helper("files", "--train-reference-file")
        takers = [
            n
            for n, spec in enumerate(specs)
            if not (_is_name(session, spec) or reader.is_table(session.path(spec)))
        ]
    if len(takers) != len(references):
        raise InputError(
            f"--train names {counted(len(specs), 'file')} and --train-reference-file "
            f"{len(references)}, so it is unclear which belong together. Give one "
            "--train-reference-file for each --train that has one source a line, in the same order."
        )
    paired = dict(zip(takers, references, strict=True))
    return {
        f"train-{n + 1}" if n else "train": TrainingFile(spec, paired.get(n))
        for n, spec in enumerate(specs)
    }


def read_training(
    session: Session, file: TrainingFile, config: RunConfig, pin: Pin | None
) -> Corpus:
    def prepared(corpus: Corpus) -> Corpus:
        pairs = for_training(cleaned(corpus, config.normalize))
        return session.registry.helper("files").reversed_pairs(pairs) if config.reverse else pairs

    spec = file.spec if _is_name(session, file.spec) else session.path(file.spec)
    how = config, session.registry, False, pin and pin.after(prepared)
    if file.references:
        return prepared(open_parallel(spec, [session.path(file.references)], *how))
    return prepared(open_corpus(spec, *how))


def _is_name(session: Session, spec: str | Path) -> bool:
    return spec in session.registry.names("corpora") and not session.path(spec).is_file()


def check_languages(corpus: Corpus, tested: Corpus, name: str, warnings: Warnings) -> None:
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

    def __init__(self, corpus: Corpus, count: int, held_out: Collection[int] = ()) -> None:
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
        self.learners: set[str] = set()
        """Who has asked for the pairs in any fold."""
        self._expected: set[str] = set()
        self.hold_out(held_out)

    def hold_out(self, positions: Collection[int]) -> None:
        self._held_out = {self._corpus.entries[position].id for position in positions}
        self._asked: set[str] = set()

    def check_learners(self) -> None:
        """Once a fold's pipeline is open."""
        if stale := sorted(self._expected - self._asked):
            raise InputError(
                f"{stale[0]} did not ask for its training pairs again, so it would use a model "
                "that has seen this fold. Call context.training_pairs() in each new instance."
            )
        self._expected = set(self._asked)

    def pairs(self, user: str, ledger: Ledger, warnings: Warnings) -> list[Entry]:
        ledger.add_use(self._resource, user)
        self.learners.add(user)
        self._asked.add(user)
        for note in self._whole.notes:
            warnings.add("reading", note)
        warnings.add(
            "cross-validated",
            f"Cross-validated in {self._count} folds: each entry was translated after training on "
            "the corpus's other folds. The scores are an estimate for a model that is trained on "
            "all of it, and may be higher than on text from elsewhere.",
        )
        return [entry for entry in self._whole.entries if entry.id not in self._held_out]
