"""JSON locale files. Texts are replaced where they stand, since writing JSON anew restyles it."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mt_eval_documents.locale_edits import Keys, edits, leaves, name_of, short_hash, with_values
from mt_eval_documents.plural_keys import plural_keys
from mt_eval_documents.splicing import Stretch, changed, has_words
from mt_eval_harness.documents import Passage, Plurals, icu_use
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_json, read_text
from mt_eval_harness.language import html_attributes
from mt_eval_harness.limits import check_depth
from mt_eval_harness.text import counted, short_list

_PART = re.compile(r'"(?:[^"\\]++|\\.)*+"|[\[\]{},]')
_NOT_TEXT = re.compile(
    r"#[0-9A-Fa-f]{3,8}|\.{0,2}/[\w./-]{2,}|[\w./-]+\.(?:png|jpe?g|gif|svg|webp|mp[34]|ogg|wav|pdf|html)"
    r"|ltr|rtl|_blank|_self|true|false|null"
)
"""A colour, a path, a file's name or a setting."""


class Locale:
    def __init__(self, path: Path, text: str) -> None:
        self._path = path
        _check(path, text)
        self._earlier: Any = None
        self._edits: dict[Keys, Any] = {}
        self._changes: dict[Stretch, str] = {}
        self._read(text)

    def _read(self, text: str) -> None:
        self._text = text
        values = [value for value in _values(self._path, text) if has_words(value[2])]
        # ARB and MediaWiki keep what they say about the messages under such keys.
        values = [own for own in values if not any(str(key).startswith("@") for key in own[0])]
        skipped = [name_of(keys) for keys, _, value in values if _NOT_TEXT.fullmatch(value)]
        found = [value for value in values if not _NOT_TEXT.fullmatch(value[2])]
        texts = [value for _, _, value in found]
        is_icu = icu_use(texts)
        # Flutter takes an apostrophe for a quote only if it is told to.
        is_arb = self._path.suffix.lower() == ".arb" or '"@@locale"' in text
        is_sure = bool(is_icu) and (not is_arb or any("''" in own for own in texts))
        self.passages = [
            Passage(value, f"Key {name_of(keys)}", "message", is_icu is not False, is_icu=is_sure)
            for keys, _, value in found
        ]
        self._keys = [keys for keys, _, _ in found]
        self._stretches = [stretch for _, stretch, _ in found]
        what = f"{counted(len(skipped), 'value')} for being a colour, a path or a setting"
        self.notes = [f"Skipped {what}: {short_list(skipped)}."] if skipped else []

    def into(self, locale: str, plurals: Plurals | None) -> None:
        values = list(_values(self._path, self._text))
        changes, added = plural_keys(self._text, values, plurals) if plurals else ({}, [])
        tag = (
            locale.replace("-", "_")
            if re.search("[-_]", locale)
            else html_attributes(locale, [])["lang"]
        )
        changes |= {
            stretch: json.dumps(tag) for keys, stretch, _ in values if keys == ("@@locale",)
        }
        self._read(changed(self._text, changes))
        if added:
            self.notes.append(
                f"The language has plural forms that the source lacks. A speaker must inflect "
                f"these keys, which were translated from the plural: {short_list(added, 40)}."
            )

    def put(self, position: int, translation: str) -> None:
        if translation != self.passages[position].text:
            self._changes[self._stretches[position]] = json.dumps(translation, ensure_ascii=False)

    def keep_edits(self, earlier: Path, record: Any) -> set[int]:
        text = read_text(earlier)
        _check(earlier, text)
        self._earlier, record = read_json(earlier), record or {}
        self._edits = edits(earlier, self._earlier, json.loads(self._text), record.get("ours", {}))
        kept = {n for n, keys in enumerate(self._keys) if isinstance(self._edits.get(keys), str)}
        for position in kept:
            self.put(position, self._edits[self._keys[position]])
        if self._edits:
            self.notes.append(
                f"Kept {counted(len(self._edits), 'value')} that mt-eval did not write."
            )
        then, now = record.get("sources", {}), self._sources()
        names = {short_hash(keys): name_of(keys) for keys in self._edits}
        if stale := [
            name for key, name in names.items() if then.get(key, now.get(key)) != now.get(key)
        ]:
            self.notes.append(f"Check these, whose source has changed: {short_list(stale, 20)}.")
        return kept

    def _sources(self) -> dict[str, str]:
        return {
            short_hash(k): short_hash(p.text)
            for k, p in zip(self._keys, self.passages, strict=True)
        }

    @property
    def record(self) -> dict[str, Any]:
        written = ((keys, value) for keys, _, value in _values(self._path, self.content()))
        others = (own for own in leaves(json.loads(self._text)) if not isinstance(own[1], str))
        ours = {short_hash(keys): short_hash(value) for keys, value in (*written, *others)}
        ours |= dict.fromkeys(map(short_hash, self._edits), "")  # they stay a person's
        return {"ours": ours, "sources": self._sources()}

    def content(self) -> str:
        text = changed(self._text, self._changes)
        there = dict(leaves(json.loads(text))) if self._edits else {}
        rest = {keys: value for keys, value in self._edits.items() if there.get(keys) != value}
        return with_values(text, self._earlier, rest) if rest else text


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


def _values(path: Path, text: str) -> Iterator[tuple[Keys, Stretch, str]]:
    """Each text that is no key: the keys that lead to it, its place and itself."""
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
            yield tuple(key for key in keys if key is not None), match.span(), value
