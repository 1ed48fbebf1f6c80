"""Comparing runs, scoring them again, tabulating them, and reusing their outputs."""

from mt_eval_harness._compare.cli.compare import compare
from mt_eval_harness._compare.cli.list_runs import runs
from mt_eval_harness._compare.cli.rescore import test
from mt_eval_harness.hooks import hookimpl


@hookimpl
def mt_eval_commands() -> dict[str, object]:
    return {"test": test, "compare": compare, "list runs": runs}


@hookimpl
def mt_eval_helpers() -> dict[str, str]:
    return {
        "current-logs": f"{__name__}.rescoring.current:as_documents",
        "earlier-runs": f"{__name__}.reuse.earlier:Earlier",
        "ablations": f"{__name__}.ranking.effects:ablations",
        "ablation-effects": f"{__name__}.cli.summaries:ablation",
        "table-of-runs": f"{__name__}.cli.summaries:table_of_runs",
        "dry-run": f"{__name__}.cli.summaries:dry_run",
        "plans": f"{__name__}.reuse.planning:plan_runs",
    }
