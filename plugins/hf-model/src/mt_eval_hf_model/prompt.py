"""What is put around a source, and the file that keeps it beside a fine-tuned model."""

import json
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Self

import attrs

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_json, write_text

FILE = "mt-eval-prompt.json"
_FORMAT = "mt-eval-prompt/1"

T5 = "translate {source_language} to {target_language}: {source}"
PLAIN = "{hints}{source_language}: {source}\n{target_language}:"
CHAT = (
    "{hints}Translate this from {source_language} into {target_language}. "
    "Reply with the translation only.\n\n{source}"
)


@attrs.frozen(kw_only=True)
class Prompt:
    """An empty field is worked out from the model and the run."""

    template: str = ""
    source_code: str = ""
    target_code: str = ""
    languages: str = ""
    """The pair that the model was trained on, such as `spa-azz`."""
    letters: str = ""
    """Those of the translations that it was trained on."""

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        if not (path := folder / FILE).exists():
            return None
        data = read_json(path)
        if (
            not isinstance(data, dict)
            or data.pop("format", None) != _FORMAT
            or not data.keys() <= attrs.fields_dict(cls).keys()
            or not all(isinstance(value, str) for value in data.values())
        ):
            raise InputError(
                f'{path} must hold "format": "{_FORMAT}" and texts under any of '
                f"{', '.join(attrs.fields_dict(cls))}. Correct it, or delete it."
            )
        return cls(**data)

    def save(self, folder: Path) -> None:
        data = {"format": _FORMAT} | attrs.asdict(self)
        write_text(folder / FILE, json.dumps(data, ensure_ascii=False, indent=2) + "\n")


def fill(template: str, values: Mapping[str, str]) -> str:
    """In one pass, so that braces in a value, and any others in the template, stay as they are."""
    return re.sub(r"\{(\w+)\}", lambda found: values.get(found[1], found[0]), template)
