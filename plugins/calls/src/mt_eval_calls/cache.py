"""Translations already paid for, one row per entry, in SQLite."""

import contextlib
import json
import sqlite3
from collections import deque
from collections.abc import Container, Iterable, Iterator, Mapping
from typing import Any

from mt_eval_harness.context import Context
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded
from mt_eval_harness.sharing import make_folder_for

__all__ = ["Cache"]

_VERSION = 1
_REMEMBERED = 100_000  # entries, which is more than are ever under way


class Cache:
    """`NAME.sqlite` in the run's cache folder. Several processes may share it.

    It lasts only for this run with `--no-cache`, or if it is not there and is not to be created.
    """

    def __init__(self, name: str, context: Context, *, create: bool = True) -> None:
        self._warn = context.warn
        self._asked: deque[tuple[object, str]] = deque(maxlen=_REMEMBERED)
        path = expanded(context.config.cache_dir) / f"{name}.sqlite"
        self._path = path if context.config.cache and (create or path.exists()) else None
        if self._path:
            make_folder_for(context.sharing, path.parent)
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

    def put(
        self, replies: Mapping[str, dict[str, Any]], *, stale: Container[str] = ()
    ) -> dict[str, dict[str, Any]]:
        """Commits them, and gives what is now stored under those keys.

        The first reply under a key stands, unless the key is among the `stale`. Use that one, so
        that a rerun gives the same log.
        """
        if rows := [(key, json.dumps(reply)) for key, reply in replies.items()]:
            with self._forgiving(), self._db:
                self._db.execute("BEGIN IMMEDIATE")
                gone = [[key] for key in replies if key in stale]
                self._db.executemany("DELETE FROM replies WHERE key = ?", gone)
                self._db.executemany("INSERT OR IGNORE INTO replies VALUES (?, ?)", rows)
        return {k: (k not in stale and self.get(k)) or reply for k, reply in replies.items()}

    def remove(self, key: str) -> None:
        with self._forgiving():
            self._db.execute("DELETE FROM replies WHERE key = ?", [key])

    def note(self, id_: object, key: str) -> None:
        """That the entry with this id is answered from that key."""
        self._asked.append((id_, key))

    def forget(self, ids: Iterable[object]) -> None:
        """Remove the replies to those entries, which proved useless."""
        gone = set(ids)
        for key in {key for id_, key in self._asked if id_ in gone}:
            self.remove(key)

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
