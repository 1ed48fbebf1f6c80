"""A request's texts, taken apart into passages and put together again."""

import re
import textwrap
from collections.abc import Mapping

from mt_eval_champollion_export.serving.memory import Outcome
from mt_eval_harness.documents import Document, Passage, split_markdown
from mt_eval_harness.errors import InputError

MOST_BYTES, MOST_KEYS, _MOST_CHARACTERS = 1_000_000, 500, 20_000
SURROGATE = re.compile("[\ud800-\udfff]")
_BLOCK = re.compile(r"(?:^|\W)segment\.\d+$")
"""The key under which champollion sends one block of a page."""
_TOO_LONG = f"has more than {_MOST_CHARACTERS:,} characters. Split it."


class Value:
    """Raises ValueError, with the reason, for a text that cannot be taken."""

    def __init__(
        self, passages: list[Passage], document: Document | None = None, indent: str = ""
    ) -> None:
        if any(len(passage.text) > _MOST_CHARACTERS for passage in passages):
            raise ValueError(f"{'A paragraph' if document else 'The value'} {_TOO_LONG}")
        self.passages, self._document, self._indent = passages, document, indent

    def translated(self, done: Mapping[Passage, Outcome]) -> str:
        """Raises ValueError, with the reason, if any part of it failed."""
        outcomes = [done[passage] for passage in self.passages]
        if failed := next((outcome for outcome in outcomes if outcome.error), None):
            raise ValueError(failed.error)
        if self._document is None:
            return outcomes[0].text
        for position, outcome in enumerate(outcomes):
            self._document.put(position, outcome.text)
        return textwrap.indent(str(self._document.content()), self._indent)


def read(texts: Mapping[str, object], form: str) -> tuple[dict[str, Value], dict[str, str]]:
    """The values and the errors, by key. `form` is "markdown", "message" or "string"."""
    values, errors = {}, {}
    blocks = (text for key, text in texts.items() if isinstance(text, str) and _BLOCK.search(key))
    page = "\n".join(line for text in blocks for line in text.split("\n") if "#" in line) + "\n"
    for key, text in texts.items():
        try:
            values[key] = _value(_checked(text), form, page if _BLOCK.search(key) else None)
        except (ValueError, InputError) as reason:
            errors[key] = str(reason)
    return values, errors


def _checked(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError("The value is not a string.")
    if SURROGATE.search(value):
        raise ValueError("The value is not valid Unicode.")
    if not value.strip():
        raise ValueError("The value is blank.")
    return value


def _value(text: str, form: str, page: str | None) -> Value:
    if form != "markdown":
        return Value([Passage(text, kind="message" if form == "message" else "string")])
    # The client has taken the fenced code out, so an indented block is a part of a list.
    lines = [line for line in text.split("\n") if line.strip()] if page else [""]
    indent = min((line[: len(line) - len(line.lstrip(" \t"))] for line in lines), key=len)
    document = split_markdown(
        re.sub(f"(?m)^{indent}(?=.*\\S)", "", text), keep_lines=False, page=page
    )
    return Value(list(document.passages), document, indent)


def written(
    values: Mapping[str, Value], done: Mapping[Passage, Outcome]
) -> tuple[dict[str, str], dict[str, str]]:
    """The translations and the errors, by key."""
    translations, errors = {}, {}
    for key, value in values.items():
        try:
            translations[key] = value.translated(done)
        except ValueError as reason:
            errors[key] = str(reason)
    return translations, errors
