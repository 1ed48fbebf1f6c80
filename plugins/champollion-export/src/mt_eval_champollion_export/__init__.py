"""The exporter `champollion`, and `mt-eval serve`."""

from typing import Any

from mt_eval_champollion_export.serving.command import serve
from mt_eval_harness.hooks import hookimpl


@hookimpl
def mt_eval_exporters() -> dict[str, Any]:
    from mt_eval_champollion_export.exporter import Champollion

    return {"champollion": Champollion}


@hookimpl
def mt_eval_commands() -> dict[str, Any]:
    return {"serve": serve}
