"""The tokens by which multilingual translation models are told their languages."""

import re
from collections.abc import Iterable

from mt_eval_harness.errors import InputError
from mt_eval_harness.language import Language, language_code

# NLLB's quy_Latn, mBART's es_XX and M2M-100's __es__, which the tokenizer puts in place.
FORCED = re.compile(r"[a-z]{3}_[A-Z][a-z]{3}|[a-z]{2}_[A-Z]{2}|__[a-z]{2,3}__")
# OPUS-MT's >>sme<< and MADLAD's <2se>, which go before the source.
PREFIXED = re.compile(r">>[a-z]{2,3}(_\w+)?<<|<2[a-z]{2,3}(_\w+)?>")


def bare(token: str) -> str:
    return token.removeprefix("<2").strip("_<>")


def choose(tokens: Iterable[str], given: str, language: Language | None, side: str) -> str:
    """The one token for the language. A near one is never guessed: it writes another language."""
    tokens = sorted(tokens)
    if given:
        found = [token for token in tokens if given in (token, bare(token))]
    else:
        code, script = (language.code, language.script) if language else (None, None)
        found = [token for token in tokens if language_code(bare(token)) == code]
        found = [token for token in found if script and script in token] or [
            token for token in found if not (script and re.search("_[A-Z][a-z]{3}", token))
        ]
    if len(found) == 1:
        return found[0]
    wanted = given or (f"{language.name} ({language.code})" if language else f"the {side} language")
    raise InputError(
        f"The model has {'several codes' if found else 'no code'} for {wanted}. Choose one of its "
        f"own with --set hf-model.{side}_code=CODE, such as {', '.join((found or tokens)[:4])}."
    )
