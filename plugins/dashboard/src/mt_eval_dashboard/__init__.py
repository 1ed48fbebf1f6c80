"""One offline HTML page that compares runs."""

from typing import Any

from mt_eval_dashboard.command import Html, dashboard
from mt_eval_harness.hooks import hookimpl


@hookimpl
def mt_eval_commands() -> dict[str, Any]:
    return {"dashboard": dashboard}


@hookimpl
def mt_eval_exporters() -> dict[str, Any]:
    return {"html": Html}
