"""Calling a function in a process of its own, so that its memory and its crashes end with it."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

from mt_eval_harness.errors import StopRun
from mt_eval_harness.terminal import stdout_to_stderr

T = TypeVar("T")
R = TypeVar("R")

_POLL_SECONDS, _SECONDS_TO_END = 0.2, 10
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class Died(StopRun):
    """The process ended without a result."""


class Processes:
    def __init__(self, jobs: int = 1) -> None:
        if jobs > 1:  # or each would start a thread for every core
            for name in _THREAD_LIMITS:
                os.environ.setdefault(name, str(max(1, (os.cpu_count() or 1) // jobs)))
        self._jobs, self._environment = jobs, dict(os.environ)
        self._stopping = threading.Event()
        # A fork of a process that has loaded everything starts at once. Only Linux does it safely.
        self._context: Any = multiprocessing.get_context(
            "forkserver" if sys.platform == "linux" else "spawn"
        )
        if sys.platform == "linux":
            self._context.set_forkserver_preload(["mt_eval_suite.preloaded"])

    def each(self, work: Callable[[T], R], items: Iterable[T]) -> Iterator[tuple[T, R]]:
        """Results as they come, `jobs` at a time. Ctrl-C stops those in hand, and waits."""
        pool = ThreadPoolExecutor(self._jobs)
        try:
            futures = {pool.submit(work, item): item for item in items}
            yield from ((futures[future], future.result()) for future in as_completed(futures))
        except BaseException:
            self._stopping.set()
            raise
        finally:
            pool.shutdown(cancel_futures=True)

    def call(
        self,
        function: Callable[..., R],
        *arguments: Any,
        folder: Path | None = None,
        is_wanted: Callable[[], bool] = lambda: True,
    ) -> R:
        if self._stopping.is_set():
            raise Died("It was not started.")
        ours, theirs = self._context.Pipe(duplex=False)
        setting = self._environment, folder or Path.cwd()
        process = self._context.Process(target=_child, args=(theirs, *setting, function, arguments))
        with ours:
            with theirs:
                process.start()
            try:
                while not ours.poll(_POLL_SECONDS) and (process.is_alive() or ours.poll()):
                    if self._stopping.is_set() or not is_wanted():
                        process.terminate()  # a run then saves what it has
                        break
                if ours.poll(_SECONDS_TO_END if process.is_alive() else 0):
                    result: R = ours.recv()
                    return result
            except (EOFError, OSError):
                pass
            finally:
                process.join(_SECONDS_TO_END)
                process.kill()
        why = " The machine may have run out of memory." if process.exitcode == -9 else ""
        raise Died(f"Its process ended with the code {process.exitcode}.{why}")


def _child(
    pipe: Connection,
    environment: Mapping[str, str],
    folder: Path,
    function: Callable[..., Any],
    arguments: tuple[Any, ...],
) -> None:
    threading.Thread(target=_end_with_parent, daemon=True).start()
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    try:
        with stdout_to_stderr():
            pipe.send(function(*arguments))
    except KeyboardInterrupt:
        return


def _end_with_parent() -> None:
    """Nothing must go on spending for a command or a worker that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
