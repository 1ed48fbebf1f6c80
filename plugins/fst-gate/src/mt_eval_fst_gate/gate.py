"""The stage: send back the entries that have words which the analyser rejects."""

import json
import threading
from collections import Counter
from typing import TYPE_CHECKING, Any, Literal

import attrs

from mt_eval_fst_gate.source import CAPITAL_NOUNS, Source
from mt_eval_harness.context import Context
from mt_eval_harness.errors import InputError
from mt_eval_harness.hints import Hint, draft, with_hints, with_note
from mt_eval_harness.language import Spelling
from mt_eval_harness.options import option

if TYPE_CHECKING:
    from mt_eval_fst_gate.attempts import Attempt
    from mt_eval_fst_gate.near import NearForm


NAME = "fst-gate"

Record = dict[str, Any]


@attrs.define
class _Case:
    """One entry on its way through the gate."""

    entry: Record
    source: Source
    result: Record
    first: "Attempt"
    best: "Attempt"
    history: list[Record]
    kept: int = 0
    stuck: bool = False


class FstGate:
    """Retries entries with words that the analyser rejects, naming valid near forms."""

    sends_to = ()
    scores_before = True

    @attrs.frozen
    class Options:
        retries: int = option(2, "further tries when a word is rejected", minimum=0, maximum=10)
        suggestions: int = option(3, "the most near forms for one word", minimum=0, maximum=10)
        trust_train: bool = option(
            True, "pass the words that the training text or the dictionary has"
        )
        on_failure: Literal["keep", "withhold"] = option(
            "keep", "keep and mark an entry that still fails, or withhold it as an error"
        )

    def __init__(self, inner: Any, options: Options, context: Context) -> None:
        from mt_eval_fst_gate.attested import Attested
        from mt_eval_fst_gate.judging import Judge

        self.inner, self._options = inner, options
        self._analyser = context.analyser()
        if getattr(self._analyser, "accepts_nonsense", False):
            raise InputError(
                "The analyser accepts random strings of letters, so fst-gate would pass anything. "
                "Give a strict analyser with --fst, not a guesser."
            )
        spelling = context.target.spelling if context.target else Spelling()
        attested = Attested(context, self._analyser, options.trust_train)
        self._judge = Judge(self._analyser, spelling, attested, options.suggestions)
        self._capital_nouns = bool(context.source and context.source.code in CAPITAL_NOUNS)
        import asyncio  # slow to import, and every command loads this module

        self._searching, self._in_thread = threading.Lock(), asyncio.to_thread
        self._counts = Counter(dict.fromkeys(["passed", "repaired", "failed", "withheld"], 0))

    def fingerprint(self) -> Record:
        return {"analyser": self._analyser.signature}

    def run_details(self) -> Record:
        return dict(self._counts)

    async def translate(self, entries: list[Record], config: object) -> list[Record]:
        results: list[Record] = await self.inner.translate(entries, config)
        good = {at: result for at, result in enumerate(results) if not result["error"]}
        sources = [self._source(entries[at]) for at in good]
        firsts = await self._judged(list(good.values()), sources)
        cases = {
            at: _Case(entries[at], source, good[at], first, first, [_noted(first)])
            for at, source, first in zip(good, sources, firsts, strict=True)
        }
        for _ in range(self._options.retries):
            if not (failing := [c for c in cases.values() if not (c.best.passes or c.stuck)]):
                break
            again = [with_hints(case.entry, *_hints(case)) for case in failing]
            retried = await self.inner.translate(again, config)
            attempts = await self._judged(retried, [case.source for case in failing])
            for case, result, attempt in zip(failing, retried, attempts, strict=True):
                self._weigh(case, result, attempt)
        return [self._close(cases[at]) if at in cases else r for at, r in enumerate(results)]

    async def _judged(self, results: list[Record], sources: list[Source]) -> "list[Attempt]":
        """In a thread, since the search for near forms is slow."""

        def judge() -> "list[Attempt]":
            with self._searching:
                return self._judge.attempts(
                    [(r["predicted"], s) for r, s in zip(results, sources, strict=True)]
                )

        return await self._in_thread(judge)

    def _source(self, entry: Record) -> Source:
        terms = [
            target
            for hint in entry.get("hints", ())
            if hint.kind == "term" and hint.data.get("required")
            for target in hint.data.get("targets") or ()
            if isinstance(target, str)
        ]
        return Source(entry["source"], terms, capital_nouns=self._capital_nouns)

    def _weigh(self, case: _Case, result: Record, retry: "Attempt") -> None:
        from mt_eval_fst_gate.attempts import objection

        if result["error"]:
            case.history.append({"error": result["error"]})
            case.stuck = True
            return
        # The same answer twice: a further retry would only cost money.
        case.stuck = any(retry.text == earlier["text"] for earlier in case.history)
        case.history.append(_noted(retry))
        if reason := objection(retry, case.first, case.source):
            case.history[-1]["refused"] = reason
        elif retry.faults < case.best.faults:
            case.best, case.result, case.kept = retry, result, len(case.history) - 1

    def _close(self, case: _Case) -> Record:
        result, rejected = dict(case.result), _noted(case.best)["rejected"]
        if case.best.passes:
            status = "repaired" if case.kept else "passed"
        elif self._options.on_failure == "keep":
            status = "failed"
        else:
            status = "withheld"
            why = f"the analyser rejects {', '.join(rejected)}" if rejected else "it has no words"
            result |= {"predicted": "", "error": f"Withheld by fst-gate: {why}."}
        self._counts.update({status: 1, "retries": len(case.history) - 1})
        record: Record = {"status": status}
        if status != "passed":
            record |= {"rejected": rejected, "near_forms": _forms(case.first) | _forms(case.best)}
            record |= {"attempts": case.history, "kept": case.kept + 1}
        if result["predicted"] != case.first.text:
            record["before"] = case.first.text
        return with_note(result, NAME, record)


