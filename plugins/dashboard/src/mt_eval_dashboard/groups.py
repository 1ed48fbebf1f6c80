"""The page's data: runs in groups that may be ranked together."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mt_eval_dashboard import entries, runs
from mt_eval_dashboard.languages import side
from mt_eval_harness import comparison, composite
from mt_eval_harness.errors import InputError
from mt_eval_harness.logs import is_intact

Log = Mapping[str, Any]


def describe(logs: Sequence[Log], text: bool) -> dict[str, Any]:
    """All that the page shows. Without `text`, nothing in it comes from an entry but figures."""
    logs = [{**log, "intact": is_intact(log), "original": log} for log in logs]
    groups = [
        _group(members, result, text)
        for alike in _alike(logs)
        for members, result in _compared(alike)
    ]
    groups.sort(key=lambda group: (not group["primary"], -len(group["runs"]), -group["size"]))
    return {"text": text, "tiers": composite.TIERS, "groups": groups}


def _alike(logs: Sequence[Log]) -> list[list[Log]]:
    """Unscored runs have no ranking, but those of the same sources still go side by side."""
    unscored: dict[object, list[Log]] = {}
    for log in logs:
        if not log["scoring"]["metrics"]:
            texts = tuple((entry["source"], *entry["references"]) for entry in log["entries"])
            unscored.setdefault((log["corpus"]["target_locale"], texts), []).append(log)
    scored = [log for log in logs if log["scoring"]["metrics"]]
    return [*comparison.comparable_groups(scored), *unscored.values()]


def _compared(logs: list[Log]) -> Iterator[tuple[list[Log], Log | str]]:
    """The runs with their comparison, or with the reason why there is none."""
    result: Log | str
    try:
        result = comparison.compare([log["original"] for log in logs])
    except InputError as error:
        result = str(error)
    intact = [log for log in logs if log["intact"]]
    # An edited log that no longer fits its group must not take the others' ranking with it.
    spoilt = isinstance(result, str) or (
        "composite" in logs[0]["signatures"] and result["primary"] != "composite"
    )
    if spoilt and len(intact) < len(logs) > 1:
        for part in filter(None, [intact, *([log] for log in logs if not log["intact"])]):
            yield from _compared(part)
    else:
        yield logs, result


def _group(logs: list[Log], result: Log | str, text: bool) -> dict[str, Any]:
    corpus, own = logs[0]["corpus"], logs[0]["entries"]
    targets = [r for e in own for r in e["references"]] or [e["predicted"] for e in own]
    group: dict[str, Any] = {key: corpus.get(key) for key in ("id", "license", "sharing", "credit")}
    group |= {
        "size": len(own),
        "whole": corpus["entry_count"],
        "source": side(corpus["source_locale"], [entry["source"] for entry in own]),
        "target": side(corpus["target_locale"], targets),
    }
    if isinstance(result, str):
        names = comparison.run_names(logs)
        shown = [runs.unscored(log, name, text) for log, name in zip(logs, names, strict=True)]
        group |= {"primary": None, "verdict": _why_unranked(logs, result, text)}
    else:
        key = result["primary"]
        sign = 1 if result["metrics"][key]["higher_is_better"] else -1
        ranked = sorted(
            zip(logs, result["runs"], strict=True), key=lambda run: -sign * run[1]["scores"][key]
        )
        logs = [log for log, _ in ranked]
        shown = [runs.scored(log, run, result, text) for log, run in ranked]
        _mark_frontier(shown, sign)
        used = sum(name in result["metrics"] for name in composite.WEIGHTS)
        group |= {
            "primary": key,
            "metrics": result["metrics"],
            "basis": f"{used} of {len(composite.WEIGHTS)} metrics" if key == "composite" else None,
            "verdict": _verdict([run for _, run in ranked], result) + _doubt(logs, shown),
            "notes": [n for n in result["notes"] if not _is_a_runs_own(n, result)],
        }
    return group | {"runs": shown} | (entries.table(logs, group["primary"]) if text else {})


def _is_a_runs_own(note: str, result: Log) -> bool:
    return any(note.startswith(f"{run['name']}: ") for run in result["runs"])


def _why_unranked(logs: Sequence[Log], reason: str, text: bool) -> str:
    if not any(entry["references"] for entry in logs[0]["entries"]):
        return "Unscored: the corpus has no references, so there is no ranking."
    return f"Not ranked. {reason if text else 'Run `mt-eval test LOG` to see why.'}"


def _verdict(ranked: Sequence[Log], result: Log) -> str:
    best, key = ranked[0], result["primary"]
    if all(run["chance"]["above_chance"] is False for run in ranked):
        return "No run is above chance: unrelated outputs would score as well."
    if len(ranked) == 1:
        return "One run, with no other on the same entries and metrics to rank it against."
    tests = {
        test["b" if test["a"] == best["run_id"] else "a"]: test
        for test in result["pairs"]
        if test["metric"] == key and best["run_id"] in (test["a"], test["b"])
    }
    close = [run["name"] for run in ranked[1:] if not tests[run["run_id"]]["significant"]]
    chance = " It is not above chance." if best["chance"]["above_chance"] is False else ""
    if not close:
        p = max(test["p_adjusted"] for test in tests.values())
        shown = "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
        return f"{best['name']} is best, and its lead is significant ({shown}).{chance}"
    needed = tests[ranked[1]["run_id"]]["entries_needed"]
    return (
        f"No clear winner: these entries cannot tell {best['name']} from {' or '.join(close)}."
        + (f" About {needed:,} entries might separate the first two." if needed else "")
        + chance
    )


def _doubt(logs: Sequence[Log], shown: Sequence[Log]) -> str:
    """What no test of significance can see."""
    if shown[0]["edited"]:
        return f" But the log of {shown[0]['name']} was edited."
    if any(warning["code"] == "leak" for warning in logs[0]["warnings"]):
        return f" But {shown[0]['name']} had the references to hand."
    if any(run["partial"] for run in shown):
        return " A partial run scores nothing for the entries that it did not reach."
    return ""


def _mark_frontier(shown: Sequence[dict[str, Any]], sign: int) -> None:
    """A run is on it if no other is as good and as cheap, and better in one of the two."""
    fit = [r for r in shown if r["cost"] is not None and not r["partial"] and not r["at_chance"]]
    points = [(run["cost"], -sign * run["score"]) for run in fit]
    for run, own in zip(fit, points, strict=True):
        run["frontier"] = not any(p != own and p[0] <= own[0] and p[1] <= own[1] for p in points)
