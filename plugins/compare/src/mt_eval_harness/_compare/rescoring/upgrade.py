"""A log that an earlier release scored, or another tool made, as today's rules score it."""

import contextlib

import attrs

from mt_eval_harness._compare.rescoring.live import rescore_offline, with_metrics
from mt_eval_harness._compare.rescoring.rescore import conventions_of, rescore
from mt_eval_harness._log.model import SCORING_RULES, RunLog
from mt_eval_harness._metrics.chance import analyser_metrics
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness.errors import InputError
from mt_eval_harness.metrics import unversioned
from mt_eval_harness.text import repeat_key, visible


def by_todays_rules(session: Session, log: RunLog) -> RunLog:
    """It is scored again only if that changes something."""
    if not (log.scoring.metrics and log.is_intact and _is_outdated(session, log)):
        return log
    try:
        report = rescore_offline(session, log)
    except InputError as error:
        raise InputError(
            f"{log.name} was scored under older rules, and cannot be scored again as it is: {error}"
        ) from None
    return attrs.evolve(
        report, config=log.config, fingerprint=log.fingerprint, resources=log.resources
    )


def _is_outdated(session: Session, log: RunLog) -> bool:
    if log.scoring.rules == SCORING_RULES and not log.imported:
        return False
    entries = log.entries
    texts = (text for entry in entries for text in (entry.predicted, *entry.references))
    if log.config.normalize and conventions_of(session, log) != tuple(log.corpus.conventions):
        return True
    return log.scoring.rules < SCORING_RULES and (
        (log.config.normalize and any(visible(text) != text for text in texts))
        or len({repeat_key(entry.source, entry.references) for entry in entries}) < len(entries)
    )


def with_todays_details(session: Session, log: RunLog) -> RunLog:
    """A log of 0.1.0 holds less of the analyser's, so that is asked again if it is at hand."""
    keys = analyser_metrics(log.resources) & log.details.keys()
    if not keys or any(entry.chance_rows for entry in log.entries):
        return log
    with contextlib.suppress(InputError):  # what the log holds will do
        now = rescore(session, log, offline=True, metrics=sorted(keys))
        same = [
            k
            for k in keys
            if unversioned(now.signatures.get(k, "")) == unversioned(log.signatures[k])
        ]
        return with_metrics(log, now, now.entries, same, ())
    return log
