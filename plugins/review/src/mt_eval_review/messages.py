"""A reviewer's work as their page holds it: what it posts, saves as a file, and starts from."""

from collections.abc import Iterator
from typing import Any

import attrs

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import structure
from mt_eval_harness.text import nfc
from mt_eval_review.plan import Plan
from mt_eval_review.store import MARKS, SCALE, SCORES, WHOLE, Answer, Reviewer, Store

FORMAT = "mt-eval-answers/1"
LONGEST_TEXT = 10_000

_LATEST = 2**52  # a browser counts exactly only up to 2**53
_ADVICE = "Ask the reviewer to save the file again."


@attrs.frozen
class Consent:
    training: bool
    credit: bool
    at: int


@attrs.frozen
class Rating:
    meaning: int | None = None
    fluency: int | None = None
    text: str = ""


@attrs.frozen
class Screen:
    screen: int
    at: int
    ratings: dict[str, Rating]
    """By the outputs' codes."""
    text: str = ""
    skipped: bool = False
    not_my_dialect: bool = False
    private: bool = False


@attrs.frozen
class Message:
    format: str
    review: str
    reviewer: str
    consent: Consent | None
    withdrawn: int
    answers: list[Screen]


def read(data: Any, plan: Plan, where: str) -> Message:
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise InputError(
            f"{where} is not of the format {FORMAT}. If a newer mt-eval made its page, upgrade."
        )
    message = structure(data, Message, where, _ADVICE)
    if message.review != plan.id:
        raise another_review(where)
    times = [message.withdrawn, message.consent.at if message.consent else 0]
    if not all(0 <= at < _LATEST for at in [*times, *(part.at for part in message.answers)]):
        raise InputError(f"{where} has a time that no clock gives. {_ADVICE}")
    return message


def another_review(where: str) -> InputError:
    return InputError(f"{where} is from another review. Import it into that review's folder.")


def reviewer_of(store: Store, id_: str, where: str) -> Reviewer:
    if not (found := store.with_id(id_)):
        raise InputError(
            f"{where} is from a reviewer whom this copy of the review does not have. Import it "
            "into the folder that their pack was made from."
        )
    return found


def checked_text(text: str, where: str) -> str | None:
    if len(text) > LONGEST_TEXT:
        raise InputError(
            f"{where}: a correction is over the limit of {LONGEST_TEXT:,} characters. Shorten it."
        )
    return nfc(text).replace("\0", "").strip() or None


def receive(store: Store, plan: Plan, message: Message, where: str) -> Reviewer:
    """Record it, and give the reviewer as they then are. Work from before a withdrawal is not."""

    def reviewer() -> Reviewer:
        return reviewer_of(store, message.reviewer, where)

    answers = [
        answer
        for number, screen in enumerate(message.answers, 1)
        for answer in _answers(plan, message.reviewer, screen, f"{where}, answer {number}")
    ]
    store.withdraw(reviewer(), message.withdrawn)
    if consent := message.consent:
        store.consent(reviewer(), consent.training, consent.credit, consent.at)
    if not (now := reviewer()).has_withdrawn:
        store.record(answer for answer in answers if answer.at > now.withdrawn_at)
    return now


def _answers(plan: Plan, reviewer: str, screen: Screen, where: str) -> Iterator[Answer]:
    codes = plan.shuffled(reviewer, screen.screen) if 0 <= screen.screen < len(plan.screens) else {}
    if not codes or screen.ratings.keys() - codes:
        raise InputError(f"{where} is about a translation that this review lacks. {_ADVICE}")

    def answer(output: int, question: str, value: Any) -> Answer:
        return Answer(reviewer, screen.screen, output, question, value, screen.at)

    yield answer(WHOLE, "text", checked_text(screen.text, where))
    yield from (answer(WHOLE, mark, getattr(screen, mark) or None) for mark in MARKS)
    for code, output in codes.items():
        rating = screen.ratings.get(code, Rating())
        yield answer(output, "text", checked_text(rating.text, where))
        for question in SCORES:
            score = getattr(rating, question)
            if score is not None and not SCALE[0] <= score <= SCALE[1]:
                raise InputError(f"{where}: {question} is {score}, off the scale of 1 to 5.")
            yield answer(output, question, score)


def work_of(store: Store, plan: Plan, reviewer: Reviewer) -> dict[str, Any]:
    """What the review has from them, but for scores that the page's buttons cannot show."""
    screens: dict[int, dict[str, Any]] = {}
    for answer in store.answers(reviewer):
        own = screens.setdefault(answer.screen, {"screen": answer.screen, "at": 0, "ratings": {}})
        own["at"], value = max(own["at"], answer.at), answer.value
        if answer.question in SCORES:
            is_button = (answer.low, answer.high) == SCALE and value in range(1, 6)
            value = int(value) if is_button else None
        if value and answer.output == WHOLE:
            own[answer.question] = True if answer.question in MARKS else value
        elif value:
            codes = plan.shuffled(reviewer.id, answer.screen)
            code = next(code for code, output in codes.items() if output == answer.output)
            own["ratings"].setdefault(code, {})[answer.question] = value
    for own in screens.values():
        own["ratings"] = dict(sorted(own["ratings"].items()))  # the runs' order must not show
    consent = Consent(
        bool(reviewer.allows_training), bool(reviewer.wants_credit), reviewer.consent_at
    )
    return {
        "format": FORMAT,
        "review": plan.id,
        "reviewer": reviewer.id,
        "consent": attrs.asdict(consent) if consent.at else None,
        "withdrawn": reviewer.withdrawn_at,
        "answers": list(screens.values()),
    }
