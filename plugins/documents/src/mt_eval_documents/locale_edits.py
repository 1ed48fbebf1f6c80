"""What a person has written in an earlier translation of a JSON file, which the new one keeps."""

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_value

Keys = tuple[str | int, ...]


def leaves(value: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*keys, key))
    else:
        yield keys, value


def name_of(keys: Keys) -> str:
    """Such as `menu.items[0]`."""
    name = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in keys)
    return name.removeprefix(".")


def short_hash(value: object) -> str:
    return hash_value(value)[:16]


def edits(path: Path, earlier: Any, source: Any, written: Mapping[str, str]) -> dict[Keys, Any]:
    """The values that we did not write. `written` has the hashes of those that we did.

    A blank, or a copy of the source where we never wrote anything, is only waiting to be filled.
    """
    sources, found = dict(leaves(source)), {}
    for keys, value in leaves(earlier):
        ours = written.get(short_hash(keys))
        is_waiting = value in ("", None) or (ours is None and value == sources.get(keys))
        if not (is_waiting or ours == short_hash(value)):
            _check_fits(path, keys, earlier, source)
            found[keys] = value
    return found


def _check_fits(path: Path, keys: Keys, earlier: Any, source: Any) -> None:
    """In a list that has grown or shrunk, an edit might land on another item."""
    for depth, key in enumerate((*keys, None)):
        is_nested = isinstance(earlier, dict | list) or isinstance(source, dict | list)
        is_alike = type(earlier) is type(source) and (
            not isinstance(earlier, list) or len(earlier) == len(source)
        )
        if is_nested and not is_alike:
            raise InputError(
                f"{path} has someone's text at {name_of(keys) or 'its top'}, but the source's "
                f"{name_of(keys[:depth]) or 'top'} has another shape or length now. Make the two "
                "alike there, or choose another -o."
            )
        if key is None or (isinstance(source, dict) and key not in source):
            return
        earlier, source = earlier[key], source[key]


def with_values(text: str, earlier: Any, values: Mapping[Keys, Any]) -> str:
    """The file written anew, with its own indentation, and with those values in their places."""
    document = json.loads(text)
    for keys, value in values.items():
        holder, theirs = document, earlier
        for key in keys[:-1]:
            theirs = theirs[key]
            if isinstance(holder, dict):
                holder.setdefault(key, {} if isinstance(theirs, dict) else theirs)
            holder = holder[key]
        holder[keys[-1]] = value
    indent = re.search(r"\n([ \t]+)", text)
    written = json.dumps(document, ensure_ascii=False, indent=indent[1] if indent else None)
    return written.replace("\n", "\r\n" if "\r\n" in text else "\n") + text[len(text.rstrip()) :]
