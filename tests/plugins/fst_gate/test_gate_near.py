import pytest

from mt_eval_fst_gate.near import NearForms
from mt_eval_harness.language import Spelling
from support import shared, write

# Model-written words.
WORDS = """\
káta+N káta
kata+N+Pl katta
kapa+N kapa
kaata+N+Err/Orth kaata
đolo+N đolo
polo+N polo
miranesta+V miranesta
sula+N+Pl sulat
sula+N+Pl+Err/Orth solad
solan+N solan
Oslo+N Oslo
мир+N мир
"""
EXPECTED = {
    "kata": ["katta", "káta", "kapa"],
    "Dolo": ["Đolo", "Polo"],
    "DOLO": ["ĐOLO", "POLO"],
    "ploo": ["polo"],
    "mironesto": ["miranesta"],
    "Oslu": ["Oslo"],
    "миир": ["мир"],
    "İata": ["Katta", "Káta"],
    "zzzz": [],
    "k" * 5000: [],
}


def near(analyser, word, text=""):
    (found,) = NearForms(analyser, Spelling()).of([(analyser.analyse([word])[0][0], text)])
    return [form.text for form in found[:3]]


def test_every_runtime_gives_the_same_ranked_strict_forms(analyser, att, under_runtime):
    toy = analyser(under_runtime(att(WORDS)))
    assert {word: near(toy, word) for word in EXPECTED} == EXPECTED


def test_the_reading_of_a_known_misspelling_beats_a_closer_word(analyser, att):
    toy = analyser(att("pata+N+Pl patas\npata+N+Pl+Err/Orth patan\npátan+N pátan"))
    assert near(toy, "patan") == ["patas", "pátan"]


def test_flags_digraphs_and_combining_marks(analyser):
    arcs = "0 1 ch ch|1 2 @P.X.a@ @P.X.a@|2 3 a a|3 4 \u0301 \u0301|4 5 @R.X.a@ @R.X.a@|5"
    barred = "|3 6 @R.X.b@ @R.X.b@|6 5 n n|"
    toy = analyser(write("t.att", (arcs + barred).replace(" ", "\t").replace("|", "\n")))
    assert near(toy, "cha") == near(toy, "chhá") == ["chá"]


def test_another_plugins_analyser_is_asked_about_the_texts_letters(analyser, att):
    class Plain:
        analyse = analyser(att(WORDS)).analyse

    assert near(Plain(), "kata", "pá") == ["katta", "káta", "kapa"]


@pytest.mark.slow
def test_a_real_analyser(analyser):
    sami = analyser(shared("nob-sme/sme-nob.automorf-untrimmed.hfst.xz"))
    assert "oahpaheddjiid" in near(sami, "oahpahedjiid")
