"""Comparing runs entry by entry."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from mt_eval_harness._base.messages import full_name
from mt_eval_harness._engine.session import Session
from mt_eval_harness._jobs.comparing.pairing import Paired, pair
from mt_eval_harness._log.convert import unstructure
from mt_eval_harness._log.model import RunLog
from mt_eval_harness._scoring.breakdowns import breakdowns
from mt_eval_harness._stats.ranking import rank
from mt_eval_harness._stats.significance import TRIALS

_MOVED = 3


def compare(
    session: Session, logs: Sequence[RunLog], metrics: Sequence[str] | None = None
) -> dict[str, Any]:
    names = run_names([(log.condition, log.model) for log in logs])
    paired = pair(logs, names, session, metrics)
    ids = _distinct([log.run_id for log in logs])
    figures, tests = rank(paired.matrices, paired.keys)
    runs = [
        {
            "run_id": ids[n],
            "name": names[n],
            "condition": log.condition,
            "model": log.model,
            "status": log.status,
            "chance": unstructure(log.chance),
            "log_path": log.stored.get("log_path"),
            **figures[n],
            "breakdowns": unstructure(breakdowns(paired.entries[n], paired.matrices[n])),
        }
        for n, log in enumerate(paired.logs)
    ]
    differences = [
        {
            "a": ids[a],
            "b": ids[b],
            "settings": _settings_apart(logs[a], logs[b]),
            "entries": _moved_most(paired, a, b),
        }
        for a, b in combinations(range(len(logs)), 2)
    ]
    return {
        "corpus": logs[0].corpus.id,
        "entries": len(paired.entries[0]),
        "trials": TRIALS,
        "primary": paired.keys[0],
        "metrics": unstructure(paired.about),
        "notes": paired.notes,
        "runs": runs,
        "pairs": [test | {"a": ids[test["a"]], "b": ids[test["b"]]} for test in tests],
        "differences": differences,
    }


def run_names(runs: Sequence[tuple[str, str | None]]) -> list[str]:
    """From each run's label and model. A label that they all share is left out."""
    by_model = len({label for label, _ in runs}) == 1 and len({model for _, model in runs}) > 1
    return _distinct(
        [model if model and by_model else full_name(label, model) for label, model in runs]
    )


def _distinct(names: list[str]) -> list[str]:
    return [
        f"{name} #{names[: n + 1].count(name)}" if names.count(name) > 1 else name
        for n, name in enumerate(names)
    ]


def _settings_apart(first: RunLog, second: RunLog) -> list[dict[str, Any]]:
    one, other = _settings(first), _settings(second)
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
        values = {"version": layer["version"][:15], **layer["options"], **own}
        settings |= {f"{layer['name']}:{k}": v for k, v in values.items() if k != "prompt"}
    return settings | {f"{r.role} file": r.hash[:8] for r in log.resources}


def _moved_most(paired: Paired, a: int, b: int) -> list[dict[str, Any]]:
    """The entries where a leads most, then those where b does, by the primary metric."""
    key, matrices = paired.keys[0], paired.matrices
    first, second = (matrices[n].scores(matrices[n].values, per_entry=True)[key] for n in (a, b))
    gaps = np.nan_to_num(first - second)
    order = np.argsort(-gaps, kind="stable").tolist()
    chosen = [p for p in order[:_MOVED] if gaps[p] > 0]
    chosen += [p for p in order[::-1][:_MOVED] if gaps[p] < 0]
    ones, others = paired.entries[a], paired.entries[b]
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
