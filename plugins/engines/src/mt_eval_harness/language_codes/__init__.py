"""Finding a language among the codes of an engine or a model."""

import re
from collections.abc import Iterable
from typing import NamedTuple, Self

import attrs

from mt_eval_harness.language import language_code, language_name
from mt_eval_harness.text import SCRIPTS

__all__ = ["CodeMatch", "match_code"]

# Writing systems, by the scripts that most of a text's letters may be in.
_MADE_OF = {
    "Hans": {"Hani"},
    "Hant": {"Hani"},
    "Jpan": {"Hani", "Hira", "Kana"},
    "Kore": {"Hang", "Hani"},
    "Hang": {"Hang", "Hani"},
}


@attrs.frozen
class CodeMatch:
    code: str | None
    """None if none fits, or several do."""
    caveat: str | None = None
    """For a warning: how the code may mean something else than the locale."""
    near: tuple[str, ...] = ()
    """Without a code, those that a person might choose from."""


class _Tag(NamedTuple):
    given: str
    language: str
    script: str | None
    region: str | None

    @classmethod
    def of(cls, given: str) -> Self:
        rest = re.split("[-_]", given)[1:]
        scripts = (part.title() for part in rest if re.fullmatch("[A-Za-z]{4}", part))
        regions = (part.upper() for part in rest if re.fullmatch(r"[A-Za-z]{2}|\d{3}", part))
        region = next((region for region in regions if region != "XX"), None)
        return cls(given, language_code(given), next(scripts, None), region)

    def likely(self) -> tuple[str | None, str | None]:
        """Its script and region, filled in from the Unicode Consortium's data where it has some."""
        from langcodes import standardize_tag
        from langcodes.data_dicts import LIKELY_SUBTAGS

        if not re.fullmatch("[a-z]{2,3}", self.language):
            return self.script, self.region
        short = standardize_tag(self.language, macro=True).partition("-")[0]
        keys = f"{short}-{self.region}", f"{short}-{self.script}", short
        found = next(filter(None, map(LIKELY_SUBTAGS.get, keys)), None)
        script, region = found.split("-")[1:3] if found else (None, None)
        return self.script or script, self.region or region


def match_code(locale: str, script: str | None, offered: Iterable[str]) -> CodeMatch:
    """The offered code for a locale, by its language, macrolanguage, script and region.

    `script` is the one that the text is in, if that is known. A sister language is never chosen.
    """
    wanted, tags = _Tag.of(locale), [_Tag.of(code) for code in sorted(set(offered))]
    if named := [t for t in tags if _spelt(t.given) == _spelt(locale) and (t.script or t.region)]:
        return CodeMatch(named[0].given)
    script = _script_of(wanted, script)
    same = [tag for tag in tags if tag.language == wanted.language]
    family = [tag for tag in tags if _family(tag.language) == _family(wanted.language)]
    broader = [tag for tag in family if tag.language == _family(wanted.language)]
    narrower = family if wanted.language == _family(wanted.language) else []
    usual = [tag for tag in narrower if tag.language == _usual_member(wanted.language)]
    for group in (same, broader, usual, narrower):
        # Where the text's script is not known, the language's only one will do.
        fitting = [t for t in group if not (script and t.script) or _fits(t.script, script)]
        if fitting:
            best = min(_distance(tag, wanted, script) for tag in fitting)
            found = [tag for tag in fitting if _distance(tag, wanted, script) == best]
            if len({tag.language for tag in fitting}) > 1 or len(found) > 1:
                return CodeMatch(None, near=tuple(tag.given for tag in fitting))
            return CodeMatch(found[0].given, _caveat(found[0], wanted, script, fitting))
    return CodeMatch(None, near=tuple(tag.given for tag in family))


def _spelt(code: str) -> str:
    return code.lower().replace("_", "-")


def _script_of(wanted: _Tag, seen: str | None) -> str | None:
    """Han letters alone do not tell Japanese from Chinese, or one Chinese from the other."""
    likely = wanted.likely()[0]
    return wanted.script or (likely if seen and likely and _fits(likely, seen) else seen)


def _fits(system: str | None, script: str) -> bool:
    """Whether a text in that script may be in that writing system."""
    if script in _MADE_OF and system in _MADE_OF:
        return system == script or {system, script} == {"Hang", "Kore"}
    return system == script or script in _MADE_OF.get(system or "", ())


def _distance(tag: _Tag, wanted: _Tag, script: str | None) -> tuple[int, ...]:
    from langcodes.data_dicts import LANGUAGE_REPLACEMENTS

    likely_script, likely_region = wanted.likely()
    own, given = (_spelt(one.given).partition("-")[0] for one in (tag, wanted))
    return (
        not _fits(tag.likely()[0], script or likely_script or ""),
        [wanted.region, None, likely_region, tag.region].index(tag.region),
        bool(script) and not tag.script,
        own != given,
        own in LANGUAGE_REPLACEMENTS,  # Google lists `iw` beside `he`
        len(tag.given),
    )


def _caveat(tag: _Tag, wanted: _Tag, script: str | None, rivals: list[_Tag]) -> str | None:
    own_script, own_region = tag.likely()
    sent = f"{language_name(wanted.language)} ({wanted.given}) is sent as {tag.given}"
    is_bare = not (wanted.region or wanted.script)
    if tag.language != wanted.language:
        kind = "broader" if tag.language == _family(wanted.language) else "narrower"
        return f"{sent}, the {kind} code for {language_name(tag.language)}. The variety may differ."
    if script and own_script and not _fits(own_script, script):
        return f"{sent}, which is likely to be in the {SCRIPTS.get(own_script, own_script)} script."
    if wanted.region and wanted.region != own_region:
        return f"{sent}. The variety may differ."
    if is_bare and own_script == "Hans":
        return f"{sent}, in simplified letters. For traditional ones, give the locale zh-Hant."
    others = [other.given for other in rivals if other != tag]
    if is_bare and others and (tag.region or (tag.script and not script)):
        return f"{sent}, and not as {' or '.join(others)}."
    return None


def _family(language: str) -> str:
    """Its macrolanguage, or else itself."""
    from iso639 import Lang, is_language

    if language == "fil":  # the standard form of Tagalog, and engines list either
        return "tgl"
    macro = Lang(language).macro() if is_language(language) else None
    return macro.pt3 if macro else language


def _usual_member(macrolanguage: str) -> str | None:
    """The variety that the broad code usually stands for, as Standard Arabic for Arabic."""
    from langcodes.data_dicts import NORMALIZED_MACROLANGUAGES

    members = NORMALIZED_MACROLANGUAGES.items()
    return next((one for one, broad in members if language_code(broad) == macrolanguage), None)
