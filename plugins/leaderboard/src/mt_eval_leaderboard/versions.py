"""A board under other versions of its metrics' libraries than those it was created with."""

from collections.abc import Callable, Iterator
from pathlib import Path

from mt_eval_harness.errors import InputError
from mt_eval_leaderboard import probe
from mt_eval_leaderboard.judge import Judge
from mt_eval_leaderboard.submission import paths, read_for


class CountsDifferently(InputError):
    """The installed version is not known to give the figures that the board's version gave."""


def check_versions(judge: Judge, folder: Path, warn: Callable[[str], None]) -> None:
    """Accept another version that counts as the pinned one did, and say so."""
    board = judge.board
    if release := (judge.corpus.reading or {}).get("earlier"):
        warn(
            f"This board keeps its corpus as {release} read it, which may be wrong in places. Its "
            "scores stay comparable with each other. For scores on the text as it is read today, "
            "create a new board."
        )
    log = judge.scored([entry.references[0] for entry in judge.corpus.entries])
    here = log.signatures
    keys = [key for key, metric in board.metrics.items() if here[key] != metric.signature]
    if not keys:
        return
    try:
        verdicts = probe.check(board, folder, keys, log, judge.files)
    except InputError as damage:
        raise CountsDifferently(f"Another version of {keys[0]} is installed. {damage}") from None
    for key in keys:
        if key in verdicts:
            problem = None if verdicts[key] else "counts a test text differently"
        elif board.is_open:
            problem = next(_unlike_stored(judge, folder, key), None)
        else:
            problem = "cannot be tested, since the board stores no outputs and no probe for it"
        if problem:
            raise CountsDifferently(
                f"The installed version of {key} {problem}.\n"
                f"  board: {board.metrics[key].signature}\n  here:  {here[key]}\n"
                "Install the version that the board was created with, or create a new board."
            )
    labels = ", ".join(board.metrics[key].label for key in keys)
    warn(
        f"Another version is installed for {labels}. It counts as the board's version did on a "
        "test text, so it is used."
    )


def _unlike_stored(judge: Judge, folder: Path, key: str) -> Iterator[str]:
    for path in paths(folder):
        try:
            submission = read_for(judge.board, path)
            rows = judge.result(submission.outputs or ()).rows[key]
        except InputError:  # `leaderboard` reports damaged files
            continue
        was = submission.result.rows.get(key, [])
        if len(was) != len(rows) or not all(map(probe.alike, was, rows)):
            yield f"gives other figures than {path} holds (delete that file if it was forged)"
