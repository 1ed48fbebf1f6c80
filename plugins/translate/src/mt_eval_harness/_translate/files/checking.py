"""What a person should read first in a translation, which has no reference to be scored by."""

from collections.abc import Sequence
from typing import NamedTuple

import attrs

from mt_eval_harness._log.model import RunLog
from mt_eval_harness._pipeline.inputs import Inputs
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._translate.files.work import Translation
from mt_eval_harness._translate.strings.document import Passage
from mt_eval_harness._translate.strings.tokens import gaps, tokens
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError, Unavailable
from mt_eval_harness.morphology import Analyser
from mt_eval_harness.text import nfc, pattern, short_list, words

Done = Sequence[tuple[Passage, Translation]]


class Doubt(NamedTuple):
    passage: Passage
    detail: str = ""


def find_analyser(log: RunLog, config: RunConfig) -> Analyser | str:
    """The run's own, even if only its metrics used it; or else why there is none."""
    inputs = Inputs(Session(), config, attrs.evolve(log.to_corpus(), entries=()))
    try:
        return inputs.analyser("translate")
    except (Unavailable, InputError) as reason:
        return str(reason)


def doubts(done: Done, analyser: Analyser | None) -> dict[str, list[Doubt]]:
    """By what is wrong with them."""
    changed, unchanged, empty = [], [], []
    for passage, outcome in done:
        source = _prose(passage.text)
        if not any(map(str.isalpha, source)):
            continue
        if not outcome.text.strip():
            empty.append(Doubt(passage))
        elif _words(source) == _words(_prose(outcome.text)):
            unchanged.append(Doubt(passage))
        else:
            changed.append((passage, outcome))
    found = {
        "Words that the analyser rejects": _rejected(changed, analyser) if analyser else [],
        "Came back unchanged": unchanged,
        "Came back empty": empty,
        "Words that were taken for a placeholder": [
            Doubt(passage) for passage, _ in done if _hides_words(passage.text)
        ],
        "Adjusted after translating": [
            Doubt(p, "; ".join(outcome.notes)) for p, outcome in done if outcome.notes
        ],
    }
    return {what: listed for what, listed in found.items() if listed}


def _rejected(done: Done, analyser: Analyser) -> list[Doubt]:
    """Those with the most first. Numbers, and names that the source has, are passed over."""
    found = []
    analysed = analyser.analyse([_prose(outcome.text) for _, outcome in done])
    for (passage, _), own in zip(done, analysed, strict=True):
        names = {word for word in words(_prose(passage.text))[1:] if not word.islower()}
        wrong = [w.text for w in own if not w.accepted and any(map(str.isalpha, w.text))]
        if listed := [word for word in dict.fromkeys(wrong) if word not in names]:
            found.append((len(listed), Doubt(passage, short_list(listed, 8))))
    return [doubt for _, doubt in sorted(found, key=lambda pair: -pair[0])]


def _hides_words(text: str) -> bool:
    """As "<None>" and "{no name yet}" do."""
    is_label = pattern(r"\s*<\p{L}{3,}>\s*").fullmatch(text)
    words_in_braces = pattern(r"\{\p{L}++(?: \p{L}++)++\}")
    return bool(is_label) or any(words_in_braces.fullmatch(token.text) for token in tokens(text))


def _prose(text: str) -> str:
    return nfc(" ".join(gaps(text, tokens(text))))


def _words(text: str) -> list[str]:
    """A method that only adds a capital or a full stop has changed nothing."""
    return [word[:1].lower() + word[1:] for word in words(text)]
