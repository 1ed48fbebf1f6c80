"""The metrics that compare strings, a run's chance level, and the warnings about its outputs."""

from typing import Any

from mt_eval_harness.hooks import hookimpl


@hookimpl
def mt_eval_metrics() -> dict[str, Any]:
    from mt_eval_harness._metrics.bleu import Bleu
    from mt_eval_harness._metrics.chrf import Chrf, ChrfPlusPlus
    from mt_eval_harness._metrics.simple import ExactMatch, Ter

    return {
        "chrf_plus_plus": ChrfPlusPlus,
        "chrf": Chrf,
        "bleu": Bleu,
        "exact_match_rate": ExactMatch,
        "ter": Ter,
    }


@hookimpl
def mt_eval_checks() -> dict[str, str]:
    return {
        "before": f"{__name__}.breakdowns:score_baselines",
        "breakdowns": f"{__name__}.breakdowns:break_down",
        "chance": f"{__name__}.chance:check_chance",
        "outputs": f"{__name__}.checks:check_outputs",
        "shared-analyser": f"{__name__}.checks:check_analyser",
        "signs": f"{__name__}.marks:check_marks",
        "spelling": f"{__name__}.spelling:check_spelling",
    }
