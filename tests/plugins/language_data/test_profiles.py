import json

import pytest

from mt_eval_harness.language import iso_language, language_code
from mt_eval_language_data.profiles import offered
from support import write, write_corpus


def test_codes_and_names():
    assert {language_code(text) for text in ("en", "eng", "en-US", "EN_gb", "English")} == {"eng"}
    assert {language_code(text) for text in ("cy", "wel", "cym")} == {"cym"}
    names = [iso_language(code).name for code in ("bzd", "hch", "nah", "se", "sw", "iw")]
    assert names == ["Bribri", "Huichol", "Nahuatl languages", "Northern Sami", "Swahili", "Hebrew"]


def test_cree_look_ups_try_every_convention():
    spelling = offered()["crk"]().spelling
    assert "nîýa" in spelling.forms("nīya")
    assert "niya" in spelling.forms("niýa")
    assert "tânisi" in spelling.forms("ᑖᓂᓯ")
    assert spelling.standard("Ēkosi") == "Êkosi"


def test_one_file_adds_a_language(score, cli):
    write("languages/qaa.toml", 'name = "Mine"\n[spelling]\nreplace = { "ā" = "aa" }')
    assert "qaa" in [row["name"] for row in json.loads(cli("list", "languages", "--json").stdout)]
    first = score(["tāne"], ["taane"], "--target-locale=qaa-x-north", "--fold-spelling")
    assert first["scores"]["exact_match_rate"] == 1
    write("languages/qaa.toml", 'name = "Mine"')
    second = score(["tāne"], ["taane"], "--target-locale=qaa-x-north", "--fold-spelling")
    assert second["fingerprint"] != first["fingerprint"]


def test_a_package_adds_a_language(score, install):
    source = """
    from mt_eval_harness.language import Language, Spelling
    @hook
    def mt_eval_languages():
        return {"yo": Language(code="yor", name="Yoruba", spelling=Spelling(replace={"sh": "ṣ"}))}
    """
    install("mine", source)
    assert score(["she"], ["ṣe"], "--target-locale=yor", "--fold-spelling")["scores"]["chrf"] == 100


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("name = ", "not valid TOML"),
        ('script = "Latn"', "name is missing"),
        ('name = "x"\n[speling]', "unknown key 'speling'. Did you mean 'spelling'?"),
        ('name = "x"\nspelling.replace = ["a"]', "spelling.replace must be a table"),
        ('name = "x"\nanalyser.paths = 3', "analyser.paths must be a list"),
    ],
)
def test_a_bad_profile_is_fatal_only_for_its_language(cli, text, says):
    write("languages/qaa.toml", text)
    flags = "run", "--corpus", write_corpus(["x"]), "--method=copy-source", "--target-locale"
    assert says in cli(*flags, "qaa", code=2).stderr
    assert "qaa.toml" in cli("list", "languages").stdout
    cli(*flags, "fr")
