"""A reviewer's work as their page holds it: what it posts, saves as a file, and starts from."""

from collections.abc import Iterator
from typing import Any

import attrs

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import structure
from mt_eval_harness.text import nfc, pattern
from mt_eval_review.notices import another_review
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
class Screen:
    """What it leaves out stays as it is, since that may have been answered on another phone."""

    screen: int
    at: int
    ratings: dict[str, dict[str, Any]]
    """By the outputs' codes: `meaning`, `fluency` and `text`. Null or "" takes one back."""
    text: str | None = None
    skipped: bool | None = None
    not_my_dialect: bool | None = None
    private: bool | None = None


@attrs.frozen
class Message:
    format: str
    review: str
    reviewer: str
    consent: Consent | None
    withdrawn: int
    """The last withdrawal that the page knew of. All else in the message came after it."""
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
    if pattern("[\ud800-\udfff]").search(text):
        raise InputError(f"{where}: a correction holds half of a character. Type it again.")
    return nfc(text).replace("\0", "").strip() or None


def receive(store: Store, plan: Plan, message: Message, where: str) -> Reviewer:
    """Record it, and give the reviewer as they then are.

    Phones' clocks differ, so work outlives a withdrawal only if its page knew of that withdrawal.
    """

    def reviewer() -> Reviewer:
        return reviewer_of(store, message.reviewer, where)

    answers = answers_in(message, plan, where)
    store.withdraw(reviewer(), message.withdrawn)
    if message.withdrawn == reviewer().withdrawn_at:
        if consent := message.consent:
            store.consent(reviewer(), consent.training, consent.credit, consent.at)
        if not reviewer().has_withdrawn:
            store.record(answers)
    return reviewer()


def answers_in(message: Message, plan: Plan, where: str) -> list[Answer]:
    return [
        answer
        for number, screen in enumerate(message.answers, 1)
        for answer in _answers(plan, message.reviewer, screen, f"{where}, answer {number}")
    ]


def _answers(plan: Plan, reviewer: str, screen: Screen, where: str) -> Iterator[Answer]:
    codes = plan.shuffled(reviewer, screen.screen) if 0 <= screen.screen < len(plan.screens) else {}
    if not codes or screen.ratings.keys() - codes:
        raise InputError(f"{where} is about a translation that this review lacks. {_ADVICE}")

    def answer(output: int, question: str, value: Any) -> Answer:
        return Answer(reviewer, screen.screen, output, question, value, screen.at)

    if screen.text is not None:
        yield answer(WHOLE, "text", checked_text(screen.text, where))
    for mark in MARKS:
        if (is_on := getattr(screen, mark)) is not None:
            yield answer(WHOLE, mark, is_on or None)
    for code, rating in screen.ratings.items():
        for question, value in rating.items():
            if question == "text" and isinstance(value, str | None):
                yield answer(codes[code], question, checked_text(value or "", where))
            elif question not in SCORES:
                raise InputError(f"{where}: {question!r:.20} cannot be {value!r:.20}. {_ADVICE}")
            elif value is None or (type(value) is int and SCALE[0] <= value <= SCALE[1]):
                yield answer(codes[code], question, value)
            else:
                raise InputError(f"{where}: {question} is {value!r:.20}, off the scale of 1 to 5.")


def work_of(store: Store, plan: Plan, reviewer: Reviewer) -> dict[str, Any]:
    """What the review has from them, but for scores that the page's buttons cannot show."""
    screens: dict[int, dict[str, Any]] = {}
    for answer in store.answers(reviewer):
        own = screens.setdefault(answer.screen, {"screen": answer.screen, "at": 0, "ratings": {}})
        own["at"], value = max(own["at"], answer.at), answer.value
        if answer.question in MARKS:
            value = bool(value)
        elif answer.question == "text":
            value = value or ""
        elif value is not None:
            if (answer.low, answer.high) != SCALE or value not in range(1, 6):
                continue
            value = int(value)
        if answer.output == WHOLE:
            own[answer.question] = value
        else:
            codes = plan.shuffled(reviewer.id, answer.screen)
            code = next(code for code, output in codes.items() if output == answer.output)
            own["ratings"].setdefault(code, {})[answer.question] = value
    for own in screens.values():
        own["ratings"] = dict(sorted(own["ratings"].items()))  # the runs' order must not show
    choices = reviewer.allows_training, reviewer.wants_credit
    consent = Consent(bool(choices[0]), bool(choices[1]), reviewer.consent_at)
    return {
        "format": FORMAT,
        "review": plan.id,
        "reviewer": reviewer.id,
        "consent": attrs.asdict(consent) if None not in choices else None,
        "withdrawn": reviewer.withdrawn_at,
        "answers": list(screens.values()),
    }
