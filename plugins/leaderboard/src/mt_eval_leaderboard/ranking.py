"""Handing submissions to core's comparison, which ranks them and gives the verdict."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from mt_eval_harness.comparison import names_of, rank_ranges, rank_rows
from mt_eval_harness.composite import tier, tier_with_doubts
from mt_eval_leaderboard import labels, stored
from mt_eval_leaderboard.board import Board
from mt_eval_leaderboard.submission import Claims, Submission

Json = dict[str, Any]

_TOP = 1 + 1e-9


def compared(submissions: Mapping[str, Submission], board: Board) -> Json:
    """As `compare` gives it. The keys of `submissions` serve as the runs' ids."""
    claims = [labels.cleaned(submission.claims) for submission in submissions.values()]
    names = _names(claims)
    # Some submissions to a board that ranks by the composite may have no chance rows.
    is_alike = len({frozenset(s.result.chance_rows) for s in submissions.values()}) == 1
    runs = [
        {
            "run_id": run_id,
            "name": name,
            "rows": submission.result.rows,
            "chance_rows": submission.result.chance_rows if is_alike else {},
            "chance": chance(submission),
            "copied_source": submission.result.copied_source,
            "source_words": stored.plain(submission.result.source_words),
            "warnings": submission.result.notes,
        }
        for (run_id, submission), name in zip(submissions.items(), names, strict=True)
    ]
    rule = dict.fromkeys([board.ranked_by, "composite"])
    return rank_rows(runs, [*rule, *board.metrics])


def _names(claims: Sequence[Claims]) -> list[str]:
    """A file's name says little, so it goes with its submitter, as does any name that two share.

    No name has a number, which would read as a place, and change when another run is withdrawn.
    """
    runs = [(own.condition, own.model) for own in claims]
    shared = Counter(runs)
    named = [
        (f"{own.submitter}: {own.condition}", own.model)
        if own.submitter != "anonymous" and (_has_a_files_name(own) or shared[run] > 1)
        else run
        for own, run in zip(claims, runs, strict=True)
    ]
    shared = Counter(named)
    return names_of(
        [
            (f"{label} {own.fingerprint[:6]}" if shared[label, model] > 1 else label, model)
            for own, (label, model) in zip(claims, named, strict=True)
        ]
    )


def _has_a_files_name(claims: Claims) -> bool:
    return claims.is_a_file and bool(re.search(r"\.[A-Za-z]\w{0,7}$", claims.condition))


def chance(submission: Submission) -> Json:
    return {"composite": submission.result.chance, "above_chance": submission.result.above_chance}


def alone(submission: Submission, board: Board) -> Json | None:
    """Its `scores`, `intervals`, marked `tier`, and why it is `unranked`; None with no score."""
    if board.ranked_by != "lead":  # it keeps its rules, under which adding the source is ranked
        notes = [code for code in submission.result.notes if code != "added-source"]
        submission = attrs.evolve(submission, result=attrs.evolve(submission.result, notes=notes))
    (run,) = compared({"": submission}, board)["runs"]
    scores = run["scores"]
    if not scores.keys() >= {"composite", *board.metrics} or not 0 <= scores["composite"] <= _TOP:
        return None
    level = chance(submission) | {"lead": scores.get("lead")}
    marked = tier_with_doubts(scores["composite"], level, board.metrics_off)
    return {
        "scores": scores | {"quality_tier": tier(scores["composite"], level)},
        "intervals": run["intervals"],
        "tier": marked,
        "unranked": run["cannot_win"],
    }


def places(result: Json, ranked: set[str]) -> dict[str, Json]:
    """Each ranked run's `rank` and `rank_range`, among the ranked ones alone."""
    key = result["ranked_by"]
    scores = {
        run["run_id"]: run["scores"][key] for run in result["runs"] if run["run_id"] in ranked
    }
    ids = list(scores)
    clear = (
        (ids.index(test["a"]), ids.index(test["b"]), scores[test["a"]] - scores[test["b"]])
        for test in result["pairs"]
        if test["metric"] == key and test["significant"] and {test["a"], test["b"]} <= ranked
    )
    ranges = dict(zip(ids, rank_ranges(len(ids), clear), strict=True))
    return {
        run_id: {"rank": 1 + sum(s > score for s in scores.values()), "rank_range": ranges[run_id]}
        for run_id, score in scores.items()
    }
