"""Send dictionary terms as hints, and retry entries that lack a required one."""

from collections.abc import Sequence
from typing import Any

import attrs

from mt_eval_dictionary_boost.checking import Checker
from mt_eval_dictionary_boost.matching import Match, Matcher
from mt_eval_harness.context import Context
from mt_eval_harness.hints import Hint, draft, with_hints, with_note
from mt_eval_harness.options import option

NAME = "dictionary-boost"
SHORTEST = 0.5  # of the first attempt: a retry may not trade the sentence for its terms

Record = dict[str, Any]


@attrs.define
class _Job:
    """An entry with its term hints, and the best attempt at it so far."""

    entry: Record
    matches: list[Match]
    first: Record
    best: Record
    missing: list[Match]
    retries: int = 0
    stopped: str | None = None


class DictionaryBoost:
    """Tells the method how --dictionary translates the words of each source."""

    sends_to = ()

    @attrs.frozen
    class Options:
        require_all: bool = option(False, "treat every term as required")
        retries: int = option(
            2, "further tries when a required term is missing", minimum=0, maximum=10
        )

    def __init__(self, inner: Any, options: Options, context: Context) -> None:
        self.inner, self._options = inner, options
        self._matcher = Matcher.of(context)
        checks = options.require_all or any(term.required for term in context.dictionary())
        self._checker = Checker(context) if checks else None

    async def translate(self, entries: list[Record], config: object) -> list[Record]:
        found = [self._matcher.find(entry["source"]) for entry in entries]
        hinted = [with_hints(e, *map(self._hint, m)) for e, m in zip(entries, found, strict=True)]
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

    def _required(self, match: Match) -> bool:
        return match.kind != "part" and (match.term.required or self._options.require_all)

    def _hint(self, match: Match) -> Hint:
        required = self._required(match)
        text = f"{_gloss(match)} (required)" if required else _gloss(match)
        return Hint("term", text, match.data(required))

    def _missing(self, matches: Sequence[Match], result: Record) -> list[Match]:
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
        record: Record = {"terms": [self._hint(match).text for match in job.matches]}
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


def _gloss(match: Match) -> str:
    where = {
        "exact": "",
        "inflected": f' (if "{match.source}" is a form of it)',
        "part": " (perhaps part of a longer word)",
    }
    return f"{match.term.source}{where[match.kind]} = {' | '.join(match.term.targets)}"


def _retry(job: _Job) -> Record:
    # The number makes each retry a new request, which no cache answers with the last reply.
    text = (
        f"Retry {job.retries + 1}. The draft lacks required terms. Translate the whole source, "
        f"with one translation of each, inflected: {'; '.join(map(_gloss, job.missing))}"
    )
    return with_hints(
        job.entry,
        draft(job.best["predicted"]),
        Hint("feedback", text, {"missing_terms": [match.data(True) for match in job.missing]}),
    )
