"""The string metrics and the composite. The inputs are invented."""

import csv
import random
import re
import string
import unicodedata

import numpy as np
import pytest
import sacrebleu
from hypothesis import given, settings
from hypothesis import strategies as st

from mt_eval_harness import composite
from mt_eval_harness._pipeline.inputs import Inputs
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._scoring.metric_set import MetricSet
from mt_eval_harness.config import RunConfig
from mt_eval_harness.corpus import Corpus, Entry
from mt_eval_harness.metrics import Segment
from support import ROOT, codes, shared, spoilt, warning, write, write_corpus

R = ["red fox", "blue owl"]


@pytest.mark.parametrize(
    ("outputs", "references", "expected"),
    [
        (["red fox", "zzz"], R, 48.77),
        (["zzz", "azure owl"], ["red fox", ["blue owl", "azure owl"]], 64.02),
        (["niwâpamâw atimwa"], ["niwâpamâw atim"], 78.47),
        (["yes", "we walk home"], ["yes", "they paddled across the lake at dawn"], 7.91),
        ([unicodedata.normalize("NFD", "tânisi nitôtêm")], ["tânisi nitôtêm"], 100),
        (["tânisi nitôtêm"], [unicodedata.normalize("NFD", "tânisi nitôtêm")], 100),
    ],
)
def test_known_figures(score, outputs, references, expected):
    assert round(score(outputs, references)["scores"]["chrf_plus_plus"], 2) == expected


def test_the_worked_example_of_the_docs(score):
    page = (ROOT / "docs/reference/metrics.md").read_text("utf-8")
    output, reference = re.search(r"the\soutput\s`(.+)`\sagainst\s`(.+)`", page).groups()
    page = page.partition("## String metrics")[2].partition("\n## ")[0]
    shown = dict(re.findall(r"(?m)^\| ([^|`]+) \| [^|]+ \| ([\d.]+) \|", page))
    log = score([output], [reference], "--metrics=default,ter")
    labels = {about["label"]: key for key, about in log["scoring"]["metrics"].items()}
    assert len(shown) == 5
    assert shown == {label: f"{round(log['scores'][labels[label]], 1):g}" for label in shown}


def test_chrf_is_not_chrf_plus_plus(score):
    assert round(score(["niwâpamâw atimwa"], ["niwâpamâw atim"])["scores"]["chrf"], 2) == 96.25


def test_no_normalize_keeps_the_forms_apart_and_says_so(score):
    log = score(
        [unicodedata.normalize("NFD", "tânisi nitôtêm")], ["tânisi nitôtêm"], "--no-normalize"
    )
    assert round(log["scores"]["chrf_plus_plus"], 2) == 32.07
    assert log["signatures"]["chrf_plus_plus"].endswith("norm:none")


def test_a_failed_entry_stays_in_the_denominator(score):
    scores = score(["red fox", None], R, code=3)["scores"]
    assert (round(scores["chrf_plus_plus"], 2), scores["total"], scores["errors"]) == (49.58, 2, 1)
    assert scores["exact_match_rate"] == 0.5


def test_an_empty_reference_is_left_out_and_reported(score):
    log = score(["red fox", "anything", "zzz"], ["red fox", " ", "blue owl"])
    assert [entry["id"] for entry in log["entries"]] == [0, 2]
    assert round(log["scores"]["chrf_plus_plus"], 2) == 48.77
    assert "id 1" in warning(log, "empty-reference")


@pytest.mark.parametrize(
    ("output", "reference", "expected"),
    [("tānisi nitōtēm", "tânisi nitôtêm", 33.84), ("mba’e", "mba'e", 27.22)],
)
def test_another_spelling_convention_is_warned_of(score, output, reference, expected):
    log = score([output], [reference])
    assert round(log["scores"]["chrf_plus_plus"], 2) == expected
    assert "conventions differ" in warning(log, "spelling")
    folded = score([output], [reference], "--target-locale=crk", "--fold-spelling")
    assert (folded["scores"]["chrf_plus_plus"], "spelling" in codes(folded)) == (100, False)
    assert "|fold:" in folded["signatures"]["chrf_plus_plus"]


