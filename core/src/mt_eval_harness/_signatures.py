"""Whether two runs' scores on a metric mean the same."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from mt_eval_harness import _components
from mt_eval_harness._registry import Registry
from mt_eval_harness._rescore import scoring_setting
from mt_eval_harness._scoring.scorer import Scorer
from mt_eval_harness.errors import InputError
from mt_eval_harness.metrics import unversioned

Log = Mapping[str, Any]


def settled(logs: Sequence[Log], keys: Sequence[str], registry: Registry) -> list[dict[str, str]]:
    """Each run's signatures for those metrics, such that equal ones may be compared.

    Where runs differ only in a library's version, their text is scored again. A run whose rows
    come out as it stored them gets the signature of the version that is installed.
    """
    # The number of references follows from the entries, which are checked apart.
    found = [
        {key: _without_count(log["signatures"][key]) for key in keys if key in log["signatures"]}
        for log in logs
    ]
    versions = defaultdict(set)
    for own in found:
        for key, signature in own.items():
            versions[key, unversioned(signature)].add(signature)
    for log, own in zip(logs, found, strict=True):
        if doubted := [key for key in own if len(versions[key, unversioned(own[key])]) > 1]:
            own |= _confirmed(log, doubted, registry)
    return found


def _without_count(signature: str) -> str:
    return re.sub(r"nrefs:\w+\|", "", signature)


def _confirmed(log: Log, keys: list[str], registry: Registry) -> dict[str, str]:
    """Today's signature for each metric that still gives the log's rows."""
    try:
        setting, _ = scoring_setting(log, registry, False, {"metrics": keys})
        scorer = Scorer(setting)
    except InputError:  # `mt-eval test`, to which the refusal points, gives the reason
        return {}
    is_local = any(warning["code"] == "metric-undeclared" for warning in setting.warnings)
    confirmed = {}
    for key, metric in scorer.panel.metrics.items():
        places = _components.destinations(metric)
        if places or (places is None and is_local):  # a comparison costs and sends nothing
            continue
        try:
            signature, rows = scorer.measure(key, log["entries"])
            stored = np.array([entry["rows"][key] for entry in log["entries"]], np.float64)
        except Exception:  # a plugin's code; the runs are then refused as unlike
            continue
        if (
            unversioned(signature) == unversioned(log["signatures"][key])
            and rows.shape == stored.shape
            and np.allclose(rows, stored, rtol=0, atol=1e-6)
        ):
            confirmed[key] = _without_count(signature)
    return confirmed
