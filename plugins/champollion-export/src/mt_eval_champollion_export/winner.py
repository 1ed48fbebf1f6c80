"""Which run is exported, and how far its figures can be trusted."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from mt_eval_harness.logs import require_sound

Log = Mapping[str, Any]


def choose(logs: Sequence[Log], warn: Callable[[str], None]) -> tuple[Log, list[str]]:
    """The best complete run, and what to say of its win."""
    complete = [log for log in logs if log["status"] == "complete"]
    for log in logs:
        require_sound(log, allow_partial=bool(complete))
        if log["status"] != "complete":
            warn(f"Left out {_name(log)}, which is of a partial run.")
    return (complete[0], []) if len(complete) == 1 else _best(complete, warn)


def _best(logs: Sequence[Log], warn: Callable[[str], None]) -> tuple[Log, list[str]]:
    from mt_eval_harness.comparison import compare

    result = compare(logs)
    key, runs = result["primary"], result["runs"]
    sign = 1 if result["metrics"].get(key, {}).get("higher_is_better", True) else -1
    best = max(range(len(runs)), key=lambda n: sign * (runs[n]["scores"][key] or 0))
    tests = [
        test
        for test in result["pairs"]
        if test["metric"] == key and runs[best]["run_id"] in (test["a"], test["b"])
    ]
    for note in result["notes"]:
        warn(str(note))
    warn(f"The winner is {runs[best]['name']}, in {_name(logs[best])}.")
    close = sum(not test["significant"] for test in tests)
    verdict = (
        f"Its lead over {close} of the others is not significant, so it may be no better"
        if close
        else "It won significantly against every other"
    )
    return logs[best], [
        f"No run of the {len(runs)} compared had a better {key}, on {result['entries']:,} entries. "
        f"{verdict} (paired tests with Holm's correction; highest p = "
        f"{max(test['p_adjusted'] for test in tests):.3g})."
    ]


def has_warning(log: Log, code: str) -> bool:
    return any(warning["code"] == code for warning in log["warnings"])


def caveats(log: Log) -> Iterator[str]:
    """In our own words, since the log's warnings may quote its text or its paths."""
    if log["chance"]["above_chance"] is False:
        yield "The run was not above chance: nothing shows that this method translates."
    if has_warning(log, "leak"):
        yield "The method was shown references (a leak), so its scores are too high."
    if errors := log["scores"]["errors"]:
        yield f"{errors:,} of the run's {len(log['entries']):,} entries failed."
    if len(log["entries"]) < log["corpus"]["entry_count"]:
        yield f"The run covered only some of the corpus's {log['corpus']['entry_count']:,} entries."
    if log["config"]["fold_spelling"]:
        yield "Spelling variants were scored as equal (--fold-spelling)."
    if log["scores"].get("exact_match_rate") is None:
        yield "The run has no exact match rate, so the manifest has no `benchmarks`."


def _name(log: Log) -> str:
    return str(log.get("log_path", log["run_id"]))
