"""`mt-eval diagnose`."""

import shutil
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

from mt_eval_harness.errors import InputError
from mt_eval_harness.terminal import echo, echo_json, stdout_to_stderr, warn, wrapped
from mt_eval_harness.text import counted, full_name, short_list

if TYPE_CHECKING:
    from mt_eval_harness.logs import RunLog

Data = Mapping[str, Any]
_MOST_EXPLAINED = 4


@click.command()
@click.argument("paths", metavar="LOG", nargs=-1, required=True)
@click.option("--all", "in_full", is_flag=True, help="Explain every finding, and quote an example.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def diagnose(paths: tuple[str, ...], in_full: bool, as_json: bool) -> None:
    """Say where a run loses its points, most costly first, and what to try next.

    \b
    Example:
      mt-eval diagnose eval/logs/LOG.json
    """
    from mt_eval_diagnose import diagnosis
    from mt_eval_harness.logs import read_logs, typed

    with stdout_to_stderr():
        log, *others = map(typed, read_logs(paths, warn))
        if others:
            names = short_list([own.name for own in (log, *others)], 3)
            raise InputError(f"Those are {len(others) + 1} runs ({names}). Give the log of one.")
        result = diagnosis.diagnose(log)
    if as_json:
        echo_json(result)
    else:
        echo("\n".join(_lines(result, log, in_full)))
    for note in result["notes"]:
        warn(note)


def _lines(result: Data, log: "RunLog", in_full: bool) -> Iterator[str]:
    findings, score = result["findings"], result["score"]
    name = f"{full_name(log.condition, log.model)} on {result['corpus']}"
    lost = "Its loss:" if findings else "It loses nothing."
    yield wrapped(f"{name}: chrF++ {score:.1f}. {lost}", "", "")
    if not findings:
        return
    explained = findings if in_full else findings[:_MOST_EXPLAINED]
    for finding in explained:
        ids = finding["entries"]
        yield f"{finding['share']:>4.0%}  {finding['title']} ({finding['points']:.1f} points)"
        words = f": {_counts(finding['words'])}" if finding["words"] else ""
        yield _line(
            f"{counted(len(ids), 'entry')}, such as id {', '.join(map(str, ids[:3]))}{words}", 6
        )
        if in_full:
            entry = next(entry for entry in log.entries if entry.id == ids[0])
            yield _line(f"output:    {entry.error or entry.predicted}", 8)
            yield _line(f"reference: {entry.references[0]}", 8)
        yield wrapped(finding["advice"], "      → ", "        ")
    if rest := findings[len(explained) :]:
        shares = ", ".join(f"{own['code']} {own['share']:.0%}" for own in rest)
        yield wrapped(f"Also {shares}. --all explains them.", "", "")
    buckets = result["by_frequency"]
    for label, cells in (
        (f"Seen in {result['counted_in']}", [own["seen"] for own in buckets]),
        ("Words right (F)", [f"{own['f_measure']:.0%}" for own in buckets]),
    ):
        widths = (max(4, len(own["seen"])) + 1 for own in buckets)
        yield f"{label + ':':<20}" + "".join(map(str.rjust, cells, widths))
    for label, key in (("Most missed:  ", "most_missed"), ("Most overused:", "most_overused")):
        if result[key]:
            yield _line(f"{label} {_counts(result[key])}", 0)


def _counts(words: Sequence[Data]) -> str:
    return ", ".join(f"{own['word']}\xa0×{own['count']}" for own in words)


def _line(text: str, indent: int) -> str:
    """As much as fits."""
    width = max(40, min(shutil.get_terminal_size().columns, 100)) - 1
    lines = textwrap.wrap(text, width - indent, max_lines=1, placeholder=" …")
    return " " * indent + lines[0].replace("\xa0", " ")
