"""Whether a rebuilt pipeline still translates as its log says, where asking it is free."""

from mt_eval_harness._engine.pipeline import Pipeline
from mt_eval_harness._engine.secrets import REDACTED
from mt_eval_harness._log.model import RunLog
from mt_eval_harness.config import RunConfig
from mt_eval_harness.probing import PROBED, spread
from mt_eval_harness.text import counted

_SAMPLE = 12


async def replay(log: RunLog, pipeline: Pipeline, config: RunConfig) -> tuple[bool | None, str]:
    """Translate a few of the log's entries again: whether any differs, and a sentence on it."""
    usable = [e for e in log.entries if e.source and not e.error and REDACTED not in e.predicted]
    if obstacle := _obstacle(log, pipeline, config) or (
        None if usable else "the run translated nothing"
    ):
        return None, (
            "Whether the pipeline still translates as measured was not checked, because "
            f"{obstacle}. To be sure, run the benchmark again."
        )
    sample = spread(usable, PROBED if pipeline.is_opaque else _SAMPLE)
    entries = [{"id": entry.id, "source": entry.source} for entry in sample]
    replayed = counted(len(sample), "entry")
    if await pipeline.still_gives(entries, [entry.predicted for entry in sample]):
        return False, f"Replayed {replayed} from the log, and got the same translations."
    return True, (
        f"The pipeline does NOT translate as measured: {replayed} replayed from the log came out "
        "differently. The run's scores do not hold for it. Run the benchmark again before you rely "
        "on it."
    )


def _obstacle(log: RunLog, pipeline: Pipeline, config: RunConfig) -> str | None:
    for part in pipeline.parts:
        name, places = part.name, part.traits.sends_to
        if getattr(part.instance, "opaque", False):  # it is there to be probed
            continue
        if places:
            return f"{name} sends its text to a server"
        if places is None and not config.vouch_local:
            return f"{name} does not declare `sends_to = ()`, so a trial might cost money"
    if "cross-validated" in log.warning_codes:
        return "it has now been trained on the log's entries"
    if log.totals.cost_usd:
        return "the run cost money"
    return "it samples" if log.config.temperature != 0 else None
