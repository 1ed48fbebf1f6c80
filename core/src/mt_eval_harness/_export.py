"""Handing logs to an exporter."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from mt_eval_harness._log.opening import Opened
from mt_eval_harness._pipeline.context import build, options_for
from mt_eval_harness._pipeline.inputs import Inputs
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._plugins.registry import Component
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError, StopRun, describe
from mt_eval_harness.logs import sharing_terms
from mt_eval_harness.sharing import check_writable, strictest


def export_logs(
    session: Session,
    exporter: Component,
    opened: Sequence[Opened],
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
        terms = strictest(sharing_terms(log) for log, _ in opened)
        check_writable(terms, destination / "…", allow_local_only)
    elif allow_local_only and hasattr(exporter.options_class, "allow_local_only"):
        options = {exporter.name: {**options.get(exporter.name, {}), "allow_local_only": True}}
    inputs = Inputs(session, RunConfig(options=options), opened[0].log.to_corpus())
    is_new = not destination.exists()
    try:
        built = build(exporter, options_for(exporter, inputs), inputs, inputs.warnings)
        logs = [document for _, document in opened]
        if "current-logs" in session.registry.names("helpers"):
            logs = session.registry.helper("current-logs")(session, opened)
        destination.mkdir(parents=True, exist_ok=True)
        return list(built.export(logs, destination) or ())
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
        for warning in inputs.warnings.items:
            (tell if warning.code == "notice" else warn)(warning.message)
