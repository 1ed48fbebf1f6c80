"""A language's plural forms: CLDR's, or those that its profile gives."""

import contextlib
import gettext
from collections.abc import Mapping
from typing import TYPE_CHECKING, Self

import attrs

from mt_eval_harness._plugins.registry import kept_registry
from mt_eval_harness._translate.strings.locales import short_code

if TYPE_CHECKING:
    from babel.plural import PluralRule

CATEGORIES = "zero", "one", "two", "few", "many", "other"
_COUNTS = range(201)


@attrs.frozen
class Plurals:
    """Each form comes with the numbers up to 200 that take it. Some serve only others."""

    cardinal: Mapping[str, list[int]]
    ordinal: Mapping[str, list[int]]
    gettext: str
    """As a PO file's header has it."""

    @classmethod
    def of(cls, locale: str | None) -> Self | None:
        """None if they are not known."""

        if not locale:
            return None
        if not (rule := _from_profile(locale) or _from_cldr(locale, "plural_form")):
            return None
        ordinal = _from_cldr(locale, "ordinal_form")
        cardinal = _forms(rule)
        return cls(cardinal, _forms(ordinal) if ordinal else {}, _header(locale, rule, cardinal))


def _forms(rule: "PluralRule") -> dict[str, list[int]]:
    names = [name for name in CATEGORIES if name in rule.tags or name == "other"]
    return {name: [n for n in _COUNTS if rule(n) == name] for name in names}


def _header(locale: str, rule: "PluralRule", forms: Mapping[str, list[int]]) -> str:
    """In its usual words, if those say the same. gettext counts only whole things."""
    from babel import UnknownLocaleError
    from babel.messages.plurals import get_plural
    from babel.plural import PluralRule, to_gettext

    used = [name for name, counts in forms.items() if counts]
    with contextlib.suppress(UnknownLocaleError, ValueError):
        usual = get_plural(short_code(locale))
        form_of = gettext.c2py(usual.plural_expr)
        if all(form_of(n) == used.index(rule(n)) for n in _COUNTS):
            return f"nplurals={len(used)}; plural={usual.plural_expr};"
    return to_gettext(PluralRule({name: rule.rules[name] for name in used[:-1]}))


def _from_profile(locale: str) -> "PluralRule | None":
    registry = kept_registry()
    has_profiles = "plural-rule" in registry.names("helpers")
    return registry.helper("plural-rule")(locale) if has_profiles else None


def _from_cldr(locale: str, kind: str) -> "PluralRule | None":
    """Not what a locale only inherits from the root, which would give it one form."""
    from babel import Locale, UnknownLocaleError, localedata

    tag = short_code(locale)
    for name in f"{tag}_{locale.replace('-', '_').rpartition('_')[2]}", tag:
        with contextlib.suppress(UnknownLocaleError, ValueError):
            rule: PluralRule = getattr(Locale.parse(name), kind)
            if rule is not localedata.load("root").get(kind):
                return rule
    return None
