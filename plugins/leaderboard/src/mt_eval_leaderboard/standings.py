"""The board's submissions, checked again and ranked."""

import contextlib
import shlex
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.comparison import check_installed
from mt_eval_harness.composite import WEIGHTS
from mt_eval_harness.errors import InputError
from mt_eval_harness.text import counted
from mt_eval_leaderboard import labels, ranking, stored, vouching
from mt_eval_leaderboard.board import Board
from mt_eval_leaderboard.judge import Judge
from mt_eval_leaderboard.pools import joined, joined_count, row_count
from mt_eval_leaderboard.submission import (
    AGAIN,
    NOTES,
    Result,
    Submission,
    file_name,
    paths,
    read_for,
)

FORMAT = "mt-eval-standings/1"
UNCHECKED = "its figures could not be checked here, and the owner has not vouched for them"
COPY = "duplicate of an earlier run"
_UNSAID = {
    "mostly copies the source": "copied-source",
    "adds the source to its outputs": "added-source",
}


def standings(
    board: Board,
    folder: Path,
    judge: Judge | None,
    other_version: bool,
    warn: Callable[[str], None],
    owner: str | None,
) -> dict[str, Any]:
    """What `--json` prints and the site shows. Without a judge, only what `owner` signed is ranked.

    With `other_version`, the judge counts differently than the board did when it stored them.
    """
    check_installed(board.metrics)  # a missing plugin is no fault of any submission
    found: list[tuple[Submission, dict[str, Any]]] = []
    renamed: list[tuple[Submission, dict[str, Any]]] = []
    left_out, unchecked = [], []
    for path in paths(folder):
        try:
            submission = _checked(path, board, judge, warn, other_version)
            pair = submission, _run(submission, path, board)
            if judge or vouching.is_signed(submission, folder, owner):
                (found if path.name == file_name(submission) else renamed).append(pair)
            else:
                unchecked.append(pair[1] | {"unranked": UNCHECKED})
        except InputError as error:
            warn(f"Left out: {error}")
            left_out.append(labels.label(path.name))
    # Nothing that a file merely claims, such as its time or run id, may bear on another's place.
    # Of files with the same outputs, the one that `submit` named for them has the place.
    found += renamed
    listed = [*(run for _, run in found), *unchecked]
    made = Counter(run["submitter"].casefold() for run in listed)
    distinct: dict[str, Submission] = {}
    for submission, run in found:
        if distinct.setdefault(submission.outputs_hash, submission) is not submission:
            run["unranked"] = run["unranked"] or COPY
    for run in listed:
        run["submitter_entries"] = made[run["submitter"].casefold()]
    runs = {s.outputs_hash: run for s, run in found if distinct[s.outputs_hash] is s}
    verdict = _ranked(distinct, runs, board, folder, warn)
    if unchecked:
        warn(
            f"{counted(len(unchecked), 'submission')} cannot be checked here, and so cannot be "
            "ranked. The board's owner can check and sign them, where its files are, with:\n"
            f"  mt-eval leaderboard {shlex.quote(str(folder))} --vouch"
        )
        verdict |= (
            {} if found else dict.fromkeys(["verdict", "answer"], "No run can be ranked here.")
        )
    by_time = sorted(listed, key=lambda run: run["submitted"], reverse=True)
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
        **verdict,
        "runs": sorted(
            (run for _, run in found),
            key=lambda run: (bool(run["unranked"]), -run["scores"][verdict["ranked_by"]]),
        )
        + unchecked,
    }


def _ranked(
    submissions: dict[str, Submission],
    runs: dict[str, dict[str, Any]],
    board: Board,
    folder: Path,
    warn: Callable[[str], None],
) -> dict[str, Any]:
    """Give the runs their names and places, and return the keys of the verdict."""
    if not submissions:
        rule, said = board.ranked_by, "No submissions yet."
        nothing: dict[str, Any] = {"order": [], "winner": None, "caveats": [], "pairs": []}
        return {"ranked_by": rule, "verdict": said, "answer": said, "explanations": {}, **nothing}
    if len({_length(own) for own in submissions.values()}) > 1:
        submissions = {
            key: attrs.evolve(own, result=joined(own.result, board))
            for key, own in submissions.items()
        }
    result = ranking.compared(submissions, board)
    places = ranking.places(result, {key for key, run in runs.items() if not run["unranked"]})
    for own in result["runs"]:
        runs[own["run_id"]] |= {"name": own["name"], **places.get(own["run_id"], {})}
    first = result["first_by_lead"]
    if first not in (None, result["order"][0]):
        logs = "" if board.is_open else " LOG..."
        warn(
            f"This board ranks by the composite. By the lead, which `compare` goes by, "
            f"{runs[first]['name']} would come first. Its owner can move it over with:\n"
            f"  mt-eval leaderboard {shlex.quote(str(folder))} --rank-by-lead{logs}"
        )
    return {key: result[key] for key in ("ranked_by", "verdict", "answer", "caveats")} | {
        "order": [runs[key]["run_id"] for key in result["order"]],
        "winner": result["winner"] and runs[result["winner"]]["run_id"],
        "explanations": {key: about["explanation"] for key, about in result["metrics"].items()},
        "pairs": [
            test | {side: runs[test[side]]["file"] for side in "ab"} for test in result["pairs"]
        ],
    }


