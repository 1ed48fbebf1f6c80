"""A pipeline that translates new text, with a memory in front of it."""

import contextlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

from mt_eval_harness._log.convert import unstructure
from mt_eval_harness._log.model import Layer
from mt_eval_harness._pipeline.inputs import Inputs
from mt_eval_harness._pipeline.layers import layers_of
from mt_eval_harness._pipeline.pipeline import Pipeline
from mt_eval_harness._translate.memory.drafts import Draft
from mt_eval_harness._translate.memory.recall import Recall
from mt_eval_harness._translate.memory.table import Memory
from mt_eval_harness._translate.rebuild.passages import Passages
from mt_eval_harness._translate.strings.document import Passage
from mt_eval_harness._translate.strings.plurals import Plurals
from mt_eval_harness.config import RunConfig, Sharing
from mt_eval_harness.sharing import strictest


class BaseTranslator(ABC):
    """An async context manager. Building one checks its input, and entering it trains it."""

    def __init__(
        self, inputs: Inputs, pipeline: Pipeline, recall: Recall, sharing: Sharing | None
    ) -> None:
        self._inputs, self._pipeline, self._given_terms = inputs, pipeline, sharing
        self.recall = recall
        if recall.memory:
            recall.memory.check_languages(self.locales, "this pipeline")
        self._passages = Passages(pipeline, inputs.config, self.sends_to, recall)
        self._stack = contextlib.AsyncExitStack()

    @abstractmethod
    async def _opened(self) -> None:
        """What is to be checked or said once the pipeline is open."""

    @abstractmethod
    def all_inputs(self) -> Inputs:
        """With the analyser, dictionary and training text, even if the pipeline uses none."""

    @property
    @abstractmethod
    def files(self) -> list[Path]:
        """Those that it was made from."""

    @property
    @abstractmethod
    def identity(self) -> list[Any]:
        """JSON data that is the same for as long as its translations are."""

    @property
    def config(self) -> RunConfig:
        return self._inputs.config

    @property
    def locales(self) -> tuple[str | None, str | None]:
        """Of the source and of the target."""
        return self._inputs.corpus.source_locale, self._inputs.corpus.target_locale

    @property
    def plurals(self) -> Plurals | None:
        """Those of the target language, if they are known."""
        return self._passages.plurals

    @property
    def layers(self) -> list[Layer]:
        """The method and the stages, as a log has them."""
        return layers_of(self._pipeline, self._inputs.session)

    @property
    def model(self) -> str | None:
        return self._pipeline.model

    @property
    def sends_to(self) -> dict[str, list[str] | None]:
        """Where each component sends text; None for one that does not say."""
        return self._inputs.ledger.destinations

    @property
    def resources(self) -> list[dict[str, Any]]:
        """What the pipeline uses, and the memory."""
        return [*self._resources(), *_as_resource(self.recall.memory)]

    def _resources(self) -> list[dict[str, Any]]:
        return [unstructure(own) for own in self._inputs.ledger.resources if own.role != "memory"]

    @property
    def sharing(self) -> Sharing:
        """The terms of its translations: the strictest of the new text's and its files'."""
        return strictest([self._given_terms, *(own["sharing"] for own in self.resources)])

    @property
    def warnings(self) -> list[str]:
        return [warning.message for warning in self._inputs.warnings.items]

    @property
    def note(self) -> str | None:
        """What is known of how well it translates, unless a log says that."""
        return None

    @property
    def stopped(self) -> str | None:
        """Why the method can go no further. A new translator may."""
        return self._pipeline.meter.stopped

    async def __aenter__(self) -> Self:
        async with contextlib.AsyncExitStack() as stack:
            await stack.enter_async_context(self._pipeline.opened())
            await self._opened()
            self._stack = stack.pop_all()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._stack.aclose()

    async def translate(self, sources: Sequence[str]) -> list[dict[str, Any]]:
        """`predicted`, `error`, `usage` and `metadata` for each source, in order.

        Placeholders, tags and URLs come back whole, or else the result is an error.
        """
        return await self.translate_passages([Passage(source.strip()) for source in sources])

    async def translate_passages(self, passages: Sequence[Passage]) -> list[dict[str, Any]]:
        """As `translate`, for the strings of an app or a document."""
        return [item.result() for item in await self._passages.translate(passages)]

    async def draft(self, passages: Sequence[Passage]) -> list[tuple[dict[str, Any], list[Draft]]]:
        """The same, each with its sentences."""
        return [(item.result(), item.drafts()) for item in await self._passages.translate(passages)]


def _as_resource(memory: Memory | None) -> list[dict[str, Any]]:
    if not (memory and memory.rows):
        return []
    return [{"role": "memory", "name": memory.path.name, "sharing": memory.sharing}]


def code_and_fst(config: RunConfig) -> list[Path]:
    code = [spec.rpartition(":")[0] for spec in (config.method or "", *config.stages)]
    return [Path(path) for path in (*code, config.fst) if path]
