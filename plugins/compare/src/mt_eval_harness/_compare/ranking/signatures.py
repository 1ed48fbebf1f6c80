"""Whether two runs' scores on a metric mean the same."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from mt_eval_harness._compare.ranking.entries import stored_rows
from mt_eval_harness._compare.ranking.taking_part import L
from mt_eval_harness._compare.rescoring.rescore import rebuilt
from mt_eval_harness._log.convert import typed
from mt_eval_harness._log.model import RunLog
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._scoring.scorer import segment_of
from mt_eval_harness.metrics import unversioned


def settled(logs: Sequence[RunLog], keys: Sequence[str], session: Session) -> list[dict[str, str]]:
    """Each run's signatures for those metrics, such that equal ones may be compared.

    Where runs differ only in a library's version, their text is scored again. A run whose rows
    come out as it stored them gets the signature of the version that is installed.
    """
    # The number of references follows from the entries, which are checked apart.
    found = [
        {key: without_count(log.signatures[key]) for key in keys if key in log.signatures}
        for log in logs
    ]
    versions = defaultdict(set)
    for own in found:
        for key, signature in own.items():
            versions[key, unversioned(signature)].add(signature)
    for log, own in zip(logs, found, strict=True):
        if doubted := [key for key in own if len(versions[key, unversioned(own[key])]) > 1]:
            own |= _confirmed(log, doubted, session)
    return found


def without_count(signature: str) -> str:
    return re.sub(r"nrefs:\w+\|", "", signature)


def _confirmed(log: RunLog, keys: list[str], session: Session) -> dict[str, str]:
    """Today's signature for each metric that still gives the log's rows."""
    segments, confirmed = list(map(segment_of, log.entries)), {}
    for key in keys:
        if not (metrics := rebuilt(session, log, key, [log])):
            continue
        try:
            rows = metrics.rows(key, segments)
            stored = stored_rows(log.entries, key)
        except Exception:  # a plugin's code; the runs are then refused as unlike
            continue
        if rows.shape == stored.shape and np.allclose(rows, stored, rtol=0, atol=1e-6):
            confirmed[key] = without_count(metrics.signature(key, segments))
    return confirmed


def comparable_groups(logs: Sequence[L]) -> list[list[L]]:
    """Runs that may be ranked together: the same entries, composite metrics and signatures."""
    session, read = Session(), list(map(typed, logs))
    on_entries = defaultdict(list)
    for position, log in enumerate(read):
        indexes = tuple(entry.index for entry in log.entries)
        on_entries[log.corpus.hash, indexes, log.signatures.get("composite")].append(position)
    groups: list[list[int]] = []
    for positions in on_entries.values():
        runs = [read[position] for position in positions]
        keys = list(dict.fromkeys(key for log in runs for key in log.scoring.metrics))
        signatures = dict(zip(positions, settled(runs, keys, session), strict=True))
        found: list[list[int]] = []
        for position, own in signatures.items():
            fitting = (g for g in found if all(_agree(own, signatures[other]) for other in g))
            if group := next(fitting, None):
                group.append(position)
            else:
                found.append([position])
        groups += found
    return [[logs[position] for position in group] for group in sorted(groups)]


def _agree(signatures: Mapping[str, str], others: Mapping[str, str]) -> bool:
    shared = signatures.keys() & others.keys()
    return bool(shared) and all(signatures[key] == others[key] for key in shared)
