"""A comparison in words and tables."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from mt_eval_harness._compare.for_pages import markdown_cell
from mt_eval_harness.composite import WEIGHTS, shown
from mt_eval_harness.terminal import table, wrapped
from mt_eval_harness.text import counted

Data = Mapping[str, Any]
Table = tuple[list[list[object]], list[str]]

_MOST_PAIRED = 6  # runs; with more, only the first is set against each other one
_LEAD = (
    "Lead is the composite less its chance level. The chance level is no probability: it is the "
    "composite of the same outputs against unrelated sentences."
)
_PART = "Here the lead is over fewer metrics than the composite, so the columns do not add up."
_OVERLAP = (
    "Intervals can overlap although a difference is clear, since runs are compared entry by entry."
)


def render(result: Data, style: str, by: str | None) -> str:
    """With more than two runs, the details are for the best two."""
    runs = sorted(result["runs"], key=lambda run: result["order"].index(run["run_id"]))
    if len(runs) == 1:  # the others were set aside
        ranking = _ranking(result, runs)
        if style != "text":
            return document_table(*ranking, style)
        return f"{wrapped(result['verdict'], '', '')}\n\n{table(*ranking)}"
    tables = [_ranking(result, runs), _by_metric(result, runs[0], runs[1])]
    if len(runs) > 2:
        tables.append(_by_pair(result, runs))
    if by:
        tables.append(_by_part(result, runs, by))
    if style != "text":
        tables[1][1][1:3] = f"A: {runs[0]['name']}", f"B: {runs[1]['name']}"
        return "\n\n".join(document_table(*part, style) for part in tables)
    method = f"Intervals are 95%. p is from {result['trials']:,} random swaps, two-sided" + (
        ", and allows for the number of pairs." if len(runs) > 2 else "."
    )
    blocks = [f"{result['corpus']}, {counted(result['entries'], 'entry')}"]
    blocks += [wrapped(sentence, "", "") for sentence in (result["answer"], *result["caveats"])]
    blocks.append(table(*tables[0]))
    blocks += [
        f"{run['name']} cannot win: {run['cannot_win']}." for run in runs if run["cannot_win"]
    ]
    if "lead" in result["metrics"]:
        is_part = set(result["lead_metrics"]) < WEIGHTS.keys() & result["metrics"]
        blocks.append(wrapped(f"{_LEAD} {_PART}" if is_part else _LEAD, "", ""))
    blocks += [f"A = {runs[0]['name']}\nB = {runs[1]['name']}", *(table(*t) for t in tables[1:])]
    blocks += _details(result, runs[0], runs[1])
    return "\n\n".join([*blocks, wrapped(f"{method} {_OVERLAP}", "", "")])


def _between(items: Sequence[Data], first: Data, second: Data) -> Iterator[tuple[Data, int]]:
    """Those about these two runs, each with 1 if `first` is its `a`, and -1 if not."""
    for item in items:
        if {item["a"], item["b"]} == {first["run_id"], second["run_id"]}:
            yield item, 1 if item["a"] == first["run_id"] else -1


def test_between(result: Data, first: Data, second: Data, key: str) -> dict[str, Any]:
    test, sign = next(t for t in _between(result["pairs"], first, second) if t[0]["metric"] == key)
    bounds = sorted(sign * bound + 0.0 for bound in test["interval"])
    return {**test, "delta": sign * test["delta"] + 0.0, "interval": bounds}


def _score(result: Data, key: str, value: float | None) -> str:
    if key == "composite" and value is not None:
        return shown(value, 3)
    return "n/a" if value is None else f"{value:z.{_digits(result, key)}f}"


def _digits(result: Data, key: str) -> int:
    return 2 if result["metrics"].get(key, {}).get("scale") == 100 else 3


def difference(result: Data, test: Data) -> str:
    digits = _digits(result, test["metric"])
    delta, low, high = (f"{value:+z.{digits}f}" for value in (test["delta"], *test["interval"]))
    return f"{delta} [{low}, {high}]"


def p_text(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"


def _ranking(result: Data, runs: Sequence[Data]) -> Table:
    key, metrics = result["ranked_by"], result["metrics"]
    labels = {name: about["label"] for name, about in metrics.items()}
    if 0 < (parts := len(WEIGHTS.keys() & metrics)) < len(WEIGHTS):
        labels["composite"] = f"Composite ({parts} of {len(WEIGHTS)})"
    columns: dict[str, list[object]] = {
        "Rank": ["–".join(map(str, dict.fromkeys(run["ranks"][key]))) for run in runs],
        "Run": [run["name"] for run in runs],
        labels[key]: [_with_interval(result, key, run) for run in runs],
    }
    if "composite" in metrics:
        if key != "composite":
            columns[labels["composite"]] = [shown(run["scores"]["composite"], 3) for run in runs]
        columns["Chance"] = [_score(result, "lead", run["chance"]["composite"]) for run in runs]
        columns["Tier"] = [run["tier"] for run in runs]
    return list(map(list, zip(*columns.values(), strict=True))), list(columns)


def _with_interval(result: Data, key: str, run: Data) -> str:
    low, high = (f"{bound:z.{_digits(result, key)}f}" for bound in run["intervals"][key])
    return f"{_score(result, key, run['scores'][key])} [{low}, {high}]"


def _by_metric(result: Data, first: Data, second: Data) -> Table:
    rows: list[list[object]] = []
    for key in dict.fromkeys([result["ranked_by"], *result["metrics"]]):
        about = result["metrics"][key]
        test = test_between(result, first, second, key)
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
    result = {**result, "pairs": [t for t in result["pairs"] if t["metric"] == result["ranked_by"]]}
    for position, first in enumerate(runs if len(runs) <= _MOST_PAIRED else runs[:1]):
        for second in runs[position + 1 :]:
            test = test_between(result, first, second, result["ranked_by"])
            needed = test["entries_needed"]
            unsettled = f"open (~{needed:,} entries)" if needed else "equal"
            verdict = "clear" if test["significant"] else unsettled
            figures = difference(result, test), p_text(test["p_adjusted"])
            rows.append([first["name"], second["name"], *figures, verdict])
    return rows, ["Run", "Against", result["metrics"][result["ranked_by"]]["label"], "p", "Verdict"]


def _by_part(result: Data, runs: Sequence[Data], field: str) -> Table:
    key = result["ranked_by"]
    rows: list[list[object]] = [
        [
            groups[0]["value"],
            groups[0]["entries"],
            *(_score(result, key, g["scores"][key]) for g in groups),
        ]
        for groups in zip(*(run["breakdowns"][field] for run in runs), strict=False)
    ]
    return rows, [field.capitalize(), "Entries", *(run["name"] for run in runs)]


def _details(result: Data, first: Data, second: Data) -> Iterator[str]:
    ((found, sign),) = _between(result["differences"], first, second)
    a, b = ("a", "b") if sign > 0 else ("b", "a")
    settings = [
        "  {}: {} in A, {} in B".format(
            s["setting"], *("none" if s[r] is None else s[r] for r in (a, b))
        )
        for s in found["settings"]
    ]
    yield "\n".join(["What differs:", *(settings or ["  nothing that the logs record"])])
    lines = []
    for entry in sorted(found["entries"], key=lambda entry: -sign * entry["delta"]):
        digits = _digits(result, result["ranked_by"])
        lines.append(f"  id {entry['id']} (A − B: {sign * entry['delta']:+z.{digits}f})")
        lines += entry_lines(entry, {"A": entry[a], "B": entry[b]})
    if lines:
        yield "\n".join(["Entries that moved most:", *lines])


def entry_lines(entry: Data, outputs: Mapping[str, str]) -> Iterator[str]:
    """Its source and its first reference, and then the outputs under their names."""
    texts = {"source": entry["source"], "reference": next(iter(entry["references"]), ""), **outputs}
    for name, text in texts.items():
        yield wrapped(text[:300] or "(empty)", f"    {name + ':':<11}", " " * 15)


def document_table(rows: Iterable[Sequence[object]], headers: Sequence[str], style: str) -> str:
    """In "markdown" or "latex". Cells may be users' text, so any markup in them is escaped."""

    def cell(value: object) -> str:
        text = str(value).replace("−", "-")
        if style == "latex":
            return text.replace("–", "--")
        return markdown_cell(text)

    cells = [[cell(value) for value in row] for row in rows]
    return table(
        cells, list(map(cell, headers)), "github" if style == "markdown" else "latex_booktabs"
    )
