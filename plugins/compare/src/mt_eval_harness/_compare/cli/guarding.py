"""`compare --fail-if-worse-than`: new runs against the ones that were accepted."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mt_eval_harness._compare.cli.render import difference, entry_lines, p_text, test_between
from mt_eval_harness._compare.ranking.compare import compare
from mt_eval_harness._log.model import RunLog
from mt_eval_harness.errors import InputError
from mt_eval_harness.terminal import echo, echo_json, warn, wrapped
from mt_eval_harness.text import counted

_MOST_LISTED = 20


def guard(
    runs: Sequence[RunLog], accepted: Sequence[RunLog], metrics: Sequence[str] | None, as_json: bool
) -> bool:
    """Print how each run fares against the accepted one on its corpus. True if none is worse."""
    known = {log.run_id for log in accepted}
    new = [log for log in runs if log.run_id not in known] or runs
    outcomes = [_against(log, _baseline(log, accepted), metrics) for log in new]
    for outcome in outcomes:
        if as_json:
            echo_json(outcome)
        else:
            echo("\n".join(_lines(outcome)))
    return not any(outcome["is_worse"] for outcome in outcomes)


def _baseline(log: RunLog, accepted: Sequence[RunLog]) -> RunLog:
    """With only one, `compare` says why if its corpus is another."""
    found = [own for own in accepted if own.corpus.hash == log.corpus.hash or len(accepted) == 1]
    if len(found) != 1:
        raise InputError(
            f"--fail-if-worse-than names {counted(len(found), 'run')} on the corpus of "
            f"{log.name}. Give exactly one."
        )
    if found[0].status != "complete":
        raise InputError(f"{found[0].name} is of a {found[0].status} run. Give a complete one.")
    return found[0]


def _against(log: RunLog, old: RunLog, metrics: Sequence[str] | None) -> dict[str, Any]:
    about = {"log_path": log.log_path, "baseline": old.log_path, "corpus": old.corpus.id}
    # On the entries that it reached, a run that broke down could look as good as ever.
    if log.status != "complete" or (
        log.corpus.hash == old.corpus.hash
        and {e.index for e in old.entries} - {e.index for e in log.entries}
    ):
        verdict = f"Worse: {log.name} has not translated all the entries that {old.name} has."
        return about | {"is_worse": True, "verdict": verdict, "test": None, "changed": []}
    result = compare([log, old], metrics, shared_entries=True, per_entry=True)
    for note in result["notes"]:
        warn(note)
    key, (ours, theirs) = result["ranked_by"], result["runs"]
    test, metric = test_between(result, ours, theirs, key), result["metrics"][key]
    sign = 1 if metric["higher_is_better"] else -1
    is_worse = bool(test["significant"] and sign * test["delta"] < 0)
    how = "Worse" if is_worse else "Better" if test["significant"] else "Not significantly worse"
    verdict = (
        f"{how}: {metric['label']} changed by {difference(result, test)} "
        f"(p {p_text(test['p_adjusted'])}) from {old.name} to {log.name}."
    )
    changed = _changed(result, log, old)
    return about | {"is_worse": is_worse, "verdict": verdict, "test": test, "changed": changed}


def _changed(result: Mapping[str, Any], log: RunLog, old: RunLog) -> list[dict[str, Any]]:
    """Worst first. One entry's lead depends on the partner that it drew, so chrF++ orders them."""
    key = "chrf_plus_plus" if "chrf_plus_plus" in result["metrics"] else result["ranked_by"]
    scores = zip(*(run["entry_scores"][key] for run in result["runs"]), strict=True)
    now, before = {e.id: e for e in log.entries}, {e.index: e for e in old.entries}
    found = []
    for id_, (ours, theirs) in zip(result["entry_ids"], scores, strict=True):
        entry = now[id_]
        if (earlier := before.get(entry.index)) and earlier.predicted != entry.predicted:
            texts = {"before": earlier.predicted, "now": entry.predicted}
            found.append(
                {"id": id_, "source": entry.source, "references": entry.references, **texts}
                | {"metric": key, "delta": (ours or 0) - (theirs or 0)}
            )
    sign = 1 if result["metrics"][key]["higher_is_better"] else -1
    return sorted(found, key=lambda entry: sign * entry["delta"])


def _lines(outcome: Mapping[str, Any]) -> Iterator[str]:
    changed = outcome["changed"]
    yield wrapped(outcome["verdict"], "", "  ")
    if outcome["test"]:
        yield f"{counted(len(changed), 'sentence')} changed{', worst first:' if changed else '.'}"
    for entry in changed[:_MOST_LISTED]:
        yield f"  id {entry['id']} ({entry['delta']:+.2f} {entry['metric']})"
        yield from entry_lines(entry, {"before": entry["before"], "now": entry["now"]})
    if len(changed) > _MOST_LISTED:
        yield f"  … and {len(changed) - _MOST_LISTED:,} more, which --json lists."
