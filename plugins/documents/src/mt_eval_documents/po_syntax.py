"""The entries of a PO file, with their places.

A library would write the whole file anew, and so rewrap and re-escape a person's translations.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import attrs

from mt_eval_documents.splicing import Stretch
from mt_eval_harness.errors import InputError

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
class Entry:
    line: int = 0
    """Of its msgid."""
    fields: dict[str, str] = attrs.Factory(dict)
    flags: list[str] = attrs.Factory(list)
    flags_at: int | None = None
    """Where a further flag goes in its `#,` line, if it has one."""
    start: int | None = None
    """Where such a line goes otherwise."""
    translation: Stretch = (0, 0)
    """Its msgstr lines."""

    @property
    def forms(self) -> list[str]:
        return [text for name, text in self.fields.items() if name.startswith("msgstr")]


def entries(path: Path, text: str) -> Iterator[Entry]:
    """All but the obsolete ones."""
    entry, field, last = Entry(), "", 0
    for number, line in enumerate(re.finditer(r"([^\r\n]*)(?:\r*\n|\r|\Z)", text), 1):
        if not (own := line[1].strip()):
            continue
        match = _FIELD.fullmatch(own)
        name = "#" if own.startswith("#") else match and match[1]
        if field.startswith("msgstr") and name in ("#", "msgctxt", "msgid"):
            yield entry
            entry, field = Entry(), ""
        if name == "#":
            entry = Entry() if own.startswith("#~") and not field else _commented(entry, line)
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


def _commented(entry: Entry, line: re.Match[str]) -> Entry:
    own = line[1].lstrip()
    if own.startswith("#,"):
        entry.flags += [flag.strip() for flag in own[2:].split(",")]
        entry.flags_at = line.end(1) - len(own) + len("#,")
    elif own.startswith("#|") and entry.start is None:
        entry.start = line.start()
    return entry


def unquoted(text: str) -> str:
    def sign(match: re.Match[str]) -> str:
        if match[1]:
            return _ESCAPES.get(match[1], match[1])
        numbers = match[0].split("\\")[1:]
        data = bytes((int(n[1:], 16) if n[0] == "x" else int(n, 8)) & 0xFF for n in numbers)
        return data.decode(errors="replace")

    return re.sub(r"(?:\\[0-7]{1,3}|\\x[0-9A-Fa-f]{1,2})+|\\(.)", sign, text)


def field_lines(name: str, text: str) -> list[str]:
    lines = [f'"{line.translate(_QUOTED)}"' for line in re.findall(r"[^\n]*\n|[^\n]+", text)]
    return [f"{name} {lines[0]}"] if len(lines) == 1 else [f'{name} ""', *lines]


def _malformed(path: Path, line: int, problem: str) -> InputError:
    return InputError(f"{path}, line {line}: not a sound PO file: {problem}. Fix it there.")
