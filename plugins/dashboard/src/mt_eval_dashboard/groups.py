"""The page's data: runs in groups that may be ranked together."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import attrs

from mt_eval_dashboard import entries, runs
from mt_eval_harness import comparison
from mt_eval_harness.comparison import as_they_stand
from mt_eval_harness.errors import InputError
from mt_eval_harness.language import html_attributes, language_name
from mt_eval_harness.logs import RunLog

_MOST_PARTS = 12


def describe(logs: Sequence[RunLog], text: bool) -> dict[str, Any]:
    """All that the page shows. Without `text`, nothing in it comes from an entry but figures."""
    logs = as_they_stand(logs)
    table = table_of(logs)
    names = corpus_names(table, logs)
    groups = [
        _group(members, result, text, names)
        for same in _on_the_same_entries(logs)
        for members, result in _compared(same, text)
    ]
    groups.sort(key=_importance)
    is_joined = table and any(len(system["run_ids"]) > 1 for system in table["systems"])
    shown = for_page(table, groups, text) if table and is_joined else None
    return {"text": text, "terms": comparison.TERMS, "groups": groups, "table": shown}


def _importance(group: Mapping[str, Any]) -> tuple[Any, ...]:
    """The page opens on the first, which should be no trial."""
    is_cut = group["size"] < group["whole"] or all(run["partial"] for run in group["runs"])
    return not group["ranked_by"], is_cut, -len(group["runs"]), -group["size"]


def _on_the_same_entries(logs: Sequence[RunLog]) -> list[list[RunLog]]:
    """Unscored runs have no ranking, but those of the same sources still go side by side."""
    found: dict[object, list[RunLog]] = {}
    for log in logs:
        key: object = log.corpus.hash, tuple(entry.index for entry in log.entries)
        if not log.scoring.metrics:
            texts = tuple((entry.source, *entry.references) for entry in log.entries)
            key = log.corpus.target_locale, texts
        found.setdefault(key, []).append(log)
    return list(found.values())


def _compared(
    logs: list[RunLog], text: bool
) -> Iterator[tuple[list[RunLog], Mapping[str, Any] | str]]:
    """The runs with their comparison, or with the reason why there is none."""
    fields = _fields(logs[0]) if text else []
    try:
        result = comparison.compare(logs, by=fields, per_entry=text)
    except InputError as error:
        if len(rest := _parts(logs)) == 1:
            yield logs, str(error)
            return
    else:
        aside = [run["position"] for run in result["set_aside"]]
        yield [log for n, log in enumerate(logs) if n not in aside], result
        parts = [run["position"] for run in result["set_aside"] if not run["is_repeat"]]
        rest = [[logs[n] for n in parts]] if parts else []
    for part in rest:
        yield from _compared(part, text)


def _parts(logs: list[RunLog]) -> list[list[RunLog]]:
    """Of runs that `compare` refuses. An edited log must not take the others' ranking with it."""
    intact = [log for log in logs if log.is_intact]
    if len(intact) < len(logs):
        return list(filter(None, [intact, *([log] for log in logs if not log.is_intact)]))
    return comparison.comparable_groups(logs) if logs[0].scoring.metrics else [logs]


def _fields(log: RunLog) -> list[str]:
    """The corpus's own fields that sort its entries into a few kinds, such as `Speaker`."""
    values: dict[str, set[object]] = {}
    for entry in log.entries:
        for key, value in entry.extra.items():
            if isinstance(value, str | int) and str(value).strip():
                values.setdefault(key.casefold(), set()).add(value)
    return [key for key, own in values.items() if 1 < len(own) <= _MOST_PARTS]


