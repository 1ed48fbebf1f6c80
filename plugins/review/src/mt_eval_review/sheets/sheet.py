"""What a sheet holds, whether it is a page or a workbook."""

import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import attrs

from mt_eval_harness.config import Sharing
from mt_eval_harness.files import hash_value
from mt_eval_harness.language import html_attributes
from mt_eval_harness.memory import Approval, Contribution, Draft, Drafts
from mt_eval_harness.placeholders import protect
from mt_eval_harness.text import tidy
from mt_eval_review.letters import special_letters
from mt_eval_review.messages import checked_text
from mt_eval_review.wording import with_language


@attrs.frozen(kw_only=True)
class About:
    """It comes back with the answers, so that those need no other file."""

    id: str
    name: str
    made: int
    """In milliseconds since 1970."""
    source_language: str | None
    target_language: str | None
    sharing: Sharing

    def contribution(self, **values: Any) -> Contribution:
        languages = self.source_language, self.target_language
        origin = tidy(f"sheet {self.id} {self.name}")
        return Contribution(origin=origin, languages=languages, sharing=self.sharing, **values)


@attrs.frozen(kw_only=True)
class Line:
    number: int
    source: str
    draft: str
    is_done: bool
    styled: list[list[str]]
    marks: list[list[str]] = attrs.Factory(list)
    """Each kind of doubt, in the sheet's wording, with its words."""
    sign: str = ""
    """A placeholder of the source's, if it has any."""

    def verdict(
        self, correction: str, is_approved: bool | None, at: int, place: str, file: Path
    ) -> Approval | str:
        """What is to be learnt, or else why nothing is."""
        text = checked_text(correction, f"{file}, {place}") or (self.draft if is_approved else "")
        if self.is_done and tidy(text) in ("", tidy(self.draft)) and is_approved is not False:
            return "that came from the memory"
        if self.is_done and not text:
            return (
                "marked wrong, but still answered from the memory until corrected or deleted there"
            )
        if not text:
            return "marked wrong, with no correction" if is_approved is False else "skipped"
        styled = [(own[0], own[-1]) for own in self.styled if own]
        return Approval(
            place=place, source=self.source, text=text, draft=self.draft, styled=styled, at=at
        )


@attrs.frozen(kw_only=True)
class Sheet:
    about: About
    words: Mapping[str, Any]
    source_side: Mapping[str, str]
    target_side: Mapping[str, str]
    letters: list[str]
    lines: list[Line]

    @classmethod
    def of(cls, drafts: Drafts, words: Mapping[str, Any]) -> Self:
        own = drafts.sentences
        targets = [*drafts.known, *(draft.text for draft in own)]
        target_side = html_attributes(drafts.target_locale, targets)
        # The same drafts give the same id, so a phone keeps her answers if the page is sent again.
        id_ = hash_value([[d.source, d.text, d.is_done] for d in own])[:12]
        return cls(
            about=About(
                id=id_,
                name=drafts.name,
                made=time.time_ns() // 1_000_000,
                source_language=drafts.source_locale,
                target_language=drafts.target_locale,
                sharing=drafts.sharing,
            ),
            words=with_language(words, drafts.target_name, target_side["lang"]),
            source_side=html_attributes(drafts.source_locale, [draft.source for draft in own]),
            target_side=target_side,
            letters=special_letters(targets),
            lines=[_line(number, draft, words) for number, draft in enumerate(own)],
        )


def _line(number: int, draft: Draft, words: Mapping[str, Any]) -> Line:
    spans = protect(draft.source).spans
    signs = (draft.source[span.start : span.end] for span in spans if span.kind == "placeholder")
    return Line(
        number=number,
        source=draft.source,
        draft=draft.text,
        is_done=draft.is_done,
        styled=list(map(list, draft.styled)),
        marks=[
            [words[f"doubt_{k}"], ", ".join(dict.fromkeys(own))] for k, own in draft.marks.items()
        ],
        sign=next((sign for sign in signs if len(sign) < 30), ""),
    )


def sorted_out(verdicts: Mapping[str, Approval | str]) -> dict[str, Any]:
    """By place, as the `approvals` and the `left` of a contribution."""
    return {
        "approvals": [own for own in verdicts.values() if isinstance(own, Approval)],
        "left": [(own, place) for place, own in verdicts.items() if isinstance(own, str)],
    }
