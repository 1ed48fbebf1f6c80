"""Draft, revise, and keep only the revisions that are verified."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

import attrs

from mt_eval_harness.config import RunConfig
from mt_eval_harness.context import Context
from mt_eval_harness.files import hash_value
from mt_eval_harness.hints import Hint, draft, with_hints, with_note
from mt_eval_harness.options import option
from mt_eval_refine.revisions import fault, same

Result = dict[str, Any]

_REFINE = Hint(
    "instruction",
    "Check the last draft against the source. Correct what is mistranslated, missing, added, "
    "ungrammatical or misspelt, and change nothing else. Reply with the whole corrected "
    "translation, or with the draft as it is if it is right.",
    {"step": "refine"},
)
_VERIFY = Hint(
    "instruction",
    "The two drafts are rival translations of the source. Do not improve or combine them. Decide "
    "which is more faithful to the source and more correct, and give that draft as your "
    "translation, copied exactly.",
    {"step": "verify"},
)


@attrs.frozen
class _Options:
    refine_model: str | None = option(None, "the model that revises; by default --model")
    verify_model: str | None = option(None, "the model that verifies; by default --model")
    rounds: int = option(1, "the most times to revise and verify", minimum=1, maximum=10)


@attrs.define
class _Work:
    """One entry on its way through the rounds. `kept` is the inner result that stands."""

    entry: Mapping[str, Any]
    draft: Result
    kept: Result
    rounds: list[dict[str, str]] = attrs.field(factory=list)

    @property
    def text(self) -> str:
        return str(self.kept["predicted"])

    def note(self, outcome: str, **more: str) -> None:
        self.rounds.append({"outcome": outcome, **more})

    def result(self) -> Result:
        record: dict[str, Any] = {"rounds": self.rounds}
        if self.text != self.draft["predicted"]:
            record["before"] = self.draft["predicted"]
        return with_note(self.kept, "refine", record)


class Refine:
    """Drafts, revises and verifies, each step with its own model if wanted."""

    sends_to = ()
    scores_before = True
    Options = _Options

    def __init__(self, inner: Any, options: _Options, context: Context) -> None:
        self._inner, self._options, self._context = inner, options, context
        self._outcomes: Counter[str] = Counter()
        self._failed_steps: set[str] = set()

    def fingerprint(self) -> dict[str, str]:
        return {"instructions": hash_value([_REFINE.text, _VERIFY.text])}

    def run_details(self) -> dict[str, int]:
        """How many rounds had each outcome."""
        return {name: self._outcomes[name] for name in ("kept", "unchanged", "dropped", "failed")}

    async def translate(
        self, entries: Sequence[Mapping[str, Any]], config: RunConfig
    ) -> list[Result]:
        drafts = await self._ask("draft", entries, config)
        works = [_Work(entry, draft, draft) for entry, draft in zip(entries, drafts, strict=True)]
        active = [work for work in works if not work.draft["error"]]
        for _ in range(self._options.rounds):
            # Only a changed text goes round again: the same request would get the same reply.
            active = await self._verify(await self._revise(active, config), config)
        self._outcomes.update(round_["outcome"] for work in works for round_ in work.rounds)
        return [work.result() for work in works]

    async def _revise(self, works: list[_Work], config: RunConfig) -> list[tuple[_Work, Result]]:
        """The revisions that are worth verifying."""
        asked = [with_hints(work.entry, draft(work.text), _REFINE) for work in works]
        candidates = []
        for work, reply in zip(works, await self._ask("refine", asked, config), strict=True):
            revision = reply["predicted"]
            if reply["error"]:
                work.note("failed", step="refine", reason=reply["error"])
            elif same(revision, work.text):
                work.note("unchanged")
            elif reason := fault(work.entry["source"], work.text, revision):
                work.note("dropped", revision=revision, reason=reason)
            else:
                candidates.append((work, reply))
        return candidates

    async def _verify(
        self, candidates: list[tuple[_Work, Result]], config: RunConfig
    ) -> list[_Work]:
        """Keep each revision that the verifier gives back, and return those entries."""
        asked = [_contest(work, revised["predicted"]) for work, revised in candidates]
        verdicts = await self._ask("verify", asked, config)
        improved = []
        for (work, revised), verdict in zip(candidates, verdicts, strict=True):
            revision = revised["predicted"]
            if verdict["error"]:
                work.note("failed", step="verify", revision=revision, reason=verdict["error"])
            elif same(verdict["predicted"], revision):
                work.note("kept", revision=revision)
                work.kept = revised
                improved.append(work)
            else:
                choice = "the earlier text" if same(verdict["predicted"], work.text) else "neither"
                work.note("dropped", revision=revision, reason=f"the verifier chose {choice}")
        return improved

    async def _ask(
        self, step: str, entries: Sequence[Mapping[str, Any]], config: RunConfig
    ) -> list[Result]:
        model = getattr(self._options, f"{step}_model", None) or config.model
        results: list[Result] = await self._inner.translate(
            entries, attrs.evolve(config, model=model)
        )
        error = next((result["error"] for result in results if result["error"]), None)
        if error and step != "draft" and step not in self._failed_steps:
            self._failed_steps.add(step)
            self._context.warn(
                "refine-failed",
                f"The {step} step{f' with {model}' if model else ''} failed on some or all "
                f"entries, which keep their earlier text. Check refine.{step}_model. "
                f"The first error: {error}",
            )
        return results


def _contest(work: _Work, revision: str) -> dict[str, Any]:
    """The two candidates and no other draft, in an order that does not tell which is newer."""
    hints = [hint for hint in work.entry.get("hints", ()) if hint.kind != "draft"]
    rivals = sorted((work.text, revision), key=hash_value)
    return {**work.entry, "hints": [*hints, *map(draft, rivals), _VERIFY]}
