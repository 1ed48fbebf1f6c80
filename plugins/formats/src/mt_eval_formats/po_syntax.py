"""The entries of a PO file, with their places.

A library would write the whole file anew, and so rewrap and re-escape a person's translations.
"""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

import attrs

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_bytes

__all__ = ["Message", "charset", "field_lines", "messages", "unquoted"]

_FIELD = re.compile(
    r'\s*(msgctxt|msgid_plural|msgid|msgstr(?:\[\d+\])?)?\s*"((?:[^"\\]|\\.)*+)"\s*(?:#.*)?'
)
_ESCAPES = dict(zip('abfnrtv"\\', '\a\b\f\n\r\t\v"\\', strict=True))
_QUOTED = {ord(sign): f"\\{letter}" for letter, sign in _ESCAPES.items()}
_MAY_FOLLOW = {
    "": ("msgctxt", "msgid"),
    "msgctxt": ("msgid",),
    "msgid": ("msgid_plural", "msgstr"),
    "msgid_plural": ("msgstr[0]",),
}


@attrs.define
class Message:
    line: int = 0
    """Of its msgid."""
    fields: dict[str, str] = attrs.Factory(dict)
    flags: list[str] = attrs.Factory(list)
    flags_at: int | None = None
    """Where a further flag goes in its `#,` line, if it has one."""
    start: int | None = None
    """Where such a line goes otherwise."""
    translation: tuple[int, int] = (0, 0)
    """Its msgstr lines."""

    @property
    def forms(self) -> list[str]:
        return [text for name, text in self.fields.items() if name.startswith("msgstr")]


def messages(path: Path, text: str, encoding: str | None = None) -> Iterator[Message]:
    """All but the obsolete ones. Each of their fields can be `unquoted` in that encoding."""
    for message in entries(path, text):
        try:
            for field in message.fields.values():
                unquoted(field, encoding)
        except ValueError:
            problem = f"an escape such as \\344 is no {encoding or 'UTF-8'} text"
            raise _malformed(path, message.line, problem) from None
        yield message


def entries(path: Path, text: str) -> Iterator[Message]:
    entry, field, last = Message(), "", 0
    for number, line in enumerate(re.finditer(r"([^\r\n]*)(?:\r*\n|\r|\Z)", text), 1):
        if not (own := line[1].strip()):
            continue
        match = _FIELD.fullmatch(own)
        name = "#" if own.startswith("#") else match and match[1]
        if field.startswith("msgstr") and name in ("#", "msgctxt", "msgid"):
            yield entry
            entry, field = Message(), ""
        if name == "#":
            entry = Message() if own.startswith("#~") and not field else _commented(entry, line)
            continue
        if not match or not (name or field):
            raise _malformed(path, number, "a quote is missing or stray, or a keyword is unknown")
        expected = _MAY_FOLLOW.get(field, (f"msgstr[{len(entry.forms)}]",) * (field != "msgstr"))
        if name and name not in expected:
            raise _malformed(path, number, f"{name} stands where {(*expected, 'msgid')[0]} should")
        field, last = name or field, number
        entry.fields[field] = entry.fields.get(field, "") + match[2]
        entry.line = number if name == "msgid" else entry.line
        entry.start = line.start() if entry.start is None else entry.start
        first = line.start() if name in ("msgstr", "msgstr[0]") else entry.translation[0]
        entry.translation = first, line.end(1)
    if field.startswith("msgstr"):
        yield entry
    elif field:
        raise _malformed(path, last, "the last message has no msgstr")


def _commented(entry: Message, line: re.Match[str]) -> Message:
    own = line[1].lstrip()
    if own.startswith("#,"):
        entry.flags += [flag.strip() for flag in own[2:].split(",")]
        entry.flags_at = line.end(1) - len(own) + len("#,")
    elif own.startswith("#|") and entry.start is None:
        entry.start = line.start()
    return entry


def unquoted(text: str, encoding: str | None = None) -> str:
    """Raises ValueError for escaped bytes that are no text in that encoding."""

    def sign(match: re.Match[str]) -> str:
        if not match[1]:
            return with_signs(match[0])
        numbers = match[1].split("\\")[1:]
        return bytes(int(n[1:], 16) if n[0] == "x" else int(n, 8) for n in numbers).decode(
            encoding or "utf-8"
        )

    return re.sub(r"((?:\\[0-7]{1,3}|\\x[0-9A-Fa-f]{1,2})+)|\\.", sign, text)


def with_signs(text: str) -> str:
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[0]), text)


def charset(path: Path) -> str | None:
    """The one that its header declares. A template has only the word CHARSET there."""
    declared = re.search(rb"Content-Type:[^\n]*charset=([\w-]+)", read_bytes(path, unpack=True))
    try:
        return codecs.lookup(declared[1].decode()).name if declared else None
    except LookupError:
        return None


def field_lines(name: str, text: str) -> list[str]:
    lines = [f'"{line.translate(_QUOTED)}"' for line in re.findall(r"[^\n]*\n|[^\n]+", text)]
    return [f"{name} {lines[0]}"] if len(lines) == 1 else [f'{name} ""', *lines]


def _malformed(path: Path, line: int, problem: str) -> InputError:
    return InputError(f"{path}, line {line}: not a sound PO file: {problem}. Fix it there.")
