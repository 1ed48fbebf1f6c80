"""Building a log's metric again, inside a comparison, which costs and sends nothing."""

from collections.abc import Sequence

from mt_eval_harness._engine.session import Session
from mt_eval_harness._jobs.log_terms import is_local
from mt_eval_harness._jobs.rescore import scoring_builder
from mt_eval_harness._log.model import RunLog
from mt_eval_harness._scoring.metric_set import MetricSet
from mt_eval_harness._scoring.scorer import segment_of
from mt_eval_harness.metrics import unversioned


def rebuilt(session: Session, log: RunLog, key: str, readers: Sequence[RunLog]) -> MetricSet | None:
    """With the signature that the log has for it, but for versions; None if that cannot be had.

    `readers` are the runs whose text it will be given.
    """
    try:
        builder = scoring_builder(session, log, False, {"metrics": [key]})
        metrics = MetricSet(builder, (), any(map(is_local, readers)), offline=True)
        signature = metrics.signature(key, list(map(segment_of, log.entries)))
    except Exception:  # a missing file, or a plugin's code; `mt-eval test` gives the reason
        return None
    return metrics if unversioned(signature) == unversioned(log.signatures[key]) else None
