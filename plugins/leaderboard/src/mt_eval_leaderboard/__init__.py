"""A leaderboard in a folder: the commands `leaderboard` and `submit`."""

from typing import Any

from mt_eval_harness.hooks import hookimpl
from mt_eval_leaderboard.commands import leaderboard, submit


@hookimpl
def mt_eval_commands() -> dict[str, Any]:
    return {"leaderboard": leaderboard, "submit": submit}
