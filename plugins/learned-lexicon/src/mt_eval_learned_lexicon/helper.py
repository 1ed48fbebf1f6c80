"""A second process with the same model, which translates half of each large batch.

A model's output depends on nothing but its input, so it does not matter who translates what. If
the process is not ready, or fails in any way, the caller does all the work.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
import weakref
from collections.abc import Sequence
from typing import IO, TYPE_CHECKING, Any, cast

if TYPE_CHECKING:
    from mt_eval_learned_lexicon.model import Model
    from mt_eval_learned_lexicon.training import Learnt

Request = tuple[str, Sequence[Any]]
Answer = tuple[str, dict[str, list[str]]]

_FEWEST_SHARED = 8  # sentences in a batch
_FAILURES = (OSError, EOFError, ValueError, pickle.PickleError, AttributeError, TypeError)


class Helper:
    for_all_folds = True  # it is asked only while it holds the caller's own model

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None
        self._is_useless = (os.cpu_count() or 1) < 2
        self._learnt: Learnt | None = None
        self._busy = threading.Lock()

    def start(self) -> None:
        """Early, so that its imports go on beside the training."""
        if self._process or self._is_useless:
            return
        # -P keeps the user's files from hiding a library. Ctrl-C is for the caller to handle.
        words, pipe = [sys.executable, "-P", "-m", __name__], subprocess.PIPE
        try:
            self._process = subprocess.Popen(
                words, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, start_new_session=True
            )
            weakref.finalize(self, _end, self._process)
        except OSError:
            self._is_useless = True

    def load(self, learnt: "Learnt", pairs: Sequence[tuple[str, str]]) -> None:
        """Have it make a model of these in the background, if it has been started."""

        def send(data: bytes) -> None:
            try:
                self._send(data)
                self._learnt = learnt if self._receive() else None
            finally:
                self._busy.release()

        is_wanted = self._process and not self._is_useless and self._learnt is not learnt
        if is_wanted and self._busy.acquire(blocking=False):
            threading.Thread(target=send, args=[pickle.dumps((learnt, pairs))], daemon=True).start()

    def answers(self, model: "Model", requests: Sequence[Request]) -> list[Answer]:
        by_length = sorted(range(len(requests)), key=lambda n: len(requests[n][0]), reverse=True)
        found: dict[int, Answer] = {}
        if len(requests) >= _FEWEST_SHARED and self._process and not self._is_useless:
            self.load(*model.parts)
            if self._learnt is model.parts[0] and self._busy.acquire(blocking=False):
                theirs = [n for rank, n in enumerate(by_length) if rank % 4 in (0, 3)]
                with contextlib.suppress(*_FAILURES):
                    self._send(pickle.dumps([requests[n] for n in theirs]))
                    found = {n: model.with_doubts(*requests[n]) for n in {*by_length} - {*theirs}}
                    found.update(zip(theirs, self._receive() or (), strict=True))
                    self._busy.release()  # after anything else, an answer may still be on its way
        return [found.get(n) or model.with_doubts(*own) for n, own in enumerate(requests)]

    def _send(self, data: bytes) -> None:
        pipe = cast(IO[bytes], self._process and self._process.stdin)
        with contextlib.suppress(*_FAILURES):  # the answer then fails too
            pipe.write(data)
            pipe.flush()

    def _receive(self) -> Any:
        try:
            return pickle.load(cast(IO[bytes], self._process and self._process.stdout))
        except _FAILURES:
            self._is_useless = True
            return None


def _end(process: "subprocess.Popen[bytes]") -> None:
    with contextlib.suppress(OSError), process:
        process.kill()


def _serve() -> None:
    """A tuple is a new model's parts, and a list is a batch."""
    from mt_eval_learned_lexicon.model import Model

    while True:
        message = pickle.load(sys.stdin.buffer)
        if isinstance(message, tuple):
            model, message = Model(*message), None
        answer = message is None or [model.with_doubts(*request) for request in message]
        sys.stdout.buffer.write(pickle.dumps(answer))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    _serve()
