"""Answering sentences from the memory."""

from collections.abc import Iterable

import attrs

from mt_eval_harness._corpora.corpus import Entry
from mt_eval_harness._translate.memory.table import Memory, Row, source_key
from mt_eval_harness._translate.strings.cutting import Cut, Sentence
from mt_eval_harness._translate.strings.document import Passage
from mt_eval_harness._translate.strings.reply import Reply
from mt_eval_harness._translate.strings.styling import Marked, damage, reworded, without_markers
from mt_eval_harness._translate.strings.tokens import gaps, tokens
from mt_eval_harness.files import hash_value
from mt_eval_harness.text import nfc, tidy


class Recall:
    """With no memory, it answers nothing."""

    def __init__(self, memory: Memory | None) -> None:
        self.memory = memory
        self._rows = memory.newest() if memory else {}
        self.hash = hash_value([row.cells for row in self._rows.values()])

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """All that it answers, whatever may be trained on."""
        return [(row["source"], row["reference"]) for row in self._rows.values()]

    def training_pairs(self) -> list[Entry]:
        rows = (row for row in self._rows.values() if row.may_train)
        pairs = (
            Entry(f"memory-{n}", _words(row["source"]), (_words(row["reference"]),))
            for n, row in enumerate(rows)
        )
        return [pair for pair in pairs if pair.source and pair.references[0]]

    def has(self, source: str) -> bool:
        return source_key(source) in self._rows

    def _row(self, plain: str) -> Row | None:
        """A footnote that was added since does not make it another sentence."""
        keys = map(source_key, (plain, without_markers(plain)))
        return next((self._rows[key] for key in keys if key in self._rows), None)

    def cut(self, passage: Passage, locale: str | None) -> Cut:
        """So that whatever the memory has is a sentence of its own."""
        cut = Cut(passage, locale)
        if not self._rows:
            return cut
        whole = Cut(attrs.evolve(passage, kind="string"), locale)
        if (
            len(cut.sentences) > 1
            and len(whole.sentences) == 1
            and self._has_any(whole.sentences, passage)
        ):
            return whole
        text = passage.text
        for sentence in (own for own in cut.sentences if not self._has_any([own], passage)):
            bare = Marked(sentence.text, passage).without_styles()
            finer = Cut(attrs.evolve(passage, text=bare, kind="prose"), locale).sentences
            if len(finer) > 1 and self._has_any(finer, passage) and sentence.text in text:
                text = text.replace(sentence.text, bare)
                if passage.kind == "prose" or "\n" not in text:
                    cut = Cut(attrs.evolve(passage, text=text, kind="prose"), locale)
        return cut

    def _has_any(self, sentences: Iterable[Sentence], passage: Passage) -> bool:
        return any(self._row(Marked(own.text, passage).plain) for own in sentences)

    def answer(self, sentence: Sentence, passage: Passage) -> Reply | None:
        if not (self.memory and self._rows):
            return None
        marked = Marked(sentence.text, passage)
        if not (row := self._row(marked.plain)):
            return None
        if problem := damage(row["source"], row["reference"]):
            return Reply(
                error=f"In {self.memory.path}, {row.place}, the placeholders are not those of the "
                f"source ({problem}). Mend that row."
            )
        text, dropped, notes = marked.restyled(row["reference"], row.styled)
        dropped += reworded(sentence.text, text)
        return Reply(text, notes=tuple(notes), is_remembered=True, dropped=tuple(dropped))


def _words(text: str) -> str:
    """A placeholder is nothing to learn."""
    return tidy(" ".join(gaps(text, found))) if (found := tokens(text)) else nfc(text)
