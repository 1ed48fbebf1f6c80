"""Asking for a sentence until its placeholders come back whole, or nothing more can help."""

from collections.abc import Callable, Iterator
from enum import Enum, auto
from typing import Any

import attrs

from mt_eval_harness._log.model import Result
from mt_eval_harness._translate.strings import icu
from mt_eval_harness._translate.strings.cutting import Sentence
from mt_eval_harness._translate.strings.mask import Protected, spans_of
from mt_eval_harness._translate.strings.mismatch import mismatch
from mt_eval_harness._translate.strings.reply import Reply
from mt_eval_harness._translate.strings.tokens import (
    Role,
    Token,
    gaps,
    letters_outside,
    tag_pairs,
    tokens,
)
from mt_eval_harness.hints import Hint
from mt_eval_harness.text import spliced

_RETRIES = 2
_FUNCTION_WORD = 3
"""A source with no more letters may come back as its placeholders alone: "{a} of {b}"."""


class _Way(Enum):
    AS_WRITTEN = auto()
    MARKED = auto()
    WITH_FEEDBACK = auto()


@attrs.frozen
class Asking:
    """What the pipeline makes of a request."""

    tidy: Callable[[str], str]
    """Makes a source as the benchmark's were."""
    reads_instructions: bool
    samples: bool
    """Whether the same request may get another answer."""


def broken_by(problem: str) -> Reply:
    return Reply.broken(f"The placeholders did not come back whole ({problem}).")


class Attempts:
    """`request` is the next entry to send, or None once `answer` is final."""

    def __init__(self, sentence: Sentence, id_: int, asking: Asking) -> None:
        self._sentence, self.id, self._asking = sentence, id_, asking
        found = tokens(*sentence)
        whole = icu.choices(sentence.text, found)
        self._found = [t for t in found if not any(c.start <= t.start < c.end for c in whole)]
        self._found += [
            Token(c.start, c.end, sentence.text[c.start : c.end], Role.FREE) for c in whole
        ]
        self._found.sort()
        self._mask = Protected(sentence.text, spans_of(self._found), is_strict=False)
        self._ways = self._ways_to_ask(may_show=not whole)
        self._count = 0
        self.answer = Reply()
        self.request = self._next("")

    def _ways_to_ask(self, may_show: bool) -> Iterator[_Way]:
        ordered = [token.text for token in self._found if token.role is Role.ORDERED]
        is_doubtful = all(token.role is Role.DOUBTFUL for token in self._found)
        if is_doubtful:
            yield _Way.AS_WRITTEN
        if self._found:
            yield _Way.MARKED
        if self._asking.reads_instructions:
            yield from [_Way.WITH_FEEDBACK] * _RETRIES
        elif self._asking.samples:
            yield _Way.MARKED
        # Some methods spoil a marker and keep "{name}". But nothing would show two "%s" swapped.
        if may_show and not is_doubtful and len(set(ordered)) == len(ordered):
            yield _Way.AS_WRITTEN

    def _next(self, output: str) -> dict[str, Any] | None:
        self._way = next(self._ways, None)
        if self._way is None:
            return None
        is_marked = self._way is not _Way.AS_WRITTEN
        hints = self._hints() if is_marked and self._asking.reads_instructions else []
        if self._way is _Way.WITH_FEEDBACK:
            hints += self._mask.feedback(output, self._count)
        self._count += 1
        self._sent = self._asking.tidy(self._mask.text if is_marked else self._sentence.text)
        return {"id": self.id, "source": self._sent, "hints": hints}

    def _hints(self) -> list[Hint]:
        """A placeholder's name helps a model to inflect around it. Longer text stays out."""
        source = self._sentence.text
        names = [
            f"{marker.strip()} is {text}"
            for span, marker in self._mask.replacements.items()
            if len(text := source[span.start : span.end]) <= 30 and len(text.split()) == 1
        ]
        return self._mask.hints() + [Hint("instruction", f"{', '.join(names)}.")] * bool(names)

    def receive(self, result: Result) -> None:
        self.request = None
        if result.error:  # never retried: the pipeline may have stopped
            if self.answer.error:
                error = f"{self.answer.error} The retry failed: {result.error}"
                self.answer = attrs.evolve(self.answer, error=error)
            else:
                self.answer = Reply(error=result.error, metadata=result.metadata)
            return
        source, output = self._sentence.text, result.predicted
        if not self._found and not output.strip():
            self.answer = Reply(output, metadata=result.metadata)
            return
        if output == self._sent:
            self.answer = Reply(source, metadata=result.metadata)
            return
        if self._way is _Way.AS_WRITTEN:
            output = self._mask.hide(output)
        restored = self._mask.restore(output)[0]
        problem = self._mask.fault(output) or mismatch(source, restored, self._sentence.in_branch)
        if problem or self._has_lost_its_words(output):
            wordless = Reply.broken("It came back with no words.")
            if not self.answer.error:
                self.answer = broken_by(problem) if problem else wordless
            self.request = self._next(output)
        else:
            text, notes = _refilled(source, restored.strip() if self._found else restored)
            self.answer = Reply(text, None, result.metadata, notes)

    def _has_lost_its_words(self, output: str) -> bool:
        sent = {token.text.upper() for token in (*self._found, *tokens(self._mask.text))}
        ours = [t for t in tokens(output) if t.role is not Role.DOUBTFUL or t.text.upper() in sent]
        left = "".join(gaps(output, ours))
        had = letters_outside(self._sentence.text, self._found)
        return had > _FUNCTION_WORD and not any(map(str.isalnum, left))


def _refilled(source: str, output: str) -> tuple[str, tuple[str, ...]]:
    """A link must not vanish, so a pair of tags that came back empty gets the source's words."""
    inner: dict[str, list[str]] = {}
    for first, last in tag_pairs(tokens(source)):
        inner.setdefault(first.text, []).append(source[first.end : last.start])
    empty = []
    for first, last in tag_pairs(tokens(output)):
        words = inner[first.text].pop(0) if inner.get(first.text) else ""
        if words.strip() and not tokens(words) and not output[first.end : last.start].strip():
            empty.append((first.end, last.start, words))
    notes = tuple(f'"{words}" was left untranslated' for _, _, words in empty)
    return spliced(output, sorted(empty)), notes
