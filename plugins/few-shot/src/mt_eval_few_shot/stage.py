"""Show the inner method fixed and retrieved examples."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import attrs

from mt_eval_harness.config import RunConfig
from mt_eval_harness.context import Context
from mt_eval_harness.corpus import Entry
from mt_eval_harness.errors import InputError
from mt_eval_harness.hints import Hint, material, with_hints, with_note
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
    whole: bool = option(False, "show a model all the training pairs in every request")


class FewShot:
    """Shows the model training examples that together cover each entry's words."""

    sends_to = ()
    Options = _Options

    def __init__(self, inner: Any, options: _Options, context: Context) -> None:
        from mt_eval_lemmas.grammar import Grammar

        self._inner = inner
        has_pool = context.config.train or context.config.folds
        usual = 0 if options.examples and not (has_pool or options.whole) else 5
        self._k = usual if options.k is None else options.k
        self._grammar = Grammar(context.source)
        self._indexes: dict[object, Index] = context.shared.setdefault(__name__, {})
        if not (self._k or options.examples or options.whole):
            raise InputError(
                "few-shot.k is 0 and there are no fixed examples, so there is nothing to show. "
                "Raise k, or add --set few-shot.examples=FILE."
            )
        self._fixed = _pairs(context.training_pairs(options.examples)) if options.examples else []
        pool = _pairs(context.training_pairs()) if self._k or options.whole else []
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
        # Every translation of a source is shown, in the order of the files.
        everything = list(dict.fromkeys([*self._fixed, *pool])) if options.whole else []
        self._places = {pair: place for place, pair in enumerate(everything)}
        self._lines = list(map(_line, everything))
        self._material = [material("example", self._lines)] if everything else []

    async def __aenter__(self) -> Self:
        from mt_eval_few_shot.retrieval import Index

        sources = tuple(source for source, _ in self._pool)
        if (key := (sources, self._grammar.signature)) not in self._indexes:
            self._indexes[key] = Index(sources, self._grammar)
        self._index = self._indexes[key]
        return self

    async def __aexit__(self, *_: object) -> None:
        return None

    def fingerprint(self) -> dict[str, str | None]:
        return {"lemmas": self._grammar.signature}

    def run_details(self) -> dict[str, Any]:
        counts = {"fixed_examples": len(self._fixed), "retrievable_examples": len(self._pool)}
        return {**counts, "material": self._lines} if self._lines else counts

    async def translate(
        self, entries: Sequence[Mapping[str, Any]], config: RunConfig
    ) -> list[dict[str, Any]]:
        hinted, records = [], []
        for entry in entries:
            chosen = self._index.choose(entry["source"], self._k) if self._pool else []
            pairs = [self._pool[choice.position] for choice in chosen]
            hinted.append(with_hints(entry, *self._material, *map(self._hint, self._fixed + pairs)))
            retrieved = [
                {"source": source, "target": target, "covers": choice.covers}
                for (source, target), choice in zip(pairs, chosen, strict=True)
            ]
            record = {"fixed": len(self._fixed), "retrieved": retrieved}
            records.append({"whole": len(self._lines)} if self._lines else record)
        results = await self._inner.translate(hinted, config)
        return [
            with_note(result, "few-shot", record)
            for result, record in zip(results, records, strict=True)
        ]

    def _hint(self, pair: Pair) -> Hint:
        place = {"line": self._places[pair]} if self._places else {}
        return Hint("example", _line(pair), {"source": pair[0], "target": pair[1], **place})


def _line(pair: Pair) -> str:
    return " → ".join(pair)


def _pairs(entries: Iterable[Entry]) -> list[Pair]:
    pairs = ((e.source, next(filter(str.strip, e.references), "")) for e in entries)
    return [(source, target) for source, target in pairs if source.strip() and target]
