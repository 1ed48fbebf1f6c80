"""Send dictionary terms as hints, and retry entries that lack a required one."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import attrs

from mt_eval_dictionary_boost import wording
from mt_eval_harness.context import Context
from mt_eval_harness.files import hash_value
from mt_eval_harness.hints import Hint, draft, material, with_hints, with_note
from mt_eval_harness.options import option

if TYPE_CHECKING:
    from mt_eval_dictionary_boost.matching import Match


NAME = "dictionary-boost"
SHORTEST = 0.5  # of the first attempt: a retry may not trade the sentence for its terms

Record = dict[str, Any]


@attrs.define
class _Job:
    """An entry with its term hints, and the best attempt at it so far."""

    entry: Record
    matches: "list[Match]"
    first: Record
    best: Record
    missing: "list[Match]"
    retries: int = 0
    stopped: str | None = None


class DictionaryBoost:
    """Tells the method how --dictionary translates the words of each source."""

    sends_to = ()

    @attrs.frozen
    class Options:
        whole: bool = option(False, "show a model the whole dictionary in every request")
        require_all: bool = option(False, "treat every term as required")
        retries: int = option(
            2, "further tries when a required term is missing", minimum=0, maximum=10
        )

    def __init__(self, inner: Any, options: Options, context: Context) -> None:
        from mt_eval_dictionary_boost.checking import Checker
        from mt_eval_dictionary_boost.matching import Matcher
        from mt_eval_lemmas.grammar import Grammar

        self.inner, self._options = inner, options
        self._grammar = Grammar(context.source)
        self._matcher = Matcher.of(context, self._grammar)
        terms = context.dictionary()
        self._notes = hash_value([term.notes for term in terms])
        self._lines = (
            {t: line for t in terms if (line := wording.entry(t))} if options.whole else {}
        )
        self._places = {term: place for place, term in enumerate(self._lines)}
        self._material = [material("term", list(self._lines.values()))] if self._lines else []
        checks = options.require_all or any(term.required for term in terms)
        self._checker = Checker(context) if checks else None

    def fingerprint(self) -> Record:
        return {"lemmas": self._grammar.signature, "notes": self._notes[:16]}

    def run_details(self) -> Record:
        return {"material": list(self._lines.values())} if self._lines else {}

    async def translate(self, entries: list[Record], config: object) -> list[Record]:
        found = [self._matches(entry["source"]) for entry in entries]
        hinted = [
            with_hints(entry, *self._material, *self._hints(matches))
            for entry, matches in zip(entries, found, strict=True)
        ]
        results = await self.inner.translate(hinted, config)
        jobs = [
            _Job(entry, matches, result, result, self._missing(matches, result))
            for entry, matches, result in zip(hinted, found, results, strict=True)
        ]
        for _ in range(self._options.retries):
            if due := [j for j in jobs if j.missing and not j.first["error"] and not j.stopped]:
                again = await self.inner.translate([_retry(job) for job in due], config)
                for job, result in zip(due, again, strict=True):
                    self._weigh(job, result)
        return [self._result(job) for job in jobs]

    def _matches(self, source: str) -> "list[Match]":
        return [
            match
            for match in self._matcher.find(source)
            if wording.entry(match.term)
            and (
                self._required(match)
                or not self._grammar.is_function_word(match.term.source.lower())
            )
        ]

    def _required(self, match: "Match") -> bool:
        """Never on a guess, which takes `card` for a form of `car`."""
        is_sure = match.kind in ("exact", "lemma")
        return is_sure and (match.term.required or self._options.require_all)

    def _hints(self, matches: "Sequence[Match]") -> Iterator[Hint]:
        """One for each place. Those of one term have the same text, so a model is told it once."""
        for match in matches:
            same = [other for other in matches if other.term is match.term]
            text, data = str(wording.entry(match.term, same)), match.data(self._required(match))
            if any(map(self._required, same)):
                text += " (required)"
            elif self._material:
                data["line"] = self._places[match.term]
            yield Hint("term", text, data)

    def _missing(self, matches: "Sequence[Match]", result: Record) -> "list[Match]":
        checker, text = self._checker, result["predicted"] or ""
        return [
            m for m in matches if checker and self._required(m) and not checker.uses(text, m.term)
        ]

    def _weigh(self, job: _Job, result: Record) -> None:
        job.retries += 1
        if result["error"]:
            job.stopped = result["error"]
            return
        missing = self._missing(job.matches, result)
        is_whole = len(result["predicted"]) >= SHORTEST * len(job.first["predicted"])
        if is_whole and len(missing) < len(job.missing):
            job.best, job.missing = result, missing

    def _result(self, job: _Job) -> Record:
        told = (
            h.data["headword"] if "line" in h.data else h.text for h in self._hints(job.matches)
        )
        record: Record = {"terms": list(dict.fromkeys(told))}
        if self._checker and any(map(self._required, job.matches)) and not job.first["error"]:
            record |= {
                "checked_by": self._checker.basis,
                "missing": list(dict.fromkeys(match.term.source for match in job.missing)),
                "retries": job.retries,
            }
        if job.stopped:
            record["retry_error"] = job.stopped
        # Not `before`: the first attempt already had the hints, so it is no baseline for the stage.
        if job.best is not job.first:
            record["first_attempt"] = job.first["predicted"]
        return with_note(job.best, NAME, record)


def _retry(job: _Job) -> Record:
    # The number makes each retry a new request, which no cache answers with the last reply.
    terms = dict.fromkeys(str(wording.entry(match.term, [match])) for match in job.missing)
    text = (
        f"Retry {job.retries + 1}. The draft lacks required terms. Translate the whole source, "
        f"with one translation of each, inflected: {'; '.join(terms)}"
    )
    return with_hints(
        job.entry,
        draft(job.best["predicted"]),
        Hint("feedback", text, {"missing_terms": [match.data(True) for match in job.missing]}),
    )
