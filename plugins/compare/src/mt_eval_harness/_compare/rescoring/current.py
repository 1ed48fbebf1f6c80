"""Logs as they stand: under today's scoring rules, and with the ratings that there are now."""

from collections.abc import Sequence
from typing import Any

from mt_eval_harness._compare.rescoring.live import find, with_live
from mt_eval_harness._compare.rescoring.upgrade import by_todays_rules
from mt_eval_harness._log.convert import to_dict
from mt_eval_harness._log.model import RunLog
from mt_eval_harness._log.opening import Opened
from mt_eval_harness._log.store import integrity
from mt_eval_harness._pipeline.session import Session


def as_they_stand(session: Session, logs: Sequence[RunLog]) -> list[RunLog]:
    pairs = zip(logs, find(session, logs), strict=True)
    return [with_live(session, by_todays_rules(session, log), found) for log, found in pairs]


def as_documents(session: Session, opened: Sequence[Opened]) -> list[dict[str, Any]]:
    """For an exporter. What was sealed is sealed again; no file changes."""
    found, current = [], as_they_stand(session, [log for log, _ in opened])
    for (log, document), now in zip(opened, current, strict=True):
        if log.is_intact and (now is not log or log.status != document["status"]):
            data = to_dict(now, document)
            document = data | {"integrity": integrity(data), "log_path": log.name}
        found.append(document)
    return found
