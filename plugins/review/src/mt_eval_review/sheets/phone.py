"""A sheet as a page, and the file of answers that the page saves."""

from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import structure
from mt_eval_harness.memory import Contribution
from mt_eval_review.messages import Consent
from mt_eval_review.sheets.sheet import About, Line, Sheet, sorted_out
from mt_eval_review.store import checked_name

FORMAT = "mt-eval-sheet-answers/1"
_ADVICE = "Ask her to save the file again."


def data_of(sheet: Sheet) -> dict[str, Any]:
    """As the page's scripts take it."""
    work = {"format": FORMAT, "review": sheet.about.id, "reviewer": "sheet"}
    return {
        "name": "",
        "sheet": attrs.asdict(sheet.about),
        "made": sheet.about.made,
        "words": sheet.words,
        "source_side": sheet.source_side,
        "target_side": sheet.target_side,
        "letters": sheet.letters,
        "screens": list(map(attrs.asdict, sheet.lines)),
        "work": work | {"consent": None, "withdrawn": 0, "answers": []},
    }


@attrs.frozen
class _Answer:
    screen: int
    at: int
    text: str = ""
    approved: bool = False
    skipped: bool = False


@attrs.frozen
class _Message:
    name: str
    consent: Consent | None
    withdrawn: int
    answers: list[_Answer]
    sheet: About
    sentences: list[Line]


def read(data: Any, path: Path) -> Contribution:
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InputError(
            f"{path} is not of the format {FORMAT}. If a newer mt-eval made its page, upgrade."
        )
    message = structure(data, _Message, path, _ADVICE)
    lines, verdicts = {line.number: line for line in message.sentences}, {}
    for answer in sorted(message.answers, key=lambda own: own.screen):
        if not (line := lines.get(answer.screen)):
            raise InputError(f"{path} has an answer, but not its sentence. {_ADVICE}")
        place, at = f"sentence {answer.screen + 1}", max(answer.at, message.sheet.made)
        text, is_approved = ("", None) if answer.skipped else (answer.text, answer.approved or None)
        verdicts[place] = line.verdict(text, is_approved, at, place, path)
    consent = message.consent
    return message.sheet.contribution(
        file=str(path),
        by=checked_name(message.name) if message.name.strip() else None,
        may_train=consent.training if consent else None,
        may_credit=consent.credit if consent else None,
        consent_place="its first screen",
        begun=max(message.sheet.made, message.withdrawn + 1),
        withdrawn=message.withdrawn,
        **sorted_out(verdicts),
    )
