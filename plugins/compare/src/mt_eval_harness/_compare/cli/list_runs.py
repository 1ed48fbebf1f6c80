"""`mt-eval list runs`."""

from datetime import datetime
from pathlib import Path
from typing import Any

import click

from mt_eval_harness._cli.pluggable import json_option
from mt_eval_harness._flags import FILE
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded
from mt_eval_harness.terminal import echo, echo_json, figure, table

_USUAL_FOLDER = Path("eval/logs")


@click.command(short_help="The runs in a folder of logs, newest first.")
@click.argument("folder", metavar="[DIR]", type=FILE, default=_USUAL_FOLDER)
@click.option("--corpus", metavar="TEXT", help="Only runs whose corpus has this in its name.")
@click.option("--name", metavar="TEXT", help="Only runs that have this in their name.")
@click.option("--model", metavar="TEXT", help="Only runs whose model has this in its name.")
@click.option(
    "--status",
    type=click.Choice(["complete", "errors", "partial"]),
    help="Only runs with this status.",
)
@click.option(
    "--since",
    type=click.DateTime(["%Y-%m-%d"]),
    metavar="DATE",
    help="Only runs from this day on, such as 2026-01-31.",
)
@click.option("--limit", type=click.IntRange(1), metavar="N", help="Only the newest N runs.")
@click.option("--metric", default="chrf_plus_plus", metavar="KEY", help="The score to show.")
@json_option
def runs(
    folder: Path,
    since: datetime | None,
    limit: int | None,
    metric: str,
    as_json: bool,
    **filters: str | None,
) -> None:
    """The runs in DIR and its folders, newest first. DIR is eval/logs unless you give one.

    \b
    Example:
      mt-eval list runs --corpus aym --limit 20
    """
    from mt_eval_harness._compare.run_list import listed

    folder = expanded(folder)
    if not folder.is_dir() and folder != _USUAL_FOLDER:
        raise InputError(f"{folder} is not a folder. Give the one that holds the logs.")
    found, about = listed(folder, metric)
    wanted = {key: text.casefold() for key, text in filters.items() if text}
    rows = [
        row
        for row in found
        if all(text in (row[key] or "").casefold() for key, text in wanted.items())
        and not (since and _local(row) < f"{since:%Y-%m-%d}")
    ][:limit]
    if as_json:
        echo_json(rows)
    elif rows:
        headers = ["Date", "Name", "Corpus", "Model", about.label, "Status", "Path"]
        echo(table([_cells(row, about.scale) for row in rows], headers))
    else:
        echo(f"No run in {folder} fits." if found else f"There is no run log in {folder}.")


def _local(row: dict[str, Any]) -> str:
    try:
        return f"{datetime.fromisoformat(row['date']).astimezone():%Y-%m-%d %H:%M}"
    except (ValueError, OverflowError):
        return str(row["date"])


def _cells(row: dict[str, Any], scale: float) -> list[str]:
    name, corpus, model, score = row["name"], row["corpus"], row["model"] or "", row["score"]
    status = ", ".join([row["status"], *row["marks"]])
    return [_local(row), name, corpus, model, figure(score, scale), status, row["path"]]
