"""Making a review from run logs."""

import json
import random
import secrets
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.comparison import as_they_stand, run_names, without_repeats
from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_value, make_private_folder, write_text
from mt_eval_harness.language import html_attributes, language_code
from mt_eval_harness.logs import LogEntry, RunLog, require_sound, sharing_terms
from mt_eval_harness.sharing import strictest
from mt_eval_harness.text import counted, nfc, tidy
from mt_eval_review import store, wording
from mt_eval_review.finding import remember
from mt_eval_review.letters import special_letters
from mt_eval_review.plan import CORPUS, PLAN, WORDING, Automatic, Item, Output, Plan, Run, seen_from

_REPEATED, _FEWEST_REPEATS = 0.1, 3
_MINUTES_AN_OUTPUT = 1


def create(
    folder: Path,
    given: Sequence[Mapping[str, Any]],
    entries: int,
    reviewers: Sequence[str],
    *,
    shows_reference: bool,
    letters: str | None,
    wording_name: str,
    warn: Callable[[str], None],
) -> Plan:
    _check_folder(folder)
    logs = _on_the_same_entries(as_they_stand(given), warn)
    if len(distinct := without_repeats(logs)) < len(logs):
        warn(f"Left out {counted(len(logs) - len(distinct), 'repeat')} of another run.")
        logs = distinct
    first, words = logs[0], wording.template(wording_name)
    names = list(map(store.checked_name, reviewers))
    sources = [entry.source for entry in first.entries]
    references = [text for entry in first.entries for text in entry.references]
    if shows_reference and not references:
        raise InputError("This corpus has no references. Leave out --show-reference.")
    targets = references or [_text(entry) for log in logs for entry in log.entries]
    metrics = _automatic_metrics(logs)
    drawn = random.SystemRandom().sample(range(len(sources)), min(entries, len(sources)))
    plan = Plan(
        id=secrets.token_hex(8),
        secret=secrets.token_hex(32),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        corpus=first.corpus.id,
        sharing=strictest(map(sharing_terms, logs)),
        size=len(sources),
        sources_hash=hash_value(list(map(tidy, sources))),
        source_side=html_attributes(first.corpus.source_locale, sources),
        target_side=html_attributes(first.corpus.target_locale, targets),
        target_name=first.corpus.target_name,
        letters=special_letters(targets) if letters is None else nfc(letters).split(),
        shows_reference=shows_reference,
        metrics=metrics,
        runs=list(map(_run, logs, run_names(logs))),
        items=[_item(logs, position, list(metrics)) for position in drawn],
        screens=_screens(len(drawn)),
        logs=[seen_from(folder, Path(log.name)) for log in logs],
    )
    make_private_folder(folder)
    write_text(folder / CORPUS, json.dumps(_corpus(first, plan.sharing), ensure_ascii=False) + "\n")
    write_text(folder / WORDING, words)
    store.create(folder, names)
    plan.write(folder)
    remember(folder)
    return plan


def summary(plan: Plan) -> str:
    """What was drawn, and how long it will take."""
    outputs = sum(len(plan.items[item].outputs) for item in plan.screens)
    minutes = outputs * _MINUTES_AN_OUTPUT
    time = counted(minutes, "minute") if minutes < 90 else f"{round(minutes / 30) / 2:g} hours"
    return (
        f"{len(plan.items):,} of the {counted(plan.size, 'entry')} of {plan.corpus}, drawn at "
        f"random, for {', '.join(run.name for run in plan.runs)}. With "
        f"{counted(len(plan.screens) - len(plan.items), 'repeat')}, and identical outputs shown "
        f"once, each reviewer rates {counted(outputs, 'output')}. That takes about {time}, which "
        "they can spread over days. For less, make a review with fewer --entries."
    )


def _check_folder(folder: Path) -> None:
    if (folder / PLAN).exists():
        raise InputError(
            f"{folder} already holds a review, and may hold ratings. Choose another folder. To add "
            "a reviewer, give --reviewer to `review pack` or `review serve`."
        )
    if folder.is_dir() and any(folder.iterdir()):
        raise InputError(f"{folder} is not empty. A review needs a folder of its own.")


