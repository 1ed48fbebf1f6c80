"""The stage and the metric, in whole runs."""

import json

import pytest

from llm_server import COST, completion, error, segments
from mt_eval_dictionary_boost.adherence import Adherence
from mt_eval_dictionary_boost.stage import DictionaryBoost
from mt_eval_harness import testing
from support import shared, write

WORDS = "source,target,required\ndog,perro; can,true\nsleep,dormir,true\nriver,río,\n"
KEY = "terminology_adherence"


@pytest.fixture
def words():
    return write("words.csv", WORDS)


@pytest.fixture
def boost(llm, server, words):
    """Run one source through the LLM method, which gives these replies in turn."""

    def invoke(*replies, source="The dogs sleep", flags=(), code=0):
        def reply(text):
            return lambda body: completion([{"id": s["id"], "text": text} for s in segments(body)])

        server.script = [reply(r) if isinstance(r, str) else r for r in replies]
        stage = "--dictionary", words, "--with", "dictionary-boost"
        log = llm(*stage, *flags, sources=[source], code=code)
        entry = log["entries"][0]
        return log, entry["predicted"], entry["metadata"]["dictionary-boost"]

    return invoke


def refusal(body):
    return error(400, "no")


def test_they_conform(words):
    testing.check_stage(DictionaryBoost, {"require_all": True}, dictionary=words)
    testing.check_metric(Adherence, dictionary=words)


def test_a_missing_term_is_retried_and_paid_for(boost, server):
    log, text, record = boost("Los gatos van a dormir", "Los perros van a dormir")
    first, second = (segments(body)[0] for body in server.bodies)
    assert "perro | can" in first["terms"][0]
    assert "perro" in second["feedback"][0]
    assert second["drafts"] == [record["first_attempt"]] == ["Los gatos van a dormir"]
    assert (text, record["missing"], record["retries"]) == ("Los perros van a dormir", [], 1)
    assert log["totals"]["cost_usd"] == pytest.approx(2 * COST)


def test_retries_are_bounded_and_the_best_attempt_is_kept(boost, server):
    flags = ["--set=dictionary-boost.retries=3"]
    best = "Los perros descansan en la casa vieja"
    _, text, record = boost(
        "Los gatos descansan en la casa", best, "can dormir", "Otra cosa", flags=flags
    )
    assert (text, record["missing"], len(server.bodies)) == (best, ["sleep"], 4)


def test_a_failed_retry_keeps_the_first_attempt(boost):
    _, text, record = boost("Los gatos", refusal)
    assert (text, record["retries"], "retry_error" in record) == ("Los gatos", 1, True)


@pytest.mark.parametrize(("require_all", "kept"), [("false", "Un lago"), ("true", "Un río")])
def test_only_required_terms_are_enforced(boost, require_all, kept):
    flags = [f"--set=dictionary-boost.require_all={require_all}"]
    assert boost("Un lago", "Un río", source="A river", flags=flags)[1] == kept


def test_the_metric_counts_failures_and_skips_entries_without_terms(score, words):
    sources = ["dog by a river", "a dog", "nothing", "my dog"]
    references = ["perro y río", "un can", "nada", "mi chucho"]
    outputs = ["perros y lago", "un candidato", "nada", None]
    log = score(outputs, references, "--dictionary", words, sources=sources, code=3)
    assert log["scores"][KEY] == 1 / 4
    assert [entry["scores"][KEY] for entry in log["entries"]] == [0.5, 0, None, 0]
    assert "references 0.75" in json.dumps(log)
    bare = score(outputs, references, sources=sources, code=3)
    assert bare["scores"].get(KEY) is None
    assert bare["scores"]["composite"] == log["scores"]["composite"]


@pytest.mark.slow
def test_an_analyser_checks_by_lemma(score):
    fst = shared("nob-sme/sme-nob.automorf-untrimmed.hfst.xz")
    flags = "--dictionary", write("d.tsv", "language\tgiella\n"), "--metrics", KEY

    def rates(*more):
        log = score(
            ["gielaid", "giellat"], ["a", "b"], *flags, *more, sources=["languages", "language"]
        )
        return log["scores"][KEY], "basis:lemma" in json.dumps(log)

    assert rates() == (1, False)
    assert rates("--fst", fst) == (1, True)
    look_alike = score(["giellaráđđi"], ["a"], *flags, "--fst", fst, sources=["language"])
    assert look_alike["scores"][KEY] == 0


@pytest.mark.slow
def test_it_helps_learned_lexicon_on_north_sami(run, cli):
    data = shared("nob-sme")
    flags = (
        *("--corpus", data / "dev.tsv", "--train", data / "train.tsv"),
        *("--dictionary", data / "dictionary.tsv", "--method", "learned-lexicon"),
        *("--source-locale", "nob", "--target-locale", "sme", "--metrics", "chrf_plus_plus"),
    )
    alone, boosted = run(*flags), run(*flags, "--with", "dictionary-boost")
    assert boosted["scores"]["chrf_plus_plus"] >= alone["scores"]["chrf_plus_plus"] + 2
    for measure in len, lambda text: len(text.split()):
        given = sum(measure(entry["predicted"]) for entry in boosted["entries"])
        assert given <= 1.15 * sum(measure(e["references"][0]) for e in boosted["entries"])
    compared = json.loads(cli("compare", alone["log_path"], boosted["log_path"], "--json").stdout)
    (pair,) = (pair for pair in compared["pairs"] if pair["metric"] == "chrf_plus_plus")
    assert pair["significant"]


@pytest.fixture
def told(llm, server):
    def terms(source, *rows, header="source,target", **dataset):
        file = write("d.csv", "\n".join([header, *rows]))
        llm("--with=dictionary-boost", "--dictionary", file, sources=[source], **dataset)
        return segments(server.bodies[-1])[0].get("terms", [])

    return terms


def test_terms_are_found_by_lemma_and_not_by_looks(told):
    rows = [
        f"{word},x{n}" for n, word in enumerate(["go", "woman", "they", "car", "under", "cook"])
    ]
    found = told("Then the women went for a card and undercooked it", *rows)
    assert found == ["woman (women) = x1", "go (went) = x0"]


def test_each_entry_comes_once_with_its_kind_and_sense_and_without_pointers(told):
    rows = (
        "the,ta,art,",
        "owl,uku,n,",
        "bank,rivo,n,of a river",
        "bank,muni,n,for money",
        "bank,see grammar §4,,",
    )
    found = told("The bank by the bank", *rows, header="source,target,pos,sense")
    assert found == ["bank = rivo [n; of a river]; muni [n; for money]"]


@pytest.mark.parametrize("language", ["en", "qaa"])
def test_a_look_alike_is_never_required(told, language):
    rows = {"header": "source,target,required", "source_language": language}
    assert "required" not in str(told("my red card", "car,coche,true", **rows))
    assert "required" in str(told("my red car", "car,coche,true", **rows))
