"""Translating passages with an open pipeline, so that each comes back whole or as an error."""

import asyncio
import itertools
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import attrs

from mt_eval_harness._log.model import Result
from mt_eval_harness._pipeline.pipeline import Pipeline
from mt_eval_harness._plugins.loading import MethodTraits
from mt_eval_harness._tables import memory
from mt_eval_harness._tables.marked_text import still_marked
from mt_eval_harness._translate.memory.recall import Recall
from mt_eval_harness._translate.rebuild.attempts import Asking, Attempts
from mt_eval_harness._translate.rebuild.item import Item, finished, joined
from mt_eval_harness._translate.strings import icu
from mt_eval_harness._translate.strings.cutting import Cut, Sentence
from mt_eval_harness._translate.strings.document import Passage
from mt_eval_harness._translate.strings.plurals import Plurals
from mt_eval_harness._translate.strings.reply import Reply
from mt_eval_harness._translate.strings.styling import Marked, carried_over
from mt_eval_harness._translate.strings.tokens import tokens
from mt_eval_harness.config import RunConfig
from mt_eval_harness.sharing import may_send
from mt_eval_harness.text import nfc, tidy

_LOCAL = "This text was marked local-only, and the pipeline may send it off this machine."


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
        self._forget(
            [n for item in items if item.answer and item.answer.is_broken for n in item.ids]
        )
        for item in items:
            self._add_forms(item)
        return items

    def _forget(self, ids: Sequence[int]) -> None:
        """So that no cache makes a string fail for ever."""
        if ids and (forget := getattr(self._pipeline.parts[0].instance, "forget", None)):
            forget(ids)

    @cached_property
    def plurals(self) -> Plurals | None:
        return Plurals.of(self._config.target_locale)

    def _add_forms(self, item: Item) -> None:
        answer = item.answer
        if (
            answer
            and item.cut.may_be_icu
            and icu.has_icu_choice(tokens(answer.text))
            and self.plurals
        ):
            text, added = icu.with_forms(answer.text, self.plurals)
            note = f"a speaker must inflect the added plural form {', '.join(dict.fromkeys(added))}"
            item.answer = attrs.evolve(
                answer, text=text, notes=answer.notes + (note,) * bool(added)
            )

    def _cut(self, passage: Passage) -> Cut:
        return self._recall.cut(passage, self._config.source_locale)

    def _recalled(self, item: Item) -> Item:
        """With an answer, if the memory has all of it."""
        found = {own: self._recall.answer(own, item.passage) for own in item.cut.sentences}
        item.remembered = {own: reply for own, reply in found.items() if reply}
        if found and len(item.remembered) == len(found):
            item.parts, item.answer = item.remembered, joined(item, item.remembered)
        return item

    async def _as_written(self, items: Sequence[Item]) -> None:
        """For a pipeline that looks after placeholders. What it spoils gets no answer here."""
        entries = [
            {"id": next(self._ids), "source": self._asking.tidy(item.passage.text)}
            for item in items
        ]
        for item, result in zip(items, await self._send(entries), strict=True):
            item.usage.append(self._pipeline.meter.release(result.id))
            item.ids.append(int(result.id))
            before, _, after = item.passage.text.partition(item.passage.text.strip())
            text = icu.unescaped(result.predicted) if item.cut.is_icu else result.predicted
            answer = finished(item, Reply(before + text + after, metadata=result.metadata))
            if result.error:
                answer = Reply(error=result.error, metadata=result.metadata)
            item.answer = None if answer.is_withheld else answer

    async def _by_sentence(self, items: Sequence[Item]) -> None:
        asked = [
            {own: self._ask(own, item) for own in item.cut.sentences if own not in item.remembered}
            for item in items
        ]
        attempts = {each.id: each for own in asked for ways in own.values() for each in ways}
        while requests := [each.request for each in attempts.values() if each.request]:
            for result in await self._send(requests):
                attempts[int(result.id)].receive(result)
        for item, own in zip(items, asked, strict=True):
            ids = [each.id for ways in own.values() for each in ways]
            item.usage += map(self._pipeline.meter.release, ids)
            item.ids += ids
            answers = item.remembered | {s: _answer(s, item, ways) for s, ways in own.items()}
            item.parts = {sentence: answers[sentence] for sentence in item.cut.sentences}
            item.answer = joined(item, item.parts)

    def _ask(self, sentence: Sentence, item: Item) -> list[Attempts]:
        """Markers among its words would change how most methods translate a styled sentence.

        So it is also translated plain, unless the method can be told what the markers are.
        """
        ways = [sentence]
        marked = Marked(sentence.text, item.passage)
        if marked.has_styles and not self._asking.reads_instructions:
            ways.append(Sentence(marked.plain))
        return [Attempts(own, next(self._ids), self._asking) for own in ways]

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


def _answer(sentence: Sentence, item: Item, ways: Sequence[Attempts]) -> Reply:
    """The words are those of the plain translation. The other only shows where the styles go."""
    styled, plain = ways[0].answer, ways[-1].answer
    if len(ways) == 1 or plain.error or not plain.text.strip():
        return plain
    marked = Marked(sentence.text, item.passage)
    if plain.text == marked.plain:
        return attrs.evolve(plain, text=sentence.text)
    if marked.shown(styled.text) == tidy(plain.text) and not styled.notes:
        return styled
    places = carried_over(marked.styled_in(styled.text), marked.shown(styled.text), plain.text)
    text, dropped, notes = marked.restyled(plain.text, places)
    return attrs.evolve(plain, text=text, notes=(*plain.notes, *notes), dropped=tuple(dropped))
