"""Against the whole lists of codes that transformers holds. It has none for MADLAD or OPUS-MT."""

import importlib
import importlib.util

import pytest
from iso639 import iter_langs

from mt_eval_harness.errors import InputError
from mt_eval_harness.language import Language, language_code
from mt_eval_hf_model import codes
from support import need

MADLAD = [f"<2{code}>" for code in ["fr", "fr_CA", "zh", "zh_Hant", "zh_Latn", "ace", "ace_Arab"]]
MADLAD += ["<2cr_Latn>", "<2ndc_ZW>", "<2qu>", "<2quy>", "<2az>", "<2az_RU>"]
SEEN = {"Hans": "Hani", "Hant": "Hani", "Jpan": "Hira"}  # as a corpus shows them


def tokens(model):
    if model == "madlad":
        return MADLAD
    need(importlib.util.find_spec("transformers"), "the extra hf")
    module = importlib.import_module(f"transformers.models.{model}.tokenization_{model}")
    listed = module.FAIRSEQ_LANGUAGE_CODES
    return [f"__{code}__" for code in listed["m2m100"]] if model == "m2m_100" else listed


def choose(offered, locale, script=None):
    language = Language(code=language_code(locale), name=locale, script=script)
    return codes.choose(offered, "", language, "target", locale)


@pytest.mark.slow
@pytest.mark.parametrize(("model", "size"), [("nllb", 202), ("mbart50", 52), ("m2m_100", 100)])
def test_each_code_is_found_from_its_own_language(model, size):
    offered = tokens(model)
    assert len(offered) == size
    for token in offered:
        assert codes.FORCED.fullmatch(token)
        code, _, rest = codes.bare(token).partition("_")
        script = SEEN.get(rest, rest) if len(rest) == 4 else None
        chosen, caveat = choose(offered, "zh-TW" if token == "zho_Hant" else code, script)
        assert chosen == token
        assert caveat is None or code in ("zh", "zho")


@pytest.mark.slow
def test_no_two_letter_code_leads_to_an_unrelated_language():
    offered, found = tokens("nllb"), 0
    for language in filter(lambda language: language.pt1, iter_langs()):
        related = {language.pt3, *(member.pt3 for member in language.individuals())}
        try:
            token, caveat = choose(offered, language.pt1)
        except InputError as refusal:
            assert {t[:3] for t in offered if t in str(refusal)} <= related
            continue
        found += 1
        assert token[:3] in related
        assert caveat or token[:3] == language.pt3
    assert found > 125


@pytest.mark.slow
@pytest.mark.parametrize(
    ("model", "locale", "script", "token", "warns"),
    [
        ("nllb", "ja", "Hani", "jpn_Jpan", False),
        ("nllb", "ja", "Kana", "jpn_Jpan", False),
        ("nllb", "ko", "Hang", "kor_Hang", False),
        ("nllb", "zh", "Hani", "zho_Hans", True),
        ("nllb", "zh-Hant", "Hant", "zho_Hant", False),
        ("nllb", "aym", "Latn", "ayr_Latn", True),
        ("nllb", "sw", "Latn", "swh_Latn", True),
        ("nllb", "ar", "Arab", "arb_Arab", True),
        ("nllb", "ace", "Arab", "ace_Arab", False),
        ("nllb", "ace", None, "ace_Latn", True),
        ("mbart50", "swh", "Latn", "sw_KE", True),
        ("madlad", "fr", "Latn", "<2fr>", False),
        ("madlad", "fr-CA", "Latn", "<2fr_CA>", False),
        ("madlad", "zh-TW", "Hani", "<2zh_Hant>", False),
        ("madlad", "ace", "Latn", "<2ace>", False),
        ("madlad", "az", "Latn", "<2az>", False),
        ("madlad", "ndc", None, "<2ndc_ZW>", False),
        ("madlad", "quy", "Latn", "<2quy>", False),
        ("madlad", "quz", "Latn", "<2qu>", True),
        ("madlad", "crk", "Latn", "<2cr_Latn>", True),
    ],
)
def test_by_language_macrolanguage_and_script(model, locale, script, token, warns):
    assert codes.FORCED.fullmatch(token) or codes.PREFIXED.fullmatch(token)
    chosen, caveat = choose(tokens(model), locale, script)
    assert (chosen, bool(caveat)) == (token, warns)


@pytest.mark.parametrize(
    ("locale", "script", "says"),
    [
        ("quz", "Latn", "nearest are quy_Latn\\."),
        ("no", "Latn", "nno_Latn, nob_Latn\\."),
        ("ja", "Latn", "nearest are jpn_Jpan\\."),
        ("crk", "Latn", "another model"),
    ],
)
def test_a_sister_language_or_another_script_is_only_suggested(locale, script, says):
    with pytest.raises(InputError, match=says):
        choose(tokens("nllb"), locale, script)


def test_a_given_code_must_be_the_models_own():
    assert codes.choose(MADLAD, "fr_CA", None, "target") == ("<2fr_CA>", None)
    assert codes.choose(MADLAD, "<2qu>", None, "target") == ("<2qu>", None)
    with pytest.raises(InputError, match=r"nearest are fr\."):
        codes.choose(MADLAD, "fra", None, "target")
