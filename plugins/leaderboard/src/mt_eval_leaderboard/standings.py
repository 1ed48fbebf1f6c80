"""The board's submissions, checked again and ranked."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.comparison import compare_rows
from mt_eval_harness.composite import tier
from mt_eval_harness.errors import InputError
from mt_eval_leaderboard import labels, stored
from mt_eval_leaderboard.board import Board
from mt_eval_leaderboard.judge import Judge, row_count
from mt_eval_leaderboard.submission import AGAIN, NOTES, Submission, file_name, paths, read_for

FORMAT = "mt-eval-standings/1"
_MOSTLY = 0.5
_COPY = "duplicate of an earlier run"


def standings(
    board: Board,
    folder: Path,
    judge: Judge | None,
    other_version: bool,
    warn: Callable[[str], None],
) -> dict[str, Any]:
    """What `--json` prints and the site shows. Without a judge, the stored rows are believed.

    With `other_version`, the judge counts differently than the board did when it stored them.
    """
    compare_rows([], list(board.metrics))  # a missing plugin is no fault of any submission
    found: list[tuple[Submission, dict[str, Any]]] = []
    renamed: list[tuple[Submission, dict[str, Any]]] = []
    left_out = []
    for path in paths(folder):
        try:
            submission = _checked(path, board, judge, warn, other_version)
            pair = submission, _run(submission, path, board)
            (found if path.name == file_name(submission) else renamed).append(pair)
        except InputError as error:
            warn(f"Left out: {error}")
            left_out.append(labels.label(path.name))
    # Nothing that a file merely claims, such as its time or run id, may bear on another's place.
    # Of files with the same outputs, the one that `submit` named for them has the place.
    found += renamed
    made = Counter(run["submitter"].casefold() for _, run in found)
    seen = set()
    for submission, run in found:
        is_copy = submission.outputs_hash in seen
        run["unranked"] = why_unranked(submission) or (_COPY if is_copy else None)
        run["submitter_entries"] = made[run["submitter"].casefold()]
        seen.add(submission.outputs_hash)
    ranked = [pair for pair in found if not pair[1]["unranked"]]
    tested = compare_rows([s.result.rows for s, _ in ranked], list(board.metrics))
    for (_, run), test in zip(ranked, tested, strict=True):
        best = run["scores"]["composite"]
        run["rank"] = 1 + sum(other["scores"]["composite"] > best for _, other in ranked)
        run["rank_range"] = test["ranks"]["composite"]
    by_time = sorted((run for _, run in found), key=lambda run: run["submitted"], reverse=True)
    names = {run["submitter"].casefold(): run["submitter"] for run in by_time}
    return {
        "format": FORMAT,
        "title": board.title,
        "corpus": stored.plain(board.corpus),
        "metrics": {key: stored.plain(metric) for key, metric in board.metrics.items()},
        "resources": {role: stored.plain(file) for role, file in board.resources.items()},
        "checked": judge is not None,
        "other_version": other_version,
        "left_out": left_out,
        "submitters": {names[name]: number for name, number in made.most_common()},
        "runs": sorted(
            (run for _, run in found),
            key=lambda run: (bool(run["unranked"]), -run["scores"]["composite"]),
        ),
    }


def _checked(
    path: Path, board: Board, judge: Judge | None, warn: Callable[[str], None], other_version: bool
) -> Submission:
    submission = read_for(board, path)
    if judge:
        judge.check(submission, path)
    if judge and board.is_open:
        result = judge.result(submission.outputs or ())
        if not _alike(result, submission.result):
            why = "differ under this version" if other_version else "do not follow from its outputs"
            warn(f"The figures in {path} {why}, so they were not used.")
            submission = attrs.evolve(submission, result=result)
    shapes = {key: list(map(len, rows)) for key, rows in submission.result.rows.items()}
    if shapes != {key: [m.width] * row_count(board) for key, m in board.metrics.items()}:
        raise InputError(f"{path} does not have the rows of this board's metrics. {AGAIN}")
    return submission


def _alike(one: object, other: object) -> bool:
    """Equal but for rounding, which differs between machines."""

    def rounded(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: rounded(part) for key, part in value.items()}
        if isinstance(value, list):
            return list(map(rounded, value))
        return round(value, 6) if isinstance(value, float) else value

    return bool(one == other or rounded(stored.plain(one)) == rounded(stored.plain(other)))


def _run(submission: Submission, path: Path, board: Board) -> dict[str, Any]:
    claims, result = labels.cleaned(submission.claims), submission.result
    (alone,) = compare_rows([result.rows], list(board.metrics))
    if None in alone["scores"].values() or not 0 <= alone["scores"]["composite"] <= 1 + 1e-9:
        raise InputError(f"{path} has rows that give no score. Delete it, and submit it again.")
    return stored.plain(claims) | {
        "rank": None,
        "rank_range": None,
        "scores": alone["scores"] | {"quality_tier": tier(alone["scores"]["composite"])},
        "intervals": alone["intervals"],
        "chance": {"composite": result.chance, "above_chance": result.above_chance},
        "errors": result.errors,
        "notes": [{"code": code, "message": NOTES[code]} for code in notes(submission)],
        "submitted": labels.time(submission.submitted),
        "file": labels.label(path.name),
    }


def notes(submission: Submission) -> list[str]:
    codes = {*submission.claims.notes, *submission.result.notes}
    if submission.result.copied_source > _MOSTLY:
        codes.discard("copied-source")  # it is the reason for being unranked
    return [code for code in NOTES if code in codes]


def why_unranked(submission: Submission) -> str | None:
    if submission.result.copied_source > _MOSTLY:
        return "mostly copies the source"
    if submission.result.above_chance is False:
        return "not above chance"
    return None
