"""From a log to a submission, or the reason why not."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path

from mt_eval_harness.corpus import Corpus, Entry
from mt_eval_harness.errors import InputError
from mt_eval_harness.logs import LogEntry, RunLog, require_sound
from mt_eval_harness.text import nfc, tidy
from mt_eval_leaderboard import labels
from mt_eval_leaderboard.judge import Judge
from mt_eval_leaderboard.submission import Claims, Submission, outputs_hash

_QUOTE_LENGTH = 15  # a shorter text may be in a label by accident


def admit(log: RunLog, judge: Judge, folder: Path, submitter: str) -> Submission:
    """The submission for this log, not yet stored. A refusal is an InputError."""
    _check_log(log)
    outputs, claims = outputs_of(log, judge), _claims(log, judge, submitter)
    return _submission(log.name, outputs, claims, judge, folder)


def admit_outputs(
    file: Path, texts: Sequence[str | None], judge: Judge, folder: Path, submitter: str, label: str
) -> Submission:
    """The same for a plain file, which says nothing of how it was made."""
    form = nfc if judge.board.normalize else str
    outputs = [text and labels.writable(form(text)) for text in texts]
    if not any(output and output.strip() for output in outputs):
        raise _refusal(file, "it holds no output. Give one translation a line.")
    claims = Claims(
        submitter=submitter,
        condition=label,
        model=None,
        pipeline=["hypotheses"],
        cost_usd=None,
        run_id=outputs_hash(outputs)[:12],
        fingerprint=outputs_hash(outputs),
        notes=[],
    )
    return _submission(file, outputs, claims, judge, folder)


def _submission(
    file: str | Path, outputs: list[str | None], claims: Claims, judge: Judge, folder: Path
) -> Submission:
    _check_labels(file, claims, judge)
    submission = Submission(
        board=judge.board.pin,
        submitted=datetime.now(UTC).isoformat(timespec="microseconds"),
        claims=labels.cleaned(claims),
        outputs_hash=outputs_hash(outputs),
        outputs=outputs if judge.board.is_open else None,
        result=judge.result(outputs),
    )
    for path, other in judge.submissions(folder):
        _check_is_new(file, submission, other, path)
    return judge.sealed(submission)


def outputs_of(log: RunLog, judge: Judge) -> list[str | None]:
    return [None if e.error else labels.writable(e.predicted) for e in _aligned(log, judge)]


def _check_is_new(file: str | Path, submission: Submission, other: Submission, path: Path) -> None:
    """Anyone can claim a rival's run id or fingerprint, so those count only under one name."""
    own, theirs = submission.claims, labels.cleaned(other.claims)
    one_name = own.submitter.casefold() == theirs.submitter.casefold()
    shared = {
        "outputs": submission.outputs_hash == other.outputs_hash,
        "run id": one_name and own.run_id == theirs.run_id,
        "fingerprint": one_name and own.fingerprint == theirs.fingerprint,
    }
    if what := next((what for what, same in shared.items() if same), None):
        advice = "" if what == "outputs" else " If that is not yours, give another --submitter."
        raise _refusal(
            file,
            f"it is a duplicate, with the same {what} as {theirs.condition} by {theirs.submitter} "
            f"({path}). Submit a run of another method or setting.{advice}",
        )


def _refusal(what: RunLog | str | Path, reason: str) -> InputError:
    return InputError(f"{what.name if isinstance(what, RunLog) else what} is refused: {reason}")


def _check_log(log: RunLog) -> None:
    codes = log.warning_codes
    require_sound(log)
    if "edited" in codes:
        raise _refusal(log, "it is a report of an edited log. Submit the log as `run` wrote it.")
    if "partial" in codes:
        raise _refusal(log, "it is a partial run. Run it again to the end.")
    if "leak" in codes:
        raise _refusal(
            log, "it has a leak: the method was shown references. Run it without --allow-leak."
        )
    if "cross-validated" in codes:
        raise _refusal(
            log,
            "it is cross-validated, so the method was trained on the corpus's references. Run it "
            "without --folds, with other text for --train.",
        )


def _aligned(log: RunLog, judge: Judge) -> Sequence[LogEntry]:
    """The log's entries in the board's order. Their text is checked, not the hashes it states."""
    corpus, pinned, entries = judge.corpus, judge.board.corpus, log.entries
    found = Counter(tidy(entry.source) for entry in entries)
    wanted = Counter(tidy(entry.source) for entry in corpus.entries)
    advice = "Run it on the board's copy of the corpus."
    if found < wanted and "" in wanted - found:
        raise _refusal(log, "the board also scores empty rows. Run it with --keep-empty.")
    if found < wanted:
        raise _refusal(
            log,
            f"it is a subset, with {len(entries):,} of the board's {pinned.entry_count:,} entries. "
            "Run it on the board's copy of the corpus, without --ids.",
        )
    if not found & wanted:
        raise _refusal(log, f"it is on another corpus than {pinned.id}. {advice}")
    if log.imported and found == wanted:
        entries = _in_order_of(corpus, entries)
    version, differs = log.corpus.version, None
    if [tidy(e.source) for e in entries] != [tidy(e.source) for e in corpus.entries]:
        differs = "its sources differ"
    elif not all(map(_references_fit, entries, corpus.entries)):
        differs = "its references differ"
    elif version and pinned.version and version != pinned.version:
        differs = f"it has version {version}, and the board {pinned.version}"
    if differs:
        raise _refusal(log, f"it is on another version of the corpus: {differs}. {advice}")
    return entries


def _references_fit(entry: LogEntry, own: Entry) -> bool:
    """A source-only copy has none, and an imported run has at most one."""
    return set(map(tidy, entry.references)) <= set(map(tidy, own.references))


def _in_order_of(corpus: Corpus, entries: Sequence[LogEntry]) -> list[LogEntry]:
    """The other tool's files do not say where in the corpus an entry was."""
    waiting = defaultdict(list)
    for entry in entries:
        waiting[tidy(entry.source)].append(entry)
    ordered = []
    for own in corpus.entries:
        same = waiting[tidy(own.source)]
        ordered.append(
            same.pop(next((n for n, e in enumerate(same) if _references_fit(e, own)), 0))
        )
    return ordered


def _claims(log: RunLog, judge: Judge, submitter: str) -> Claims:
    board = judge.board
    pipeline = [layer.name for layer in log.pipeline]
    analyser = board.resources.get("fst")
    notes = {
        "seen-by-llms": "seen-by-llms" in log.warning_codes,
        "shared-analyser": analyser is not None
        and any(r.hash == analyser.hash and set(r.used_by) & set(pipeline) for r in log.resources),
        "imported": log.imported,
    }
    return Claims(
        submitter=submitter,
        condition=log.condition,
        model=log.model,
        pipeline=pipeline,
        cost_usd=log.totals.cost_usd,
        run_id=log.run_id,
        fingerprint=log.fingerprint.hash,
        notes=[code for code, holds in notes.items() if holds],
    )


def _check_labels(file: str | Path, claims: Claims, judge: Judge) -> None:
    entries = () if judge.board.is_open else judge.corpus.entries
    secret = [tidy(text).casefold() for e in entries for text in (e.source, *e.references)]
    names = claims.submitter, claims.condition, claims.model or "", claims.run_id
    for label in (*names, *claims.pipeline):
        text = tidy(label).casefold()
        if any(len(quote) >= _QUOTE_LENGTH and quote in text for quote in secret):
            raise _refusal(
                file,
                "its name quotes the corpus, whose text may not be published. Choose another "
                "label.",
            )
