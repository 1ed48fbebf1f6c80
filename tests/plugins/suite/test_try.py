"""`mt-eval try`, on a made-up language. The server gets a sentence right only from examples."""

import itertools
import json
import tomllib
from pathlib import Path

import pytest

from llm_server import COST, completion, segments
from support import analyser_of, load, write

pytestmark = pytest.mark.slow

WORDS = {"farmer": "zubo", "teacher": "qelim", "rabbit": "vrask", "child": "dopfy", "goat": "jix"}
WORDS |= {"heron": "plonz", "miller": "ulgar", "otter": "kresh"}
VERBS = {"follows": "glemu", "watches": "twonk", "carries": "hyrba", "greets": "snev"}
PAIRS = {
    f"{a} {verb} {b}": " ".join((WORDS | VERBS)[word] for word in (a, verb, b))
    for n, (a, verb, b) in enumerate(itertools.product(WORDS, VERBS, WORDS))
    if n % 5 == 0
}
FILES = "--corpus=dev.tsv", "--source-locale=en", "--target-locale=fi"


@pytest.fixture(autouse=True)
def _files():
    write("dev.tsv", "source\treference\n" + "".join(f"{s}\t{t}\n" for s, t in PAIRS.items()))
    write("words.csv", "source,target\n" + "".join(f"{s},{t}\n" for s, t in WORDS.items()))


@pytest.fixture
def model(server):
    def reply(body):
        is_shown = "→" in json.dumps(body["messages"], ensure_ascii=False)
        return completion(
            [
                {"id": s["id"], "text": PAIRS[s["source"]] if is_shown else "zubo"}
                for s in segments(body)
            ]
        )

    server.default = reply
    return "-m", "gpt-4.1", "--base-url", server.url


@pytest.fixture
def tried(cli):
    def invoke(*flags, code=0):
        done = cli("try", *FILES, *flags, "--json", code=code)
        result = json.loads(done.stdout)
        return result | {"names": {r["condition"] for r in result["runs"]}, "said": done.stderr}

    return invoke


def test_offline_it_uses_folds_and_its_file_runs_the_winner(tried, run, cli):
    Path("out").mkdir()
    result = tried("--dictionary=words.csv", "--save", "out/b.toml")
    assert result["names"] == {"copy-source", "learned-lexicon", "learned-lexicon+dictionary"}
    chosen = load(result["log_path"])
    assert (chosen["run_id"], chosen["config"]["folds"]) == (result["chosen"], 5)
    assert run("--config", result["config"])["fingerprint"] == chosen["fingerprint"]
    said = cli("translate", "--report", result["log_path"], input="otter greets goat").stdout
    assert said == "kresh snev jix\n"


def test_it_spends_only_with_leave_and_then_only_on_what_is_new(tried, cli, server, model):
    said = cli("try", *FILES, *model, code=2).stderr
    assert ("--max-cost" in said, server.bodies, Path("eval/logs").exists()) == (True, [], False)
    plan = json.loads(cli("try", *FILES, *model, "--dry-run", "--json").stdout)
    costs = [recipe["likely_cost_usd"] for recipe in plan["recipes"]]
    assert (costs == sorted(costs), plan["likely_cost_usd"] > 0, server.bodies) == (True, True, [])

    result = tried(*model, "--max-cost=1")
    assert result["names"] == {"copy-source", "learned-lexicon", "bare", "retrieved", "everything"}
    bare = next(run for run in result["runs"] if run["condition"] == "bare")
    assert result["usd_per_1000"][bare["run_id"]] == pytest.approx(1000 * 3 * COST / len(PAIRS))
    asked, logs = len(server.bodies), sorted(Path("eval/logs").glob("*.json"))
    assert tried(*model)["chosen"] == result["chosen"]
    assert (len(server.bodies), sorted(Path("eval/logs").glob("*.json"))) == (asked, logs)


def test_the_best_goes_through_the_gate_and_the_cheapest_of_equals_is_chosen(tried, model):
    analyser = analyser_of([*WORDS.values(), *VERBS.values()])
    result = tried(*model, "--yes", "--fst", analyser)
    assert len([name for name in result["names"] if name.endswith("+gate")]) == 1
    assert not load(result["log_path"])["condition"].endswith("+gate")
    chosen = result["usd_per_1000"][result["chosen"]]
    assert all(result["usd_per_1000"][run_id] < chosen for run_id in result["cheaper"])


def test_one_cap_covers_all_the_recipes(cli, server, model):
    cli("try", *FILES, *model, "--max-cost=0.012", code=3)
    assert 0 < server.billed <= 0.012


def test_a_persons_edits_are_never_replaced(tried):
    first = Path(tried()["config"])
    assert tried()["config"] == str(first) == "best.toml"
    write(first, first.read_text("utf-8") + "# mine\n")
    edited = first.read_bytes()
    assert (tried()["config"], first.read_bytes()) == ("best-2.toml", edited)


def test_a_key_is_not_saved(cli, server, model):
    write("dev.tsv", "".join(f"{s}\t{t}\n" for s, t in list(PAIRS.items())[::8]))
    secret = '--set=llm-openrouter.provider={"api_key": "sk-abcdefghijklmnop1234"}'
    cli("try", *FILES, *model, "--yes", secret)
    saved = Path("best.toml").read_text("utf-8")
    assert tomllib.loads(saved)["model"] == "gpt-4.1"
    assert "abcdefgh" not in saved


def test_another_plugin_offers_a_recipe_and_a_broken_one_costs_a_warning(
    tried, install, monkeypatch
):
    install(
        "theirs",
        """
        @hook
        def mt_eval_recipes():
            return {
                "thrice": lambda given: {"method": "learned-lexicon", "folds": 3},
                "broken": lambda given: 1 / 0,
                "absent": lambda given: {"method": "no-such-method"},
            }
        """,
    )
    result = tried()
    assert result["names"] == {"copy-source", "learned-lexicon", "thrice"}
    assert "broken" in result["said"] and "absent" in result["said"]


@pytest.mark.parametrize("flag", ["--train=none.tsv", "--dictionary=none.csv", "--set=fewshot.k=1"])
def test_a_mistake_is_refused_before_any_work(cli, flag):
    cli("try", *FILES, flag, code=2)
    assert not Path("eval/logs").exists()
