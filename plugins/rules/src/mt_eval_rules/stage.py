"""Apply a rules file around the inner method."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import attrs

from mt_eval_harness.config import RunConfig
from mt_eval_harness.context import Context
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.hints import Hint, with_hints, with_note
from mt_eval_harness.options import option
from mt_eval_rules.patterns import TooSlow

if TYPE_CHECKING:
    from mt_eval_harness.placeholders import Protected
    from mt_eval_rules.rewrites import Rewritten


MOST_TIMEOUTS = 3
_MARKERS = "5232e5bcc8a6a11e8fb70d6e49d7dc0660ed42e1b77737f3b9f130571c579ecb"
"""Names the form of core's markers and the words that explain them, which a test pins."""

Result = dict[str, Any]


@attrs.frozen
class _Options:
    file: Path | None = option(None, "the TOML file of rules", flag="--rules")
    retries: int = option(2, "further tries when a protected span is lost", minimum=0, maximum=10)


@attrs.define
class _Work:
    """One entry: what the inner method is asked, and the result as it stands."""

    entry: Mapping[str, Any]
    record: dict[str, Any] = attrs.field(factory=dict)
    result: Result = attrs.field(factory=dict)
    mask: "Protected" = attrs.field(init=False)
    retry: list[Hint] = attrs.field(factory=list)

    def finished(self) -> Result:
        return with_note(self.result, "rules", self.record) | {"id": self.entry["id"]}


class Rules:
    """Whole-sentence rules, protected spans and rewrites, from a TOML file."""

    sends_to = ()
    Options = _Options

    def __init__(self, inner: Any, options: _Options, context: Context) -> None:
        from mt_eval_harness.placeholders import protect
        from mt_eval_rules import rulebook

        if options.file is None:
            raise InputError("The stage rules needs a file of rules. Give --rules FILE.toml.")
        self._inner, self._retries = inner, options.retries
        self._book = book = rulebook.read(options.file)
        # A rule is meant to match a source. It leaks only if it also gives the reference away.
        answers = [
            attrs.evolve(rule, id=n, source="" if " " in rule.source else rule.source)
            for n, rule in enumerate(book.sentences)
        ]
        cleared = context.without_leaks(answers, options.file, glossary=True)
        kept = [book.sentences[int(answer.id)] for answer in cleared]
        self._sentences = {rulebook.sentence_key(entry.source): entry for entry in kept}
        if replacements := [rule.replacement for rule in (*book.before, *book.after)]:
            context.check_text("\n".join(replacements), options.file)
        self.takes_placeholders = "placeholder" in book.finder.core_kinds or any(
            protect(rule.source).spans for rule in kept
        )
        self._counts = dict.fromkeys(("whole_sentences", "retries", "spans_lost"), 0)
        self._timeouts: list[str] = []

    def fingerprint(self) -> dict[str, str]:
        return {"markers": _MARKERS}

    def run_details(self) -> dict[str, int]:
        return self._counts

    async def translate(
        self, entries: Sequence[Mapping[str, Any]], config: RunConfig
    ) -> list[Result]:
        works = [_Work(entry) for entry in entries]
        waiting = [work for work in works if self._timed(work, None)]
        for attempt in range(self._retries + 1):
            self._counts["retries"] += len(waiting) if attempt else 0
            asked = [with_hints(work.entry, *work.retry) for work in waiting]
            replies = await self._inner.translate(asked, config)
            waiting = [
                w for w, reply in zip(waiting, replies, strict=True) if self._timed(w, reply)
            ]
        self._counts["spans_lost"] += sum("lost" in work.record for work in works)
        results = [work.finished() for work in works]
        if len(self._timeouts) >= MOST_TIMEOUTS:
            raise StopRun(self._timeouts[-1], results)
        return results

    def _timed(self, work: _Work, reply: Result | None) -> bool:
        """Take the entry's next step, and say whether it needs the inner method."""
        if len(self._timeouts) < MOST_TIMEOUTS:
            try:
                return self._prepare(work) if reply is None else self._receive(work, reply)
            except TooSlow as error:
                self._timeouts.append(str(error))
        work.result = {"error": self._timeouts[-1]}
        return False

    def _prepare(self, work: _Work) -> bool:
        from mt_eval_harness.placeholders import protect
        from mt_eval_rules import hints, rulebook
        from mt_eval_rules.rewrites import rewrite

        source, book = work.entry["source"], self._book
        if rule := self._sentences.get(rulebook.sentence_key(source)):
            self._counts["whole_sentences"] += 1
            work.record["rule"] = rule.id
            work.result = {"predicted": rule.references[0]}
            return False
        before = rewrite(source, book.finder.find(source), book.before)
        work.mask = mask = protect(before.text, before.spans)
        protected = {m.strip(): before.text[s.start : s.end] for s, m in mask.replacements.items()}
        work.record |= {"protected": protected, "rewrites": list(before.steps), "attempts": 0}
        if mask.text != source:
            if _alphanumerics(before.text) == sum(map(_alphanumerics, protected.values())):
                self._accept(work, mask.text)  # nothing is left to translate
                return False
            work.record["sent"] = mask.text
        adapted = hints.adapted(work.entry.get("hints", ()), list(before.steps.values()), mask)
        work.entry = {**work.entry, "source": mask.text, "hints": list(adapted)}
        return True

    def _receive(self, work: _Work, reply: Result) -> bool:
        work.record["attempts"] += 1
        mask = work.mask
        if reply["error"]:
            if work.result:
                work.result["error"] += f" The retry failed: {reply['error']}"
            else:
                work.result = reply
            return False
        metadata = {name: self._unmasked(own, mask) for name, own in reply["metadata"].items()}
        work.result = reply | {"metadata": metadata}
        output = reply["predicted"]
        if problem := mask.fault(output):
            work.result["error"] = f"Protected spans did not come back intact ({problem})."
            work.record["lost"] = {"problem": problem, "output": output}
            work.record["status"] = "withheld"
            work.retry = mask.feedback(output, work.record["attempts"])
            return True
        work.record.pop("lost", None)
        work.record.pop("status", None)
        self._accept(work, output)
        return False

    def _accept(self, work: _Work, output: str) -> None:
        after = self._restored(output, work.mask)
        work.record["rewrites"] += after.steps
        work.result["predicted"] = after.text

    def _restored(self, output: str, mask: "Protected") -> "Rewritten":
        from mt_eval_rules.rewrites import rewrite

        return rewrite(*mask.restore(output), self._book.after)

    def _unmasked(self, record: Any, mask: "Protected") -> Any:
        """An inner stage's `before` is scored, so it must be finished as the output is."""
        if isinstance(record, dict) and isinstance(record.get("before"), str):
            return record | {"before": self._restored(record["before"], mask).text}
        return record


def _alphanumerics(text: str) -> int:
    return sum(map(str.isalnum, text))
