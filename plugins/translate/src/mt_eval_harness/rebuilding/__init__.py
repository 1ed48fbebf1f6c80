"""Using the very pipeline that a log measured. For a command, see `commands.pipeline_command`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mt_eval_harness._log.convert import typed
from mt_eval_harness._log.model import RunLog
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._translate.rebuild.base import BaseTranslator
from mt_eval_harness._translate.rebuild.inputs import checked_files, pipeline_inputs
from mt_eval_harness._translate.rebuild.translator import Translator
from mt_eval_harness.dictionary import Term

__all__ = ["BaseTranslator", "Translator", "dictionary_terms", "resource_files"]


def resource_files(log: Mapping[str, Any] | RunLog, **changes: Any) -> dict[str, Path | None]:
    """The pipeline's files by role, checked against their hashes; None for what has only a name.

    `changes` are RunConfig fields, for files that moved. No component is built.
    """
    return checked_files(Session(), typed(log), changes)


def dictionary_terms(log: Mapping[str, Any] | RunLog, **changes: Any) -> tuple[Term, ...]:
    """The dictionary as the pipeline saw it: without the rows that leaked."""
    session, run = Session(), typed(log)
    if "dictionary" not in checked_files(session, run, changes):
        return ()
    inputs = pipeline_inputs(session, run, changes)
    return inputs.dictionary("", inputs.warnings)
