"""What the page says of one run. Every field is chosen here, so that no text slips through."""

import re
from collections.abc import Mapping
from typing import Any

from mt_eval_dashboard.repeat import recipe
from mt_eval_harness import composite
from mt_eval_harness.comparison import WARNINGS
from mt_eval_harness.terminal import figure, money

Log = Mapping[str, Any]

_EDITED = (
    "The log was changed after it was written. Any scores here were worked out again from its "
    "text, which may not be the method's. Its cost and its lists of words are left out."
)
_NO_TEXT_LABEL = re.compile(r"[0-9]{1,2}|\(none\)|\(others\)")


def unscored(log: Log, name: str, text: bool) -> dict[str, Any]:
    """The fields that need no score."""
    cost = log["totals"]["cost_usd"] if log["intact"] else None
    warnings = [
        w["message"] if text else WARNINGS.get(w["code"], f"The log has the warning “{w['code']}”.")
        for w in log["warnings"]
    ]
    return {
        "name": name,
        "partial": log["status"] != "complete",
        "edited": not log["intact"] or any(w["code"] == "edited" for w in log["warnings"]),
        "cross_validated": any(w["code"] == "cross-validated" for w in log["warnings"]),
        "failed": sum(bool(entry["error"]) for entry in log["entries"]),
        "cost": cost,
        "price": money(cost),
        "warnings": list(dict.fromkeys(warnings if log["intact"] else [_EDITED, *warnings])),
        "recipe": recipe(log, text),
    }


def scored(log: Log, run: Log, result: Log, text: bool) -> dict[str, Any]:
    """`run` is its part of the comparison `result`, from which all scores are taken."""
    key = result["ranked_by"]

    def shown(value: float | None, metric: str, digits: int = 2) -> str:
        if metric == "composite" and value is not None:
            return composite.shown(value, digits)
        if metric == "lead" and value is not None:
            return f"{value:.3f}"
        return figure(value, result["metrics"][metric]["scale"])

    details = log["details"] if log["intact"] else {}
    acceptance = details.get("fst_acceptance_rate", {})
    breakdowns = {
        field: [
            {
                "label": _label(field, part["value"], number, text),
                "entries": part["entries"],
                "scores": {
                    m: [part["scores"][m], shown(part["scores"][m], m)] for m in run["scores"]
                },
            }
            for number, part in enumerate(parts, 1)
        ]
        for field, parts in run["breakdowns"].items()
    }
    about = unscored(log, run["name"], text) | {
        "score": run["scores"][key],
        "interval": run["intervals"][key],
        "ranks": run["ranks"][key],
        "cannot_win": run["cannot_win"],
        "composite": _composite(log, run),
        "figures": {
            metric: [shown(v, metric, 3) for v in (value, *run["intervals"][metric])]
            for metric, value in run["scores"].items()
        },
        "reference_acceptance": acceptance.get("references"),
        "breakdowns": breakdowns,
    }
    if text:
        about["rejected"] = acceptance.get("rejected")
        about["features"] = details.get("morphological_accuracy", {}).get("features")
    return about


def _composite(log: Log, run: Log) -> dict[str, Any] | None:
    """The run's own, where the runs' composites cannot be compared."""
    source = run if run["tier"] else log
    value = source["scores"]["composite"]
    if value is None or not (run["tier"] or log["intact"]):
        return None
    return {
        "value": value,
        "shown": composite.shown(value, 3),
        "tier": run["tier"] or composite.marked_tier(log),
        "chance": source["chance"]["composite"],
        "metrics": sum(source["scores"].get(key) is not None for key in composite.WEIGHTS),
    }


def _label(field: str, value: str, number: int, text: bool) -> str:
    kept = text or field == "length" or _NO_TEXT_LABEL.fullmatch(value)
    return value if kept else f"Group {number}"
