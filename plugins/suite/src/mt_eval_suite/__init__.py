"""Whole experiments: corpora by systems by sweeps, and the table of their results."""

from typing import Any

from mt_eval_harness.hooks import hookimpl


@hookimpl
def mt_eval_commands() -> dict[str, Any]:
    from mt_eval_suite.commands import suite, table
    from mt_eval_suite.trying.command import try_

    return {"try": try_, "suite": suite, "table": table}


@hookimpl
def mt_eval_exporters() -> dict[str, Any]:
    from mt_eval_suite.outputs import Outputs

    return {"outputs": Outputs}


@hookimpl
def mt_eval_recipes() -> dict[str, Any]:
    from mt_eval_suite.trying.recipes import RECIPES

    return RECIPES
