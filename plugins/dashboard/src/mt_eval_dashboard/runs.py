"""What the page says of one run. Every field is chosen here, so that no text slips through."""

import json
import re
import shlex
from collections.abc import Iterator, Mapping
from typing import Any

import attrs

from mt_eval_diagnose.diagnosis import diagnose
from mt_eval_harness import composite
from mt_eval_harness.comparison import WARNINGS
from mt_eval_harness.config import RunConfig
from mt_eval_harness.logs import RunLog
from mt_eval_harness.terminal import figure, money

_EDITED = (
    "The log was changed after it was written. Any scores here were worked out again from its "
    "text, which may not be the method's. Its cost and its lists of words are left out."
)
_NO_TEXT_LABEL = re.compile(r"[0-9]{1,2}|\(none\)|\(others\)")


def unscored(log: RunLog, name: str, text: bool) -> dict[str, Any]:
    """The fields that need no score."""
    cost = log.totals.cost_usd if log.is_intact else None
    warnings = [
        w.message if text else WARNINGS.get(w.code, f"The log has the warning “{w.code}”.")
        for w in log.warnings
    ]
    return {
        "name": name,
        "partial": log.status != "complete",
        "edited": not log.is_intact or "edited" in log.warning_codes,
        "cross_validated": "cross-validated" in log.warning_codes,
        "failed": sum(bool(entry.error) for entry in log.entries),
        "cost": cost,
        "price": money(cost),
        "warnings": list(dict.fromkeys(warnings if log.is_intact else [_EDITED, *warnings])),
        "recipe": recipe(log, text),
    }


def scored(
    log: RunLog, run: Mapping[str, Any], result: Mapping[str, Any], text: bool
) -> dict[str, Any]:
    """`run` is its part of the comparison `result`, from which all scores are taken."""
    key = result["ranked_by"]

    def shown(value: float | None, metric: str, digits: int = 2) -> str:
        if metric == "composite" and value is not None:
            return composite.shown(value, digits)
        if metric == "lead" and value is not None:
            return f"{value:z.3f}"
        return figure(value, result["metrics"][metric]["scale"])

    details = log.details if log.is_intact else {}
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


def diagnosis(log: RunLog, text: bool) -> dict[str, Any] | None:
    """As `mt-eval diagnose` has it. The page only shows it."""
    if not any(entry.references for entry in log.entries):
        return None
    found, places = diagnose(log), {entry.id: n for n, entry in enumerate(log.entries)}
    findings = [
        {key: own[key] for key in ("code", "title", "advice", "share", "points")}
        | {"count": len(own["entries"])}
        | (
            {"words": own["words"], "places": [places[id_] for id_ in own["entries"]]}
            if text
            else {}
        )
        for own in found["findings"]
    ]
    keys = "score", "counted_in", "by_frequency", *("most_missed", "most_overused") * text
    return {key: found[key] for key in keys} | {"findings": findings}


def _composite(log: RunLog, run: Mapping[str, Any]) -> dict[str, Any] | None:
    """The run's own, where the runs' composites cannot be compared."""
    scores = run["scores"] if run["tier"] else log.scores
    value = scores["composite"]
    if value is None or not (run["tier"] or log.is_intact):
        return None
    return {
        "value": value,
        "shown": composite.shown(value, 3),
        "tier": run["tier"] or composite.marked_tier(log),
        "chance": run["chance"]["composite"] if run["tier"] else log.chance.composite,
        "metrics": sum(scores.get(key) is not None for key in composite.WEIGHTS),
    }


def _label(field: str, value: str, number: int, text: bool) -> str:
    kept = text or field == "length" or _NO_TEXT_LABEL.fullmatch(value)
    return value if kept else f"Group {number}"


_LEFT_OUT = "…"


def recipe(log: RunLog, text: bool) -> dict[str, Any]:
    """Without `text`, ids and the values of options are left out unless they are numbers."""
    command: str | None = shlex.join(["mt-eval", "run", *_arguments(log.config, text)])
    note = None
    if log.imported:
        command, note = None, "Another tool made this run, so no command here repeats it."
    elif log.config.hypotheses:
        note = "The outputs were made elsewhere. This command only scores them."
    elif reason := log.cannot_rebuild:
        command, note = None, "No command repeats this run" + (f": {reason}" if text else ".")
    if not text and _LEFT_OUT in str(command):
        note = f"{note or ''} Values that may hold text are shown as {_LEFT_OUT}".strip()
    return {
        "run_id": log.run_id,
        "created": log.created,
        "model": log.model,
        "fingerprint": log.fingerprint.hash,
        "pipeline": [[layer.name, layer.version] for layer in log.pipeline],
        "files": [[file.role, file.name, file.hash[:12]] for file in log.resources],
        "command": command,
        "note": note,
    }


def _arguments(config: RunConfig, text: bool) -> Iterator[str]:
    defaults = RunConfig()
    for name, field in attrs.fields_dict(RunConfig).items():
        value, usage = getattr(config, name), field.metadata.get("flag", "--set")
        flag, *_ = re.findall(r"--([\w-]+)", usage)
        if value in (None, getattr(defaults, name)) or name == "output_dir":
            continue
        if name == "options":
            for owner, options in value.items():
                for key, given in options.items():
                    yield from ("--set", f"{owner}.{key}={_option(given, text)}")
        elif isinstance(value, bool):
            yield f"--{flag}" if value else f"--no-{flag}"
        elif "," in usage and isinstance(value, list):
            hidden = name == "ids" and not text and not all(str(v).isdecimal() for v in value)
            yield from (f"--{flag}", _LEFT_OUT if hidden else ",".join(map(str, value)) or "none")
        else:
            for item in value if isinstance(value, list) else [value]:
                yield from (f"--{flag}", str(item))


def _option(value: object, text: bool) -> str:
    if not text and not isinstance(value, int | float | None):
        return _LEFT_OUT
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
