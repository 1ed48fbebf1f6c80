"""What `run` prints: its progress, and its scores."""

import contextlib
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from mt_eval_harness._log.convert import typed
from mt_eval_harness._log.model import Chance, RunLog
from mt_eval_harness._plugins.registry import kept_registry
from mt_eval_harness.composite import LABELS, WEIGHTS, headline, own_metrics, shown
from mt_eval_harness.terminal import echo, echo_json, figure, money, warn, wrapped
from mt_eval_harness.text import full_name

_WIDTH = 66


def print_runs(
    documents: Sequence[Mapping[str, Any]], as_json: bool, told: Sequence[str] = ()
) -> None:
    """A log that could not be written has no path. The warnings in `told` are not repeated."""
    # One entry shows all that a summary needs to know of them.
    logs = [typed({**own, "entries": own["entries"][:1]}, is_sealed=True) for own in documents]
    if as_json:
        for document in documents:
            echo_json({key: value for key, value in document.items() if key != "entries"})
    elif len(logs) > 1 and "table-of-runs" in (registry := kept_registry()).names("helpers"):
        echo(registry.helper("table-of-runs")(logs))
    elif len(logs) == 1 and logs[0].status == "failed":
        told = [*told, *(w.message for w in logs[0].warnings if w.code in logs[0].scoring.warnings)]
        echo(f"Error: every entry failed. The first: {logs[0].entries[0].error}", err=True)
    elif logs:
        echo("\n".join(line for log in logs for line in _summary(log)))
    messages = [[w.message for w in log.warnings if w.message not in told] for log in logs]
    for message in dict.fromkeys(message for own in messages for message in own):
        names = [name(log) for log, own in zip(logs, messages, strict=True) if message in own]
        warn(message if len(names) == len(logs) else f"{', '.join(names)}: {message}")
    for log in logs:
        if log.log_path and not as_json:
            echo(f"Log: {log.log_path}")
    can_explain = "diagnose" in kept_registry().names("commands") and sys.stderr.isatty()
    if can_explain and not as_json and any(log.scores["composite"] for log in logs):
        echo("To see where a run loses its points: mt-eval diagnose LOG", err=True)


def name(log: RunLog) -> str:
    return full_name(log.condition, log.model)


def _scores(log: RunLog) -> list[str]:
    if chosen := own_metrics(log):
        return [_metric(log, key) for key in chosen]
    lines = [f"  Composite Score: {headline(log)}"]
    if "composite" in log.intervals:
        low, high = log.intervals["composite"]
        lines.append(f"  95% interval {low:.2f}–{high:.2f} · {_chance(log.chance)}")
        if (lead := lead_of_run(log)) is not None:
            lines.append(f"  Lead over chance: {lead:z.2f} (ranks runs until speakers rate them)")
    if log.entries[0].references:
        lines += ["─" * _WIDTH, *(_metric(log, key) for key in WEIGHTS)]
    if others := [key for key in log.scoring.metrics if key not in WEIGHTS]:
        lines += ["─" * _WIDTH, *(_metric(log, key) for key in others)]
    return lines


def _summary(log: RunLog) -> list[str]:
    scores, corpus, totals = log.scores, log.corpus, log.totals
    lines = ["═" * _WIDTH, *_scores(log)]
    for stage, before in log.before.items():
        about = log.scoring.metrics
        keys = [key for key in ("fst_acceptance_rate", "chrf_plus_plus") if key in before]
        parts = [f"{about[key].label} {figure(before[key], about[key].scale)}" for key in keys]
        if (composite := before.get("composite")) is not None:
            lines.append(
                wrapped(", ".join([shown(composite), *parts]), f"  Before {stage}: ", "    ")
            )
    cost = money(totals.cost_usd)
    if totals.replayed:
        cost += f" ({money(totals.spent_usd)} now; {totals.replayed:,} from the cache)"
    subset = f" of {corpus.entry_count:,}" if scores["total"] < corpus.entry_count else ""
    return [
        *lines,
        "═" * _WIDTH,
        wrapped(f"{name(log)} on {corpus.id}", "  ", "  "),
        f"  Entries: {scores['total']:,}{subset} · Errors: {scores['errors']:,} · Cost: {cost}",
        *_conventions(log),
        *(
            "  Dictionary: has a headword for {:,} of {:,} sources".format(*resource.coverage)
            for resource in log.resources
            if resource.coverage
        ),
    ]


def _conventions(log: RunLog) -> list[str]:
    used = re.search(r"\|conventions:([^|]+)", "|".join(log.signatures.values()))
    return [f"  Scored as the references are written: {used[1].replace(',', ', ')}"] if used else []


def lead_of_run(log: RunLog) -> float | None:
    """None if the analyser fits poorly: it counts in the chance level, but not in a ranking."""
    in_composite = WEIGHTS.keys() & log.scoring.metrics
    is_ranked_by_it = in_composite == log.entries[0].chance_rows.keys()
    return log.chance.lead if is_ranked_by_it else None


def _chance(chance: Chance) -> str:
    level = "unknown" if chance.composite is None else f"{chance.composite:.2f}"
    verdict = {True: "above it", False: "NOT above it", None: "too few entries to tell"}
    return f"chance level {level} ({verdict[chance.above_chance]})"


def _metric(log: RunLog, key: str) -> str:
    about = log.scoring.metrics.get(key)
    start = f"  {(about.label if about else LABELS[key]) + ':':<20} "
    if about is None:
        return wrapped(f"n/a: {log.missing[key]}", start, " " * len(start))
    values = [log.score(key), *log.intervals[key]]
    if key in WEIGHTS and about.scale != 1 and not own_metrics(log):
        scaled = with_interval([value / about.scale for value in values], 2)
        return f"{start}{scaled}   {with_interval(values, 1)} of {about.scale}"
    start += with_interval(values, 1 if about.scale == 100 else 2)
    note = log.details.get(key, {}).get("note")
    return wrapped(note, f"{start}   ", " " * 23) if note else start


def with_interval(values: Sequence[float], digits: int) -> str:
    value, low, high = (f"{number:.{digits}f}" for number in values)
    return f"{value:>4} [{low}, {high}]"


@contextlib.contextmanager
def bars(runs: Sequence[Mapping[str, Any]]) -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich import console, progress

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        transient=True,
    ) as shown:
        tasks = [shown.add_task(run["name"], total=run["entries"]) for run in runs]
        yield lambda position, done: shown.update(tasks[position], completed=done)
