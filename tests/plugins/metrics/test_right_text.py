"""Text that is right gets its points. The Cree here is model-written, and no corpus of it."""

import json
import unicodedata

import pytest
from sacrebleu.metrics import CHRF

from mt_eval_harness.conventions import conformed
from mt_eval_harness.corpus import read_corpus
from support import as_of_first_release, load, reseal, sentences, write, write_corpus

APART = ["ê kî nipât atim", "nikî wâpamâw maskwa", "tânisi kiya"]
STANDARD = ["ê-kî-nipât atim.", "nikî-wâpamâw maskwa!", "tânisi, kiya?"]
BOTH = "no-punctuation", "no-hyphens"


@pytest.mark.parametrize(
    ("text", "conventions", "expected"),
    [
        ("“ê-nipât,” itwêw.", BOTH, "ê nipât itwêw"),
        ("ê-nipât - itwêw᙮", BOTH[:1], "ê-nipât itwêw"),
        ("k’a tan'si: 3:30", BOTH, "k’a tan'si 330"),
        ("Ê-nipât.", ["no-capitals"], "ê-nipât."),
    ],
)
def test_each_convention(text, conventions, expected):
    assert conformed(text, conventions) == expected


def test_a_sign_that_is_a_letter_stays():
    assert conformed("ka:nen, ó:", BOTH, letters=":") == "ka:nen ó:"


@pytest.fixture
def cree(run):
    """A copy as an earlier release saved it, which declares nothing."""
    write_corpus(APART, id="edtekla-dev-v1", source_language="eng", target_language="crk")
    return lambda outputs, *flags: run(
        "--corpus=dev.json", "--hypotheses", write("out.txt", "\n".join(outputs)), *flags
    )


def test_standard_cree_is_right_on_the_cree_benchmark(cree):
    scores = cree(STANDARD)["scores"]
    assert (scores["chrf_plus_plus"], scores["exact_match_rate"], scores["composite"]) == (
        100,
        1,
        1,
    )
    assert cree([text.replace("â", "ā") for text in APART])["scores"]["exact_match_rate"] == 0
    plain = CHRF(word_order=2).corpus_score(STANDARD, [APART]).score
    for flag in "--no-normalize", "--conventions=none":
        assert cree(STANDARD, flag)["scores"]["chrf_plus_plus"] == pytest.approx(plain)


def test_an_older_log_of_it_is_compared_and_exported_under_them(cree, compare, cli):
    old = cree(STANDARD, "--conventions=none")
    old["config"]["conventions"], old["corpus"]["conventions"], old["scoring"]["rules"] = (
        None,
        [],
        1,
    )
    reseal(old)
    result = compare(as_of_first_release(old), cree([APART[0], "x", "y"]))
    assert result["runs"][0]["scores"]["exact_match_rate"] == 1
    cli("export", "--report", old["log_path"], "--name=v1", "--endpoint=http://127.0.0.1:1")
    assert load("v1/method.json")["benchmarks"]["crk"]["exact_match_rate"] == 1


@pytest.mark.slow
def test_any_corpus_can_declare_them_and_a_board_keeps_them(cli, run):
    write("out.txt", "\n".join(STANDARD))
    write_corpus(APART, conventions=["no-commas"])
    assert "no-punctuation" in cli("run", "--corpus=dev.json", "--dry-run", code=2).stderr
    write_corpus(APART, conventions=list(BOTH), sharing="open")
    cli("leaderboard", "board", "--create", "--corpus=dev.json")
    log = run("--corpus=board/corpus.json", "--hypotheses=out.txt")
    cli("submit", log["log_path"], "--board=board", "--submitter=a")
    (entered,) = json.loads(cli("leaderboard", "board", "--json").stdout)["runs"]
    assert entered["scores"]["exact_match_rate"] == log["scores"]["exact_match_rate"] == 1


