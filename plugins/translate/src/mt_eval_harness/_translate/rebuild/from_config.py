"""A config's pipeline, trained on all of its text as that is today."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._corpora.corpus import Corpus, Entry
from mt_eval_harness._corpora.selection import Selection, whole_corpus
from mt_eval_harness._log.model import Resource
from mt_eval_harness._pipeline.inputs import Inputs
from mt_eval_harness._pipeline.ledger import Ledger
from mt_eval_harness._pipeline.pipeline import Pipeline
from mt_eval_harness._pipeline.session import Session, Warnings
from mt_eval_harness._pipeline.training import Folds, read_training, training_files
from mt_eval_harness._running.given import check_options_are_used, components_of
from mt_eval_harness._translate.memory.recall import Recall
from mt_eval_harness._translate.memory.table import Memory
from mt_eval_harness._translate.rebuild.base import BaseTranslator, code_and_fst
from mt_eval_harness._translate.rebuild.measured import last_measured
from mt_eval_harness.config import RunConfig, Sharing, each_file
from mt_eval_harness.errors import InputError
from mt_eval_harness.sharing import strictest


class _OwnText(Folds):
    """The corpus's pairs and the memory's, with none held out."""

    def __init__(self, corpus: Corpus, recall: Recall) -> None:
        super().__init__(corpus, 0)
        self._memory, self._recall = recall.memory, recall
        self._learnt = recall.training_pairs()
        self.is_empty = not (self._whole.entries or self._learnt)

    def pairs(self, user: str, ledger: Ledger, warnings: Warnings) -> list[Entry]:
        if self._whole.entries:
            ledger.add_use(self._resource, user)
        if self._memory and self._learnt:
            resource = Resource(
                role="memory",
                name=self._memory.path.name,
                path=None,
                hash=self._recall.hash,
                license=None,
                sharing=self._memory.sharing,
            )
            ledger.add_use(resource, user)
        # What a speaker has corrected since is not taught beside her correction.
        return [*(e for e in self._whole.entries if not self._recall.has(e.source)), *self._learnt]


class ConfigTranslator(BaseTranslator):
    """`config` was read from `file`. `sharing` is the terms of the new text."""

    def __init__(
        self,
        config: RunConfig,
        file: Path,
        shared: dict[str, Any],
        *,
        memory: Path | None = None,
        sharing: Sharing | None = None,
        vouch_local: bool = False,
    ) -> None:
        if config.hypotheses:
            raise InputError(f"{file} names a file of outputs, and no method. Give it a method.")
        session, self._file = Session(shared=shared), file
        self._corpus = corpus = _corpus_of(config, session)
        self._config = config = attrs.evolve(
            config,
            vouch_local=vouch_local or config.vouch_local,
            normalize=config.normalize and corpus.normalize,
        )
        recall = Recall(Memory.read(memory, config.encoding) if memory else None)
        own = _OwnText(corpus, recall)
        if corpus.sharing != "local-only":  # its own terms count once a component reads it
            corpus = attrs.evolve(corpus, id="to be translated", sharing=strictest([sharing]))
        inputs = Inputs(session, config, corpus, None if own.is_empty else own, dropped={})
        nothing = Selection(corpus, (), {}, [], [])
        pipeline = Pipeline(inputs, components_of(inputs, config, None, nothing))
        check_options_are_used(inputs, pipeline.names)
        _check_dictionary(inputs, file)
        super().__init__(inputs, pipeline, recall, sharing)
        self._note: str | None = None

    async def _opened(self) -> None:
        self._note = last_measured(self._file, self._inputs, self._corpus, self.layers, self.model)

    @property
    def note(self) -> str | None:
        return self._note

    def all_inputs(self) -> Inputs:
        used = self._inputs
        return Inputs(used.session, self._config, used.corpus, used.folds, dropped={})

    @property
    def files(self) -> list[Path]:
        config = self._config
        named: Sequence[str | Path | None] = [
            *(config.corpus_path, config.source_file, *config.reference_files, config.dictionary),
            *(*each_file(config.train), *each_file(config.train_reference_file)),
            *(resource.path for resource in self._inputs.ledger.resources),
        ]
        return [self._file, *map(Path, filter(None, named)), *code_and_fst(config)]

    @property
    def identity(self) -> list[Any]:
        layers = [[own.name, own.version, own.code, own.files, own.options] for own in self.layers]
        hashes = [resource.hash for resource in self._inputs.ledger.resources]
        return [layers, hashes, self.model, self._config.temperature, self.locales]


def _check_dictionary(inputs: Inputs, file: Path) -> None:
    if not (given := inputs.config.dictionary) or "dictionary" in inputs.ledger.by_role:
        return
    if not inputs.session.path(given).exists():
        raise InputError(f"There is no dictionary {given}. Check the path.")
    inputs.warnings.add(
        "unused",
        f"This recipe does not translate with {Path(given).name}, so words that you add there "
        f'change nothing. To use it, put with = ["dictionary-boost"] in {file.name}, or give the '
        "files to `mt-eval try` again.",
    )


def _corpus_of(config: RunConfig, session: Session) -> Corpus:
    """A config with no corpus has the languages that it names, or else its training text's."""
    if config.corpus_path or config.source_file:
        return whole_corpus(config, session.registry, as_declared=True)
    first = next(iter(training_files(session, config, None).values()), None)
    text = read_training(session, first, config, None) if first else Corpus(id="", entries=())
    source, target = (config.source_locale, config.target_locale)[:: -1 if config.reverse else 1]
    return Corpus(
        id=text.id,
        entries=(),
        source_locale=source or text.source_locale,
        target_locale=target or text.target_locale,
        target_name=text.target_name,
        sharing=config.sharing,
    )
