"""Where this user keeps a board's outside files. The paths never enter the board."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expand, read_json, user_folder, write_text
from mt_eval_leaderboard import stored
from mt_eval_leaderboard.board import Board

_FORMAT = "mt-eval-board-places/1"
_PATHS = ("corpus_path", "source_file", "reference_files", "fst", "dictionary")
_READING = (
    *("source_field", "target_field", "header", "delimiter", "sheet", "encoding"),
    *("source_locale", "target_locale", "gloss_language"),
)


def names_corpus(settings: Mapping[str, Any]) -> bool:
    return "corpus_path" in settings or "source_file" in settings


def merged(old: Mapping[str, Any], given: Mapping[str, Any]) -> dict[str, Any]:
    """Another corpus file is not read with the flags that the last one needed."""
    kept = ("fst", "dictionary") if names_corpus(given) else old
    return {key: value for key, value in old.items() if key in kept} | dict(given)


def files(settings: Mapping[str, Any], key: str) -> list[Path]:
    """The files that a setting names. A named corpus has none."""
    value = settings.get(key) or []
    names = value if isinstance(value, list | tuple) else [value]
    return [path.absolute() for name in names for path in expand(name) if path.exists()]


def recall(board: Board) -> dict[str, Any]:
    with suppress(InputError):
        data = read_json(_file(board))
        if isinstance(data, dict) and data.get("format") == _FORMAT:
            return {key: data[key] for key in (*_PATHS, *_READING) if key in data}
    return {}


def remember(board: Board, folder: Path, given: Mapping[str, Any]) -> None:
    """Only a convenience, so a failure to write is no error: the flags can be given again."""
    settings = {key: value for key, value in given.items() if key in (*_PATHS, *_READING)}
    for key in _PATHS:
        if found := [str(path) for path in files(given, key)]:
            settings[key] = found if key == "reference_files" else found[0]
    if settings and not stored.is_inside(_file(board), folder):
        with suppress(InputError):
            stored.make_folder(_file(board).parent)
            data = {"format": _FORMAT} | merged(recall(board), settings)
            write_text(_file(board), stored.dumps(data))


def check_outside(given: Mapping[str, Any], folder: Path) -> None:
    for key in ("corpus_path", "source_file", "reference_files"):
        for path in files(given, key):
            if stored.is_inside(path, folder):
                raise InputError(
                    f"{path} is not open, so it may not be in the board's folder. Move it out."
                )


def _file(board: Board) -> Path:
    return user_folder() / "boards" / f"{board.pin}.json"
