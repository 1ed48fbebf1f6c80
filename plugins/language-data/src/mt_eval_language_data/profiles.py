"""Language profiles, one TOML file each, named by the language's code."""

import glob
import importlib.util
import re
import tomllib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_text, user_folder
from mt_eval_harness.language import Language, Spelling, language_code
from mt_eval_harness.text import nfc

_SHAPE: dict[str, Any] = {
    "name": str,
    "script": str,
    "analyser": {"paths": list, "license": str, "sharing": str, "advice": str, "origin": str},
    "spelling": {
        "replace": dict,
        "analyser_may_want": dict,
        "joiner": str,
        "letters": str,
        "transliterate": str,
    },
}


def cree_syllabics(text: str) -> str:
    """Syllabics to Standard Roman Orthography; text in any other script is left alone."""
    if not re.search("[\u1400-\u167f]", text):
        return text
    from cree_sro_syllabics import syllabics2sro

    return str(syllabics2sro(text))


_TRANSLITERATORS = {"cree-syllabics": cree_syllabics}


def offered() -> dict[str, Callable[[], Language]]:
    return {name: partial(read_profile, file) for name, file in _files().items()}


def _files() -> dict[str, Path]:
    """Ours, then the user's, then the project's; a later file replaces one of the same name."""
    folders = (Path(__file__).parent, user_folder(), Path())
    files = [file for folder in folders for file in sorted((folder / "languages").glob("*.toml"))]
    return {file.stem: file for file in files}


def analyser_origin(code: str) -> str | None:
    """Where the profile says that its analyser can be had."""
    file = {language_code(name): file for name, file in _files().items()}[code]
    origin: str | None = _read(file).get("analyser", {}).get("origin")
    return origin


def analyser_folder(code: str) -> Path:
    """Looked in for every language, ahead of the profile's own paths."""
    return user_folder() / "analysers" / code


def _read(path: Path) -> dict[str, Any]:
    try:
        data = tomllib.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}. Fix it there.") from None
    _check(path, data, _SHAPE, "")
    return data


def read_profile(path: Path) -> Language:
    data = _read(path)
    analyser, spelling = data.get("analyser", {}), data.get("spelling", {})
    if "name" not in data:
        raise InputError(f'{path}: give the language a name, as in name = "Plains Cree".')
    if analyser.get("sharing") not in (None, "open", "no-training", "local-only"):
        raise InputError(f"{path}: analyser.sharing must be open, no-training or local-only.")
    if name := spelling.pop("transliterate", None):
        if name not in _TRANSLITERATORS:
            raise InputError(
                f"{path}: spelling.transliterate must be {' or '.join(_TRANSLITERATORS)}."
            )
        spelling["transliterate"] = _TRANSLITERATORS[name]
    wants = {
        nfc(letter): nfc(form) for letter, form in spelling.pop("analyser_may_want", {}).items()
    }
    code = language_code(path.stem)
    installed = f"{glob.escape(str(analyser_folder(code)))}/*"
    return Language(
        code=code,
        name=data["name"],
        script=data.get("script"),
        spelling=Spelling(**spelling, analyser_may_want=wants),
        fst=(installed, *filter(None, (_pattern(path, p) for p in analyser.get("paths", ())))),
        fst_license=analyser.get("license"),
        fst_sharing=analyser.get("sharing"),
        fst_advice=analyser.get("advice"),
    )


def _pattern(profile: Path, pattern: str) -> str | None:
    """From the profile's folder, the home folder (`~/`) or an installed package (`package:`)."""
    if pattern.startswith("package:"):
        package, _, rest = pattern.removeprefix("package:").partition("/")
        spec = importlib.util.find_spec(package) if package.isidentifier() else None
        return (
            f"{glob.escape(str(Path(spec.origin).parent))}/{rest}" if spec and spec.origin else None
        )
    if pattern.startswith("~"):
        return pattern
    return str(Path(glob.escape(str(profile.parent))) / pattern)


def _check(path: Path, table: dict[str, Any], shape: dict[str, Any], prefix: str) -> None:
    for key, value in table.items():
        if key not in shape:
            raise InputError(
                f"{path}: there is no key '{prefix}{key}'. Choose from: {', '.join(shape)}."
            )
        kind = dict if isinstance(shape[key], dict) else shape[key]
        if isinstance(value, dict) and isinstance(shape[key], dict):
            _check(path, value, shape[key], f"{key}.")
            continue
        texts = [*value, *value.values()] if isinstance(value, dict) else value
        if (
            not isinstance(value, kind)
            or not all(isinstance(t, str) for t in texts)
            or (kind is dict and "" in value)
        ):
            wanted = {str: "text", list: "a list of texts", dict: "a table of texts"}[kind]
            raise InputError(f"{path}: {prefix}{key} must be {wanted}.")
