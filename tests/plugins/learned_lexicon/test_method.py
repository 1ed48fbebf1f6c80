"""The method on real text."""

from statistics import mean

import pytest

from mt_eval_harness import testing
from mt_eval_learned_lexicon.helper import Helper
from mt_eval_learned_lexicon.method import LearnedLexicon
from mt_eval_learned_lexicon.model import Model
from mt_eval_learned_lexicon.training import learn
from support import sentences, shared, warning, write, write_corpus

TRAIN = "the dog\tel perro\nthe cat\tel gato\na dog\tun perro\n"


def length_ratio(log, measure):
    given = sum(measure(entry["predicted"]) for entry in log["entries"])
    return given / sum(measure(entry["references"][0]) for entry in log["entries"])


def test_it_conforms():
    testing.check_method(LearnedLexicon, train=write("train.tsv", TRAIN))


@pytest.mark.slow
def test_it_beats_ibm_model_1_on_nahuatl(run):
    log = run("--corpus", "axolotl-azz-dev", "--method", "learned-lexicon")
    assert log["scores"]["chrf_plus_plus"] > 44
    assert (log["resources"][0]["name"], log["totals"]["cost_usd"]) == ("axolotl-azz-train", 0)


@pytest.mark.slow
def test_it_reaches_the_americasnlp_target_without_padding(run):
    scores = []
    for language in ("aym", "bzd", "hch"):
        folder = shared(f"americasnlp/{language}")
        log = run(
            *("--source-file", folder / "dev.es", "--reference-file", folder / f"dev.{language}"),
            *(
                "--train",
                folder / "train.es",
                "--train-reference-file",
                folder / f"train.{language}",
            ),
            *("--method", "learned-lexicon", "--metrics", "chrf_plus_plus"),
        )
        scores.append(log["scores"]["chrf_plus_plus"])
        assert length_ratio(log, len) <= 1.15
        assert length_ratio(log, lambda text: len(text.split())) <= 1.15
    assert mean(scores) >= 22.5


def test_pairs_that_overlap_the_evaluation_set_are_dropped_and_counted(run):
    corpus = write_corpus(["zorro rojo", "búho azul"], ["red fox", "blue owl"])
    train = write("train.tsv", TRAIN + "Red fox!\tzorro colorado\nan owl\tBúho azul.\n")
    log = run("--corpus", corpus, "--method", "learned-lexicon", "--train", train, "--ids", "0")
    assert "2 of 5 pairs" in warning(log, "train-overlap")
    assert "zorro" not in log["entries"][0]["predicted"].lower()


def test_it_says_how_to_give_training_text(cli):
    flags = "run", "--corpus", write_corpus(["x"]), "--method", "learned-lexicon"
    assert "--train FILE" in cli(*flags, code=2).stderr
    assert "overlap" in cli(*flags, "--train", "dev.json", code=2).stderr


@pytest.mark.slow
def test_a_second_process_changes_no_output_and_its_death_loses_none():
    pairs = list(zip(sentences(300, 1), sentences(300, 2), strict=True))
    model, helper = Model(learn(pairs), pairs), Helper()
    requests = [(text, ()) for text in sentences(330, 1)[300:]]
    alone = [model.with_doubts(*request) for request in requests]
    helper._is_useless = False  # even on one core
    helper.start()
    helper.load(*model.parts)
    with helper._busy:
        assert helper._learnt is model.parts[0]
    asked, own = [], model.with_doubts
    model.with_doubts = lambda *request: asked.append(request) or own(*request)
    assert helper.answers(model, requests) == alone and len(asked) == 15
    helper._process.kill()
    assert helper.answers(model, requests) == alone == helper.answers(model, requests)