def _noted(attempt: "Attempt") -> Record:
    return {"text": attempt.text, "rejected": list(dict.fromkeys(w.text for w in attempt.rejected))}


def _hints(case: _Case) -> tuple[Hint, Hint]:
    # The number makes each retry's prompt new, so that a cache does not replay the last answer.
    lines = [f"Revision {len(case.history)}."]
    if reason := case.history[-1].get("refused"):
        lines.append(f"Your last revision was refused because it {reason}.")
    if case.best.empty:
        lines.append("The draft has no words. Translate the whole source.")
    if case.best.near:
        lines.append("The target language's analyser rejects these words of the draft:")
        for word, forms in case.best.near.items():
            close = f". Valid near forms: {'; '.join(map(_described, forms))}" if forms else ""
            lines.append(f"- {_quoted(word)}{close}")
        lines.append(
            "Mend each one that is wrong, with a near form only if its meaning and grammar fit. "
            "The analyser lacks some words, so keep one that you know to be right. Keep the names, "
            "and all of the meaning."
        )
    feedback = Hint("feedback", "\n".join(lines), {"rejected": _forms(case.best)})
    return draft(case.best.text), feedback


def _forms(attempt: "Attempt") -> dict[str, list[str]]:
    return {word: [form.text for form in forms] for word, forms in attempt.near.items()}


def _described(form: "NearForm") -> str:
    """A spell checker has no lemmas or tags to give."""
    reading = " ".join([form.lemma, *form.tags]) if form.tags or form.lemma != form.text else ""
    about = ", ".join(filter(None, [reading, *(f"'{gloss}'" for gloss in form.glosses)]))
    return f"{_quoted(form.text)} ({about})" if about else _quoted(form.text)


def _quoted(word: str) -> str:
    return json.dumps(word, ensure_ascii=False)
