"""What a person should read first in a translation, which has no reference to be scored by."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from mt_eval_harness._translate.files.marks import key, prose
from mt_eval_harness._translate.files.work import Translation
from mt_eval_harness._translate.memory.drafts import Draft
from mt_eval_harness._translate.strings.document import Passage
from mt_eval_harness._translate.strings.tokens import hidden_text, letters_outside, tokens
from mt_eval_harness.text import pattern, short_list, words

Done = Sequence[tuple[Passage, Translation]]


_HEADINGS = {
    "unknown": "Source words that none of your files has, to ask a speaker for",
    "untranslated": "Words left in the source language",
    "guessed": "Source words whose translation the method guessed",
    "dropped": "Source words that the method dropped",
    "unattested": "Output words that none of your files has",
}


class Doubt(NamedTuple):
    passage: Passage
    detail: str = ""


def doubts(done: Done) -> dict[str, list[Doubt]]:
    """By what is wrong with them."""
    unchanged, empty = [], []
    for passage, outcome in done:
        source = prose(passage.text)
        is_approved = outcome.drafts and all(draft.is_done for draft in outcome.drafts)
        if is_approved or not any(map(str.isalpha, source)):
            continue
        if not outcome.text.strip():
            empty.append(Doubt(passage))
        elif _words(source) == _words(prose(outcome.text)):
            unchanged.append(Doubt(passage))
    found = {
        "Words that the analyser rejects": _rejected(done),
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


def _rejected(done: Done) -> list[Doubt]:
    """Those with the most first."""
    found = [
        (passage, dict.fromkeys(w for d in outcome.drafts for w in d.marks.get("rejected", ())))
        for passage, outcome in done
    ]
    found.sort(key=lambda pair: -len(pair[1]))
    return [Doubt(passage, short_list(list(own), 8)) for passage, own in found if own]


def doubtful_words(drafts: Sequence[Draft]) -> dict[str, list[tuple[str, int]]]:
    """By what is doubtful about them, the commonest first."""
    found = {}
    for kind, heading in _HEADINGS.items():
        own = [word for draft in drafts for word in draft.marks.get(kind, ())]
        spelt = {key(word): word for word in sorted(own)}  # in lower case, if it ever is
        if counts := Counter(map(key, own)).most_common():
            found[heading] = [(spelt[word], count) for word, count in counts]
    return found


def _hides_words(text: str) -> bool:
    """As "<None>" and "{no name yet}" do."""
    is_label = pattern(r"\s*<\p{L}{3,}>\s*").fullmatch(text)
    words_in_braces = pattern(r"\{\p{L}++(?: \p{L}++)++\}")
    return bool(is_label) or any(words_in_braces.fullmatch(token.text) for token in tokens(text))


def _words(text: str) -> list[str]:
    """A method that only adds a capital or a full stop has changed nothing."""
    return [word[:1].lower() + word[1:] for word in words(text)]


def is_code(passage: Passage) -> bool:
    found = tokens(passage.text)
    return not (letters_outside(passage.text, found) or hidden_text(found))
