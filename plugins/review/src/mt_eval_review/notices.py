"""What the organiser is told of a file of any kind."""

from pathlib import Path

from mt_eval_harness.errors import InputError
from mt_eval_review.store import Reviewer


def another_review(where: str) -> InputError:
    return InputError(f"{where} is from another review. Import it into that review's folder.")


def the_page_itself(path: Path) -> InputError:
    return InputError(
        f"{path} is the page itself, which holds none of the answers. Ask the reviewer to open it, "
        "save their answers as a file there, and send that file."
    )


def withdrawal(names: str) -> str:
    return (
        f"{names} withdrew, and the review holds none of their work. Delete the files that they "
        "sent, and write again any corrections, reports and exports that were made from it."
    )


def from_before_withdrawal(where: str, reviewer: Reviewer) -> str:
    return (
        f"Left out {where}, since its pack is from before {reviewer.name} last withdrew. To take "
        "part again, they need a new pack. To withdraw again, use `mt-eval review withdraw`."
    )


def doubtful_consent(where: str, reviewer: Reviewer, question: str) -> str:
    return (
        f"{where} differs from an answer that {reviewer.name} gave about {question}, and it is not "
        "sure which is the later. The answer stands as no. For a yes, send them a new pack."
    )
