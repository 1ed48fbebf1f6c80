"""What the replies of a run say of how they were made, whether new, cached or resumed."""

from collections.abc import Callable, Mapping
from typing import Any

from mt_eval_harness.text import counted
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
        self._origins: dict[str, set[tuple[str | None, str | None]]] = {}
        self._changes: dict[str, Changes] = {}
        self._shortened = 0
        self.unchecked = 0
        """Ollama's replies that were cached when nothing looked for a cut prompt."""

    def add(self, model: str, metadata: Mapping[str, Any]) -> None:
        self._origins.setdefault(model, set()).add(
            (metadata.get("model"), metadata.get("provider"))
        )
        if changes := metadata.get("adapted"):
            self._changes.setdefault(model, {}).update(changes)
        self._shortened += "examples_left_out" in metadata

    @property
    def details(self) -> dict[str, Any]:
        providers = {provider for found in self._origins.values() for _, provider in found}
        return {"providers": sorted(filter(None, providers)), "adapted": self._changes}

    def went_without(self, parameter: str) -> bool:
        return any(parameter in changes for changes in self._changes.values())

    def warn(self, warn: Callable[[str, str], None]) -> None:
        for model, origins in self._origins.items():
            answered, served = (
                sorted(set(filter(None, side))) for side in zip(*origins, strict=True)
            )
            if len(served) > 1:
                warn(
                    "providers",
                    f"{model} was served by several providers ({', '.join(served)}), whose output "
                    "can differ. Each entry's metadata names its own. See the option `provider`.",
                )
            asked = model.partition(":")[0]
            if len(answered) > 1 or (answered and not answered[0].startswith(asked)):
                warn("other-model", f"{model} was asked for, and {', '.join(answered)} answered.")
        for model, changes in self._changes.items():
            for name, effect in _WITHOUT.items():
                if changes.get(name, name) is None:
                    warn("parameter", f"{model} does not take `{name}`. {effect}")
        if self._shortened:
            warn(
                "examples-left-out",
                f"The model's context had no room for all the examples of "
                f"{counted(self._shortened, 'entry')}, so the last ones were left out. Each one's "
                f"metadata says how many. With a larger context, give {_AFRESH} to ask again.",
            )
        if self.unchecked:
            warn(
                "unchecked-cache",
                f"An earlier mt-eval cached {counted(self.unchecked, 'reply')} without checking "
                f"that Ollama had read the whole prompt. Give {_AFRESH} to ask again.",
            )
