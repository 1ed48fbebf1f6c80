"""Language profiles, one TOML file each, named by the language's code."""

import glob
import importlib.util
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import attrs

from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_toml, structure, user_folder
from mt_eval_harness.language import Language, Spelling, language_code
from mt_eval_harness.text import nfc

if TYPE_CHECKING:
    from babel.plural import PluralRule


@attrs.frozen
class _Analyser:
    paths: list[str] = attrs.Factory(list)
    license: str | None = None
    sharing: Sharing | None = None
    advice: str | None = None
    origin: str | None = None


@attrs.frozen
class _Spelling:
    replace: dict[str, str] = attrs.Factory(dict)
    analyser_may_want: dict[str, str] = attrs.Factory(dict)
    joiner: str = ""
    letters: str = ""
    transliterate: Literal["cree-syllabics", ""] = ""


@attrs.frozen
class _Profile:
    name: str
    script: str | None = None
    analyser: _Analyser = attrs.Factory(_Analyser)
    spelling: _Spelling = attrs.Factory(_Spelling)
    plurals: dict[str, str] | None = None


def cree_syllabics(text: str) -> str:
    """Syllabics to Standard Roman Orthography; text in any other script is left alone."""
    if not re.search("[\u1400-\u167f]", text):
        return text
    from cree_sro_syllabics import syllabics2sro

    return str(syllabics2sro(text))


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
    return _read(file).analyser.origin


def plural_rule(locale: str) -> "PluralRule | None":
    """As the language's profile gives it, in the notation of CLDR."""
    from babel.plural import PluralRule, RuleError

    file = {language_code(name): file for name, file in _files().items()}.get(language_code(locale))
    if not file or (rules := _read(file).plurals) is None:
        return None
    try:
        return PluralRule(rules)
    except (RuleError, ValueError, TypeError) as error:
        raise InputError(
            f"{file}: [plurals] is not as CLDR writes rules ({error}). Give any of zero, one, two, "
            'few and many, as in two = "n = 2".'
        ) from None


def analyser_folder(code: str) -> Path:
    """Looked in for every language, ahead of the profile's own paths."""
    return user_folder() / "analysers" / code


def _read(path: Path) -> _Profile:
    return structure(read_toml(path), _Profile, path, strict=True)


def read_profile(path: Path) -> Language:
    profile = _read(path)
    analyser, spelling = profile.analyser, profile.spelling
    if "" in (*spelling.replace, *spelling.analyser_may_want):
        raise InputError(f"{path}: a table under [spelling] has an empty key. Remove it.")
    code = language_code(path.stem)
    installed = f"{glob.escape(str(analyser_folder(code)))}/*"
    return Language(
        code=code,
        name=profile.name,
        script=profile.script,
        spelling=Spelling(
            replace=spelling.replace,
            analyser_may_want={nfc(k): nfc(form) for k, form in spelling.analyser_may_want.items()},
            joiner=spelling.joiner,
            letters=spelling.letters,
            transliterate=cree_syllabics if spelling.transliterate else None,
        ),
        fst=(installed, *filter(None, (_pattern(path, p) for p in analyser.paths))),
        fst_license=analyser.license,
        fst_sharing=analyser.sharing,
        fst_advice=analyser.advice,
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
