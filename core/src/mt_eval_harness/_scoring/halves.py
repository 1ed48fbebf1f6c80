"""Using a second core for a large corpus."""

import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

FEWEST = 2000  # below this, a second process saves less than it costs


def can_split(size: int) -> bool:
    """Forking is safe only on Linux, and only where no other thread may hold a lock."""
    if sys.platform != "linux" or size < FEWEST:
        return False
    return threading.active_count() == 1 and len(os.sched_getaffinity(0)) > 1


def in_halves(
    work: Callable[[Sequence[Item]], Result], items: Sequence[Item]
) -> tuple[Result, Result]:
    """`work` on each half, the second in a child process. If the child fails, it is done here."""
    first, second = items[: len(items) // 2], items[len(items) // 2 :]
    reading, writing = os.pipe()
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # of BLAS's threads
        child = os.fork()
    if child == 0:
        try:
            with os.fdopen(writing, "wb") as pipe:
                pickle.dump(work(second), pipe)
        finally:
            os._exit(0)
    os.close(writing)
    try:
        with os.fdopen(reading, "rb") as pipe:
            own = work(first)
            try:
                return own, pickle.load(pipe)
            except (EOFError, pickle.UnpicklingError):
                return own, work(second)
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
