"""The recipes that the user's files and the installed plugins allow, each as a cell."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.corpus import read_corpus
from mt_eval_harness.errors import InputError
from mt_eval_harness.installation import offered
from mt_eval_harness.logs import RunLog
from mt_eval_harness.runner import ConfigReader
from mt_eval_harness.terminal import warn
from mt_eval_suite.cells import CAP, Cell
from mt_eval_suite.trying.recipes import FLOOR, RECIPES

Table = dict[str, Any]
"""Settings, under the keys of a config file."""

_FOLDS = 5
_TRAINING = ("train", "train-reference-file", "folds")
_GATE = "fst-gate"


@attrs.frozen
class Recipe:
    cell: Cell
    table: Table
    """All that its run is given, but for where it writes and what it may spend."""
    is_ours: bool = False
    """If one of ours cannot run, the fault is in what the user gave."""

    @property
    def name(self) -> str:
        return self.cell.system


class Choices:
    """`common` is what the user gave for every run."""

    def __init__(
        self, common: Table, models: Sequence[str], output_dir: Path, max_cost: float | None
    ) -> None:
        self._common = {key: value for key, value in common.items() if key not in _TRAINING}
        self._models, self._output_dir, self._max_cost = models, output_dir, max_cost
        self._reader = ConfigReader(Path())
        config = self._recipe(FLOOR, {"method": FLOOR}).cell.config
        reading = {f.name: getattr(config, f.name) for f in attrs.fields(type(config))}
        corpus = read_corpus(reading.pop("corpus_path"), **reading)
        if not any(entry.references for entry in corpus.entries):
            raise InputError(f"{corpus.id} has no translations to judge recipes by. Give some.")
        training = {key: common[key] for key in _TRAINING if key in common}
        self._given: Table = {
            "training": training or ({} if corpus.train else {"folds": _FOLDS}),
            "dictionary": bool(config.dictionary),
            "source_locale": corpus.source_locale,
            "target_locale": corpus.target_locale,
        }

    def first_round(self) -> list[Recipe]:
        recipes = [recipe for model in (None, *self._models) for recipe in self._offers(model)]
        for name, advice in self._reader.unused.items():
            if advice:
                raise InputError(f"--set: nothing is called '{name}'. {advice}")
        return recipes

    def _offers(self, model: str | None) -> Iterator[Recipe]:
        for name, offer in offered("recipes").items():
            try:
                table = offer({**self._given, "model": model})
                own = table if table is None or not model else {"model": model, **table}
                if own is not None and not _lacks_a_plugin(_name(name, model), own):
                    yield attrs.evolve(self._recipe(name, own), is_ours=name in RECIPES)
            except Exception as error:  # a plugin's code
                if name in RECIPES:
                    raise
                warn(f"The recipe {_name(name, model)} is left out: {error}")

    def through_the_gate(self, recipe: Recipe) -> Recipe:
        stages = [*recipe.table.get("with", ()), _GATE]
        own = {key: value for key, value in recipe.table.items() if key not in self._common}
        return self._recipe(
            f"{recipe.cell.config.condition}+gate",
            {**self._given["training"], **own, "with": stages},
        )

    def _recipe(self, name: str, own: Mapping[str, Any]) -> Recipe:
        """What the user has set wins over the recipe's own options."""
        options = {
            key: value for key, value in own.items() if key not in self._common or "." not in key
        }
        table = {**options, "condition": name}
        cap = {} if self._max_cost is None else {CAP: self._max_cost}
        common = self._reader.read({**self._common, **cap}, "The command line")
        (config,) = self._reader.configs([common], [self._reader.read(table, f"The recipe {name}")])
        config = attrs.evolve(config, output_dir=self._output_dir)
        return Recipe(Cell("", _name(name, config.model), config, bool(cap)), self._common | table)


def name_of(log: RunLog) -> str:
    return _name(log.condition, log.config.model)


def _name(label: str, model: str | None) -> str:
    return f"{label} ({model})" if model else label


def _lacks_a_plugin(name: str, table: Table) -> bool:
    wanted = [("methods", table.get("method")), *(("stages", own) for own in table.get("with", ()))]
    if absent := [
        own for kind, own in wanted if own and ":" not in own and own not in offered(kind)
    ]:
        warn(f"The recipe {name} is left out, since {absent[0]} is not installed.")
    return bool(absent)
