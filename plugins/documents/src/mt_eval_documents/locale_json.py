"""JSON locale files. Texts are replaced where they stand, since writing JSON anew restyles it."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from mt_eval_documents.splicing import Stretch, changed, has_words
from mt_eval_harness.documents import Passage
from mt_eval_harness.errors import InputError
from mt_eval_harness.limits import check_depth
from mt_eval_harness.text import counted, short_list

_PART = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{},]')
_NOT_TEXT = re.compile(
    r"#[0-9A-Fa-f]{3,8}|\.{0,2}/[\w./-]{2,}|[\w./-]+\.(?:png|jpe?g|gif|svg|webp|mp[34]|ogg|wav|pdf|html)"
)
"""A colour, a path or a file's name."""
_CHOICE = re.compile(r"\{\s*\w+\s*,\s*(?:plural|select)")


class Locale:
    def __init__(self, path: Path, text: str) -> None:
        self._text = text
        _check(path, text)
        found = [value for value in _values(path, text) if has_words(value[2])]
        skipped = [name for name, _, value in found if _NOT_TEXT.fullmatch(value)]
        found = [value for value in found if not _NOT_TEXT.fullmatch(value[2])]
        values = [value for _, _, value in found]
        # One file has one syntax, and ICU has no {{name}}.
        may_be_icu = any(map(_CHOICE.search, values)) or not any("{{" in v for v in values)
        self.passages = [Passage(v, f"Key {name}", "message", may_be_icu) for name, _, v in found]
        self._stretches = [stretch for _, stretch, _ in found]
        self._changes: dict[Stretch, str] = {}
        what = f"{counted(len(skipped), 'value')} for being a colour, a path or a file's name"
        self.notes = [f"Skipped {what}: {short_list(skipped)}."] if skipped else []

    def put(self, position: int, translation: str) -> None:
        if translation != self.passages[position].text:
            self._changes[self._stretches[position]] = json.dumps(translation, ensure_ascii=False)

    def content(self) -> str:
        return changed(self._text, self._changes)


def _check(path: Path, text: str) -> None:
    try:
        json.loads(text, parse_int=str)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path}, line {error.lineno}, column {error.colno}: not valid JSON ({error.msg}). Fix "
            "it there; JSON allows no comments, and no comma after the last item."
        ) from None
    except RecursionError:
        pass  # `_values` names the limit


def _values(path: Path, text: str) -> Iterator[tuple[str, Stretch, str]]:
    """Each text that is no key: its name, such as `menu.items[0]`, its place and itself."""
    keys: list[str | int | None] = []  # None while an object waits for its next key
    for match in _PART.finditer(text):
        part = match[0]
        if part in "{[":
            keys.append(None if part == "{" else 0)
            check_depth(path, len(keys))
        elif part in "}]":
            keys.pop()
        elif part == ",":
            keys[-1] = keys[-1] + 1 if isinstance(keys[-1], int) else None
        elif keys and keys[-1] is None:
            keys[-1] = json.loads(part)
        else:
            if re.search("[\ud800-\udfff]", value := json.loads(part)):
                line = text.count("\n", 0, match.start()) + 1
                raise InputError(
                    f"{path}, line {line}: half of a \\u pair is missing. Fix it there."
                )
            name = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)
            yield name.removeprefix("."), match.span(), value
