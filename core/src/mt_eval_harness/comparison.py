"""Comparing runs entry by entry."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from mt_eval_harness._pairing import Paired, pair
from mt_eval_harness._registry import Registry
from mt_eval_harness._scoring.breakdowns import breakdowns
from mt_eval_harness._scoring.ranking import rank
from mt_eval_harness._scoring.sheet import Sheet
from mt_eval_harness._scoring.significance import TRIALS
from mt_eval_harness._signatures import settled

__all__ = ["comparable_groups", "compare", "compare_rows", "run_names"]

Log = Mapping[str, Any]

_MOVED = 3


def compare(logs: Sequence[Log], metrics: Sequence[str] | None = None) -> dict[str, Any]:
    """Paired tests between all the runs, as `mt-eval compare --json` prints them.

    `delta` is a's score less b's. Runs that cannot be compared raise InputError.
    """
    names = run_names(logs)
    paired = pair(logs, names, Registry(), metrics)
    sheets, keys = paired.sheets, paired.keys
    ids = _distinct([log["run_id"] for log in logs])
    figures, tests = rank(sheets, keys)
    runs = [
        {"run_id": ids[n], "name": names[n]}
        | {key: log.get(key) for key in ("condition", "model", "status", "chance", "log_path")}
        | figures[n]
        | {"breakdowns": breakdowns(paired.entries[n], sheets[n])}
        for n, log in enumerate(paired.logs)
    ]
    pairs = [test | {"a": ids[test["a"]], "b": ids[test["b"]]} for test in tests]
    couples = combinations(range(len(logs)), 2)
    return {
        "corpus": logs[0]["corpus"]["id"],
        "entries": len(sheets[0].matrix),
        "trials": TRIALS,
        "primary": keys[0],
        "metrics": paired.about,
        "notes": paired.notes,
        "runs": runs,
        "pairs": pairs,
        "differences": [
            {"a": runs[a]["run_id"], "b": runs[b]["run_id"]}
            | {"settings": _settings_apart(logs[a], logs[b]), "entries": _moved_most(paired, a, b)}
            for a, b in couples
        ],
    }


def compare_rows(runs: Sequence[Mapping[str, Any]], metrics: Sequence[str]) -> list[dict[str, Any]]:
    """Each run's `scores`, `intervals` and `ranks`, from its rows by metric and no text.

    The composite is over whichever of its five are among `metrics`.
    """
    registry = Registry()
    found = {key: registry.get("metrics", key).target for key in metrics if key != "composite"}
    sheets = [Sheet(found, {key: np.array(run[key], np.float64) for key in found}) for run in runs]
    return rank(sheets, list(sheets[0].overall()))[0] if sheets else []


def comparable_groups(logs: Sequence[Log]) -> list[list[Log]]:
    """Runs that may be ranked together: the same entries, composite metrics and signatures."""
    on_entries = defaultdict(list)
    for position, log in enumerate(logs):
        indexes = tuple(entry["index"] for entry in log["entries"])
        on_entries[log["corpus"]["hash"], indexes, log["signatures"].get("composite")].append(
            position
        )
    registry = Registry()
    groups: list[list[int]] = []
    for positions in on_entries.values():
        runs = [logs[position] for position in positions]
        keys = list(dict.fromkeys(key for log in runs for key in log["scoring"]["metrics"]))
        signatures = dict(zip(positions, settled(runs, keys, registry), strict=True))
        alike: list[list[int]] = []
        for position, own in signatures.items():
            fitting = (g for g in alike if all(_agree(own, signatures[other]) for other in g))
            if group := next(fitting, None):
                group.append(position)
            else:
                alike.append([position])
        groups += alike
    return [[logs[position] for position in group] for group in sorted(groups)]


def run_names(logs: Sequence[Log]) -> list[str]:
    """A short name for each run, no two alike."""
    one_label = len({log["condition"] for log in logs}) == 1 < len({log["model"] for log in logs})
    return _distinct(
        [
            (log["model"] if one_label else f"{log['condition']} ({log['model']})")
            if log["model"]
            else log["condition"]
            for log in logs
        ]
    )


def _distinct(names: list[str]) -> list[str]:
    return [
        f"{name} #{names[: n + 1].count(name)}" if names.count(name) > 1 else name
        for n, name in enumerate(names)
    ]


def _agree(signatures: Mapping[str, str], others: Mapping[str, str]) -> bool:
    shared = signatures.keys() & others.keys()
    return bool(shared) and all(signatures[key] == others[key] for key in shared)


def _settings_apart(first: Log, second: Log) -> list[dict[str, Any]]:
    one, other = _settings(first), _settings(second)
    same_parts = set(one["pipeline"].split(" + ")) & set(other["pipeline"].split(" + "))
    return [
        {"setting": key, "a": one.get(key), "b": other.get(key)}
        for key in one | other
        # The options of a component that only one run has follow from its being there.
        if one.get(key) != other.get(key) and (":" not in key or key.split(":")[0] in same_parts)
    ]


def _settings(log: Log) -> dict[str, Any]:
    parts = log["fingerprint"]["components"]
    settings = {"pipeline": " + ".join(layer["name"] for layer in parts["pipeline"])}
    settings |= {key: parts[key] for key in ("model", "source_locale", "target_locale")}
    settings |= parts["sampling"] | {"prompt": parts["prompt"] and str(parts["prompt"])[:8]}
    for layer in parts["pipeline"]:
        own = layer["fingerprint"]
        own = own if isinstance(own, dict) else {"fingerprint": own}
        values = {"version": layer["version"][:15], **layer["options"], **own}
        settings |= {f"{layer['name']}:{k}": v for k, v in values.items() if k != "prompt"}
    return settings | {f"{r['role']} file": r["hash"][:8] for r in log["resources"]}


def _moved_most(paired: Paired, a: int, b: int) -> list[dict[str, Any]]:
    """The entries where a leads most, then those where b does, by the primary metric."""
    key, sheets = paired.keys[0], paired.sheets
    first, second = (sheets[n].scores(sheets[n].matrix, per_entry=True)[key] for n in (a, b))
    gaps = np.nan_to_num(first - second)
    order = np.argsort(-gaps, kind="stable").tolist()
    chosen = [p for p in order[:_MOVED] if gaps[p] > 0] + [
        p for p in order[::-1][:_MOVED] if gaps[p] < 0
    ]
    return [
        {name: paired.entries[a][position][name] for name in ("id", "source", "references")}
        | {
            "a": paired.entries[a][position]["predicted"],
            "b": paired.entries[b][position]["predicted"],
        }
        | {"delta": float(gaps[position])}
        for position in chosen
    ]
