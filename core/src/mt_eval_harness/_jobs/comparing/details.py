"""What the metrics say of each entry that is compared, such as its words' analyses."""

from collections.abc import Sequence
from typing import Any

from mt_eval_harness._base.json_values import to_json_value
from mt_eval_harness._engine.session import Session
from mt_eval_harness._jobs.comparing.remeasuring import rebuilt
from mt_eval_harness._log.model import LogEntry, RunLog
from mt_eval_harness._scoring.chance import analyser_metrics
from mt_eval_harness._scoring.scorer import segment_of


def entry_details(session: Session, log: RunLog, entries: Sequence[LogEntry]) -> dict[str, Any]:
    """By metric, its `entries` and `references`, each with a value for every entry.

    A log of release 0.1.0 holds less of the analyser's, so that is asked again if it is at hand.
    """
    found = {
        key: {
            "entries": [entry.details.get(key) for entry in entries],
            "references": [entry.reference_details.get(key) for entry in entries],
        }
        for key in log.details
    }
    if any(entry.chance_rows for entry in entries):
        return found
    for key in analyser_metrics(log.resources) & found.keys():
        try:
            metrics = rebuilt(session, log, key, [log])
            segments = list(map(segment_of, entries))
            again = metrics and metrics.metrics[key].details(metrics.given(key, segments))
        except Exception:  # a plugin's code; what the log holds will do
            continue
        for part in found[key] if again else ():
            found[key][part] = to_json_value(getattr(again, part)) or found[key][part]
    return found
