"""Translations already paid for, one row per entry, in SQLite."""

import contextlib
import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import make_private_folder

FILE = "llm-openrouter.sqlite"
_VERSION = 1


class Cache:
    """Several processes may share one. With no folder, it lasts only for this run."""

    def __init__(self, folder: Path | None, warn: Callable[[str, str], None]) -> None:
        self._warn = warn
        self._path = folder / FILE if folder else None
        if folder:
            make_private_folder(folder)
        try:
            self._db = sqlite3.connect(self._path or ":memory:", timeout=30, isolation_level=None)
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > _VERSION:
                raise sqlite3.DatabaseError("a newer mt-eval wrote it")
            if version < _VERSION:
                self._db.execute(
                    "CREATE TABLE IF NOT EXISTS replies (key TEXT PRIMARY KEY, reply TEXT NOT NULL)"
                )
                self._db.execute(f"PRAGMA user_version = {_VERSION}")
        except sqlite3.Error as error:
            raise InputError(
                f"Cannot use the cache {self._path}: {error}. Move it away, or give --cache-dir or "
                "--no-cache."
            ) from None

    def get(self, key: str) -> dict[str, Any] | None:
        with self._forgiving():
            rows = self._db.execute("SELECT reply FROM replies WHERE key = ?", [key]).fetchall()
            if rows:
                return dict(json.loads(rows[0][0]))
        return None

    def find(self, key: str, earlier_keys: Iterable[str]) -> dict[str, Any] | None:
        """A reply that is found under an earlier key is stored under today's too."""
        if reply := self.get(key):
            return reply
        if reply := next(filter(None, map(self.get, earlier_keys)), None):
            self.put([(key, reply)])
        return reply

    def put(self, replies: Iterable[tuple[str, dict[str, Any]]]) -> None:
        """Committed before it returns. The first reply stored under a key stands."""
        if rows := [(key, json.dumps(reply)) for key, reply in replies]:
            with self._forgiving(), self._db:
                self._db.execute("BEGIN IMMEDIATE")
                self._db.executemany("INSERT OR IGNORE INTO replies VALUES (?, ?)", rows)

    def replace(self, text: str, by: str) -> None:
        """In every stored reply, and so that no trace of it stays in the file."""
        with self._forgiving():
            if self._db.execute("SELECT 1 FROM replies WHERE instr(reply, ?)", [text]).fetchall():
                self._db.execute("UPDATE replies SET reply = replace(reply, ?, ?)", [text, by])
                self._db.execute("VACUUM")

    def close(self) -> None:
        self._db.close()

    @contextlib.contextmanager
    def _forgiving(self) -> Iterator[None]:
        """A fault of the cache must not lose translations that are paid for."""
        try:
            yield
        except (sqlite3.Error, ValueError) as error:
            self._warn("cache", f"The cache {self._path} failed ({error}); a rerun may pay again.")
