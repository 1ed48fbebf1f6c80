"""Translating passages with an open pipeline, so that each comes back whole or as an error."""

import asyncio
import itertools
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import attrs

from mt_eval_harness._corpora import memory
from mt_eval_harness._corpora.terms import still_marked
from mt_eval_harness._engine.pipeline import Pipeline
from mt_eval_harness._jobs.rebuilding.attempts import Answer, Asking, Attempts, broken_by
from mt_eval_harness._log.model import NO_USAGE, Result, Usage
from mt_eval_harness._plugins.traits import MethodTraits
from mt_eval_harness._strings import icu
from mt_eval_harness._strings.cutting import Cut, Sentence
from mt_eval_harness._strings.mismatch import mismatch
from mt_eval_harness._strings.passage import Passage
from mt_eval_harness._strings.tokens import tokens
from mt_eval_harness.config import RunConfig
from mt_eval_harness.sharing import may_send
from mt_eval_harness.text import nfc

_DOUBLED = "an apostrophe is doubled, as ICU needs; undo that if the app does not use ICU"
_LOCAL = "This text was marked local-only, and the pipeline may send it off this machine."
_UNSOUND = "The source is not a sound ICU message: the braces of a plural or select do not pair up."


@attrs.define
class _Work:
    passage: Passage
    cut: Cut
    answer: Answer | None = None
    usage: list[Usage] = attrs.Factory(list)

    def result(self) -> dict[str, Any]:
        answer = self.answer or Answer()
        free = Usage(cost_usd=0) if self.passage.text.strip() else NO_USAGE
        notes = {"placeholders": {"notes": list(answer.notes)}} if answer.notes else {}
        return {
            "predicted": answer.text,
            "error": answer.error,
            "metadata": answer.metadata | notes,
            "usage": Usage.total(self.usage or [free]).reported(),
        }


def _is_marked(works: Sequence[_Work]) -> bool:
    return bool(still_marked(memory.recall((), ([work.passage.text] for work in works))))


class Passages:
    def __init__(
        self, pipeline: Pipeline, config: RunConfig, sends_to: Mapping[str, list[str] | None]
    ) -> None:
        self._pipeline, self._config = pipeline, config
        places = (() if own is None and config.vouch_local else own for own in sends_to.values())
        self._takes_local = all(may_send("local-only", own) for own in places)
        self._ids = itertools.count()
        self._slots = asyncio.Semaphore(config.concurrency)

    @cached_property
    def _asking(self) -> Asking:
        """A method may know only once it is open whether it can read hints."""
        config, method = self._config, MethodTraits.of(self._pipeline.parts[0].instance)
        return Asking(
            tidy=lambda text: (nfc(text) if config.normalize else text).strip(),
            reads_instructions={"instruction", "feedback"} <= {*method.uses_hints},
            samples=bool(config.temperature),
        )

    async def translate(self, passages: Sequence[Passage]) -> list[dict[str, Any]]:
        works = [_Work(p, Cut(p, self._config.source_locale)) for p in passages]
        if not self._takes_local and _is_marked(works):  # a client's text has no file to mark
            for work in (work for work in works if _is_marked([work])):
                work.answer = Answer(error=_LOCAL)
        if any(part.traits.takes_placeholders for part in self._pipeline.parts):
            await self._as_written([w for w in works if w.answer is None and _may_go_whole(w)])
        await self._by_sentence([work for work in works if work.answer is None])
        again = [
            work for work in works if work.passage.plain and work.answer and work.answer.is_withheld
        ]
        for work in again:
            work.passage = attrs.evolve(work.passage, text=work.passage.plain or "")
            work.cut = Cut(work.passage, self._config.source_locale)
        await self._by_sentence(again)
        return [work.result() for work in works]

    async def _as_written(self, works: Sequence[_Work]) -> None:
        """For a pipeline that looks after placeholders. What it spoils gets no answer here."""
        entries = [
            {"id": next(self._ids), "source": self._asking.tidy(work.passage.text)}
            for work in works
        ]
        for work, result in zip(works, await self._send(entries), strict=True):
            work.usage.append(self._pipeline.meter.release(result.id))
            before, _, after = work.passage.text.partition(work.passage.text.strip())
            text = icu.unescaped(result.predicted) if work.cut.is_icu else result.predicted
            answer = _finished(work, Answer(before + text + after, metadata=result.metadata))
            if result.error:
                answer = Answer(error=result.error, metadata=result.metadata)
            work.answer = None if answer.is_withheld else answer

    async def _by_sentence(self, works: Sequence[_Work]) -> None:
        ids = [{sentence: next(self._ids) for sentence in work.cut.sentences} for work in works]
        attempts = {n: Attempts(s, n, self._asking) for own in ids for s, n in own.items()}
        while requests := [each.request for each in attempts.values() if each.request]:
            for result in await self._send(requests):
                attempts[int(result.id)].receive(result)
        for work, own in zip(works, ids, strict=True):
            work.usage += map(self._pipeline.meter.release, own.values())
            work.answer = _joined(work, {s: attempts[n].answer for s, n in own.items()})

    async def _send(self, entries: Sequence[dict[str, Any]]) -> list[Result]:
        size = self._config.batch_size
        batches = [entries[start : start + size] for start in range(0, len(entries), size)]
        if len(batches) == 1:
            return await self._batch(batches[0])
        return [r for batch in await asyncio.gather(*map(self._batch, batches)) for r in batch]

    async def _batch(self, entries: Sequence[dict[str, Any]]) -> list[Result]:
        async with self._slots:
            return await self._pipeline.translate(entries)


def _may_go_whole(work: _Work) -> bool:
    text = work.passage.text
    is_one = work.passage.kind == "string" or (work.passage.kind == "message" and "\n" not in text)
    return is_one and bool(work.cut.sentences and tokens(text))


def _joined(work: _Work, answers: dict[Sentence, Answer]) -> Answer:
    if not work.cut.is_sound:
        return Answer.broken(_UNSOUND)
    if failed := next((answer for answer in answers.values() if answer.error), None):
        return failed
    metadata = next((answer.metadata for answer in answers.values()), {})
    if all(answer.text == sentence.text for sentence, answer in answers.items()):
        return Answer(work.passage.text, metadata=metadata)
    text = work.cut.joined({sentence: answer.text for sentence, answer in answers.items()})
    if not text.strip():
        return Answer(metadata=metadata)
    if not all(answer.text.strip() for answer in answers.values()):
        return Answer.broken("The method gave no text for a part of it.")
    notes = dict.fromkeys(note for answer in answers.values() for note in answer.notes)
    return _finished(work, Answer(text, None, metadata, tuple(notes)))


def _finished(work: _Work, answer: Answer) -> Answer:
    """Escaped, and checked once more as a whole."""
    source, text, notes = work.passage.text, answer.text, answer.notes
    if work.cut.is_icu and (text := icu.escaped(text, source)) != answer.text:
        notes += () if icu.has_choice(tokens(source)) or "''" in source else (_DOUBLED,)
    if problem := mismatch(source, text):
        return broken_by(problem)
    return attrs.evolve(answer, text=text, notes=notes)
