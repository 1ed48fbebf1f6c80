"""The metrics that compare strings, a run's chance level, and the warnings about its outputs."""

from typing import Any

from mt_eval_harness.hooks import hookimpl


@hookimpl
def mt_eval_metrics() -> dict[str, Any]:
    from mt_eval_harness._metrics.bleu import Bleu
    from mt_eval_harness._metrics.chrf import Chrf, ChrfPlusPlus
    from mt_eval_harness._metrics.simple import ExactMatch, Ter
    from mt_eval_harness._metrics.spbleu import SpBleu

    return {
        "chrf_plus_plus": ChrfPlusPlus,
        "chrf": Chrf,
        "bleu": Bleu,
        "exact_match_rate": ExactMatch,
        "ter": Ter,
        "spbleu": SpBleu,
    }


@hookimpl
def mt_eval_helpers() -> dict[str, str]:
    return {"score-outputs": f"{__name__}.outside:score_outputs"}


@hookimpl
def mt_eval_checks() -> dict[str, str]:
    return {
        "before": f"{__name__}.breakdowns:score_baselines",
        "breakdowns": f"{__name__}.breakdowns:break_down",
        "chance": f"{__name__}.chance:check_chance",
        "outputs": f"{__name__}.checks:check_outputs",
        "seen-by-llms": f"{__name__}.checks:check_exposure",
        "shared-analyser": f"{__name__}.checks:check_analyser",
        "signs": f"{__name__}.marks:check_marks",
        "spelling": f"{__name__}.spelling:check_spelling",
    }
