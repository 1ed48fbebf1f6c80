"""Terms and feedback, on model-written pairs."""

import pytest

from mt_eval_harness.hints import Hint
from mt_eval_learned_lexicon.model import Model
from mt_eval_learned_lexicon.training import learn

PAIRS = [("the dog", "el perro"), ("the cat", "el gato"), ("a dog", "un perro")] * 6
PAIRS += [("a cat", "un gato"), ("the dog", "el can"), ("a dog", "un can")] * 3


@pytest.fixture(scope="module")
def translate():
    model = Model(learn(PAIRS))
    return lambda source, *hints: model.translate(source, hints)


def term(source, *targets, **data):
    return Hint("term", "", {"source": source, "headword": source, "targets": targets} | data)


def feedback(**data):
    return Hint("feedback", "", data)


def test_a_rejected_word_gives_way_to_another_candidate_or_a_near_form(translate):
    assert translate("the dog") == "el perro"
    assert translate("the dog", feedback(rejected={"Perro": []})) == "el can"
    assert translate("the cat", feedback(rejected={"gato": ["gata"]})) == "el gata"
    assert (
        translate("the cat", feedback(rejected={"gato": ["gata", "gatos"], "gata": []}))
        == "el gatos"
    )


def test_a_rejected_word_with_no_stand_in_is_not_dropped(translate):
    assert translate("the dog 12", feedback(rejected={"12": []})) == "el perro 12"


def test_a_term_fills_a_gap_but_does_not_overrule_strong_evidence(translate):
    assert translate("the owl", term("owl", "búho")) == "el búho"
    assert translate("the cat", term("cat", "minino")) == "el gato"


def test_required_and_missing_terms_are_forced_as_written(translate):
    assert translate("the cat", term("cat", "Sr. Miau", required=True)) == "el Sr. Miau"
    assert translate("the cat", feedback(missing_terms=[term("cat", "minino").data])) == "el minino"


def test_offsets_pick_the_occurrence(translate):
    hint = term("cat", "minino", required=True, start=13, end=16)
    assert translate("the  cat,  a cat", hint) == "el gato, un minino"


@pytest.mark.parametrize(
    "data",
    [{}, {"rejected": 3, "missing_terms": [1]}, {"source": "cat", "targets": 5, "start": "x"}],
)
def test_other_data_changes_nothing(translate, data):
    assert translate("the cat", Hint("term", "", data), Hint("feedback", "", data)) == "el gato"