def _group(
    logs: list[RunLog], result: Mapping[str, Any] | str, text: bool, corpora: Mapping[str, str]
) -> dict[str, Any]:
    if not isinstance(result, str) and result["entries"] < len(logs[0].entries):
        logs = [_cut(log, result) for log in logs]
    corpus, own = logs[0].corpus, logs[0].entries
    targets = [r for e in own for r in e.references] or [e.predicted for e in own]
    group: dict[str, Any] = {key: getattr(corpus, key) for key in ("license", "sharing", "credit")}
    group |= {
        "id": corpora.get(corpus.hash, corpus.id),
        "size": len(own),
        "whole": corpus.entry_count,
        "source": _side(corpus.source_locale, [entry.source for entry in own]),
        "target": _side(corpus.target_locale, targets),
    }
    compared: list[Mapping[str, Any]] = [{}] * len(logs)
    if isinstance(result, str):
        names = comparison.run_names(logs)
        shown = [runs.unscored(log, name, text) for log, name in zip(logs, names, strict=True)]
        why = _why_unranked(logs, result, text)
        group |= {"ranked_by": None, "answer": why, "caveats": [], "metrics": {}}
    else:
        place = {run_id: n for n, run_id in enumerate(result["order"])}
        ranked = sorted(zip(logs, result["runs"], strict=True), key=lambda r: place[r[1]["run_id"]])
        logs, compared = [log for log, _ in ranked], [run for _, run in ranked]
        shown = [runs.scored(log, run, result, text) for log, run in ranked]
        _mark_frontier(shown, result)
        group |= {key: result.get(key) for key in ("ranked_by", "answer", "caveats", "metrics")}
        for run, log in zip(shown, logs, strict=True):
            run["diagnosis"] = runs.diagnosis(log, text)
        group |= {
            "tests": comparison.tests_by_place(result["pairs"], place),
            "notes": _notes(result),
        }
        group |= {"parts": {f: list(p.values()) for f, p in result.get("parts", {}).items()}}
    if text:
        group |= entries.table(logs, compared, group["metrics"])
    return group | {"runs": shown}


def _cut(log: RunLog, result: Mapping[str, Any]) -> RunLog:
    """Down to the entries that a stopped run reached. A page without text needs only as many."""
    ids = set(result.get("entry_ids", ()))
    entries = [entry for entry in log.entries if entry.id in ids]
    return attrs.evolve(log, entries=entries or log.entries[: result["entries"]])


def _side(locale: str | None, texts: Sequence[str]) -> dict[str, str | None]:
    return {"name": locale and language_name(locale), **html_attributes(locale, texts)}


def _notes(result: Mapping[str, Any]) -> list[str]:
    """Less each run's own warnings, and with no log's path."""
    aside = [f"Set aside {run['name']}, {run['why']}." for run in result["set_aside"]]
    own = tuple(f"{run['name']}: " for run in result["runs"])
    return aside + [note for note in result["notes"][len(aside) :] if not note.startswith(own)]


def _why_unranked(logs: Sequence[RunLog], reason: str, text: bool) -> str:
    if not any(entry.references for entry in logs[0].entries):
        return "Unscored: the corpus has no references, so there is no ranking."
    return f"Not ranked. {reason if text else 'Run `mt-eval test LOG` to see why.'}"


def _mark_frontier(shown: Sequence[dict[str, Any]], result: Mapping[str, Any]) -> None:
    """A run is on it if no other is as good and as cheap, and better in one of the two."""
    sign = 1 if result["metrics"][result["ranked_by"]]["higher_is_better"] else -1
    fit = [r for r in shown if r["cost"] is not None and not r["partial"] and not r["cannot_win"]]
    points = [(run["cost"], -sign * run["score"]) for run in fit]
    for run, own in zip(fit, points, strict=True):
        run["frontier"] = not any(p != own and p[0] <= own[0] and p[1] <= own[1] for p in points)


def table_of(logs: Sequence[RunLog]) -> dict[str, Any] | None:
    scored = [log for log in logs if log.scoring.metrics]
    if len({log.corpus.hash for log in scored}) < 2:
        return None
    try:
        return comparison.table(scored)
    except InputError:  # no run has chrF++
        return comparison.table(scored, next(iter(scored[0].scoring.metrics)))


def corpus_names(table: Mapping[str, Any] | None, logs: Sequence[RunLog]) -> dict[str, str]:
    """By hash, as the table calls them."""
    hashes = {log.run_id: log.corpus.hash for log in logs}
    names = {log.corpus.hash: name for log in logs if (name := log.config.corpus_name)}
    for system in table["systems"] if table else ():
        names |= {hashes[run_id]: corpus for corpus, run_id in system["run_ids"].items()}
    return names


def for_page(
    table: Mapping[str, Any], groups: Sequence[Mapping[str, Any]], text: bool
) -> dict[str, Any]:
    """Each cell `leads_to` its run: the group's position, and the run's name there."""
    places = {
        run["recipe"]["run_id"]: [position, run["name"]]
        for position, group in reversed(list(enumerate(groups)))
        for run in group["runs"]
    }
    systems = [
        {key: value for key, value in system.items() if key != "run_ids"}
        | {"leads_to": {corpus: places.get(own) for corpus, own in system["run_ids"].items()}}
        for system in table["systems"]
    ]
    # The reason for a gap may quote a log.
    return {**table, "systems": systems, "notes": table["notes"] if text else []}
