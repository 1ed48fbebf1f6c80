"""A pipeline that MT Eval Arena measured, for champollion's Python bridge. See README.md.

This file is copied into each `external` export. The bridge's Python may be 3.10 and lack mt-eval,
so it uses only the standard library. It never prints, since stdout carries the bridge's protocol.
"""

import asyncio
import atexit
import contextlib
import json
import os
import shlex
import shutil
import subprocess
import sys
import threading
from pathlib import Path
from typing import Any

FORMAT = "mt-eval-external/1"


def primary(locale: str) -> str:
    return locale.replace("_", "-").partition("-")[0].lower()


def note_path(fingerprint: str) -> Path:
    """Where the exporter noted the place of the log, on the machine that it ran on."""
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    home = Path(os.environ.get("MT_EVAL_HOME") or data / "mt-eval-arena")
    return home / "exports" / f"{fingerprint}.json"


def _read(path: Path, *keys: str) -> Any:
    """A value inside a JSON file, or None."""
    try:
        value = json.loads(path.read_bytes())
        for key in keys:
            value = value[key]
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return value


def _find_log(fingerprint: str) -> Path:
    if given := os.environ.get("MT_EVAL_REPORT"):
        places = [Path(given).expanduser()]
    elif noted := _read(note_path(fingerprint), "log"):
        # A later report replaces report.json, but the run's own log stays beside it.
        places = [Path(noted), *sorted(Path(noted).parent.glob("*.json"), reverse=True)]
    else:
        places = []
    for place in places:
        if (
            _read(place, "fingerprint", "hash") == fingerprint
            and _read(place, "status") == "complete"
        ):
            return place
    problem = f"{places[0]} is not the log that was exported" if places else "The log is not here"
    raise RuntimeError(f"{problem}. Set MT_EVAL_REPORT to the log with fingerprint {fingerprint}.")


def _find_program(fingerprint: str) -> list[str]:
    given, python = os.environ.get("MT_EVAL_COMMAND"), _read(note_path(fingerprint), "python")
    if not given and python and Path(python).exists():
        return [python, "-P", "-m", "mt_eval_harness"]
    if found := shutil.which(given or "mt-eval"):
        return [found]
    raise RuntimeError(
        f"Cannot find {given or 'mt-eval'}. Install MT Eval Arena, and put mt-eval on PATH or its "
        "path in MT_EVAL_COMMAND."
    )


class MeasuredMethod:
    """Keeps one `mt-eval translate`. The pair's model and temperature change nothing."""

    def __init__(self, manifest: object = None, method_dir: Path | None = None) -> None:
        folder = Path(method_dir or Path(__file__).parent)
        self._measured = json.loads((folder / "measured.json").read_bytes())
        self.name = self._measured["name"]
        self._child: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()
        atexit.register(self._close)

    async def translate(self, entries: list[dict[str, Any]], config: Any) -> list[dict[str, Any]]:
        for side in ("source_lang", "target_lang"):
            asked, known = getattr(config, side, None), self._measured[side]
            if asked and known and primary(asked) not in known:
                raise ValueError(
                    f"{self.name} was measured with the {side} {' or '.join(known)}, not {asked}."
                )
        # A thread, because the bridge may give each call an event loop of its own.
        results = await asyncio.to_thread(self._ask, [entry["source"] for entry in entries])
        answers = []
        for entry, result in zip(entries, results, strict=True):
            usage, text = result["usage"] or {}, result["predicted"]
            tokens = sum(usage.get(key) or 0 for key in ("prompt_tokens", "completion_tokens"))
            # The bridge would drop an empty translation without a word.
            error = result["error"] or (None if text.strip() else "The translation is empty.")
            answers.append(
                {
                    "id": entry["id"],
                    "predicted": text,
                    "error": error,
                    "usage": {"total_tokens": tokens},
                }
            )
        return answers

    def _ask(self, sources: list[str]) -> list[dict[str, Any]]:
        with self._lock:
            if self._child and self._child.poll() is not None:
                self._close()
            child = self._child = self._child or self._start()
            assert child.stdin
            assert child.stdout
            try:
                child.stdin.write(json.dumps(sources).encode() + b"\n")
                child.stdin.flush()
                return list(json.loads(child.stdout.readline()))
            except (OSError, ValueError):
                self._close()
                raise RuntimeError(
                    "`mt-eval translate` stopped; its message is above. Put any flag that it asks "
                    "for, such as --trust, in MT_EVAL_FLAGS."
                ) from None

    def _start(self) -> "subprocess.Popen[bytes]":
        fingerprint = self._measured["fingerprint"]
        flags = os.environ.get("MT_EVAL_FLAGS", "")
        flags = flags.replace("\\", "/") if sys.platform == "win32" else flags
        command = [*_find_program(fingerprint), "translate", "--json", *shlex.split(flags)]
        command += ["--report", str(_find_log(fingerprint))]
        environment = {**os.environ, "PYTHONIOENCODING": "utf-8"}
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )

    def _close(self) -> None:
        child, self._child = self._child, None
        if child:
            with contextlib.suppress(OSError, ValueError, subprocess.TimeoutExpired):
                child.communicate(timeout=10)  # the end of its input ends it
            child.kill()
            child.wait()
