"""Frozen values to and from the board's files, which anyone may have edited."""

import json
from pathlib import Path
from typing import Any, TypeVar

import cattrs

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded, read_json, structure

T = TypeVar("T")


def plain(value: object) -> dict[str, Any]:
    data: dict[str, Any] = cattrs.unstructure(value)
    return data


def read(path: Path, format_: str, *older: str) -> dict[str, Any]:
    data = read_json(path)
    found = data.get("format") if isinstance(data, dict) else None
    if found not in (format_, *older):
        if isinstance(found, str) and found.partition("/")[0] == format_.partition("/")[0]:
            raise InputError(f"{path} has the newer format {found}. Upgrade mt-eval.")
        raise InputError(f"{path} is not in the format {format_}. Restore or remove it.")
    return dict(data)


def typed(path: Path, data: dict[str, Any], kind: type[T]) -> T:
    return structure(data, kind, f"{path} is damaged", "Restore it from git.")


def dumps(data: dict[str, Any], depth: int = 2) -> str:
    """JSON that makes a readable diff: below `depth`, a value takes one line."""

    def lines(value: Any, level: int) -> str:
        if level == depth or not value or not isinstance(value, dict | list):
            return json.dumps(value, ensure_ascii=False, default=str)
        if isinstance(value, dict):
            items = [f"{json.dumps(key)}: {lines(v, level + 1)}" for key, v in value.items()]
        else:
            items = [lines(item, level + 1) for item in value]
        opening, closing = "{}" if isinstance(value, dict) else "[]"
        body = ",\n".join(" " * (level + 1) + item for item in items)
        return f"{opening}\n{body}\n{' ' * level}{closing}"

    return lines(data, 0) + "\n"


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(
            f"Cannot make the folder {folder}: {error.strerror}. Choose another."
        ) from None


def is_inside(path: str | Path, folder: Path) -> bool:
    return expanded(path).resolve().is_relative_to(folder.resolve())
