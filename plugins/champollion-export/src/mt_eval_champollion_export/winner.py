"""Which run is exported, and how far its figures can be trusted."""

from collections.abc import Callable, Iterator, Sequence

from mt_eval_harness.comparison import WARNINGS, compare
from mt_eval_harness.logs import RunLog, require_sound

Say = Callable[[str], None]
_SAID = ("not-above-chance", "leak", "cross-validated", "errors")


def choose(logs: Sequence[RunLog], warn: Say, tell: Say) -> tuple[RunLog, str | None]:
    """The best complete run, and what to say of its win."""
    complete = [log for log in logs if log.status == "complete"]
    for log in logs:
        require_sound(log, allow_partial=bool(complete))
        if log.status != "complete":
            warn(f"Left out {_name(log)}, which is of a {log.status} run.")
    return (complete[0], None) if len(complete) == 1 else _best(complete, warn, tell)


def _best(logs: Sequence[RunLog], warn: Say, tell: Say) -> tuple[RunLog, str]:
    """The winner that `compare` names, or else the first in its order that is fit to export."""

    result = compare(logs)
    aside = [run["position"] for run in result["set_aside"]]
    kept = [log for n, log in enumerate(logs) if n not in aside]
    runs = {run["run_id"]: (run, log) for run, log in zip(result["runs"], kept, strict=True)}

    def unfit(run_id: str) -> tuple[bool, bool]:
        run, log = runs[run_id]
        return bool(run["cannot_win"]), _is_subset(log)

    run, log = runs[result["winner"] or min(result["order"], key=unfit)]
    for note in result["notes"]:
        warn(str(note))
    verdict = f"{len(runs)} runs were compared. {result['verdict']}"
    if result["winner"]:
        tell(f"The winner is {run['name']}, in {_name(log)}. {verdict}")
        return log, verdict
    warn(f"With no winner, {run['name']} is exported, from {_name(log)}.")
    warn(verdict := f"{verdict} {run['name']} was exported, and may be no better.")
    return log, verdict


def _is_subset(log: RunLog) -> bool:
    return bool(len(log.entries) < log.corpus.entry_count)


def has_warning(log: RunLog, code: str) -> bool:
    return any(warning.code == code for warning in log.warnings)


def caveats(log: RunLog) -> Iterator[str]:
    """In our own words, since the log's warnings may quote its text or its paths."""
    if log.chance.above_chance is False:
        yield "The run was not above chance: nothing shows that this method translates."
    if has_warning(log, "leak"):
        yield "The method was shown references (a leak), so its scores are too high."
    if has_warning(log, "cross-validated"):
        yield (
            "The run was cross-validated. The exported method is trained on all of the corpus, so "
            "the scores are an estimate for it."
        )
    if errors := log.scores["errors"]:
        yield f"{errors:,} of the run's {len(log.entries):,} entries failed."
    codes = dict.fromkeys(warning.code for warning in log.warnings)
    yield from (WARNINGS[code] for code in codes if code in WARNINGS and code not in _SAID)
    if _is_subset(log):
        yield f"The run covered only some of the corpus's {log.corpus.entry_count:,} entries."
    if log.config.fold_spelling:
        yield "Spelling variants were scored as equal (--fold-spelling)."
    if "|conventions:" in "".join(log.signatures.values()):
        yield "The outputs were scored under the corpus's conventions, such as for punctuation."
    if log.scores.get("exact_match_rate") is None:
        yield "The run has no exact match rate, so the manifest has no `benchmarks`."


def _name(log: RunLog) -> str:
    return log.log_path or log.run_id
