"""Trying the pipeline before it is exported, where it may no longer be the one in the log."""

import asyncio
from collections.abc import Callable
from importlib import metadata
from pathlib import PureWindowsPath

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded
from mt_eval_harness.logs import Layer, RunLog
from mt_eval_harness.rebuilding import Translator


def was_object(log: RunLog) -> bool:
    """Whether the method was passed to `execute_run`, so that only its class is missing."""
    made_elsewhere = log.config.hypotheses or log.imported
    return bool(log.cannot_rebuild) and not made_elsewhere


def notes(log: RunLog, method: str | None, trust: bool, warn: Callable[[str], None]) -> list[str]:
    """What the export must say of a pipeline that was upgraded, or whose class was given apart."""
    upgraded = not log.cannot_rebuild and any(map(_is_upgraded, log.pipeline))
    differs = None
    if method:  # another class is refused now, and not only when it is served
        differs = _start(Translator(log, lambda _: trust, method=method), warn)
    elif upgraded and all(layer.sends_to == [] for layer in log.pipeline):
        try:
            differs = _start(Translator(log, lambda _: trust), warn)
        except InputError as obstacle:  # it may be served from another machine
            warn(f"The pipeline was not tried. {obstacle}")
    if differs:
        return ["The pipeline does NOT translate as measured now, so these scores are not its own."]
    if differs is None and (upgraded or (method and was_object(log))):
        why = (
            "is not installed as it was in the run" if upgraded else "is made afresh from its class"
        )
        return [f"A part of the pipeline {why}. Nothing has checked that these scores still hold."]
    return []


def _is_upgraded(layer: Layer) -> bool:
    """A distribution that is not here counts too: it may be installed under another name."""
    name = layer.distribution
    return bool(name) and not any(
        found.version == layer.version for found in metadata.distributions(name=name)
    )


def _start(translator: Translator, warn: Callable[[str], None]) -> bool | None:
    async def start() -> None:
        async with translator:
            pass

    asyncio.run(start())
    for message in translator.warnings:
        warn(message)
    return translator.differs


def without_folder(method: str) -> str:
    """For the export, which may hold no path."""
    return PureWindowsPath(method).name


def absolute(method: str) -> str:
    file, _, name = method.rpartition(":")
    return f"{expanded(file).absolute()}:{name}" if file.endswith(".py") else method
