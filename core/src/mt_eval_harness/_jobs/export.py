"""Handing logs to an exporter."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from mt_eval_harness._base.messages import describe
from mt_eval_harness._engine.builder import Builder
from mt_eval_harness._engine.session import Session
from mt_eval_harness._jobs.live import as_dicts, find
from mt_eval_harness._jobs.log_terms import terms_of_log
from mt_eval_harness._log.model import RunLog
from mt_eval_harness._plugins.registry import Component
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.sharing import check_writable, strictest


def export_logs(
    session: Session,
    exporter: Component,
    logs: Sequence[RunLog],
    destination: Path,
    options: Mapping[str, Mapping[str, Any]],
    warn: Callable[[str], None],
    tell: Callable[[str], None],
    allow_local_only: bool = False,
) -> list[Path]:
    """Its context is that of the first log. What it warns of there is passed on, or only told."""
    if others := sorted(options.keys() - {exporter.name}):
        raise InputError(
            f"Options were given for '{others[0]}', but the exporter is {exporter.name}. Drop them."
        )
    if not getattr(exporter.factory, "keeps_terms", False):
        find(session, logs)  # which also learns what speakers keep from being shared
        check_writable(strictest(map(terms_of_log, logs)), destination / "…", allow_local_only)
    elif allow_local_only and hasattr(exporter.options_class, "allow_local_only"):
        options = {exporter.name: {**options.get(exporter.name, {}), "allow_local_only": True}}
    builder = Builder.start(session, RunConfig(options=options), logs[0].to_corpus())
    is_new = not destination.exists()
    try:
        built = builder.build(exporter)
        destination.mkdir(parents=True, exist_ok=True)
        return list(built.export(as_dicts(session, logs), destination) or ())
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
        for warning in builder.warnings.items:
            (tell if warning.code == "notice" else warn)(warning.message)
