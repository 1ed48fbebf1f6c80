"""Blind review by speakers."""

from typing import Any

from mt_eval_harness.hooks import hookimpl
from mt_eval_review.commands import review


@hookimpl
def mt_eval_commands() -> dict[str, Any]:
    return {"review": review}


@hookimpl
def mt_eval_metrics() -> dict[str, Any]:
    from mt_eval_review.metrics import SpeakerFluency, SpeakerMeaning

    return {"speaker_meaning": SpeakerMeaning, "speaker_fluency": SpeakerFluency}


@hookimpl
def mt_eval_helpers() -> dict[str, str]:
    return {"sheets": "mt_eval_review.sheets"}
