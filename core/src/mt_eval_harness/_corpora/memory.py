"""What was marked local-only on this machine, so that it stays so under any name.

Only hashes are kept. One sentence is enough to know a text by. Words and phrases are in many
texts, so they count by whole rows, and only if most of the rows are the same.
"""

import contextlib
import hashlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mt_eval_harness._corpora.overlap import with_sentences
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import make_private_folder, user_folder
from mt_eval_harness.text import match_key

if TYPE_CHECKING:
    import sqlite3

Rows = Iterable[Sequence[str]]

_VERSION = 1
_SENTENCE = 20  # bytes of letters, which suits scripts that say more with each
_SCHEMA = """
CREATE TABLE IF NOT EXISTS origins (
    id INTEGER PRIMARY KEY, path TEXT, hash TEXT, kind TEXT, rows INTEGER);
CREATE TABLE IF NOT EXISTS keys (
    key INTEGER, origin INTEGER, is_enough INTEGER, PRIMARY KEY (key, origin)) WITHOUT ROWID;
"""

BESIDE, GIVEN, WITHHELD = "beside", "given", "withheld"
"""How an origin got its terms: from a file beside it, in some other way, or from a speaker."""


class Origin(NamedTuple):
    id: int
    path: str
    hash: str
    kind: str
    rows: int


def is_empty() -> bool:
    return not _file().exists()


def remember(path: Path, kind: str, hashes: Sequence[str], rows: Rows) -> None:
    """The first of `hashes` is that of the file itself."""
    rows = list(rows)
    cells = Counter(text for row in rows for text in row)
    keys = dict.fromkeys(map(_key, hashes), True)
    for row in rows:
        # What comes again and again is a label, such as the name of a collection.
        own = [text for text in row if cells[text] < 3 or len(row) < 3]
        keys |= dict.fromkeys(_sentence_keys(own), True) or dict.fromkeys(_row_keys(row), False)
    _store(path, kind, hashes[0] if hashes else "", len(rows), keys)


def withhold(review: Path, entries: Sequence[Sequence[str]]) -> None:
    """Each is a source with its references. They replace those that this review had."""
    if not entries and is_empty():
        return
    keys = {key for entry in entries for key in _sentence_keys(entry)}
    keys |= {_key(own) for _, *texts in entries for text in texts if (own := match_key(text))}
    _store(review, WITHHELD, "", len(entries), dict.fromkeys(keys, True))


def _store(path: Path, kind: str, hash_: str, rows: int, keys: dict[int, bool]) -> None:
    """What is known already is left as it is, since some of it may have been released."""
    own = _key(repr([str(path), kind, sorted(keys)]))
    with _opened() as db:
        if db.execute("SELECT 1 FROM origins WHERE id = ?", [own]).fetchone():
            return
        if kind == WITHHELD:
            _delete(db, "path = ? AND kind = ?", [_name(path), kind])
        origin = Origin(own, _name(path), hash_, kind, rows)
        db.execute("INSERT OR IGNORE INTO origins VALUES (?, ?, ?, ?, ?)", origin)
        stored = ((key, own, is_enough) for key, is_enough in sorted(keys.items()))
        db.executemany("INSERT OR IGNORE INTO keys VALUES (?, ?, ?)", stored)


def recall(hashes: Iterable[str], rows: Rows) -> list[Origin]:
    """Where this text was marked."""
    if is_empty():
        return []
    rows = list(rows)
    with _opened() as db:
        _ask_about(db, hashes, rows)
        found = db.execute(
            "SELECT origins.*, max(is_enough), count(*) FROM asked CROSS JOIN keys USING (key) "
            "JOIN origins ON id = origin GROUP BY id"
        ).fetchall()
    return [
        Origin(*origin)
        for *origin, is_enough, count in found
        if is_enough or 2 * count > min(origin[-1], len(rows))
    ]


def forget(origin: Origin) -> None:
    with _opened() as db:
        _delete(db, "path = ? AND kind = ?", [origin.path, origin.kind])


def release(path: Path, hashes: Collection[str], rows: Rows) -> None:
    """This text is no longer local-only, wherever it was marked."""
    if is_empty():
        return
    with _opened() as db:
        _ask_about(db, hashes, list(rows))
        db.execute("DELETE FROM keys WHERE key IN asked")
        for own in hashes:
            _delete(db, "path = ? OR hash = ?", [_name(path), own])


def _delete(db: "sqlite3.Connection", which: str, values: Sequence[str]) -> None:
    db.execute(f"DELETE FROM keys WHERE origin IN (SELECT id FROM origins WHERE {which})", values)
    db.execute(f"DELETE FROM origins WHERE {which}", values)


def _ask_about(
    db: "sqlite3.Connection", hashes: Iterable[str], rows: Sequence[Sequence[str]]
) -> None:
    keys = {*map(_key, hashes), *(key for row in rows for key in _row_keys(row))}
    texts = {part for row in rows for text in row for part in with_sentences(text)}
    keys |= {_key(match_key(text)) for text in texts}
    db.execute("CREATE TEMP TABLE asked (key INTEGER PRIMARY KEY)")
    db.executemany("INSERT INTO asked VALUES (?)", ([key] for key in sorted(keys)))


def _sentence_keys(texts: Iterable[str]) -> Iterator[int]:
    for part in (part for text in texts for part in with_sentences(text)):
        if len(_encoded(key := match_key(part))) >= _SENTENCE:
            yield _key(key)


def _row_keys(row: Sequence[str]) -> list[int]:
    """One, whatever the order of its cells; or none, if it has no words."""
    cells = sorted(match_key(text) for text in row if any(map(str.isalpha, text)))
    return [_key("\t".join(["row", *cells]))] if cells else []


def _key(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(_encoded(text), digest_size=8).digest(), signed=True)


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def _name(path: Path) -> str:
    return _encoded(str(path)).decode()


def _file() -> Path:
    return user_folder() / "terms" / "local-only.sqlite"


@contextlib.contextmanager
def _opened() -> "Iterator[sqlite3.Connection]":
    """A fault stops the command, since this file may be all that says "local-only"."""
    import sqlite3

    if is_empty():
        make_private_folder(_file().parent)
    try:
        with contextlib.closing(sqlite3.connect(_file(), timeout=60)) as db, db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > _VERSION:
                raise sqlite3.DatabaseError("a newer mt-eval wrote it")
            if version < _VERSION:
                db.executescript(f"{_SCHEMA} PRAGMA user_version = {_VERSION};")
            yield db
    except sqlite3.Error as error:
        raise InputError(
            f"Cannot use {_file()}, which says what is local-only on this machine: {error}. If it "
            "is damaged, delete it and mark those files again."
        ) from None
