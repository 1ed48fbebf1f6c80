"""Whether a tokenizer can write the target language, judged without the references."""

import string

from mt_eval_harness.language import Language
from mt_eval_harness.text import pattern
from mt_eval_hf_model.codec import Codec

_LATIN = string.ascii_letters + "áéíóúñàèìòùâêîôûāēīōūäëïöüåæøçčđŋšŧžłɨʼ"
_MOST_SHOWN = 30


def target_problem(codec: Codec, language: Language | None, seen: str) -> str | None:
    """`seen` is text in the language. With none, its script's letters give a weaker warning."""
    name = language.name if language else "the target language"
    known = seen
    if language:
        known += "".join([*language.spelling.replace.values(), language.spelling.letters])
    if missing := codec.unknown(known, "target"):
        return (
            f"The model's tokenizer cannot write {shown(missing)}, which {name} uses, so words "
            "with them will be wrong. Choose a model that can, such as a byte-level one."
        )
    if seen or (language and language.code == "eng"):
        return None
    script = (language and language.script) or "Latn"
    sample = _LATIN if script == "Latn" else _letters_of(script)
    missing = codec.unknown(sample, "target")
    # A script has rare letters that no tokenizer needs.
    if len(missing) > (0 if script == "Latn" else len(sample) / 2):
        return (
            f"The model's tokenizer cannot write {shown(missing)}. If {name} uses them, words with "
            "them will be wrong. Give --train to have the language's own letters checked."
        )
    return None


def shown(letters: list[str]) -> str:
    return " ".join(letters[:_MOST_SHOWN]) + (" …" if len(letters) > _MOST_SHOWN else "")


def _letters_of(script: str) -> str:
    mixed = {"Hans": "Hani", "Hant": "Hani", "Jpan": "Hira", "Kore": "Hang"}
    letter = pattern(rf"(?=\p{{sc={mixed.get(script, script)}}})[\p{{Ll}}\p{{Lo}}]")
    return "".join(letter.findall("".join(map(chr, range(0x20000))))[:40])
