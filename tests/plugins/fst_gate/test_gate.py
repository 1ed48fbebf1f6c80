import json

import pytest

from llm_server import COST, completion, error, segments
from mt_eval_fst_gate.gate import FstGate
from mt_eval_fst_gate.source import Source
from mt_eval_harness.testing import check_stage
from support import write, write_corpus

SOURCE = "Yesterday we met Anna and Bertil"


@pytest.fixture
def gated(run, server, att):
    """The log of an LLM that gives, for each source, these answers in turn."""

    def invoke(answers, *flags, code=0):
        left = {source: list(texts) for source, texts in answers.items()}

        def reply(body):
            asked = segments(body)
            if not all(left[s["source"]] for s in asked):
                return error(400, "no more")
            return completion([{"id": s["id"], "text": left[s["source"]].pop(0)} for s in asked])

        server.default = reply
        corpus = write_corpus(
            ["kata mira solan"] * len(answers),
            list(answers),
            source_language="en",
            target_language="fi",
        )
        gate = "--with", "fst-gate", "--fst", att()
        return run("--corpus", corpus, "--base-url", server.url, *gate, *flags, code=code)

    return invoke


def outcome(log, at=0):
    entry = log["entries"][at]
    return entry["predicted"], entry["metadata"]["fst-gate"]


def test_contract(att):
    check_stage(FstGate, fst=att())


def test_only_failing_entries_go_back_and_their_cost_counts(gated, server):
    log = gated({"one": ["kata mira"], "two": ["kata miira solan", "kata mira solan"]})
    assert server.asked == [["one", "two"], ["two"]]
    prompt = json.dumps(server.bodies[1])
    assert all(part in prompt for part in ("kata miira solan", "valid near forms", "rejects"))
    assert outcome(log) == ("kata mira", {"status": "passed"})
    text, record = outcome(log, 1)
    assert (text, record["status"]) == ("kata mira solan", "repaired")
    assert (record["before"], record["near_forms"]["miira"][0]) == ("kata miira solan", "mira")
    assert log["totals"]["cost_usd"] == pytest.approx(2 * COST)
    assert log["before"]


def test_retries_are_bounded_and_the_best_is_kept(gated, server):
    answers = ["kata miira sollan", "kata mira sollan", "katta miira sollan", "kata mira solan"]
    text, record = outcome(gated({SOURCE: answers}))
    assert (text, record["status"], record["kept"]) == (answers[1], "failed", 2)
    assert (len(server.bodies), record["rejected"]) == (3, ["sollan"])


@pytest.mark.parametrize(
    ("retry", "reason"),
    [
        ("kata mira Anna 12", "drops words"),
        ("kata mira 7 Anna 12", "drops words"),
        ("kata mira solan ta'u 12", "drops words"),
        ("kata mira solan Anna", "drops words"),
        ("ta'u solat ka' Anna 12", "drops words"),
        ("kata kata kata kata", "repeats a word"),
        ("kata mira Anna Anna 12", "repeats a word"),
        ("kata mira solan Anna 12 solat katan", "adds words"),
        ("kata mira Bertil Anna 12", "copies the source"),
        (SOURCE, "copies the source"),
    ],
)
def test_ways_round_the_gate_are_refused(gated, retry, reason):
    first = "kata mira blorp Anna 12"
    text, record = outcome(gated({f"{SOURCE} at 12": [first, retry]}, "--set=fst-gate.retries=1"))
    assert (text, record["attempts"][1]["refused"]) == (first, reason)
    assert "before" not in record


@pytest.mark.parametrize(
    ("first", "retry"),
    [
        ("ko mira kata", "ko-mira kata"),
        ("katamira solan", "kata mira solan"),
        ("kata mira katta", "kata mira kata"),
        ("kata mira blorp", "kata mira solan"),
        ("kata mira Betril", "kata mira Bertil"),
        ("…", "kata mira solan"),
    ],
)
def test_honest_repairs_are_taken(gated, first, retry):
    assert outcome(gated({"We met Bertil": [first, retry]}))[0] == retry


@pytest.mark.parametrize(
    ("source", "word", "passes"),
    [
        (SOURCE, "Anna", True),
        (SOURCE, "Bertilin", True),
        (SOURCE, "Yesterday", False),
        (SOURCE, "met", False),
        (SOURCE, "Clara", False),
        ("It rains. Stay in", "Stay", False),
        ('She said "Stay in"', "Stay", False),
        ("NATO met", "NATO", True),
        ("DO NOT ENTER", "ENTER", False),
        ("Council Opens the Winter Road", "Winter", False),
        ("Take the E6 north", "E6", True),
        ("Hello {user}", "user", True),
    ],
)
def test_what_may_come_from_the_source(source, word, passes):
    assert Source(source, [], capital_nouns=False).allows(word) == passes


def test_required_terms_pass_and_german_nouns_do_not():
    source = Source("Der alte Hund bellt", ["blorp"], capital_nouns=True)
    assert (source.allows("Blorp"), source.allows("Hund")) == (True, False)


def test_withheld_entries_are_errors_and_a_repeat_ends_the_retries(gated, server):
    flags = "--set=fst-gate.on_failure=withhold", "--set=fst-gate.retries=5"
    log = gated({"one": ["kata"], "two": ["kata blorp"] * 6}, *flags, code=3)
    text, record = outcome(log, 1)
    assert (text, record["status"], record["before"]) == ("", "withheld", "kata blorp")
    assert "Withheld by fst-gate: the analyser rejects blorp." in log["entries"][1]["error"]
    assert (log["scores"]["errors"], len(server.bodies)) == (1, 2)


def test_a_failed_retry_keeps_the_first_attempt(gated):
    log = gated({"one": ["kata blorp"]})
    text, record = outcome(log)
    assert (text, log["entries"][0]["error"]) == ("kata blorp", None)
    assert "no more" in record["attempts"][1]["error"]


def test_training_words_pass_only_when_trusted(gated):
    train = "--train", write("train.tsv", "source\treference\nquite another text\tBlorp sola\n")
    answers = {"one": ["kata blorp"] * 2}
    assert outcome(gated(answers, *train))[1]["status"] == "failed"
    trusted = gated(answers, *train, "--set=fst-gate.trust_train=true")
    assert outcome(trusted)[1]["status"] == "passed"
