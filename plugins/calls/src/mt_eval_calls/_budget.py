"""The spending cap. Each request reserves its worst case until its real cost is known."""

import asyncio
import contextlib
import os
import sqlite3
import time
from collections.abc import Iterator
from typing import NamedTuple

from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.files import expanded
from mt_eval_harness.terminal import echo, money

VARIABLE = "MT_EVAL_BUDGET_FILE"
_VERSION = 1
_POLL_SECONDS = 0.02
_NOTICED_WAIT = 5
_ROUNDING = 1e-12


class Reservation(NamedTuple):
    id: int
    usd: float


class Budget:
    """What has been spent: in memory, or in a file that several processes add to.

    Row 0 holds all that is settled. A reservation that outlives its request belongs to a process
    that died. It may have been billed, so it counts as spent.
    """

    for_all_folds = True

    def __init__(self) -> None:
        given = os.environ.get(VARIABLE)
        self._path = expanded(given) if given else None
        self._markup, self._has_told = 1.0, False
        try:
            self._db = sqlite3.connect(
                self._path or ":memory:", timeout=30, isolation_level=None, check_same_thread=False
            )
            with self._transaction():
                self._set_up()
        except sqlite3.Error as error:
            raise InputError(self._cannot_keep(error)) from None

    def _set_up(self) -> None:
        tables = self._db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall()
        (version,) = self._db.execute("PRAGMA user_version").fetchone()
        if not tables:
            self._db.execute("CREATE TABLE amounts (id INTEGER PRIMARY KEY, usd REAL, ends REAL)")
            self._db.execute("INSERT INTO amounts VALUES (0, 0, 0)")
            self._db.execute(f"PRAGMA user_version = {_VERSION}")
        elif (tables, version) != ([("amounts",)], _VERSION):
            raise sqlite3.DatabaseError("it holds something else, or a newer mt-eval wrote it")

    async def reserve(self, cap: float, worst: float, seconds: float) -> Reservation:
        """Wait for room. Raises StopRun if there is none with nothing else in flight."""
        began = time.monotonic()
        try:
            while (reservation := self._try(cap, worst, seconds)) is None:
                if self._path and not self._has_told and time.monotonic() > began + _NOTICED_WAIT:
                    self._has_told = True
                    echo(
                        f"The cap is nearly reached. Waiting for the requests that are open in "
                        f"{self._path}; one of a killed process stays open until its `timeout`.",
                        err=True,
                    )
                await asyncio.sleep(_POLL_SECONDS)
        except sqlite3.Error as error:
            raise StopRun(self._cannot_keep(error)) from None
        return reservation

    def _try(self, cap: float, worst: float, seconds: float) -> Reservation | None:
        with self._transaction():
            rows = self._db.execute("SELECT usd, ends > ? FROM amounts", [time.time()]).fetchall()
            spent = sum(usd for usd, is_open in rows if not is_open)
            in_flight = [usd for usd, is_open in rows if is_open]
            if not worst or spent + (sum(in_flight) + worst) * self._markup <= cap + _ROUNDING:
                added = self._db.execute(
                    "INSERT INTO amounts (usd, ends) VALUES (?, ?)", [worst, time.time() + seconds]
                )
                return Reservation(added.lastrowid or 0, worst)
        if in_flight:
            return None
        where = f" by the commands that share {self._path}" if self._path else ""
        raise StopRun(
            f"Stopped at --max-cost {cap:g}: {money(spent)} is spent{where}, and the next request "
            f"could cost {money(worst * self._markup)}. Raise the cap to go on."
        )

    def settle(self, reservation: Reservation, cost: float) -> None:
        """If the file fails, the reservation stands, and the reply is not lost to that."""
        if cost > reservation.usd > 0:  # the service charges more than its list says
            self._markup = max(self._markup, cost / reservation.usd)
        with contextlib.suppress(sqlite3.Error), self._transaction():
            self._db.execute("DELETE FROM amounts WHERE id = ?", [reservation.id])
            self._db.execute("UPDATE amounts SET usd = usd + ? WHERE id = 0", [cost])

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[None]:
        with self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def _cannot_keep(self, error: sqlite3.Error) -> str:
        return (
            f"--max-cost cannot be kept in {self._path}: {error}. Set {VARIABLE} to a new file in "
            "a folder that exists."
        )