def _on_the_same_entries(logs: Sequence[RunLog], warn: Callable[[str], None]) -> list[RunLog]:
    """A trial or a stopped run must not narrow what is drawn from."""
    complete = [log for log in logs if log.status == "complete"]
    for log in logs:
        require_sound(log, allow_partial=bool(complete))
    widest = max(complete, key=lambda log: len(log.entries))
    wanted, kept = _pairs(widest), []
    for log in logs:
        own = _pairs(log)
        if len(_targets([log, widest])) > 1 or not set(own) <= set(wanted):
            raise InputError(
                f"{widest.log_path} and {log.log_path} are on different entries or corpora. "
                "Give only runs on the same ones."
            )
        if log.status != "complete":
            warn(f"Left out {log.log_path}, which is of a {log.status} run.")
        elif own != wanted:
            extent = f"{len(own):,} of the {counted(len(wanted), 'entry')}"
            warn(f"Left out {log.log_path}, which has {extent}, or has them in another order.")
        else:
            kept.append(log)
    return kept


def _pairs(log: RunLog) -> list[tuple[str, ...]]:
    return [tuple(map(tidy, [e.source, *e.references])) for e in log.entries]


def _targets(logs: Sequence[RunLog]) -> set[str]:
    return {language_code(code) for log in logs if (code := log.corpus.target_locale)}


def _run(log: RunLog, name: str) -> Run:
    return Run(
        run_id=log.run_id,
        name=name,
        condition=log.condition,
        chance=attrs.asdict(log.chance),
        copied_source=log.checks.copied_source or 0,
        source_words=attrs.asdict(words) if (words := log.checks.source_words) else None,
        warnings=[warning.code for warning in log.warnings],
    )


def _automatic_metrics(logs: Sequence[RunLog]) -> dict[str, Automatic]:
    """Those that mean the same in every run."""
    found = {"composite": Automatic("Composite", True)} | {
        key: Automatic(about.label, about.higher_is_better)
        for key, about in logs[0].scoring.metrics.items()
        if not key.startswith("speaker_")
    }
    signatures = {key: {log.signatures.get(key) for log in logs} for key in found}
    return {key: found[key] for key, own in signatures.items() if len(own) == 1 and all(own)}


def _text(entry: LogEntry) -> str:
    return "" if entry.error else nfc(entry.predicted).strip()


def _item(logs: Sequence[RunLog], position: int, metrics: Sequence[str]) -> Item:
    outputs: dict[str, Output] = {}
    for run, log in enumerate(logs):
        entry = log.entries[position]
        scores = {key: value for key in metrics if (value := entry.scores[key]) is not None}
        outputs.setdefault(tidy(_text(entry)), Output(_text(entry), [], scores)).runs.append(run)
    entry = logs[0].entries[position]
    return Item(
        id=entry.id,
        position=position,
        source=entry.source,
        references=entry.references,
        outputs=list(outputs.values()),
    )


def _screens(items: int) -> list[int]:
    """Each repeat comes about half a review after its first showing."""
    half = (items + 1) // 2
    repeats = min(half, max(_FEWEST_REPEATS, round(_REPEATED * items)))
    again = random.SystemRandom().sample(range(half), repeats)
    places = [(item, item) for item in range(items)] + [(item + half, item) for item in again]
    return [item for _, item in sorted(places, key=lambda place: place[0])]


def _corpus(log: RunLog, sharing: Sharing) -> dict[str, Any]:
    """All the runs' entries, in the form of any corpus file."""
    about = log.corpus
    dataset = {
        "id": about.id,
        "source_language": about.source_locale,
        "target_language": about.target_locale,
        "license": about.license,
        "credit": about.credit,
        "sharing": sharing,
    }
    entries = []
    for entry in log.entries:
        own = {"id": entry.id, "source": entry.source, "reference": entry.references}
        # In a spreadsheet, "Source" is often where a sentence came from.
        extra = {f"given_{k}" if k.lower() in own else k: v for k, v in entry.extra.items()}
        entries.append(own | extra)
    return {"dataset": {key: value for key, value in dataset.items() if value}, "entries": entries}
