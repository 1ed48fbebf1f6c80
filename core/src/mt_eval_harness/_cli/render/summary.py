"""What a run prints at its end."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from mt_eval_harness._base.messages import full_name
from mt_eval_harness.composite import LABELS, WEIGHTS, headline, shown
from mt_eval_harness.terminal import echo, echo_json, figure, money, table, warn, wrapped

Log = Mapping[str, Any]

_WIDTH = 66


def print_runs(logs: Sequence[Log], as_json: bool) -> None:
    """A log that could not be written has no path."""
    if as_json:
        for log in logs:
            echo_json({key: value for key, value in log.items() if key != "entries"})
    elif logs:
        echo("\n".join(_summary(logs[0])) if len(logs) == 1 else _table(logs))
    messages = [[warning["message"] for warning in log["warnings"]] for log in logs]
    for message in dict.fromkeys(message for own in messages for message in own):
        names = [name(log) for log, own in zip(logs, messages, strict=True) if message in own]
        warn(message if len(names) == len(logs) else f"{', '.join(names)}: {message}")
    for log in logs:
        if "log_path" in log and not as_json:
            echo(f"Log: {log['log_path']}")


def name(log: Log) -> str:
    return full_name(log["condition"], log["model"])


def _summary(log: Log) -> list[str]:
    scores, corpus, totals = log["scores"], log["corpus"], log["totals"]
    lines = ["═" * _WIDTH, f"  Composite Score: {headline(log)}"]
    if "composite" in log["intervals"]:
        low, high = log["intervals"]["composite"]
        lines.append(f"  95% interval {low:.2f}–{high:.2f} · {_chance(log['chance'])}")
        if (lead := _lead(log)) is not None:
            lines.append(f"  Lead over chance: {lead:.2f} (ranks runs until speakers rate them)")
    if log["entries"][0]["references"]:
        lines += ["─" * _WIDTH, *(_metric(log, key) for key in WEIGHTS)]
    if others := [key for key in log["scoring"]["metrics"] if key not in WEIGHTS]:
        lines += ["─" * _WIDTH, *(_metric(log, key) for key in others)]
    for stage, before in log["before"].items():
        about = log["scoring"]["metrics"]
        keys = [key for key in ("fst_acceptance_rate", "chrf_plus_plus") if key in before]
        parts = [
            f"{about[key]['label']} {figure(before[key], about[key]['scale'])}" for key in keys
        ]
        if before.get("composite") is not None:
            lines.append(
                wrapped(
                    ", ".join([shown(before["composite"]), *parts]), f"  Before {stage}: ", "    "
                )
            )
    cost = money(totals["cost_usd"])
    if totals.get("replayed"):
        cost += f" ({money(totals['spent_usd'])} now; {totals['replayed']:,} from the cache)"
    subset = f" of {corpus['entry_count']:,}" if scores["total"] < corpus["entry_count"] else ""
    return [
        *lines,
        "═" * _WIDTH,
        wrapped(f"{name(log)} on {corpus['id']}", "  ", "  "),
        f"  Entries: {scores['total']:,}{subset} · Errors: {scores['errors']:,} · Cost: {cost}",
        *_conventions(log),
        *(
            "  Dictionary: has a headword for {:,} of {:,} sources".format(*resource["coverage"])
            for resource in log["resources"]
            if resource.get("coverage")
        ),
    ]


def _conventions(log: Log) -> list[str]:
    used = re.search(r"\|conventions:([^|]+)", "|".join(log["signatures"].values()))
    return [f"  Scored as the references are written: {used[1].replace(',', ', ')}"] if used else []


def _lead(log: Log) -> float | None:
    """None if the analyser fits poorly: it counts in the chance level, but not in a ranking."""
    in_composite = WEIGHTS.keys() & log["scoring"]["metrics"]
    is_ranked_by_it = in_composite == log["entries"][0]["chance_rows"].keys()
    return log["chance"]["lead"] if is_ranked_by_it else None


def _chance(chance: Mapping[str, Any]) -> str:
    level = "unknown" if chance["composite"] is None else f"{chance['composite']:.2f}"
    verdict = {True: "above it", False: "NOT above it", None: "too few entries to tell"}
    return f"chance level {level} ({verdict[chance['above_chance']]})"


def print_breakdowns(log: Log) -> None:
    if not log["breakdowns"]:
        return
    keys = [key for key in WEIGHTS if key in log["scoring"]["metrics"]] or list(
        log["scoring"]["metrics"]
    )
    about = log["scoring"]["metrics"]
    rows = [
        [
            f"{field} {group['value']}"[:30],
            group["entries"],
            "n/a"
            if group["scores"].get("composite") is None
            else shown(group["scores"]["composite"]),
            *(figure(group["scores"][key], about[key]["scale"]) for key in keys),
        ]
        for field, groups in log["breakdowns"].items()
        for group in groups
    ]
    echo(
        table(
            rows,
            ["Part", "Entries", "Composite", *(about[key]["label"].split()[0] for key in keys)],
        )
    )
    echo()


def _metric(log: Log, key: str) -> str:
    about = log["scoring"]["metrics"].get(key)
    start = f"  {(about['label'] if about else LABELS[key]) + ':':<20} "
    if about is None:
        return wrapped(f"n/a: {log['missing'][key]}", start, " " * len(start))
    values = [log["scores"][key], *log["intervals"][key]]
    if key in WEIGHTS and about["scale"] != 1:
        scaled = _with_interval([value / about["scale"] for value in values], 2)
        return f"{start}{scaled}   {_with_interval(values, 1)} of {about['scale']}"
    start += _with_interval(values, 1 if about["scale"] == 100 else 2)
    note = log["details"].get(key, {}).get("note")
    return wrapped(note, f"{start}   ", " " * 23) if note else start


def _with_interval(values: Sequence[float], digits: int) -> str:
    value, low, high = (f"{number:.{digits}f}" for number in values)
    return f"{value:>4} [{low}, {high}]"


def _table(logs: Sequence[Log]) -> str:
    def with_interval(log: Log, key: str) -> str:
        known = log["scores"][key] is not None
        return _with_interval([log["scores"][key], *log["intervals"][key]], 1) if known else "n/a"

    same_label = len({log["condition"] for log in logs}) == 1
    rows = [
        [
            (log["model"] if same_label else None) or name(log),
            headline(log),
            figure(log["chance"]["composite"]),
            "n/a" if (lead := _lead(log)) is None else f"{lead:.3f}",
            with_interval(log, "chrf_plus_plus"),
            figure(log["scores"]["bleu"], 100),
            log["scores"]["errors"],
            money(log["totals"]["cost_usd"])
            + (" (cached)" if log["totals"].get("replayed") else ""),
        ]
        for log in logs
    ]
    return table(
        rows, ["Run", "Composite Score", "Chance", "Lead", "chrF++ [95%]", "BLEU", "Errors", "Cost"]
    )
