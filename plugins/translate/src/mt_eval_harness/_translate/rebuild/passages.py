"""Translating passages with an open pipeline, so that each comes back whole or as an error."""

import asyncio
import itertools
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import attrs

from mt_eval_harness._log.model import NO_USAGE, Result, Usage
from mt_eval_harness._pipeline.pipeline import Pipeline
from mt_eval_harness._plugins.loading import MethodTraits
from mt_eval_harness._tables import memory
from mt_eval_harness._tables.marked_text import still_marked
from mt_eval_harness._translate.memory.drafts import Draft
from mt_eval_harness._translate.memory.recall import Recall
from mt_eval_harness._translate.memory.styling import Marked
from mt_eval_harness._translate.rebuild.attempts import Asking, Attempts, broken_by
from mt_eval_harness._translate.strings import icu
from mt_eval_harness._translate.strings.cutting import Cut, Sentence
from mt_eval_harness._translate.strings.document import Passage
from mt_eval_harness._translate.strings.mismatch import mismatch
from mt_eval_harness._translate.strings.reply import Reply
from mt_eval_harness._translate.strings.tokens import tokens
from mt_eval_harness.config import RunConfig
from mt_eval_harness.sharing import may_send
from mt_eval_harness.text import nfc

_DOUBLED = "an apostrophe is doubled, as ICU needs; undo that if the app does not use ICU"
_LOCAL = "This text was marked local-only, and the pipeline may send it off this machine."
_UNSOUND = "The source is not a sound ICU message: the braces of a plural or select do not pair up."


@attrs.define
class Item:
    """A passage on its way."""

    passage: Passage
    cut: Cut
    answer: Reply | None = None
    usage: list[Usage] = attrs.Factory(list)
    remembered: dict[Sentence, Reply] = attrs.Factory(dict)
    parts: dict[Sentence, Reply] = attrs.Factory(dict)
    """The answer to each sentence."""

    def result(self) -> dict[str, Any]:
        answer = self.answer or Reply()
        free = Usage(cost_usd=0) if self.passage.text.strip() else NO_USAGE
        notes: dict[str, Any] = (
            {"placeholders": {"notes": list(answer.notes)}} if answer.notes else {}
        )
        if answer.error and (partly := self._partly()):
            notes["memory"] = {"partly": partly}
        return {
            "predicted": answer.text,
            "error": answer.error,
            "metadata": answer.metadata | notes,
            "usage": Usage.total(self.usage or [free]).reported(),
        }

    def _partly(self) -> str:
        """With its failed sentences untranslated, so that those hide no speaker's words."""
        if not any(reply.is_remembered for reply in self.parts.values()):
            return ""
        parts = {s: r if r.text.strip() else Reply(s.text) for s, r in self.parts.items()}
        return _joined(self, parts).text

    def drafts(self) -> list[Draft]:
        """A string that went whole to the method is one sentence."""
        whole = {Sentence(self.passage.text.strip()): self.answer or Reply()}
        parts = self.parts or (whole if self.cut.sentences else {})
        return [_draft(Marked(own.text, self.passage), reply) for own, reply in parts.items()]


def _draft(source: Marked, reply: Reply) -> Draft:
    told = reply.metadata.get("doubts")
    lists = told.items() if isinstance(told, dict) else ()
    return Draft(
        source=source.plain,
        text=source.shown(reply.text),
        is_done=reply.is_remembered,
        styled=list(source.styled_in(reply.text)),
        marks={kind: list(map(str, own)) for kind, own in lists if isinstance(own, list)},
    )


def _is_marked(items: Sequence[Item]) -> bool:
    return bool(still_marked(memory.recall((), ([item.passage.text] for item in items))))


