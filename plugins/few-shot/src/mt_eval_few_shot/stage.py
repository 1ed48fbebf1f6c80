"""Show the inner method fixed and retrieved examples."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import attrs

from mt_eval_harness.config import RunConfig
from mt_eval_harness.context import Context
from mt_eval_harness.corpus import Entry
from mt_eval_harness.errors import InputError
from mt_eval_harness.hints import Hint, with_hints, with_note
from mt_eval_harness.options import option
from mt_eval_harness.text import match_key

if TYPE_CHECKING:
    from mt_eval_few_shot.retrieval import Index

Pair = tuple[str, str]


@attrs.frozen
class _Options:
    k: int | None = option(
        None,
        "the most examples to retrieve for an entry; by default 5, or 0 with "
        "`examples` and no training text",
        minimum=0,
    )
    examples: Path | None = option(None, "a corpus file of examples that every entry is shown")


class FewShot:
    """Shows the model training examples that together cover each entry's words."""

    sends_to = ()
    Options = _Options

    def __init__(self, inner: Any, options: _Options, context: Context) -> None:
        self._inner = inner
        has_pool = context.config.train or context.config.folds
        usual = 0 if options.examples and not has_pool else 5
        self._k = usual if options.k is None else options.k
        self._indexes: dict[tuple[str, ...], Index] = context.shared.setdefault(__name__, {})
        if not self._k and not options.examples:
            raise InputError(
                "few-shot.k is 0 and there are no fixed examples, so there is nothing to show. "
                "Raise k, or add --set few-shot.examples=FILE."
            )
        self._fixed = _pairs(context.training_pairs(options.examples)) if options.examples else []
        pool = _pairs(context.training_pairs()) if self._k else []
        # One translation of each source is enough, and a fixed one is already shown.
        taken = {match_key(source) for source, _ in self._fixed}
        firsts: dict[str, Pair] = {}
        for pair in pool:
            firsts.setdefault(match_key(pair[0]), pair)
        self._pool = [pair for key, pair in firsts.items() if key not in taken]
        if not self._fixed and not self._pool:
            raise InputError(
                "few-shot has no examples left to show. Give pairs from outside the evaluation set."
            )

    async def __aenter__(self) -> Self:
        from mt_eval_few_shot.retrieval import Index

        sources = tuple(source for source, _ in self._pool)
        if sources not in self._indexes:
            self._indexes[sources] = Index(sources)
        self._index = self._indexes[sources]
        return self

    async def __aexit__(self, *_: object) -> None:
        return None

    def run_details(self) -> dict[str, int]:
        return {"fixed_examples": len(self._fixed), "retrievable_examples": len(self._pool)}

    async def translate(
        self, entries: Sequence[Mapping[str, Any]], config: RunConfig
    ) -> list[dict[str, Any]]:
        hinted, records = [], []
        for entry in entries:
            chosen = self._index.choose(entry["source"], self._k) if self._pool else []
            pairs = [self._pool[choice.position] for choice in chosen]
            hinted.append(with_hints(entry, *map(_hint, self._fixed + pairs)))
            retrieved = [
                {"source": source, "target": target, "covers": choice.covers}
                for (source, target), choice in zip(pairs, chosen, strict=True)
            ]
            records.append({"fixed": len(self._fixed), "retrieved": retrieved})
        results = await self._inner.translate(hinted, config)
        return [
            with_note(result, "few-shot", record)
            for result, record in zip(results, records, strict=True)
        ]


def _pairs(entries: Iterable[Entry]) -> list[Pair]:
    pairs = ((e.source, next(filter(str.strip, e.references), "")) for e in entries)
    return [(source, target) for source, target in pairs if source.strip() and target]


def _hint(pair: Pair) -> Hint:
    source, target = pair
    return Hint("example", f"{source} → {target}", {"source": source, "target": target})
