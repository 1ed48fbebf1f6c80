"""The parent's end of the worker process."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from mt_eval_fst_gate.graph import AGAIN
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import user_folder

_FOLDER = "transducers-1"  # a new number for each change to how files are compiled


class Worker:
    """Ends its process when it is dropped, or when Python exits."""

    def __init__(self, path: Path, content_hash: str) -> None:
        self._path = path
        self._stem = self._folder() / content_hash
        self._lock = threading.Lock()
        self._mode = "fast"
        self._process: subprocess.Popen[bytes] | None = None
        self._stop: Callable[[], object] = lambda: None
        self._fault: str | None = None
        self.about: dict[str, Any] = {}
        self.look_up([])

    def _folder(self) -> Path:
        folder = user_folder().absolute() / _FOLDER
        with contextlib.suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            if os.access(folder, os.W_OK):
                return folder
        folder = Path(tempfile.mkdtemp(prefix="mt-eval-"))
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return folder

    def look_up(self, words: Sequence[str]) -> list[list[str]]:
        """Each word's analyses."""
        return self._answers({"look_up": words})

    def near(self, words: Sequence[tuple[str, int]]) -> list[dict[str, int]]:
        """What `Search.near` finds for each word and its limit."""
        return self._answers({"near": words})

    def _answers(self, request: dict[str, Any]) -> list[Any]:
        """Once it has raised InputError, it always does."""
        with self._lock:
            while self._fault is None:
                try:
                    return self._ask(request)
                except BaseException as error:  # after Ctrl-C too, the pipe is out of step
                    self._stop()
                    self._process = None
                    if isinstance(error, InputError):
                        self._fault = str(error)
                    elif not isinstance(error, OSError | json.JSONDecodeError):
                        raise
                    elif self._mode == "fast":
                        self._mode = "careful"
                    else:
                        self._fault = (
                            "reading it crashed or ran out of time, so it is probably cut short "
                            f"or damaged. {AGAIN}"
                        )
        raise InputError(f"Cannot use {self._path} as an analyser: {self._fault}")

    def _ask(self, request: dict[str, Any]) -> list[Any]:
        if self._process is None:
            # -P: a file of the user's must not stand in for a module.
            command = [sys.executable, "-P", "-m", "mt_eval_fst_gate.worker"]
            self._process = subprocess.Popen(
                [*command, str(self._path.absolute()), str(self._stem), self._mode],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
            )
            self._stop = weakref.finalize(self, _end, self._process)
            self.about = _read(self._process)
        assert self._process.stdin
        self._process.stdin.write(json.dumps(request).encode() + b"\n")
        self._process.stdin.flush()
        found: list[Any] = _read(self._process)["found"]
        return found


def _read(process: subprocess.Popen[bytes]) -> dict[str, Any]:
    """This cannot wait for ever, as the worker holds itself to time limits."""
    assert process.stdout
    answer: dict[str, Any] = json.loads(process.stdout.readline())
    if "error" in answer:
        raise InputError(answer["error"])
    return answer


def _end(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError), process:
        process.kill()
