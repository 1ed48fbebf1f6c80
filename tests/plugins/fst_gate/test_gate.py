import json
from itertools import product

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
    assert all(part in prompt for part in ("kata miira solan", "mira V Prs 3Sg", "rejects"))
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
        ("kata mira solan Anna 12 solat katan miran", "adds words"),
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
        ("kata mira blorp", "kata mira sola ta'u"),
        ("kata ta'u mira blorp", "katan miran solan"),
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


@pytest.mark.slow
@pytest.mark.parametrize("flag", ["--train", "--dictionary"])
def test_what_the_teams_files_attest_passes(gated, flag):
    given = flag, write("own.tsv", "source\treference\nquite another text\tBlorp sola\n")
    answers = {"one": ["kata blorp"] * 2}
    assert outcome(gated(answers, *given))[1]["status"] == "passed"
    strict = gated(answers, *given, "--set=fst-gate.trust_train=false")
    assert outcome(strict)[1]["status"] == "failed"


@pytest.mark.parametrize(
    ("source", "output", "status"),
    [
        ("Marit sings", "Marit mira", "passed"),
        ("we met in Tromsø", "kata mira Romssas", "passed"),
        ("we met there", "kata mira Romssas", "failed"),
    ],
)
def test_names_pass(gated, source, output, status):
    assert outcome(gated({source: [output] * 2}))[1]["status"] == status


def test_a_word_whose_parts_stand_apart_passes(gated, att):
    forms = att("PV/ki+nipaw+V+1Sg nikî-nipân\nPV/e+nipaw+V+3Sg ê-nipât\n", "crk.att")
    answers = {"I slept": ["ni kî nipân"], "as she sleeps": ["ê nipât"], "no": ["ê nipân"] * 2}
    log = gated(answers, "--target-locale=crk", "--fst", forms)
    assert [outcome(log, at)[1]["status"] for at in range(3)] == ["passed", "passed", "failed"]


def test_feedback_is_about_the_current_draft_and_explains_its_forms(gated, server):
    terms = write("d.tsv", "source\ttarget\nsun\tsola\n")
    gated({"the sun": ["miira sollat", "mira sollat", "mira solat"]}, "--dictionary", terms)
    (feedback,) = segments(server.bodies[2])[0]["feedback"]
    assert "miira" not in feedback
    assert "\"solat\" (sola N Pl, 'sun')" in feedback


def test_an_analyser_that_rejects_the_teams_own_words_sends_back_only_slips(gated):
    rows = [
        f"line {n} of the text\tkata mira zz{a}{b}\n"
        for n, (a, b) in enumerate(product("bcdfgh", repeat=2))
    ]
    train = "--train", write("train.tsv", "source\treference\n" + "".join(rows))
    log = gated({"one": ["kata sollat"], "two": ["kata miira", "kata mira"]}, *train)
    assert [outcome(log, at)[1]["status"] for at in range(2)] == ["passed", "repaired"]


@pytest.mark.slow
def test_it_does_the_offline_method_no_harm(run):
    log = run("--corpus=axolotl-azz-dev", "--method=learned-lexicon", "--with=fst-gate")
    after = log["scores"]["chrf_plus_plus"]
    assert after >= log["before"].get("fst-gate", log["scores"])["chrf_plus_plus"] - 0.2