class Passages:
    def __init__(
        self,
        pipeline: Pipeline,
        config: RunConfig,
        sends_to: Mapping[str, list[str] | None],
        recall: Recall,
    ) -> None:
        self._pipeline, self._config, self._recall = pipeline, config, recall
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

    async def translate(self, passages: Sequence[Passage]) -> list[Item]:
        items = [self._recalled(Item(p, self._cut(p))) for p in passages]
        asked = [item for item in items if item.answer is None]
        if not self._takes_local and _is_marked(asked):  # a client's text has no file to mark
            for item in (item for item in asked if _is_marked([item])):
                item.answer = Reply(error=_LOCAL)
        if any(part.traits.takes_placeholders for part in self._pipeline.parts):
            await self._as_written([w for w in items if w.answer is None and _may_go_whole(w)])
        await self._by_sentence([item for item in items if item.answer is None])
        again = [
            item for item in items if item.passage.plain and item.answer and item.answer.is_withheld
        ]
        for item in again:
            item.passage = attrs.evolve(item.passage, text=item.passage.plain or "")
            item.cut = self._cut(item.passage)
        await self._by_sentence(list(map(self._recalled, again)))
        return items

    def _cut(self, passage: Passage) -> Cut:
        return self._recall.cut(passage, self._config.source_locale)

    def _recalled(self, item: Item) -> Item:
        """With an answer, if the memory has all of it."""
        found = {own: self._recall.answer(own, item.passage) for own in item.cut.sentences}
        item.remembered = {own: reply for own, reply in found.items() if reply}
        if found and len(item.remembered) == len(found):
            item.parts, item.answer = item.remembered, _joined(item, item.remembered)
        return item

    async def _as_written(self, items: Sequence[Item]) -> None:
        """For a pipeline that looks after placeholders. What it spoils gets no answer here."""
        entries = [
            {"id": next(self._ids), "source": self._asking.tidy(item.passage.text)}
            for item in items
        ]
        for item, result in zip(items, await self._send(entries), strict=True):
            item.usage.append(self._pipeline.meter.release(result.id))
            before, _, after = item.passage.text.partition(item.passage.text.strip())
            text = icu.unescaped(result.predicted) if item.cut.is_icu else result.predicted
            answer = _finished(item, Reply(before + text + after, metadata=result.metadata))
            if result.error:
                answer = Reply(error=result.error, metadata=result.metadata)
            item.answer = None if answer.is_withheld else answer

    async def _by_sentence(self, items: Sequence[Item]) -> None:
        ids = [
            {own: next(self._ids) for own in item.cut.sentences if own not in item.remembered}
            for item in items
        ]
        attempts = {n: Attempts(s, n, self._asking) for own in ids for s, n in own.items()}
        while requests := [each.request for each in attempts.values() if each.request]:
            for result in await self._send(requests):
                attempts[int(result.id)].receive(result)
        for item, own in zip(items, ids, strict=True):
            item.usage += map(self._pipeline.meter.release, own.values())
            answers = item.remembered | {s: attempts[n].answer for s, n in own.items()}
            item.parts = {sentence: answers[sentence] for sentence in item.cut.sentences}
            item.answer = _joined(item, item.parts)

    async def _send(self, entries: Sequence[dict[str, Any]]) -> list[Result]:
        size = self._config.batch_size
        batches = [entries[start : start + size] for start in range(0, len(entries), size)]
        if len(batches) == 1:
            return await self._batch(batches[0])
        return [r for batch in await asyncio.gather(*map(self._batch, batches)) for r in batch]

    async def _batch(self, entries: Sequence[dict[str, Any]]) -> list[Result]:
        async with self._slots:
            return await self._pipeline.translate(entries)


def _may_go_whole(item: Item) -> bool:
    text = item.passage.text
    is_one = item.passage.kind == "string" or (item.passage.kind == "message" and "\n" not in text)
    return is_one and not item.remembered and bool(item.cut.sentences and tokens(text))


def _joined(item: Item, answers: dict[Sentence, Reply]) -> Reply:
    if not item.cut.is_sound:
        return Reply.broken(_UNSOUND)
    if failed := next((answer for answer in answers.values() if answer.error), None):
        return failed
    metadata = next((answer.metadata for answer in answers.values()), {})
    if all(answer.text == sentence.text for sentence, answer in answers.items()):
        return Reply(item.passage.text, metadata=metadata)
    text = item.cut.joined({sentence: answer.text for sentence, answer in answers.items()})
    if not text.strip():
        return Reply(metadata=metadata)
    if not all(answer.text.strip() for answer in answers.values()):
        return Reply.broken("The method gave no text for a part of it.")
    notes = dict.fromkeys(note for answer in answers.values() for note in answer.notes)
    dropped = tuple(tag for answer in answers.values() for tag in answer.dropped)
    return _finished(item, Reply(text, None, metadata, tuple(notes), dropped=dropped))


def _finished(item: Item, answer: Reply) -> Reply:
    """Escaped, and checked once more as a whole."""
    source, text, notes = item.cut.passage.text, answer.text, answer.notes
    for tag in answer.dropped:
        source = source.replace(tag, "", 1)
    if item.cut.is_icu and (text := icu.escaped(text, source)) != answer.text:
        notes += () if icu.has_choice(tokens(source)) or "''" in source else (_DOUBLED,)
    if problem := mismatch(source, text):
        return broken_by(problem)
    return attrs.evolve(answer, text=text, notes=notes)
