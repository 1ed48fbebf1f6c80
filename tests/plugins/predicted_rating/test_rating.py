import importlib.util

import numpy as np
import pytest

from mt_eval_harness.testing import check_metric, check_plugin
from mt_eval_predicted_rating.metric import PredictedRating
from support import ROOT, load, sentences, shared, spoilt, write, write_corpus

R = sentences(30)
FLAG = "--metrics=default,predicted_rating"


def ratings(log):
    return [entry["scores"]["predicted_rating"] for entry in log["entries"]]


def test_it_keeps_the_contracts():
    import mt_eval_predicted_rating

    check_plugin(mt_eval_predicted_rating)
    check_metric(PredictedRating)


def test_it_is_opt_in_and_outside_the_composite(score):
    without, asked = score(spoilt(R, 0.4), R), score(spoilt(R, 0.4), R, FLAG)
    assert without["scores"]["predicted_rating"] is None
    assert 0 < asked["scores"]["predicted_rating"] < 1
    assert asked["scores"]["composite"] == without["scores"]["composite"]


@pytest.mark.parametrize(
    "reference",
    ["Ayer compró 3 caballos.", "ᑖᓂᓯ ᑭᔭ ᒫᑲ", "我们今天去学校。", "วันนี้อากาศดี", "?!", "a"],
)
def test_the_reference_gets_one_a_part_less_and_nothing_none(score, reference):
    outputs = [reference, reference[: len(reference) // 2] + "q", "", None]
    whole, part, *nothing = ratings(score(outputs, [reference] * 4, FLAG, code=3))
    assert (whole, nothing) == (pytest.approx(1), [0, 0])
    assert 0 <= part < 0.95


def test_the_best_reference_counts_and_a_subset_scores_as_the_whole_does(score):
    outputs, references = spoilt(R, 0.4), [[R[-1], text] for text in R]
    whole = ratings(score(outputs, references, FLAG))
    assert whole[:-1] == ratings(score(outputs, R, FLAG))[:-1]
    assert ratings(score(outputs, references, FLAG, "--ids=3,4")) == whole[3:5]


def test_a_method_is_not_given_the_references(cli):
    method = "class M:\n  def __init__(self, context): context.references()\n"
    write("m.py", method + "  async def translate(*_): ...")
    said = cli("run", "--corpus", write_corpus(R), "--method=m.py:M", code=2).stderr
    assert "only a metric may see the references" in said


@pytest.mark.slow
def test_the_script_gives_the_shipped_weights_and_they_beat_chrf_on_unseen_languages():
    files = sorted(shared("ratings").glob("*.tsv"))
    spec = importlib.util.spec_from_file_location("fit", ROOT / "plugins/predicted-rating/fit.py")
    spec.loader.exec_module(fit := importlib.util.module_from_spec(spec))
    sets = list(map(fit.read, files))
    assert fit.fit(sets) == pytest.approx(load(fit.WEIGHTS)["weights"], abs=1e-3)
    ours, chrf, _ = np.mean([fit.spearman(own, fit.scores(own, sets)) for own in sets], axis=0)
    assert ours >= chrf + 0.04
