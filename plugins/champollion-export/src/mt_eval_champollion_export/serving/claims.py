"""What the server says of its pipeline. Clients decide from this what they may publish."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import attrs

from mt_eval_harness.errors import InputError
from mt_eval_harness.language import language_code
from mt_eval_harness.logs import Layer
from mt_eval_harness.rebuilding import BaseTranslator
from mt_eval_harness.sharing import is_loopback

Record = Mapping[str, Any]
Destinations = Mapping[str, list[str] | None]

# These draw on nothing but the resources in the log and the models that they call.
_ACCOUNTED_FOR = {
    *("learned-lexicon", "llm-openrouter"),
    *("dictionary-boost", "few-shot", "fst-gate", "refine", "rules"),
}
_CHECKS = {
    "dictionary-boost": "required dictionary terms are looked for; output without them is returned",
    "refine": "a model verifies revisions; first drafts are not checked",
    "rules": "any spans that the rules protect must be in the output",
}
_NO_GATE = "none: no stage is known to check the output, but its placeholders must be whole"


def check_stays_here(sends_to: Destinations) -> None:
    for name, places in sends_to.items():
        if places is None:
            problem = "does not say where it sends text (with `sends_to`)"
        elif away := [place for place in places if not is_loopback(place)]:
            problem = f"sends text to {', '.join(away)}"
        else:
            continue
        raise InputError(
            f"{name} {problem}. Clients take a local server to keep their text on this machine, "
            "and to cost nothing. To serve it all the same, give --allow-hosted."
        )


@attrs.frozen(kw_only=True)
class Claims:
    source: str | None
    target: str | None
    locales: tuple[str | None, str | None]
    """As the run or the config spells them."""
    method: str
    model: str | None
    gates: tuple[str, ...]
    local_only: bool | None
    why: str

    @classmethod
    def of(cls, translator: BaseTranslator) -> Self:
        (source, target), layers = translator.locales, translator.layers
        local_only, why = _restriction(layers, translator.resources, translator.sends_to)
        return cls(
            source=source and language_code(source),
            target=target and language_code(target),
            locales=(source, target),
            method=" + ".join(layer.name for layer in layers),
            model=translator.model,
            gates=tuple(f"{s.name}: {check}" for s in layers[1:] if (check := _check(s))),
            local_only=local_only,
            why=why,
        )

    @property
    def pair(self) -> str:
        return f"{self.source or 'und'}→{self.target or 'und'}"

    @property
    def meta(self) -> dict[str, Any]:
        return {
            "method": self.method,
            **({"model": self.model} if self.model else {}),
            "output_gates": list(self.gates),
            "output_local_only": self.local_only,
        }

    @property
    def health(self) -> dict[str, Any]:
        return self.meta | {
            "status": "ok",
            "pair": self.pair,
            "output_gates": ". ".join(self.gates) or _NO_GATE,
            "output_local_only_why": self.why,
            "accepts_instructions": False,
        }


def _is_known(layer: Layer) -> bool:
    """A user's own class may have any name, but comes from no distribution."""
    return layer.name in _ACCOUNTED_FOR and bool(layer.distribution)


def _check(stage: Layer) -> str | None:
    if not _is_known(stage):
        return None
    if stage.name != "fst-gate":
        return _CHECKS.get(stage.name)
    options = stage.options
    source = "an analyser" + (" or the training text" if options.get("trust_train") else "")
    fate = "withheld" if options.get("on_failure") == "withhold" else "still returned"
    return f"words, but not their meaning, are checked against {source}; what fails is {fate}"


def _restriction(
    layers: Sequence[Layer], resources: Sequence[Record], sends_to: Destinations
) -> tuple[bool | None, str]:
    if roles := [resource["role"] for resource in resources if resource["sharing"] == "local-only"]:
        return True, f"The output may repeat local-only data: {', '.join(roles)}."
    for layer in layers:
        name = layer.name
        # A server on this machine may hold a fine-tuned model.
        if not _is_known(layer) or any(map(is_loopback, sends_to.get(name) or ())):
            return None, f"What {name} draws on, or its model was trained on, is not known."
    return False, "No resource that the pipeline uses is marked local-only."
