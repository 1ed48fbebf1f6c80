"""The stage: send back the entries that have words which the analyser rejects."""

import json
import threading
from collections import Counter
from typing import Any, Literal

import attrs

from mt_eval_fst_gate.attempts import Attempt, objection
from mt_eval_fst_gate.near import NearForms
from mt_eval_fst_gate.source import CAPITAL_NOUNS, Source, key
from mt_eval_harness.context import Context
from mt_eval_harness.errors import InputError
from mt_eval_harness.hints import Hint, draft, with_hints, with_note
from mt_eval_harness.language import Spelling
from mt_eval_harness.options import option
from mt_eval_harness.text import nfc, words

NAME = "fst-gate"
_MOST_SEARCHED = 30  # an output with more rejected words than this is not a matter of spelling

Record = dict[str, Any]


@attrs.define
class _Case:
    """One entry on its way through the gate."""

    entry: Record
    source: Source
    result: Record
    first: Attempt
    best: Attempt
    last: Attempt
    history: list[Record]
    kept: int = 0
    near: dict[str, list[str]] = attrs.Factory(dict)
    stuck: bool = False


class FstGate:
    """Retries entries with words that the analyser rejects, naming valid near forms."""

    sends_to = ()
    scores_before = True

    @attrs.frozen
    class Options:
        retries: int = option(2, "further tries when a word is rejected", minimum=0, maximum=10)
        suggestions: int = option(3, "the most near forms for one word", minimum=0, maximum=10)
        trust_train: bool = option(False, "also pass the words of the translations in --train")
        on_failure: Literal["keep", "withhold"] = option(
            "keep", "keep and mark an entry that still fails, or withhold it as an error"
        )

    def __init__(self, inner: Any, options: Options, context: Context) -> None:
        self.inner, self._options = inner, options
        self._analyser = context.analyser()
        if getattr(self._analyser, "accepts_nonsense", False):
            raise InputError(
                "The analyser accepts random strings of letters, so fst-gate would pass anything. "
                "Give a strict analyser with --fst, not a guesser."
            )
        spelling = context.target.spelling if context.target else Spelling()
        self._near = NearForms(self._analyser, spelling, options.suggestions)
        pairs = context.training_pairs() if options.trust_train else []
        texts = (text for pair in pairs for text in pair.references)
        self._trusted = {key(word) for text in texts for word in words(text, spelling.letters)}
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
        cases = {
            at: self._open(entry, result)
            for at, (entry, result) in enumerate(zip(entries, results, strict=True))
            if not result["error"]
        }
        for _ in range(self._options.retries):
            if not (failing := [c for c in cases.values() if not (c.best.passes or c.stuck)]):
                break
            await self._in_thread(self._suggest, failing)
            again = [with_hints(case.entry, *_hints(case)) for case in failing]
            for case, result in zip(
                failing, await self.inner.translate(again, config), strict=True
            ):
                self._weigh(case, result)
        return [self._close(cases[at]) if at in cases else r for at, r in enumerate(results)]

    def _check(self, text: str, source: Source) -> Attempt:
        return Attempt.of(text, self._analyser.analyse([text])[0], source, self._trusted)

    def _open(self, entry: Record, result: Record) -> _Case:
        terms = [
            target
            for hint in entry.get("hints", ())
            if hint.kind == "term" and hint.data.get("required")
            for target in hint.data.get("targets") or ()
            if isinstance(target, str)
        ]
        source = Source(entry["source"], terms, capital_nouns=self._capital_nouns)
        first = self._check(result["predicted"], source)
        return _Case(entry, source, result, first, first, first, [_noted(first)])

    def _suggest(self, cases: list[_Case]) -> None:
        asked = []
        for case in cases:
            for at, word in enumerate(case.last.rejected):
                if word.text not in case.near:
                    case.near[word.text] = []
                    # A source word with a capital may be a name, which a near form would spoil.
                    if at < _MOST_SEARCHED and nfc(word.text) not in case.source.openers:
                        asked.append((case, word))
        with self._searching:
            found = self._near.of([(word, case.last.text) for case, word in asked])
        for (case, word), forms in zip(asked, found, strict=True):
            case.near[word.text] = forms

    def _weigh(self, case: _Case, result: Record) -> None:
        if result["error"]:
            case.history.append({"error": result["error"]})
            case.stuck = True
            return
        case.last = retry = self._check(result["predicted"], case.source)
        # The same answer twice: a further retry would only cost money.
        case.stuck = any(retry.text == earlier["text"] for earlier in case.history)
        case.history.append(_noted(retry))
        if reason := objection(retry, case.first, case.source, case.near):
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
            record |= {"rejected": rejected, "near_forms": case.near}
            record |= {"attempts": case.history, "kept": case.kept + 1}
        if result["predicted"] != case.first.text:
            record["before"] = case.first.text
        return with_note(result, NAME, record)


def _noted(attempt: Attempt) -> Record:
    return {"text": attempt.text, "rejected": list(dict.fromkeys(w.text for w in attempt.rejected))}


def _hints(case: _Case) -> tuple[Hint, Hint]:
    # The number makes each retry's prompt new, so that a cache does not replay the last answer.
    lines = [f"Revision {len(case.history)}."]
    if reason := case.history[-1].get("refused"):
        lines.append(f"Your last revision was refused because it {reason}.")
    if case.best.empty:
        lines.append("The draft has no words. Translate the whole source.")
    if case.near:
        lines.append("The target language's analyser rejects these words:")
        for word, forms in case.near.items():
            close = f" (valid near forms: {', '.join(map(_quoted, forms))})" if forms else ""
            lines.append(f"- {_quoted(word)}{close}")
        lines.append(
            "Correct or replace each one, with a near form only if its meaning fits. "
            "Keep names and the rest of the draft. Leave nothing out and add nothing."
        )
    return (draft(case.best.text), Hint("feedback", "\n".join(lines), {"rejected": case.near}))


def _quoted(word: str) -> str:
    return json.dumps(word, ensure_ascii=False)