@pytest.mark.parametrize(
    ("ending", "declared", "advice"),
    [("", [], "no-punctuation,no-hyphens,"), ("", list(BOTH), None), ("-a.", [], None)],
)
def test_data_check_notices_references_that_need_them(cli, ending, declared, advice):
    sources, references = [f"{s}." for s in sentences(30)], [s + ending for s in sentences(30, 1)]
    write_corpus(references, sources, target_language="crk", conventions=declared)
    findings = json.loads(cli("data", "check", "dev.json", "--json").stdout)["findings"]
    said = [finding["advice"] for finding in findings if finding["code"] == "conventions"]
    assert [advice in own for own in said] == [True] * bool(advice)


@pytest.mark.parametrize("sign", ["\xad", "\u200b", "\u200e", "\u202b", "\u2060", "\ufeff"])
def test_invisible_signs_cost_nothing_on_either_side(score, sign):
    clean = sentences(4)
    marked = [f"{text[:2]}{sign}{text[2:]} {sign}" for text in clean]
    expected = score(clean, clean)["scores"]
    assert score(marked, clean)["scores"] == score(clean, marked)["scores"] == expected
    assert score(marked, clean, "--no-normalize")["scores"]["chrf_plus_plus"] == pytest.approx(
        CHRF(word_order=2).corpus_score(marked, [clean]).score
    )


def test_a_joiner_that_spells_stays_and_no_sign_hides_a_copy(score):
    assert score(["میخواهم"], ["می\u200cخواهم"])["scores"]["exact_match_rate"] == 0
    sources = sentences(4, 1)
    log = score(["\u200b".join(text) for text in sources], sentences(4), sources=sources)
    assert log["checks"]["copied_source"] == 1


def test_a_named_shared_task_is_scored_as_the_task_does(run, compare):
    references = [unicodedata.normalize("NFD", "ra ñhöñhö dä"), "ya\xad tsi"]
    outputs = write("out.txt", "ra ñhöñhö dä\nya tsi")
    plain = run("--corpus", write_corpus(references), "--hypotheses", outputs)
    write_corpus(references, name="data/americasnlp-oto-dev.json", id="americasnlp-oto-dev")
    log = run("--corpus=americasnlp-oto-dev", "--hypotheses", outputs)
    theirs = CHRF(word_order=2).corpus_score(["ra ñhöñhö dä", "ya tsi"], [references]).score
    assert (
        log["scores"]["chrf_plus_plus"]
        == pytest.approx(theirs)
        != plain["scores"]["chrf_plus_plus"]
    )
    assert [own["scores"]["chrf_plus_plus"] for own in compare(log, plain)["runs"]] == [100, 100]


SWAP = {"source_field": "reference", "target_field": "source"}


@pytest.mark.parametrize("flags", [SWAP, {"source_field": "Reference"}])
def test_swapping_the_columns_swaps_the_languages(flags):
    write_corpus(["atim"], ["dog"], source_language="en", target_language="crk", conventions=BOTH)
    for name in "dev.json", "axolotl-azz-dev":
        usual, turned = read_corpus(name), read_corpus(name, **flags)
        assert turned.entries[0].references == (usual.entries[0].source,)
        assert (turned.target_locale, turned.source_locale, turned.conventions) == (
            usual.source_locale,
            usual.target_locale,
            (),
        )


@pytest.mark.slow
def test_a_named_corpuss_training_text_is_turned_with_it(run):
    flags = "--corpus=axolotl-azz-dev", "--source-field=reference", "--metrics=chrf_plus_plus"
    assert run(*flags, "--method=learned-lexicon")["scores"]["chrf_plus_plus"] > 35


@pytest.mark.slow
@pytest.mark.parametrize("corpus", ["--corpus=axolotl-azz-dev", "--source-file=lines.txt"])
def test_a_flag_for_a_column_that_no_file_has_is_refused(cli, corpus):
    write("lines.txt", "one\ntwo")
    flags = "run", corpus, "--method=learned-lexicon", "--dry-run", "--source-field=said"
    assert "--source-field said" in cli(*flags, code=2).stderr
    cli(*flags, "--train", write("t.csv", "said,reference\nred fox,kata mira"))
