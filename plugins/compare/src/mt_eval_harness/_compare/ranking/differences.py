"""What sets each two runs apart: their settings, and the entries that moved most."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from mt_eval_harness._compare.ranking.pairing import Paired
from mt_eval_harness._log.model import LogEntry, RunLog
from mt_eval_harness._scoring.matrix import Floats

_MOVED = 3


def differences(paired: Paired, ids: Sequence[str], scores: Sequence[Floats]) -> list[Any]:
    """`scores` are each run's for each entry."""
    settings = list(map(_settings, paired.logs))
    return [
        {
            "a": ids[a],
            "b": ids[b],
            "settings": _settings_apart(settings[a], settings[b]),
            "entries": _moved_most(paired.entries[a], paired.entries[b], scores[a] - scores[b]),
        }
        for a, b in combinations(range(len(ids)), 2)
    ]


def _settings_apart(one: dict[str, Any], other: dict[str, Any]) -> list[dict[str, Any]]:
    same_parts = set(one["pipeline"].split(" + ")) & set(other["pipeline"].split(" + "))
    return [
        {"setting": key, "a": one.get(key), "b": other.get(key)}
        for key in one | other
        # The options of a component that only one run has follow from its being there.
        if one.get(key) != other.get(key) and (":" not in key or key.split(":")[0] in same_parts)
    ]


def _settings(log: RunLog) -> dict[str, Any]:
    parts = log.fingerprint.components
    settings = {"pipeline": " + ".join(layer["name"] for layer in parts["pipeline"])}
    settings |= {key: parts[key] for key in ("model", "source_locale", "target_locale")}
    settings |= parts["sampling"] | {"prompt": parts["prompt"] and str(parts["prompt"])[:8]}
    for layer in parts["pipeline"]:
        own = layer["fingerprint"]
        own = own if isinstance(own, dict) else {"fingerprint": own}
        values = {"version": layer["version"][:15], "code": layer.get("code")}
        values |= {"files": layer.get("files"), **layer["options"], **own}
        settings |= {f"{layer['name']}:{k}": v for k, v in values.items() if k != "prompt"}
    return settings | {f"{r.role} file": r.hash[:8] for r in log.resources}


def _moved_most(
    ones: Sequence[LogEntry], others: Sequence[LogEntry], gaps: Floats
) -> list[dict[str, Any]]:
    """The entries where the first run leads most, then those where the second does."""
    gaps = np.nan_to_num(gaps)
    order = np.argsort(-gaps, kind="stable").tolist()
    chosen = [p for p in order[:_MOVED] if gaps[p] > 0]
    chosen += [p for p in order[::-1][:_MOVED] if gaps[p] < 0]
    return [
        {
            "id": ones[position].id,
            "source": ones[position].source,
            "references": ones[position].references,
            "a": ones[position].predicted,
            "b": others[position].predicted,
            "delta": float(gaps[position]),
        }
        for position in chosen
    ]
