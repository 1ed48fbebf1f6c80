"""Languages and their codes."""

from functools import cache

import attrs

from mt_eval_harness.text import SCRIPTS

__all__ = ["Language", "language_code"]


@attrs.frozen(kw_only=True)
class Language:
    """A language: its ISO 639-3 code, its name, and its ISO 15924 script where known."""

    code: str
    name: str
    script: str | None = None


def language_code(locale: str) -> str:
    """The one code for a language: `en`, `eng`, `en-US` and `English` all give `eng`."""
    found = iso_language(locale) or iso_language(locale.replace("_", "-").split("-")[0])
    return found.code if found else locale.strip().lower()


def script_subtag(locale: str) -> str | None:
    """The `Cans` of `crk-Cans`."""
    subtags = locale.replace("_", "-").split("-")[1:]
    return next((tag.title() for tag in subtags if tag.title() in SCRIPTS), None)


@cache
def iso_language(text: str) -> Language | None:
    """The ISO 639 language with that code or English name."""
    from iso639 import Lang
    from iso639.exceptions import DeprecatedLanguageValue, InvalidLanguageValue

    text = text.strip()
    for form in (text.lower(), text, text.title()):
        try:
            found = Lang(form)
        except DeprecatedLanguageValue as old:
            successor = iso_language(old.change_to) if old.change_to else None
            return successor or Language(code=old.id, name=old.name)
        except InvalidLanguageValue:
            continue
        return Language(
            code=found.pt3 or found.pt5 or found.pt2t,
            name=found.name.removesuffix(" (macrolanguage)"),
        )
    return None
