"""What was marked local-only on this machine, so that it stays so under any name.

Only hashes are kept. One sentence is enough to know a text by, wherever it stands in it. Words
and phrases are in many texts, so they count by whole rows, and only if most rows are the same.
"""

import contextlib
import hashlib
import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mt_eval_harness._corpora.overlap import with_sentences
from mt_eval_harness._terms import Rows, memory_file
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import make_private_folder
from mt_eval_harness.text import match_key

if TYPE_CHECKING:
    import sqlite3


_VERSION = 1
_SENTENCE = 20  # bytes of letters, which suits scripts that say more with each
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_SCHEMA = """
CREATE TABLE IF NOT EXISTS origins (
    id INTEGER PRIMARY KEY, path TEXT, hash TEXT, kind TEXT, rows INTEGER);
CREATE TABLE IF NOT EXISTS keys (
    key INTEGER, origin INTEGER, is_enough INTEGER, PRIMARY KEY (key, origin)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS openings (
    opening INTEGER, length INTEGER, PRIMARY KEY (opening, length)) WITHOUT ROWID;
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
    return not memory_file().exists()


def remember(path: Path, kind: str, hashes: Sequence[str], rows: Rows, anew: bool = True) -> None:
    """The first of `hashes` is the file's. Only `anew` undoes a release of some of its text."""
    rows, hash_ = list(rows), hashes[0] if hashes else ""
    origin = Origin(
        _key(repr([str(path), kind, hash_, len(rows)])), _name(path), hash_, kind, len(rows)
    )
    if not anew and _is_known(origin):
        return
    cells = Counter(text for row in rows for text in row)
    keys, sentences = dict.fromkeys(map(_key, hashes), True), set()
    for row in rows:
        # What comes again and again is a label, such as the name of a collection.
        own = _sentences(text for text in row if cells[text] < 3 or len(row) < 3)
        sentences |= own
        keys |= {} if own else dict.fromkeys(_row_keys(row), False)
    _store(origin, keys, sentences)


def withhold(review: Path, entries: Sequence[Sequence[str]]) -> None:
    """Each is a source with its references. They replace those that this review had."""
    own = _key(repr([str(review), sorted(map(list, entries))]))
    origin = Origin(own, _name(review), "", WITHHELD, len(entries))
    if (not entries and is_empty()) or _is_known(origin):
        return
    forget(origin)
    references = (key for _, *texts in entries for text in texts for key in _row_keys([text]))
    _store(origin, dict.fromkeys(references, True), _sentences(chain(*entries)))


def _is_known(origin: Origin) -> bool:
    with _opened() as db:
        return bool(db.execute("SELECT 1 FROM origins WHERE id = ?", [origin.id]).fetchone())


def _store(origin: Origin, keys: dict[int, bool], sentences: Collection[bytes]) -> None:
    keys = keys | dict.fromkeys(map(_key, sentences), True)
    openings = sorted((zlib.crc32(own[:_SENTENCE]), len(own)) for own in sentences)
    with _opened() as db:
        db.execute("INSERT OR IGNORE INTO origins VALUES (?, ?, ?, ?, ?)", origin)
        stored = ((key, origin.id, is_enough) for key, is_enough in sorted(keys.items()))
        db.executemany("INSERT OR IGNORE INTO keys VALUES (?, ?, ?)", stored)
        db.executemany("INSERT OR IGNORE INTO openings VALUES (?, ?)", openings)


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
        _delete(db, "path = ?", [_name(path)])


def _delete(db: "sqlite3.Connection", which: str, values: Sequence[str]) -> None:
    db.execute(f"DELETE FROM keys WHERE origin IN (SELECT id FROM origins WHERE {which})", values)
    db.execute(f"DELETE FROM origins WHERE {which}", values)


def _ask_about(
    db: "sqlite3.Connection", hashes: Iterable[str], rows: Sequence[Sequence[str]]
) -> None:
    cells = {(text,) for row in rows for text in row}  # a column may once have been a file
    keys = {*map(_key, hashes), *(key for row in (*rows, *cells) for key in _row_keys(row))}
    lengths = defaultdict(list)
    for opening, length in db.execute("SELECT * FROM openings") if rows else ():
        lengths[opening].append(length)
    letters = _letters(" ".join(chain(*rows))) if lengths else b""
    for start in range(len(letters) - _SENTENCE + 1):
        for length in lengths.get(zlib.crc32(letters[start : start + _SENTENCE]), ()):
            keys.add(_key(letters[start : start + length]))
    db.execute("CREATE TEMP TABLE asked (key INTEGER PRIMARY KEY)")
    db.executemany("INSERT INTO asked VALUES (?)", ([key] for key in sorted(keys)))


def _sentences(texts: Iterable[str]) -> set[bytes]:
    parts = (_letters(part) for text in texts for part in with_sentences(text))
    return {letters for letters in parts if len(letters) >= _SENTENCE}


def _letters(text: str) -> bytes:
    return _encoded(match_key(_TAG.sub("", text)))


def _row_keys(row: Sequence[str]) -> list[int]:
    """One, whatever the order of its cells; or none, if it has no words."""
    cells = sorted(match_key(text) for text in row if any(map(str.isalpha, text)))
    return [_key("\t".join(["row", *cells]))] if cells else []


def _key(text: str | bytes) -> int:
    data = _encoded(text) if isinstance(text, str) else text
    return int.from_bytes(hashlib.blake2b(data, digest_size=8).digest(), signed=True)


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")


def _name(path: Path) -> str:
    return _encoded(str(path)).decode()


@contextlib.contextmanager
def _opened() -> "Iterator[sqlite3.Connection]":
    """A fault stops the command, since this file may be all that says "local-only"."""
    import sqlite3

    if is_empty():
        make_private_folder(memory_file().parent)
    try:
        with contextlib.closing(sqlite3.connect(memory_file(), timeout=60)) as db, db:
            (version,) = db.execute("PRAGMA user_version").fetchone()
            if version > _VERSION:
                raise sqlite3.DatabaseError("a newer mt-eval wrote it")
            if version < _VERSION:
                db.executescript(f"{_SCHEMA} PRAGMA user_version = {_VERSION};")
            yield db
    except sqlite3.Error as error:
        raise InputError(
            f"Cannot use {memory_file()}, which says what is local-only on this machine: {error}. "
            "If it is damaged, delete it and mark those files again."
        ) from None
