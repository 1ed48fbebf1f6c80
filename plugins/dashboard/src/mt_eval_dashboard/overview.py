"""The table of systems by corpora, for a page that holds several corpora."""

from collections.abc import Mapping, Sequence
from typing import Any

from mt_eval_harness import comparison
from mt_eval_harness.errors import InputError

Log = Mapping[str, Any]


def table_of(logs: Sequence[Log]) -> dict[str, Any] | None:
    scored = [log for log in logs if log["scoring"]["metrics"]]
    if len({log["corpus"]["hash"] for log in scored}) < 2:
        return None
    try:
        return comparison.table(scored)
    except InputError:  # no run has chrF++
        return comparison.table(scored, next(iter(scored[0]["scoring"]["metrics"])))


def corpus_names(table: Log | None, logs: Sequence[Log]) -> dict[str, str]:
    """By hash, as the table calls them."""
    hashes = {log["run_id"]: log["corpus"]["hash"] for log in logs}
    names = {
        log["corpus"]["hash"]: name for log in logs if (name := log["config"].get("corpus_name"))
    }
    for system in table["systems"] if table else ():
        names |= {hashes[run_id]: corpus for corpus, run_id in system["run_ids"].items()}
    return names


def for_page(table: Log, groups: Sequence[Log], text: bool) -> dict[str, Any]:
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