def test_a_wrong_tone_is_not_called_a_convention(score):
    assert "spelling" not in codes(score(["bá dé", "wà"], ["bà dé", "wá"]))


@pytest.mark.parametrize("flags", [(), ("--target-locale", "zh"), ("--target-locale", "cmn-Hans")])
def test_bleu_tokenizer_follows_the_language(score, flags):
    log = score(["我今天去河边钓鱼"], ["我明天去河边钓鱼"], *flags)
    assert round(log["scores"]["bleu"], 2) == 70.71
    assert "tok:zh" in log["signatures"]["bleu"]


def test_other_scripts_without_spaces_are_scored_by_character(score):
    assert "tok:char" in score(["ฉันไปตลาด"], ["ฉันไปทะเล"])["signatures"]["bleu"]


def test_listing_guesses_is_warned_of(score):
    log = score(["atim maskwa sîsîp"], ["maskwa"])
    assert round(log["scores"]["chrf_plus_plus"], 2) == 65.56
    assert "length" in codes(log)


def test_bleu_of_zero_on_short_entries_is_explained(score):
    log = score(R, R)
    assert log["scores"]["bleu"] == 0
    assert "bleu-short" in codes(log)
    assert log["entries"][0]["scores"]["bleu"] == pytest.approx(100)


def test_ter_runs_only_on_request(score):
    outputs, references = ["the red fox ran", "an owl"], ["the fox ran off", "a blue owl"]
    assert "request" in score(outputs, references)["missing"]["ter"]
    log = score(outputs, references, "--metrics", "default,ter")
    assert log["scores"]["ter"] == pytest.approx(sacrebleu.corpus_ter(outputs, [references]).score)
    assert log["scores"]["chrf"] is not None


def test_composite_rescales_the_weights_that_are_left(score):
    log = score(["red fox", "zzz"], R, "--metrics", "chrf_plus_plus,exact_match_rate")
    scores = log["scores"]
    assert scores["composite"] == pytest.approx(
        (0.3 * scores["chrf_plus_plus"] / 100 + 0.075) / 0.45
    )
    assert composite.headline(log) == "0.49 (Emerging, with metrics switched off), 2 of 5 metrics"
    assert scores["bleu"] is None
    assert {key for key, value in scores.items() if value is None} == set(log["missing"])


@pytest.mark.parametrize(
    ("value", "shown", "tier"),
    [
        (0.6955, "0.696", "Functional"),
        (0.7, "0.70", "Deployable"),
        (0.298, "0.298", "Baseline"),
        (0.2999, "0.2999", "Baseline"),
        (0.636, "0.64", "Functional"),
        (1.0, "1.00", "Fluent"),
    ],
)
def test_a_shown_figure_never_contradicts_its_tier(value, shown, tier):
    assert (composite.shown(value), composite.tier(value)) == (shown, tier)


@pytest.mark.slow
def test_intervals_are_seeded_and_as_wide_as_theory_says(score):
    references = [f"word {n}" for n in range(400)]
    outputs = [text if n % 2 else "other" for n, text in enumerate(references)]
    first, second = score(outputs, references), score(outputs, references)
    assert first["intervals"] == second["intervals"]
    assert first["intervals"]["exact_match_rate"] == pytest.approx([0.451, 0.549], abs=0.008)


