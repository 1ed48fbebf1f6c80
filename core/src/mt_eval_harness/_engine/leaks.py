"""Keeping the evaluation set out of what a method learns from or is told."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import attrs

from mt_eval_harness._corpora import overlap
from mt_eval_harness._corpora.corpus import Entry
from mt_eval_harness._engine.session import Session
from mt_eval_harness._engine.warnings import Warnings
from mt_eval_harness._log.model import Resource
from mt_eval_harness.errors import InputError
from mt_eval_harness.text import counted, short_list


@attrs.frozen
class Leaks:
    session: Session
    evaluation: tuple[Entry, ...]
    allow: bool
    dropped_before: Mapping[str, Sequence[int]] | None = None
    """When a run is rebuilt: the rows that it left out, by role, which are left out again."""

    def rows(
        self, pairs: Sequence[Entry], resource: Resource, glossary: bool, warnings: Warnings
    ) -> list[int]:
        """The positions of the pairs to drop."""
        if self.dropped_before is not None:
            leaks = list(self.dropped_before.get(resource.role, ()))
        else:
            key = "leaks", resource.role, resource.hash, len(pairs), self.evaluation
            leaks, words = self.session.once(key, lambda: self._find(pairs, glossary))
            _report_words(resource, words, warnings)
        if leaks:
            whole = counted(len(pairs), "term" if glossary else "pair")
            warnings.add(
                "train-overlap",
                f"Dropped {len(leaks):,} of {whole} in {resource.name} that overlap the evaluation "
                "set.",
            )
        return leaks

    def _find(self, pairs: Sequence[Entry], glossary: bool) -> tuple[list[int], list[Entry]]:
        """The pairs to drop, and the one-word entries that a glossary is allowed to hold."""
        if not glossary:
            return overlap.leaked(pairs, self.evaluation), []
        sentences, words = overlap.by_length(self.evaluation)
        leaks, answered = overlap.leaked_terms(pairs, sentences), overlap.listed(pairs, words)
        if not self._is_most(answered):
            return leaks, answered
        answers = set(map(id, overlap.listed(answered, pairs)))
        return sorted({*leaks, *(n for n, pair in enumerate(pairs) if id(pair) in answers)}), []

    def _is_most(self, answered: Sequence[Entry]) -> bool:
        """A few words of a corpus are in any dictionary. With most, looking up is all it takes."""
        return 2 * len(answered) > sum(any(entry.references) for entry in self.evaluation)

    def check_text(self, text: str, file: Path, resource: Resource, warnings: Warnings) -> None:
        if self.dropped_before is not None:
            return
        sentences, words = overlap.quoted(text, self.evaluation)
        if self._is_most(words):
            sentences, words = sentences + words, []
        _report_words(resource, words, warnings)
        if not sentences:
            return
        ids = short_list([entry.id for entry in sentences])
        problem = f"quotes the references of {counted(len(sentences), 'entry')} (id {ids})"
        if not self.allow:
            raise InputError(
                f"{file} {problem}, so the scores would be too high. Take those sentences out, or "
                "give --allow-leak to run anyway and have the log say so."
            )
        warnings.add("leak", f"{resource.name} {problem}, so these scores are too high.")


def _report_words(resource: Resource, entries: Sequence[Entry], warnings: Warnings) -> None:
    if entries:
        warnings.add(
            "dictionary-overlap",
            f"{resource.name} holds the answer to {counted(len(entries), 'one-word entry')} "
            f"(id {short_list([entry.id for entry in entries])}), which was left in.",
        )
