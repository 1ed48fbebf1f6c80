"""What the replies of a run say of how they were made, whether new, cached or resumed."""

from collections.abc import Callable, Mapping
from typing import Any

from mt_eval_harness.text import counted
from mt_eval_llm_openrouter.catalogue import Model
from mt_eval_llm_openrouter.options import setting
from mt_eval_llm_openrouter.parameters import Changes

_AFRESH = setting("sample", "1")
_WITHOUT = {
    "temperature": "It used its own, so new replies may differ, whatever --temperature says.",
    "seed": "New replies may differ.",
    "reasoning": "It reasoned as much as it does by default.",
}


class Account:
    def __init__(self) -> None:
        self._answered: dict[str, set[str]] = {}
        self._providers: dict[str, set[str]] = {}
        self._changes: dict[str, Changes] = {}
        self._shortened = self._material_left_out = 0
        self.unchecked = 0
        """Ollama's replies that were cached when nothing looked for a cut prompt."""

    def add(self, asked: Model, metadata: Mapping[str, Any]) -> None:
        model, name = asked.id, metadata.get("model")
        self._answered.setdefault(model, set()).add(model if asked.answers_as(name) else str(name))
        self._providers.setdefault(model, set()).update(filter(None, [metadata.get("provider")]))
        if changes := metadata.get("adapted"):
            self._changes.setdefault(model, {}).update(changes)
        self._shortened += "examples_left_out" in metadata
        self._material_left_out = max(self._material_left_out, metadata.get("material_left_out", 0))

    @property
    def details(self) -> dict[str, Any]:
        return {
            "providers": sorted(set().union(*self._providers.values())),
            "adapted": self._changes,
        }

    def answered(self, model: str) -> str:
        """The model that answered to that name, or all those that did."""
        return " + ".join(sorted(self._answered.get(model, [model])))

    def ignored(self, model: str) -> list[str]:
        return [name for name in _WITHOUT if self._changes.get(model, {}).get(name, name) is None]

    def went_without(self, parameter: str) -> bool:
        return any(parameter in changes for changes in self._changes.values())

    def warn(self, warn: Callable[[str, str], None]) -> None:
        for model, providers in self._providers.items():
            if len(served := sorted(providers)) > 1:
                warn(
                    "providers",
                    f"{model} was served by several providers ({', '.join(served)}), whose output "
                    "can differ. Each entry's metadata names its own. See the option `provider`.",
                )
            if (answered := self.answered(model)) != model:
                warn("other-model", f"{model} was asked for, and {answered} answered.")
            for name in self.ignored(model):
                warn("parameter", f"{model} does not take `{name}`. {_WITHOUT[name]}")
        if self._shortened:
            warn(
                "examples-left-out",
                f"The model's context had no room for all the examples of "
                f"{counted(self._shortened, 'entry')}, so the last ones were left out. Each one's "
                f"metadata says how many. With a larger context, give {_AFRESH} to ask again.",
            )
        if self._material_left_out:
            warn(
                "material-left-out",
                f"The model's context had no room for {self._material_left_out:,} of the examples "
                "and terms. The others were sent with every request, and these only with the "
                "entries that they fit.",
            )
        if self.unchecked:
            warn(
                "unchecked-cache",
                f"An earlier mt-eval cached {counted(self.unchecked, 'reply')} without checking "
                f"that Ollama had read the whole prompt. Give {_AFRESH} to ask again.",
            )
