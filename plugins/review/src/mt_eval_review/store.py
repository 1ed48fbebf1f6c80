"""The reviewers and their answers, in SQLite."""

import contextlib
import secrets
import sqlite3
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import make_private_folder
from mt_eval_harness.text import tidy

FILE, VERSION = "ratings.sqlite", 1
WHOLE = -1
"""In place of an output, for an answer about the whole screen."""
SCALE = 1.0, 5.0
SCORES = "meaning", "fluency"
MARKS = "skipped", "not_my_dialect", "private"

_MOST_REVIEWERS, _LONGEST_NAME = 500, 100
_SCHEMA = f"""
CREATE TABLE reviewers (
    id TEXT PRIMARY KEY, name TEXT NOT NULL, token TEXT NOT NULL,
    allows_training INTEGER, wants_credit INTEGER,
    consent_at INTEGER NOT NULL DEFAULT 0, withdrawn_at INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE answers (
    reviewer TEXT, screen INTEGER, output INTEGER, question TEXT,
    value, at INTEGER NOT NULL, low REAL NOT NULL, high REAL NOT NULL,
    PRIMARY KEY (reviewer, screen, output, question)
);
-- The marks "should not be shared" of reviewers who withdrew, without their names.
CREATE TABLE withheld (screen INTEGER PRIMARY KEY);
-- The hashes of each table's path, and of what it last held. For each copy of a workbook, also
-- when it was saved and imported.
CREATE TABLE imports (place TEXT PRIMARY KEY, content TEXT NOT NULL);
PRAGMA user_version = {VERSION};
"""


class Reviewer(NamedTuple):
    """Times are milliseconds since 1970, and 0 for never."""

    id: str
    name: str
    token: str
    """The secret part of their link."""
    allows_training: bool | None
    """None until they have said, which counts as no."""
    wants_credit: bool | None
    consent_at: int
    withdrawn_at: int

    @property
    def has_withdrawn(self) -> bool:
        return self.withdrawn_at > self.consent_at


class Answer(NamedTuple):
    reviewer: str
    screen: int
    output: int
    question: str
    """One of SCORES or MARKS, or "text": a correction, or for WHOLE their own translation."""
    value: Any
    """None where it was left open, or was taken back."""
    at: int = 0
    low: float = SCALE[0]
    high: float = SCALE[1]


def checked_name(name: str) -> str:
    name = tidy(name)
    if not 0 < len(name) <= _LONGEST_NAME or any("\ud800" <= sign <= "\udfff" for sign in name):
        raise InputError(
            f"No reviewer can be called {name!r:.40}. Give a name of 1 to {_LONGEST_NAME} letters."
        )
    return name


