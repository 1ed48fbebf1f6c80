"""The table of systems by corpora, as text."""

import csv
import io
import shutil
from collections.abc import Mapping, Sequence
from typing import Any

from mt_eval_harness.composite import shown
from mt_eval_harness.terminal import table, wrapped

Data = Mapping[str, Any]

_GAP = "–"
_FORMULA = ("=", "+", "-", "@", "\t", "\r")


def as_text(result: Data) -> str:
    headers = ["System", *result["corpora"], "Mean", "95% interval", "Rank"]
    rows = [_cells(system, result) for system in result["systems"]]
    marks = ["; ".join(system["marks"]) for system in result["systems"]]
    # A sign leads to each system's marks, which would make the table too wide.
    for row, mark in zip(rows, marks, strict=True):
        row[0] += " *" * bool(mark)
    legend = [
        wrapped(f"* {system['name']}: {mark}.", "", "  ")
        for system, mark in zip(result["systems"], marks, strict=True)
        if mark
    ]
    return "\n\n".join(
        filter(None, [_title(result), _fitted(rows, headers), "\n".join(legend), _method(result)])
    )


def figure(value: float | None, result: Data) -> str:
    if value is None:
        return _GAP
    if result["metric"] == "composite":
        return shown(value, 3)
    return f"{value:z.{2 if result['scale'] == 100 else 3}f}"


def certainty(system: Data, result: Data) -> list[str]:
    """The interval of its mean, and its rank."""
    interval, rank = system["interval"], system["rank"]
    return [
        f"[{', '.join(figure(bound, result) for bound in interval)}]" if interval else _GAP,
        "–".join(map(str, dict.fromkeys(rank))) if rank else _GAP,
    ]


def _cells(system: Data, result: Data) -> list[str]:
    scores = [*(system["scores"][corpus] for corpus in result["corpora"]), system["mean"]]
    return [system["name"], *(figure(own, result) for own in scores), *certainty(system, result)]


def _fitted(rows: list[list[str]], headers: list[str]) -> str:
    """Turned on its side, if it is too wide for the terminal and narrower that way."""
    side, *others = zip(["Corpus", *headers[1:]], *rows, strict=True)
    usual, turned = _aligned(rows, headers), _aligned(others, side)
    width, other_width = (max(map(len, text.splitlines())) for text in (usual, turned))
    room = shutil.get_terminal_size((120, 24)).columns
    return turned if width > room and other_width < width else usual


def _aligned(rows: Sequence[Sequence[str]], headers: Sequence[str]) -> str:
    return table(
        rows, headers, colalign=["left", *["right"] * (len(headers) - 1)] if rows else None
    )


def _title(result: Data) -> str:
    return f"{result['label']} ({'higher' if result['higher_is_better'] else 'lower'} is better)"


def _method(result: Data) -> str:
    text = "The mean gives each corpus the same weight."
    if any(own["rank"] and own["rank"][0] != own["rank"][1] for own in result["systems"]):
        text += " A rank such as 1–2 means that luck could explain the difference."
    if any(
        own["mean"] is not None and own["marks"] and not own["rank"] for own in result["systems"]
    ):
        text += " A system that cannot win is never ranked first."
    if any(None in own["scores"].values() for own in result["systems"]):
        text += f" {_GAP} is a gap, and a system with a gap has no mean."
    return wrapped(text, "", "")


def as_csv(results: Sequence[Data]) -> str:
    """Figures are not rounded, and a gap is an empty cell. Several metrics add a last column."""

    def text(value: str) -> str:
        """So that no spreadsheet takes a name for a formula."""
        return f"'{value}" if value.lstrip(" ").startswith(_FORMULA) else value

    out = io.StringIO()
    writer = csv.writer(out, lineterminator="\n")
    ends = "mean", "mean_low", "mean_high", "rank_best", "rank_worst", "notes"
    has_several = len(results) > 1
    writer.writerow(["system", *map(text, results[0]["corpora"]), *ends, *["metric"] * has_several])
    for result in results:
        for own in result["systems"]:
            scores = [own["scores"][corpus] for corpus in result["corpora"]]
            figures = [own["mean"], *(own["interval"] or ["", ""]), *(own["rank"] or ["", ""])]
            last = ["; ".join(own["marks"]), *[result["metric"]] * has_several]
            writer.writerow([text(own["name"]), *scores, *figures, *last])
    return out.getvalue().removesuffix("\n")