def _checked(
    path: Path, board: Board, judge: Judge | None, warn: Callable[[str], None], other_version: bool
) -> Submission:
    submission = read_for(board, path)
    if judge:
        judge.check(submission, path)
    if judge and board.is_open:
        result = judge.result(submission.outputs or ())
        if not _alike(*_comparable(submission, result)):
            why = "differ under this version" if other_version else "do not follow from its outputs"
            warn(f"The figures in {path} {why}, so they were not used.")
        submission = attrs.evolve(submission, result=result)
    elif board.ranked_by == "lead" and not submission.has_lead:
        raise InputError(f"{path} is from before this board ranked by the lead. {AGAIN}")
    count = row_count(board) if _length(submission) == row_count(board) else joined_count(board)
    wanted = {key: [metric.width] * count for key, metric in board.metrics.items()}
    shapes, by_chance = (
        {key: list(map(len, own)) for key, own in rows.items()}
        for rows in (submission.result.rows, submission.result.chance_rows)
    )
    if shapes != wanted or not _fits_the_lead(submission, by_chance, wanted, board):
        raise InputError(f"{path} does not have the rows of this board's metrics. {AGAIN}")
    return submission


def _length(submission: Submission) -> int:
    return max(map(len, submission.result.rows.values()), default=0)


def vouch(judge: Judge, folder: Path, warn: Callable[[str], None]) -> int:
    """Sign each submission whose stored figures hold here, and say how many there are."""
    if not (public := vouching.public_key(folder)):
        vouching.make_key(folder)
    elif not vouching.key_file(public).exists():
        raise InputError(
            f"The owner's key is not here. Copy it to {vouching.key_file(public)}. If it is lost, "
            f"delete {folder / vouching.OWNER_FILE} and give this command again."
        )
    signed = 0
    for path in paths(folder):
        with contextlib.suppress(InputError):  # the standings report damaged files
            own = read_for(judge.board, path)
            now = _checked(path, judge.board, judge, lambda _: None, False)
            if _alike(*_comparable(own, now.result)):
                signed += vouching.sign(own, folder)
            else:
                warn(f"{path} was not signed, since its stored figures do not hold here.")
    return signed


def _fits_the_lead(
    submission: Submission, shapes: dict[str, Any], wanted: dict[str, Any], board: Board
) -> bool:
    """Only an analyser that fits poorly, or a corpus of one entry, leaves a metric out of it."""
    whole = {key: shape for key, shape in wanted.items() if key in WEIGHTS}
    may_lack = (
        board.ranked_by != "lead"
        or row_count(board) == 1
        or ("fst" in board.resources and "fst-poor-fit" in submission.result.notes)
    )
    return shapes == whole or (may_lack and all(whole.get(k) == s for k, s in shapes.items()))


def _comparable(submission: Submission, result: Result) -> tuple[object, object]:
    """Without the lead, only its rows can be held against it."""
    if not submission.has_lead:
        return submission.result.rows, result.rows
    return submission.result, result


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
    if not (figures := ranking.alone(submission, board)):
        raise InputError(f"{path} has rows that give no score. Delete it, and submit it again.")
    claims = labels.cleaned(submission.claims)
    return stored.plain(claims) | {
        "name": claims.condition,
        "rank": None,
        "rank_range": None,
        **figures,
        "chance": ranking.chance(submission),
        "errors": submission.result.errors,
        "notes": [{"code": c, "message": NOTES[c]} for c in notes(submission, figures["unranked"])],
        "submitted": labels.time(submission.submitted),
        "file": labels.label(path.name),
    }


def notes(submission: Submission, unranked: str | None) -> list[str]:
    """Less the one that is the reason for being unranked."""
    codes = {*submission.claims.notes, *submission.result.notes} - {_UNSAID.get(unranked or "")}
    codes |= {"unchecked"} if submission.claims.is_a_file else set()
    return [code for code in NOTES if code in codes]
