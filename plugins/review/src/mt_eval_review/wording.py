"""The words that a reviewer reads."""

import contextlib
import re
import tomllib
from collections.abc import Mapping
from importlib.resources import files
from pathlib import Path
from typing import Any

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import expanded, read_text, read_toml
from mt_eval_harness.language import language_name

BUILT_IN = "en", "es"

_SLOT = re.compile(r"\{\w*\}")


def template(name: str) -> str:
    """The text of a built-in wording or of a file, once it is known to be sound."""
    load(name)
    return _built_in(name) if name in BUILT_IN else read_text(expanded(name))


def load(name: str | Path) -> dict[str, Any]:
    """What a file leaves out is taken from the built-in wording that its `base` names."""
    if name in BUILT_IN:
        return tomllib.loads(_built_in(str(name)))
    path = expanded(name)
    if not path.exists():
        raise InputError(f"There is no wording {path}. Give --wording en, es or a TOML file.")
    own = read_toml(path)
    if (base := own.get("base", "en")) not in BUILT_IN:
        raise InputError(f'{path}: base must be "en" or "es".')
    words = load(base)
    for key, value in own.items():
        if problem := _problem(key, value, words):
            raise InputError(f"{path}: {problem}")
    return words | own


def _built_in(name: str) -> str:
    return (files("mt_eval_review") / "wordings" / f"{name}.toml").read_text("utf-8")


def _problem(key: str, value: Any, words: dict[str, Any]) -> str | None:
    if key not in words:
        return f"no text has the key '{key}'. A new review's wording.toml shows every key."
    texts = value if isinstance(value, list) else [value]
    if isinstance(words[key], list):
        if len(texts) != len(words[key]) or not all(map(_is_text, texts)):
            return f"{key} must be a list of {len(words[key])} texts, from the worst to the best."
    elif not _is_text(value):
        return f"{key} must be a text in quotes, and not an empty one."
    if key == "dir" and value not in ("ltr", "rtl"):
        return 'dir must be "ltr", or "rtl" for text that runs from right to left.'
    slots = _SLOT.findall(str(words[key]))
    if unknown := [slot for text in texts for slot in _SLOT.findall(text) if slot not in slots]:
        return f"{key} cannot hold {unknown[0]}. It may hold {' '.join(slots) or 'no braces'}."
    return None


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip())


def filled(text: str, **values: object) -> str:
    return _SLOT.sub(lambda slot: str(values.get(slot[0][1:-1], slot[0])), text)


def with_language(words: Mapping[str, Any], own_name: str | None, tag: str) -> dict[str, Any]:
    """Naming the target language as its files do, or else in the wording's own language."""
    name = own_name or _name_in(words["lang"], tag.partition("-")[0]) or words["your_language"]
    return {**words, "into": filled(words["into"], language=name)}


def _name_in(locale: str, code: str) -> str | None:
    """CLDR has names for a few hundred languages. Any other keeps that of ISO 639."""
    from babel import Locale, UnknownLocaleError

    if code == "und" or language_name(code) == code:
        return None
    with contextlib.suppress(UnknownLocaleError, ValueError):
        if (reader := Locale.parse(locale, sep="-")).language != "en" and code in reader.languages:
            return str(reader.languages[code])
    return language_name(code)


def for_a_text(words: Mapping[str, Any]) -> dict[str, Any]:
    """With the lines for correcting a text in the place of those for rating."""
    own = {
        key.removeprefix("text_"): text for key, text in words.items() if key.startswith("text_")
    }
    return {**words, **own}
