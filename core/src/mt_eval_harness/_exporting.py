"""Handing logs to an exporter."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from mt_eval_harness._messages import describe
from mt_eval_harness._registry import Component, Registry
from mt_eval_harness._rescore import corpus_of
from mt_eval_harness._setting import Setting
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError, StopRun


def export_logs(
    exporter: Component,
    logs: Sequence[Mapping[str, Any]],
    destination: Path,
    options: Mapping[str, Mapping[str, Any]],
    registry: Registry,
    warn: Callable[[str], None],
) -> list[Path]:
    """Its context is that of the first log. What it warns of there is passed on."""
    for name in options.keys() - {exporter.name}:
        raise InputError(
            f"Options were given for '{name}', but the exporter is {exporter.name}. Drop them."
        )
    setting = Setting(RunConfig(options=options), corpus_of(logs[0]), registry)
    is_new = not destination.exists()
    try:
        built = setting.build(exporter)
        destination.mkdir(parents=True, exist_ok=True)
        return list(built.export(list(logs), destination) or ())
    except (InputError, StopRun):
        raise
    except OSError as error:
        raise InputError(
            f"Cannot export to {destination}: {error}. Choose another place with -o."
        ) from error
    except Exception as error:
        raise StopRun(f"The exporter {exporter.name} failed: {describe(error)}") from error
    finally:
        if is_new and destination.is_dir() and not any(destination.iterdir()):
            destination.rmdir()
        for warning in setting.warnings:
            warn(warning["message"])
