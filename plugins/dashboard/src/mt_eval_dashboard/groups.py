"""The page's data: runs in groups that may be ranked together."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mt_eval_dashboard import entries, overview, runs
from mt_eval_harness import comparison
from mt_eval_harness.errors import InputError
from mt_eval_harness.language import html_attributes, language_name
from mt_eval_harness.logs import as_they_stand, is_intact

Log = Mapping[str, Any]

_MOST_PARTS = 12


def describe(logs: Sequence[Log], text: bool) -> dict[str, Any]:
    """All that the page shows. Without `text`, nothing in it comes from an entry but figures."""
    logs = as_they_stand(logs)
    table = overview.table_of(logs)
    names = overview.corpus_names(table, logs)
    logs = [{**log, "intact": is_intact(log), "original": log} for log in logs]
    groups = [
        _group(members, result, text, names)
        for same in _on_the_same_entries(logs)
        for members, result in _compared(same, text)
    ]
    groups.sort(key=_importance)
    shown = table and overview.for_page(table, groups, text)
    return {"text": text, "terms": comparison.TERMS, "groups": groups, "table": shown}


def _importance(group: Log) -> tuple[Any, ...]:
    """The page opens on the first, which should be no trial."""
    is_cut = group["size"] < group["whole"] or all(run["partial"] for run in group["runs"])
    return not group["ranked_by"], is_cut, -len(group["runs"]), -group["size"]


def _on_the_same_entries(logs: Sequence[Log]) -> list[list[Log]]:
    """Unscored runs have no ranking, but those of the same sources still go side by side."""
    found: dict[object, list[Log]] = {}
    for log in logs:
        key: object = log["corpus"]["hash"], tuple(entry["index"] for entry in log["entries"])
        if not log["scoring"]["metrics"]:
            texts = tuple((entry["source"], *entry["references"]) for entry in log["entries"])
            key = log["corpus"]["target_locale"], texts
        found.setdefault(key, []).append(log)
    return list(found.values())


def _compared(logs: list[Log], text: bool) -> Iterator[tuple[list[Log], Log | str]]:
    """The runs with their comparison, or with the reason why there is none."""
    fields = _fields(logs[0]) if text else []
    try:
        result = comparison.compare([log["original"] for log in logs], by=fields, per_entry=text)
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


def _parts(logs: list[Log]) -> list[list[Log]]:
    """Of runs that `compare` refuses. An edited log must not take the others' ranking with it."""
    intact = [log for log in logs if log["intact"]]
    if len(intact) < len(logs):
        return list(filter(None, [intact, *([log] for log in logs if not log["intact"])]))
    return comparison.comparable_groups(logs) if logs[0]["scoring"]["metrics"] else [logs]


def _fields(log: Log) -> list[str]:
    """The corpus's own fields that sort its entries into a few kinds, such as `Speaker`."""
    values: dict[str, set[object]] = {}
    for entry in log["entries"]:
        for key, value in entry["extra"].items():
            if isinstance(value, str | int) and str(value).strip():
                values.setdefault(key.casefold(), set()).add(value)
    return [key for key, own in values.items() if 1 < len(own) <= _MOST_PARTS]


def _group(
    logs: list[Log], result: Log | str, text: bool, corpora: Mapping[str, str]
) -> dict[str, Any]:
    if not isinstance(result, str) and result["entries"] < len(logs[0]["entries"]):
        logs = [_cut(log, result) for log in logs]
    corpus, own = logs[0]["corpus"], logs[0]["entries"]
    targets = [r for e in own for r in e["references"]] or [e["predicted"] for e in own]
    group: dict[str, Any] = {key: corpus.get(key) for key in ("license", "sharing", "credit")}
    group |= {
        "id": corpora.get(corpus["hash"], corpus["id"]),
        "size": len(own),
        "whole": corpus["entry_count"],
        "source": _side(corpus["source_locale"], [entry["source"] for entry in own]),
        "target": _side(corpus["target_locale"], targets),
    }
    compared: list[Log] = [{}] * len(logs)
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
        group |= {"tests": _tests(result, place), "notes": _notes(result)}
        group |= {"parts": {f: list(p.values()) for f, p in result.get("parts", {}).items()}}
    if text:
        group |= entries.table(logs, compared, group["metrics"])
    return group | {"runs": shown}


def _cut(log: Log, result: Log) -> Log:
    """Down to the entries that a stopped run reached. A page without text needs only as many."""
    ids = set(result.get("entry_ids", ()))
    entries = [entry for entry in log["entries"] if entry["id"] in ids]
    return {**log, "entries": entries or log["entries"][: result["entries"]]}


def _side(locale: str | None, texts: Sequence[str]) -> dict[str, str | None]:
    return {"name": locale and language_name(locale), **html_attributes(locale, texts)}


def _tests(result: Log, place: Mapping[str, int]) -> dict[str, Any]:
    """By "a b metric", with runs as their places in the order."""
    return {
        f"{place[test['a']]} {place[test['b']]} {test['metric']}": [
            *(round(value, 5) for value in (test["delta"], *test["interval"], test["p_adjusted"])),
            test["significant"],
            test["entries_needed"],
        ]
        for test in result["pairs"]
    }


def _notes(result: Log) -> list[str]:
    """Less each run's own warnings, and with no log's path."""
    aside = [f"Set aside {run['name']}, {run['why']}." for run in result["set_aside"]]
    own = tuple(f"{run['name']}: " for run in result["runs"])
    return aside + [note for note in result["notes"][len(aside) :] if not note.startswith(own)]


def _why_unranked(logs: Sequence[Log], reason: str, text: bool) -> str:
    if not any(entry["references"] for entry in logs[0]["entries"]):
        return "Unscored: the corpus has no references, so there is no ranking."
    return f"Not ranked. {reason if text else 'Run `mt-eval test LOG` to see why.'}"


def _mark_frontier(shown: Sequence[dict[str, Any]], result: Log) -> None:
    """A run is on it if no other is as good and as cheap, and better in one of the two."""
    sign = 1 if result["metrics"][result["ranked_by"]]["higher_is_better"] else -1
    fit = [r for r in shown if r["cost"] is not None and not r["partial"] and not r["cannot_win"]]
    points = [(run["cost"], -sign * run["score"]) for run in fit]
    for run, own in zip(fit, points, strict=True):
        run["frontier"] = not any(p != own and p[0] <= own[0] and p[1] <= own[1] for p in points)
