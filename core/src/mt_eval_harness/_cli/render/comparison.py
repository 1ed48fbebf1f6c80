"""A comparison in words and tables."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mt_eval_harness.composite import WEIGHTS, shown, tier
from mt_eval_harness.errors import InputError
from mt_eval_harness.terminal import figure, table, wrapped
from mt_eval_harness.text import counted

Data = Mapping[str, Any]
Table = tuple[list[list[object]], list[str]]


def render(result: Data, style: str, by: str | None) -> str:
    """With more than two runs, the details are for the best two."""
    primary = result["primary"]
    sign = 1 if result["metrics"][primary]["higher_is_better"] else -1
    runs = sorted(result["runs"], key=lambda run: -sign * run["scores"][primary])
    tables = [_ranking(result, runs), _by_metric(result, runs[0], runs[1])]
    if len(runs) > 2:
        tables.append(_by_pair(result, runs))
    if by:
        tables.append(_by_part(result, runs, by))
    if style != "text":
        tables[1][1][1:3] = f"A: {runs[0]['name']}", f"B: {runs[1]['name']}"
        return "\n\n".join(_for_document(*part, style) for part in tables)
    heading = f"{result['corpus']}, {counted(result['entries'], 'entry')}"
    method = f"Intervals are 95%. p is from {result['trials']:,} random swaps, two-sided" + (
        ", with Holm's correction across pairs." if len(runs) > 2 else "."
    )
    blocks = [heading, table(*tables[0]), wrapped(_verdict(result, runs), "", "")]
    blocks += [f"A = {runs[0]['name']}\nB = {runs[1]['name']}", *(table(*t) for t in tables[1:])]
    return "\n\n".join([*blocks, *_details(result, runs[0], runs[1]), wrapped(method, "", "")])


def _between(items: Sequence[Data], first: Data, second: Data) -> Iterator[tuple[Data, int]]:
    """Those about these two runs, each with 1 if `first` is its `a`, and -1 if not."""
    for item in items:
        if {item["a"], item["b"]} == {first["run_id"], second["run_id"]}:
            yield item, 1 if item["a"] == first["run_id"] else -1


def _test(result: Data, first: Data, second: Data, key: str) -> dict[str, Any]:
    test, sign = next(t for t in _between(result["pairs"], first, second) if t[0]["metric"] == key)
    bounds = sorted(sign * bound + 0.0 for bound in test["interval"])
    return {**test, "delta": sign * test["delta"] + 0.0, "interval": bounds}


def _score(result: Data, key: str, value: float | None) -> str:
    if key == "composite" and value is not None:
        return shown(value, 3)
    return "n/a" if value is None else f"{value:.{_digits(result, key)}f}"


def _digits(result: Data, key: str) -> int:
    return 2 if result["metrics"][key]["scale"] == 100 else 3


def difference(result: Data, test: Data) -> str:
    digits = _digits(result, test["metric"])
    delta, low, high = (f"{value:+.{digits}f}" for value in (test["delta"], *test["interval"]))
    return f"{delta} [{low}, {high}]"


def p_text(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def _ranking(result: Data, runs: Sequence[Data]) -> Table:
    key, rows = result["primary"], []
    for run in runs:
        low, high = (_score(result, key, bound) for bound in run["intervals"][key])
        row: list[object] = ["–".join(map(str, dict.fromkeys(run["ranks"][key]))), run["name"]]
        row.append(f"{_score(result, key, run['scores'][key])} [{low}, {high}]")
        if key == "composite":
            marks = [tier(run["scores"][key])]
            if run["chance"]["above_chance"] is False:
                marks.append("not above chance")
            if run["status"] != "complete":
                marks.append("partial run")
            row += [", ".join(marks), figure(run["chance"]["composite"])]
        rows.append(row)
    label = result["metrics"][key]["label"]
    if key == "composite":
        parts = sum(name in result["metrics"] for name in WEIGHTS)
        label = f"{label} ({parts} of 5)" if 0 < parts < 5 else label
        return rows, ["Rank", "Run", label, "Tier", "Chance"]
    return rows, ["Rank", "Run", label]


def _by_metric(result: Data, first: Data, second: Data) -> Table:
    rows: list[list[object]] = []
    for key, about in result["metrics"].items():
        test = _test(result, first, second, key)
        winner = "A" if (test["delta"] > 0) == about["higher_is_better"] else "B"
        scores = [_score(result, key, run["scores"][key]) for run in (first, second)]
        unsettled = "open" if test["entries_needed"] else "equal"
        verdict = winner if test["significant"] else unsettled
        rows.append(
            [about["label"], *scores, difference(result, test), p_text(test["p_adjusted"]), verdict]
        )
    return rows, ["Metric", "A", "B", "A − B", "p", "Better"]


def _by_pair(result: Data, runs: Sequence[Data]) -> Table:
    rows: list[list[object]] = []
    for position, first in enumerate(runs):
        for second in runs[position + 1 :]:
            test = _test(result, first, second, result["primary"])
            needed = test["entries_needed"]
            unsettled = f"open (~{needed:,} entries)" if needed else "equal"
            verdict = "clear" if test["significant"] else unsettled
            figures = difference(result, test), p_text(test["p_adjusted"])
            rows.append([first["name"], second["name"], *figures, verdict])
    return rows, ["Run", "Against", result["metrics"][result["primary"]]["label"], "p", "Verdict"]


def _by_part(result: Data, runs: Sequence[Data], field: str) -> Table:
    if not all(field in run["breakdowns"] for run in runs):
        raise InputError(f"The corpus's entries have no field '{field}'. Try --by length.")
    key = result["primary"]
    rows: list[list[object]] = [
        [
            groups[0]["value"],
            groups[0]["entries"],
            *(_score(result, key, g["scores"][key]) for g in groups),
        ]
        for groups in zip(*(run["breakdowns"][field] for run in runs), strict=False)
    ]
    return rows, [field.capitalize(), "Entries", *(run["name"] for run in runs)]


def _verdict(result: Data, runs: Sequence[Data]) -> str:
    key, (first, second) = result["primary"], runs[:2]
    label = "the composite" if key == "composite" else result["metrics"][key]["label"]
    test = _test(result, first, second, key)
    if first["ranks"][key][1] == 1:
        rivals = second["name"] if len(runs) == 2 else "every other run"
        return f"{first['name']} is better than {rivals} on {label}, by more than luck explains."
    if test["significant"]:
        return f"{first['name']} leads on {label}, but is not clearly better than every other run."
    if test["entries_needed"] is None:
        return f"{first['name']} and {second['name']} score the same on {label}."
    return (
        f"No clear winner on {label}: the lead of {first['name']} over {second['name']} could be "
        f"luck. If it is real, about {test['entries_needed']:,} entries would show it."
    )


def _details(result: Data, first: Data, second: Data) -> Iterator[str]:
    ((found, sign),) = _between(result["differences"], first, second)
    a, b = ("a", "b") if sign > 0 else ("b", "a")
    settings = [f"  {s['setting']}: {s[a]} in A, {s[b]} in B" for s in found["settings"]]
    yield "\n".join(["What differs:", *(settings or ["  nothing that the logs record"])])
    lines = []
    for entry in sorted(found["entries"], key=lambda entry: -sign * entry["delta"]):
        digits = _digits(result, result["primary"])
        lines.append(f"  id {entry['id']} (A − B: {sign * entry['delta']:+.{digits}f})")
        texts = {
            "source": entry["source"],
            "reference": entry["references"][0],
            "A": entry[a],
            "B": entry[b],
        }
        lines += [
            wrapped(t[:300] or "(empty)", f"    {k + ':':<11}", " " * 15) for k, t in texts.items()
        ]
    if lines:
        yield "\n".join(["Entries that moved most:", *lines])


def _for_document(rows: list[list[object]], headers: list[str], style: str) -> str:
    """Names are users' text, so whatever is markup in that format is escaped."""

    def cell(value: object) -> str:
        text = str(value).replace("−", "-")
        if style == "latex":
            return text.replace("–", "--")
        return re.sub(r"([\\`*_|<>&]|\](?=\())", r"\\\1", text)

    cells = [[cell(value) for value in row] for row in rows]
    return table(
        cells, list(map(cell, headers)), "github" if style == "markdown" else "latex_booktabs"
    )
