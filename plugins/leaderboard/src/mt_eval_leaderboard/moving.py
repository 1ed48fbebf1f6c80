"""Moving a board that ranks by the composite over to the lead."""

from collections.abc import Callable, Sequence
from pathlib import Path

import attrs

from mt_eval_harness.errors import InputError
from mt_eval_harness.logs import RunLog
from mt_eval_harness.text import counted, short_list
from mt_eval_leaderboard import board, labels, vouching
from mt_eval_leaderboard.admitting import outputs_of
from mt_eval_leaderboard.judge import Judge
from mt_eval_leaderboard.submission import (
    FORMAT,
    Outputs,
    outputs_hash,
    write_submission,
)


def move_to_lead(
    judge: Judge, folder: Path, logs: Sequence[RunLog], warn: Callable[[str], None]
) -> None:
    """Every submission is scored again and keeps its claims. Without all outputs, none is changed.

    `logs` give the outputs that a secret board does not store.
    """
    given: dict[str, Outputs] = {}
    for log in logs:
        try:
            outputs = outputs_of(log, judge)
            given[outputs_hash(outputs)] = outputs
        except InputError as error:
            warn(str(error))
    stale, lacking = {}, []
    for path, old in judge.submissions(folder):
        if old.has_lead:
            continue
        if own := old.outputs or given.get(old.outputs_hash):
            stale[path] = old, own
        else:
            claims = labels.cleaned(old.claims)
            lacking.append(f"{claims.condition} by {claims.submitter} ({path.name})")
    if lacking:
        raise InputError(
            f"This board stores no outputs, and no log was given for "
            f"{counted(len(lacking), 'submission')}: {short_list(lacking, 20)}. Give those logs "
            "after the board's folder, or delete those submissions. Nothing was changed."
        )
    for path, (old, own) in stale.items():
        new = attrs.evolve(old, format=FORMAT, result=judge.result(own))
        write_submission(new := judge.sealed(new), path)
        vouching.sign(new, folder)
    # Last, so that a stop on the way leaves a whole board that still ranks by the composite.
    board.rank_by_lead(folder)
