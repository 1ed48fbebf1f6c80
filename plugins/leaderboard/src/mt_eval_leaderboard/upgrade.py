"""All that this plugin knows of the boards and submissions of releases 0.1.0 and 0.2.0."""

import json
from contextlib import suppress
from importlib import resources
from typing import Any

from mt_eval_harness.files import hash_value

_FIRST_BOARD = "mt-eval-board/1"
EARLIER_BOARDS = (_FIRST_BOARD, "mt-eval-board/2")
FIRST_SUBMISSION = "mt-eval-submission/1"
LITERAL_RULES = (1,)
"""The scoring rules under which invisible signs are letters, and a repeated row is new evidence."""
_ADDED = {"metrics_off": False, "rules": 1, "conventions": [], "repeats": 0}
"""What the fields that later formats added stand for in a board without them."""
_UNPINNED = ("ranked_by", "reading")


def upgraded_board(data: dict[str, Any]) -> dict[str, Any]:
    """In memory. Whatever is damaged is left as it is, for the caller to report."""
    board = {
        **_ADDED,
        "ranked_by": "composite" if data["format"] == _FIRST_BOARD else "lead",
        **data,
    }
    with suppress(KeyError, TypeError):  # 0.1.0 does not say, but these are missing only by choice
        expected = {"chrf_plus_plus", "exact_match_rate", "semantic_score"}
        expected |= {"fst_acceptance_rate"} if "fst" in board["resources"] else set()
        board["metrics_off"] = board["metrics_off"] or not expected <= set(board["metrics"])
    return board


def pin_of(data: dict[str, Any]) -> str:
    """The same in every format, so that submissions outlast a move to the lead."""
    said = {k: v for k, v in data.items() if k not in _UNPINNED and (k, v) not in _ADDED.items()}
    return hash_value(said | {"format": _FIRST_BOARD, "title": "", "pin": ""})


def as_digested(submission: dict[str, Any]) -> dict[str, Any]:
    """One of the first format had no `chance_rows` and no `source_words`."""
    for key in ("chance_rows", "source_words") if submission["format"] == FIRST_SUBMISSION else ():
        if not submission["result"][key]:
            del submission["result"][key]
    return submission


def first_probe(tokenizers: dict[str, dict[str, str]]) -> dict[str, list[float]]:
    """A board of 0.1.0 has no probe. It gets what the string metrics counted in that release."""
    known = json.loads((resources.files(__package__) / "probe-0.1.0.json").read_bytes())
    if (name := f"bleu:{tokenizers.get('bleu', {}).get('tokenize')}") in known:
        known["bleu"] = known[name]
    return dict(known)
