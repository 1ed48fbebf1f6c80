"""`export --method`: a class that the log cannot find by itself."""

import asyncio
from collections.abc import Callable
from pathlib import Path, PureWindowsPath

from mt_eval_champollion_export.winner import Log
from mt_eval_harness.rebuilding import Translator


def was_object(log: Log) -> bool:
    """Whether the method was passed to `execute_run`, so that only its class is missing."""
    made_elsewhere = log["config"].get("hypotheses") or log.get("imported")
    return bool(log.get("cannot_rebuild")) and not made_elsewhere


def check(log: Log, method: str, trust: bool, warn: Callable[[str], None]) -> list[str]:
    """Start the pipeline as `serve` would, so that another class is refused now and not then.

    Returns what the export's README must say.
    """

    async def start() -> None:
        async with translator:
            pass

    translator = Translator(log, lambda _: trust, method=method)
    asyncio.run(start())
    for message in translator.warnings:
        warn(message)
    if translator.differs:
        return [
            "The exported class does NOT translate as measured, so these scores are not its own."
        ]
    return []


def without_folder(method: str) -> str:
    """For the export, which may hold no path."""
    return PureWindowsPath(method).name


def absolute(method: str) -> str:
    file, _, name = method.rpartition(":")
    return f"{Path(file).expanduser().absolute()}:{name}" if file.endswith(".py") else method
