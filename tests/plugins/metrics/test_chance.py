"""The chance level, the warnings, and the breakdowns."""

import random

import pytest

from mt_eval_harness.composite import headline
from support import SAMPLE, codes, sentences, warning

R = sentences(100)


def test_a_real_lead_is_above_chance(score):
    log = score([" ".join(r.split()[::2]) for r in R], R)
    assert log["chance"]["above_chance"] is True
    assert log["chance"]["composite"] < log["scores"]["composite"] / 2


def test_text_of_the_right_length_is_not(score, cli):
    words, rng = " ".join(R).split(), random.Random(1)
    outputs = [" ".join(rng.choices(words, k=len(r.split()))) for r in R]
    log = score(outputs, R, sources=["x " * len(r) for r in R])
    assert log["chance"]["above_chance"] is False
    assert "not above chance" in headline(log)
    assert "not above chance" in cli("test", log["log_path"]).stdout


def test_a_clear_but_trivial_lead_is_not(score):
    references = sentences(1500)
    outputs = [r if n % 90 == 0 else references[n - 1] for n, r in enumerate(references)]
    chance = score(outputs, references, "--metrics=exact_match_rate")["chance"]
    assert 0 < chance["lead"] < 0.02
    assert chance["above_chance"] is False


@pytest.mark.parametrize("size", [1, 5, 11])
def test_a_small_corpus_cannot_tell(score, size):
    assert score(R[:size], R[:size])["chance"]["above_chance"] is None


@pytest.mark.parametrize(
    ("outputs", "code"),
    [
        ([f"source {n}" for n in range(100)], "copied-source"),
        (["pa ta"] * 100, "repeated-output"),
        ([" ".join([r.split()[0]] * 8) for r in R], "looping-output"),
        ([r[:10] for r in R], "length"),
        ([f"привет {n}" for n in range(100)], "wrong-script"),
        (["", *R[1:]], "empty-output"),
    ],
)
def test_suspect_output_is_warned_of(score, outputs, code):
    assert code in codes(score(outputs, R))


def test_sound_output_is_not(score):
    references = [*R, *["Yes"] * 30, *[f"Name {n}" for n in range(30)]]
    sources = [f"source {n}" for n in range(130)] + references[130:]
    assert score(references, references, sources=sources)["warnings"] == []


def test_the_warning_says_how_much_folding_would_change(score):
    log = score(["ē-kī-nipāt", "ᑖᓂᓯ"], ["ê kî nipât", "tânisi"], "--target-locale=crk")
    assert f"would be 100.00, not {log['scores']['chrf_plus_plus']:.2f}" in warning(log, "spelling")


def test_folding_strips_no_length_mark(score):
    log = score(["nipat"], ["nipât"], "--target-locale=crk", "--fold-spelling")
    assert log["scores"]["exact_match_rate"] == 0


def test_reports_break_scores_down(run, cli):
    log = run("--corpus", SAMPLE, "--method=copy-source")
    assert list(log["breakdowns"]) == ["difficulty", "domain", "length"]
    hardest = log["breakdowns"]["difficulty"][-1]
    assert (hardest["value"], hardest["entries"]) == ("3", 1)
    assert hardest["scores"]["chrf"] == pytest.approx(log["entries"][9]["scores"]["chrf"])
    assert "domain school" in cli("test", log["log_path"]).stdout
