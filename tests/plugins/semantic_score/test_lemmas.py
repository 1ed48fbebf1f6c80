"""The lemma basis, with real analysers. The sentences are model-written probes, not a corpus."""

import lzma
from importlib.util import find_spec

import pytest

from mt_eval_harness import testing
from mt_eval_semantic_score.metric import SemanticScore
from support import need, shared, write


@pytest.fixture
def values(score):
    def invoke(reference, outputs, *flags):
        log = score(list(outputs.values()), [reference] * len(outputs), *flags)
        scores = [entry["scores"]["semantic_score"] for entry in log["entries"]]
        return dict(zip(outputs, scores, strict=True)), log

    return invoke


@pytest.mark.slow
def test_nahuatl(values):
    outputs = {
        "reordered": "Taxkal kikua in siuat.",
        "reinflected": "in siuamej kikuaj taxkal",
        "no article": "siuat kikua taxkal",
        "other noun": "in takat kikua taxkal",
    }
    found, log = values("in siuat kikua taxkal", outputs, "--target-locale", "azz")
    assert found["reordered"] == 1
    assert min(found["reinflected"], found["no article"]) > 0.9
    assert found["other noun"] < 0.6
    assert log["signatures"]["semantic_score"].startswith("basis:lemmas|fst:")
    assert log["details"]["semantic_score"]["note"] == "lemmas for 100% of reference words"
    testing.check_metric(SemanticScore, target_locale="azz")


@pytest.mark.slow
def test_sami_with_its_dictionary(values):
    packed = shared("nob-sme/sme-nob.automorf-untrimmed.hfst.xz").read_bytes()
    analyser, terms = write("sme.hfst", lzma.decompress(packed)), shared("nob-sme/dictionary.tsv")
    reference = "Máret osttii golbma beatnaga ja stuora dálu."
    changes = {
        "reinflected": ("osttii", "oastá"),
        "synonym": ("dálu", "stobu"),
        "other noun": ("dálu", "fatnasa"),
        "numeral": ("golbma", "njeallje"),
        "name": ("Máret", "Elle"),
        "negated": ("osttii", "ii oastán"),
    }
    outputs = {name: reference.replace(*change) for name, change in changes.items()}
    flags = "--target-locale", "sme", "--fst", analyser, "--dictionary", terms
    found, log = values(reference, outputs, *flags)
    assert min(found["reinflected"], found["synonym"]) > 0.95
    assert found["other noun"] < 0.75
    assert max(found["numeral"], found["name"], found["negated"]) < 0.6
    assert log["signatures"]["semantic_score"].startswith("basis:lemmas+synonyms|")


LEXC = """Multichar_Symbols +V +N +Det +Prs +Pst +Neg
LEXICON Root
the+Det:the # ; cat+N:cat # ; cap+N:cap # ;
go+V+Prs:goes # ; go+V+Pst:went # ; go+V+Neg:ungoes # ;
"""


@pytest.mark.slow
def test_plus_tags_overrule_spelling(values):
    need(find_spec("hfst"), "hfst")
    outputs = {
        "irregular": "the cat went",
        "look-alike": "the cap goes",
        "negated": "the cat ungoes",
        "unknown to the analyser": "the cats goes",
    }
    analyser = "--fst", write("toy.lexc", LEXC)
    found, _ = values("the cat goes", outputs, *analyser)
    assert found["irregular"] > 0.95 > found["unknown to the analyser"] > 0.85
    assert max(found["look-alike"], found["negated"]) < 0.5
    surface, log = values("the cat goes", outputs, *analyser, "--set=semantic_score.basis=surface")
    assert surface["look-alike"] > surface["irregular"]
    assert log["details"]["semantic_score"]["note"] == "surface proxy only"
