"""Comparing runs entry by entry."""

import math
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np

from mt_eval_harness._pairing import Paired, pair, unlike
from mt_eval_harness._registry import Registry
from mt_eval_harness._scoring.breakdowns import breakdowns
from mt_eval_harness._scoring.sheet import Floats, bootstrap, interval
from mt_eval_harness._scoring.significance import TRIALS, holm, p_value, shuffled_deltas

__all__ = ["comparable_groups", "compare", "run_names"]

Log = Mapping[str, Any]

_ALPHA = 0.05
_POWER = 1.96 + 0.84  # standard errors that a test at 5% finds four times in five
_MOVED = 3


def compare(logs: Sequence[Log], metrics: Sequence[str] | None = None) -> dict[str, Any]:
    """Paired tests between all the runs, as `mt-eval compare --json` prints them.

    `delta` is a's score less b's. Runs that cannot be compared raise InputError.
    """
    names = run_names(logs)
    paired = pair(logs, names, Registry(), metrics)
    sheets, keys = paired.sheets, paired.keys
    width = sheets[0].matrix.shape[1]
    resampled = bootstrap(np.hstack([sheet.matrix for sheet in sheets]))  # one draw for all runs
    draws = [s.scores(resampled[:, n * width : (n + 1) * width]) for n, s in enumerate(sheets)]
    runs = [
        {
            "run_id": id_,
            "name": name,
            **{key: log.get(key) for key in ("condition", "model", "status", "chance", "log_path")},
            "scores": {key: value for key, value in sheet.overall().items() if key in keys},
            "intervals": {key: interval(drawn[key]) for key in keys},
            "breakdowns": breakdowns(entries, sheet),
        }
        for id_, name, log, sheet, drawn, entries in zip(
            _distinct([log["run_id"] for log in logs]),
            names,
            paired.logs,
            sheets,
            draws,
            paired.entries,
            strict=True,
        )
    ]
    couples = list(combinations(range(len(logs)), 2))
    pairs = [test for a, b in couples for test in _tests(paired, runs, draws, a, b)]
    for key in keys:
        family = [test for test in pairs if test["metric"] == key]
        for test, adjusted in zip(family, holm([t["p_value"] for t in family]), strict=True):
            test |= {"p_adjusted": adjusted, "significant": adjusted < _ALPHA}
            if test["significant"]:
                test["entries_needed"] = None
    for run in runs:
        run["ranks"] = {key: _rank_range(run["run_id"], pairs, key, paired) for key in keys}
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


def comparable_groups(logs: Sequence[Log]) -> list[list[Log]]:
    """Runs that may be ranked together: the same entries, composite metrics and signatures."""
    groups: list[list[Log]] = []
    for log in logs:
        for group in groups:
            if all(_is_like(log, other) for other in group):
                group.append(log)
                break
        else:
            groups.append([log])
    return groups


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


def _is_like(log: Log, other: Log) -> bool:
    def basis(run: Log) -> object:
        indexes = [entry["index"] for entry in run["entries"]]
        return run["corpus"]["hash"], indexes, run["signatures"].get("composite")

    shared = log["scoring"]["metrics"].keys() & other["scoring"]["metrics"].keys()
    return (
        basis(log) == basis(other)
        and bool(shared)
        and not any(unlike(log, other, k) for k in shared)
    )


def _tests(
    paired: Paired, runs: list[dict[str, Any]], draws: list[dict[str, Floats]], a: int, b: int
) -> Iterator[dict[str, Any]]:
    first, second = paired.sheets[a], paired.sheets[b]
    shuffled = shuffled_deltas(first, first.matrix, second.matrix)
    for key in paired.keys:
        delta = runs[a]["scores"][key] - runs[b]["scores"][key]
        deltas = draws[a][key] - draws[b][key]
        yield {
            "a": runs[a]["run_id"],
            "b": runs[b]["run_id"],
            "metric": key,
            "delta": delta,
            "interval": interval(deltas),
            "p_value": p_value(np.abs(shuffled[key]), abs(delta)),
            "entries_needed": _entries_needed(len(first.matrix), delta, float(np.nanstd(deltas))),
        }


def _entries_needed(size: int, delta: float, error: float) -> int | None:
    """About how many entries would show a difference of this size, were it the true one."""
    if abs(delta) < 1e-9:
        return None
    needed = max(2 * size, size * (_POWER * error / delta) ** 2)
    step = 10 ** max(0, int(math.log10(needed)) - 1)
    return int(math.ceil(needed / step) * step)


def _rank_range(id_: str, pairs: list[dict[str, Any]], key: str, paired: Paired) -> list[int]:
    """The best and worst place that the significant differences leave open."""
    sign = 1 if paired.about[key]["higher_is_better"] else -1
    leads = [
        sign * test["delta"] * (1 if test["a"] == id_ else -1)
        for test in pairs
        if test["metric"] == key and test["significant"] and id_ in (test["a"], test["b"])
    ]
    return [1 + sum(lead < 0 for lead in leads), len(paired.logs) - sum(lead > 0 for lead in leads)]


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
