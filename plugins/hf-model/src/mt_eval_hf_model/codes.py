"""The tokens by which multilingual translation models are told their languages."""

import re
from collections.abc import Iterable

from mt_eval_harness.errors import InputError
from mt_eval_harness.language import Language
from mt_eval_harness.language_codes import CodeMatch, match_code

# NLLB's quy_Latn, mBART's es_XX and M2M-100's __es__, which the tokenizer puts in place.
FORCED = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}|[a-z]{2}_[A-Z]{2}|__[a-z]{2,3}__")
# OPUS-MT's >>sme<< and MADLAD's <2se>, which go before the source.
PREFIXED = re.compile(r">>[a-z]{2,3}([-_]\w+)*+<<|<2[a-z]{2,3}([-_]\w+)*+>")


def bare(token: str) -> str:
    return token.removeprefix("<2").strip("_<>")


def choose(
    tokens: Iterable[str],
    given: str,
    language: Language | None,
    side: str,
    locale: str | None = None,
) -> tuple[str, str | None]:
    """The one token for the language, and a warning if it may stand for another variety."""
    by_code = {bare(token): token for token in sorted(tokens)}
    if given and bare(given) in by_code:
        return by_code[bare(given)], None
    if given:
        raise _no_code(given, match_code(bare(given), None, by_code), side)
    if language is None:
        raise InputError(f"The model must be told the {side} language: give --{side}-locale.")
    match = match_code(locale or language.code, language.script, by_code)
    if match.code is None:
        raise _no_code(f"{language.name} ({language.code})", match, side)
    return by_code[match.code], match.caveat


def _no_code(name: str, match: CodeMatch, side: str) -> InputError:
    how = f"--set hf-model.{side}_code=CODE"
    if near := (match.code,) if match.code else match.near:
        advice = f"Its nearest are {', '.join(near)}. Choose one with {how}."
    else:
        advice = f"Choose another model or, to borrow a code for fine-tuning, give {how}."
    return InputError(f"The model has no code of its own for {name}. {advice}")
