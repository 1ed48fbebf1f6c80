"""Whether a rebuilt pipeline still translates as its log says, where asking it is free."""

from mt_eval_harness._engine.pipeline import Pipeline
from mt_eval_harness._engine.secrets import REDACTED
from mt_eval_harness._log.model import RunLog
from mt_eval_harness.config import RunConfig
from mt_eval_harness.text import counted, short_list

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
    size = min(_SAMPLE, len(usable))
    sample = [usable[n * len(usable) // size] for n in range(size)]
    changed = []
    for start in range(0, size, config.batch_size):
        batch = sample[start : start + config.batch_size]
        results = await pipeline.translate([{"id": e.id, "source": e.source} for e in batch])
        for entry, result in zip(batch, results, strict=True):
            pipeline.meter.release(entry.id)
            if result.error or result.predicted != entry.predicted:
                changed.append(entry.id)
    if changed:
        return True, (
            f"The pipeline does NOT translate as measured: of {counted(size, 'entry')} replayed "
            f"from the log, {len(changed)} came out differently (id {short_list(changed)}). The "
            "run's scores do not hold for it. Run the benchmark again before you rely on it."
        )
    return False, f"Replayed {counted(size, 'entry')} from the log, and got the same translations."


def _obstacle(log: RunLog, pipeline: Pipeline, config: RunConfig) -> str | None:
    for part in pipeline.parts:
        name, places = part.name, part.traits.sends_to
        if places:
            return f"{name} sends its text to a server"
        if places is None and not config.vouch_local:
            return f"{name} does not declare `sends_to = ()`, so a trial might cost money"
    if "cross-validated" in log.warning_codes:
        return "it has now been trained on the log's entries"
    if log.totals.cost_usd:
        return "the run cost money"
    return "it samples at a temperature above 0" if config.temperature else None