class Store:
    """One transaction: all of its changes are kept, or none."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def reviewers(self) -> list[Reviewer]:
        return [
            Reviewer(*row) for row in self._db.execute("SELECT * FROM reviewers ORDER BY rowid")
        ]

    def with_id(self, id_: str) -> Reviewer | None:
        return next((reviewer for reviewer in self.reviewers() if reviewer.id == id_), None)

    def named(self, name: str) -> Reviewer | None:
        key = tidy(name).casefold()
        return next((r for r in self.reviewers() if r.name.casefold() == key), None)

    def add(self, name: str) -> Reviewer:
        """The reviewer of that name, who is added if there is none."""
        if known := self.named(name):
            return known
        if len(self.reviewers()) >= _MOST_REVIEWERS:
            raise InputError(
                f"A review has a limit of {_MOST_REVIEWERS} reviewers. Check their names."
            )
        row = secrets.token_hex(8), checked_name(name), secrets.token_urlsafe(16)
        self._db.execute("INSERT INTO reviewers (id, name, token) VALUES (?, ?, ?)", row)
        return self.reviewers()[-1]

    def answers(self, reviewer: Reviewer | None = None) -> list[Answer]:
        where, values = ("WHERE reviewer = ?", [reviewer.id]) if reviewer else ("", [])
        query = f"SELECT * FROM answers {where} ORDER BY reviewer, screen, output, question"
        return [Answer(*row) for row in self._db.execute(query, values)]

    def private_screens(self) -> set[int]:
        query = "SELECT screen FROM answers WHERE question = 'private' AND value"
        return {row[0] for row in self._db.execute(f"{query} UNION SELECT screen FROM withheld")}

    def clock(self, reviewer: Reviewer) -> int:
        """Now; or later, if the clock of the reviewer's own device is ahead."""
        query = "SELECT coalesce(max(at), 0) FROM answers WHERE reviewer = ?"
        (latest,) = self._db.execute(query, [reviewer.id]).fetchone()
        known = max(int(latest), reviewer.consent_at, reviewer.withdrawn_at)
        return max(time.time_ns() // 1_000_000, known + 1)

    def record(self, answers: Iterable[Answer]) -> None:
        """Each replaces an earlier answer to the same question, and never a later one."""
        self._db.executemany(
            "INSERT INTO answers VALUES (?, ?, ?, ?, ?, ?, ?, ?) "
            "ON CONFLICT (reviewer, screen, output, question) DO UPDATE "
            "SET value = excluded.value, at = excluded.at, low = excluded.low, "
            "high = excluded.high WHERE excluded.at > at",
            answers,
        )

    def consent(
        self, reviewer: Reviewer, training: bool | None, credit: bool | None, at: int
    ) -> None:
        self._db.execute(
            "UPDATE reviewers SET allows_training = ?, wants_credit = ?, consent_at = ? "
            "WHERE id = ? AND ? > max(consent_at, withdrawn_at)",
            (training, credit, at, reviewer.id, at),
        )

    def withdraw(self, reviewer: Reviewer, at: int) -> None:
        """Remove all their work, unless this withdrawal is known and they may have rejoined."""
        if at <= reviewer.withdrawn_at:
            return
        gone = "FROM answers WHERE reviewer = ?"
        marks = f"SELECT screen {gone} AND question = 'private' AND value"
        self._db.execute(f"INSERT OR IGNORE INTO withheld {marks}", [reviewer.id])
        self._db.execute(f"DELETE {gone}", [reviewer.id])
        self._db.execute(
            "UPDATE reviewers SET withdrawn_at = ?, allows_training = NULL, wants_credit = NULL, "
            "consent_at = 0 WHERE id = ?",
            (at, reviewer.id),
        )

    def note_import(self, place: str, content: str) -> bool:
        """Whether that content is new. A file that was edited, and edited back, is new again."""
        if self._db.execute("SELECT 1 FROM imports WHERE content = ?", [content]).fetchone():
            return False
        self._db.execute("INSERT OR REPLACE INTO imports VALUES (?, ?)", (place, content))
        return True

    def note_workbook(self, which: str, saved: int, at: int) -> set[int]:
        """The times at which copies of it were imported, of those that were saved no later."""
        query = "SELECT content FROM imports WHERE place LIKE ?"
        copies = [own.split() for (own,) in self._db.execute(query, [f"workbook {which} %"])]
        row = f"workbook {which} {at}", f"{saved} {at}"
        self._db.execute("INSERT INTO imports VALUES (?, ?)", row)
        return {int(imported) for then, imported in copies if int(then) <= saved}


def create(folder: Path, reviewers: Sequence[str]) -> None:
    with _connected(folder, "rwc") as connection:
        connection.executescript(_SCHEMA)
        for name in reviewers:
            Store(connection).add(name)


@contextlib.contextmanager
def opened(folder: Path, *, to_write: bool = False) -> Iterator[Store]:
    """What was written is on the disk by the time that the block has ended."""
    if to_write:
        make_private_folder(folder)  # earlier releases left it open to other accounts
    with _connected(folder, "rw") as connection:
        connection.execute("BEGIN IMMEDIATE" if to_write else "BEGIN")
        if (version := connection.execute("PRAGMA user_version").fetchone()[0]) != VERSION:
            raise InputError(
                f"{folder / FILE} is of version {version}, not {VERSION}. If a newer mt-eval wrote "
                "it, upgrade. If not, restore it from a copy."
            )
        yield Store(connection)
        connection.execute("COMMIT")


@contextlib.contextmanager
def _connected(folder: Path, mode: str) -> Iterator[sqlite3.Connection]:
    address = f"{(folder / FILE).absolute().as_uri()}?mode={mode}"
    try:
        connection = sqlite3.connect(address, uri=True, timeout=30, isolation_level=None)
        with contextlib.closing(connection):
            connection.execute("PRAGMA secure_delete = ON")  # withdrawn work leaves no trace
            yield connection
    except sqlite3.Error as error:
        raise InputError(
            f"Cannot use {folder / FILE}: {error}. Check that the file is there and may be "
            "written, and that the disk has room."
        ) from None
