"""A passage on its way: its sentences' answers, put together and checked."""

from typing import Any

import attrs

from mt_eval_harness._log.model import NO_USAGE, Usage
from mt_eval_harness._translate.memory.drafts import Draft
from mt_eval_harness._translate.rebuild.attempts import broken_by
from mt_eval_harness._translate.strings import icu
from mt_eval_harness._translate.strings.cutting import Cut, Sentence
from mt_eval_harness._translate.strings.document import Passage
from mt_eval_harness._translate.strings.mismatch import mismatch
from mt_eval_harness._translate.strings.reply import Reply
from mt_eval_harness._translate.strings.styling import Marked

_CURLED = "an apostrophe is written as ’, which ICU would otherwise take for a quote"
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
    ids: list[int] = attrs.Factory(list)
    """Of the entries that were sent for it."""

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
        return joined(self, parts).text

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


def joined(item: Item, answers: dict[Sentence, Reply]) -> Reply:
    if not item.cut.is_sound:
        return Reply.broken(_UNSOUND)
    if hidden := item.cut.hidden:
        return Reply.broken(
            f"It has text inside a syntax that is not known here: {hidden.text:.60}"
        )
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
    return finished(item, Reply(text, None, metadata, tuple(notes), dropped=dropped))


def finished(item: Item, answer: Reply) -> Reply:
    """Escaped, and checked once more as a whole."""
    source, text, notes = item.cut.passage.text, answer.text, answer.notes
    for tag in answer.dropped:
        source = source.replace(tag, "", 1)
    if item.cut.may_be_icu and (text := icu.escaped(text, source, item.cut.is_icu)) != answer.text:
        notes += () if item.cut.is_icu else (_CURLED,)
    if problem := mismatch(source, text):
        return broken_by(problem)
    return attrs.evolve(answer, text=text, notes=notes)
