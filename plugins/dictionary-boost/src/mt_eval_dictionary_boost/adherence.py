"""Terminology adherence: the share of a source's dictionary terms that the output uses."""

import hashlib
import json
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from mt_eval_harness.context import Context
from mt_eval_harness.dictionary import Term
from mt_eval_harness.metrics import Details, Segment

_LISTED = 30


class Adherence:
    """Share of the sources' dictionary terms that the output translates as listed, 0 to 1.

    A row is the terms used and the terms due. A term counts once in an entry.
    """

    label = "Terminology adherence"
    sends_to = ()

    def __init__(self, context: Context) -> None:
        terms = context.dictionary()  # most runs have none, and are then spared the imports

        from mt_eval_dictionary_boost.checking import Checker
        from mt_eval_dictionary_boost.matching import Matcher
        from mt_eval_lemmas.grammar import Grammar

        # By spelling alone, so that its figures do not change with a library's lists of lemmas.
        self._matcher = Matcher.of(context, Grammar(None))
        self._checker = Checker(context)
        content = json.dumps(sorted((t.source, sorted(t.targets)) for t in terms))
        digest = hashlib.sha256(content.encode()).hexdigest()[:16]
        self.signature = f"dictionary:{digest}|{self._matcher.signature}|{self._checker.signature}"

    def rows(self, segments: Sequence[Segment]) -> list[tuple[int, int]]:
        verdicts = [self._verdicts(s.source, s.predicted) for s in segments]
        return [(sum(found.values()), len(found)) for found in verdicts]

    @staticmethod
    def score(totals: Any) -> float:
        return float(totals[0] / totals[1]) if totals[1] else math.nan

    def details(self, segments: Sequence[Segment]) -> Details:
        verdicts = [self._verdicts(s.source, s.predicted) for s in segments]
        every = [pair for found in verdicts for pair in found.items()]
        own = [self._verdicts(s.source, text) for s in segments for text in s.references]
        rates = {
            "required": _rate([used for term, used in every if term.required]),
            "references": _rate([used for found in own for used in found.values()]),
        }
        missed = Counter(term.source for term, used in every if not used).most_common(_LISTED)
        notes = [f"{name} {rate:.2f}" for name, rate in rates.items() if rate is not None]
        return Details(
            note="; ".join([f"by {self._checker.basis}", *notes]) if every else "no term occurs",
            summary={
                **rates,
                "basis": self._checker.basis,
                "terms": len(every),
                "missed": [{"term": term, "count": count} for term, count in missed],
            },
            entries=[[[term.source, used] for term, used in found.items()] for found in verdicts],
        )

    def _verdicts(self, source: str, text: str) -> dict[Term, bool]:
        terms = [match.term for match in self._matcher.find(source) if match.kind != "part"]
        return {term: self._checker.uses(text, term) for term in terms}


def _rate(verdicts: Sequence[bool]) -> float | None:
    return sum(verdicts) / len(verdicts) if verdicts else None