@pytest.mark.slow
def test_the_published_wmt22_figures_come_out(run):
    folder = shared("wmt22-en-liv")
    with (folder / "automatic-scores.tsv").open() as file:
        published = {
            (r["system"], r["metric"]): r["score"] for r in csv.DictReader(file, delimiter="\t")
        }
    systems = {system for system, _ in published}
    assert len(systems) == 5
    for system in systems:
        scores = run(
            *("--source-file", folder / "generaltest2022.en-liv.src.en"),
            *("--reference-file", folder / "generaltest2022.en-liv.ref.A.liv"),
            *("--hypotheses", folder / f"generaltest2022.en-liv.hyp.{system}.liv"),
            *("--no-normalize", "--metrics", "bleu,chrf"),
        )["scores"]
        for key in ("bleu", "chrf"):
            assert scores[key] == pytest.approx(float(published[system, f"{key}-A"]), abs=1e-6)


def test_the_summary_fits_one_screen(cli):
    corpus = write_corpus(["the red fox ran off", "a blue owl sat here"])
    outputs = write("out.txt", "the red fox ran off\na blue owl sat\n")
    lines = cli("run", "--corpus", corpus, "--hypotheses", outputs).stdout.splitlines()
    assert len(lines) <= 24
    assert max(map(len, lines)) <= 80
    assert lines[1].startswith("  Composite Score: 0.")
    assert lines[-1].startswith("Log: eval/logs/")


TEXT = st.one_of(
    st.text(max_size=30),
    st.text("ab c.,-1'\n&;é\u0301我", max_size=30),
    st.lists(st.sampled_from([*"a1.,- \t\xa0", "&amp;", "<skipped>"]), max_size=20).map("".join),
)
SESSION = Session()


def built(key):
    config = RunConfig(metrics=[key], options={"bleu": {"tokenize": "13a"}})
    return MetricSet(
        Inputs(SESSION, config, Corpus(id="", entries=(Entry(0, "a", ("b",)),)))
    ).metrics[key]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("key", "oracle"),
    [
        ("chrf", sacrebleu.CHRF()),
        ("chrf_plus_plus", sacrebleu.CHRF(word_order=2)),
        ("bleu", sacrebleu.BLEU()),
    ],
)
@given(st.lists(st.tuples(TEXT, st.lists(TEXT, min_size=1, max_size=3)), min_size=1, max_size=6))
@settings(max_examples=300)
def test_statistics_are_sacrebleus(key, oracle, rows):
    metric = built(key)
    segments = [Segment("", tuple(references), output) for output, references in rows]
    outputs = [output for output, _ in rows]
    width = max(len(references) for _, references in rows)
    streams = [[(refs + [None] * width)[n] for _, refs in rows] for n in range(width)]
    ours = metric.rows(segments)
    assert ours.tolist() == oracle._extract_corpus_statistics(outputs, streams)
    expected = oracle.corpus_score(outputs, streams).score
    assert metric.score(ours.sum(axis=0).astype(np.float64)) == pytest.approx(expected, abs=1e-9)
    assert metric.signature(segments) == str(oracle.get_signature())


@pytest.mark.slow
@pytest.mark.parametrize("letters", [2, 60, 20_000])
@pytest.mark.parametrize("references", [1, 5])
def test_statistics_are_sacrebleus_on_long_texts_and_large_alphabets(letters, references):
    """N-grams that no one number holds are counted in rounds, and many segments in chunks."""
    rng = random.Random(letters)
    signs = [chr(0x20000 + n) for n in range(letters)] + [*string.punctuation[: letters - 2]]
    words = ["".join(rng.choices(signs, k=rng.randint(1, 6))) for _ in range(3000)]
    texts = [" ".join(rng.choices(words, k=size)) for size in [0, 1, 4000, *[30] * 60]]
    streams = [spoilt(texts, 0.3, seed, words) for seed in range(references)]
    segments = [Segment("", tuple(own), text) for text, *own in zip(texts, *streams, strict=True)]
    for key, oracle in ("chrf_plus_plus", sacrebleu.CHRF(word_order=2)), ("bleu", sacrebleu.BLEU()):
        rows = built(key).rows(segments)
        assert rows.tolist() == oracle._extract_corpus_statistics(texts, streams)
