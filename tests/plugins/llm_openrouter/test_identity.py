"""Which replies may be used again, and what the log says of the model that gave them."""

import itertools
import json

import pytest
from aiohttp import web

from llm_server import PRICES, SOURCES, Server, completion, error, good, items, segments
from support import codes, load, sentences, write

SET = "--set=llm-openrouter."
MANY = sentences(30)


def backwards(body):
    return completion([{"id": s["id"], "text": s["source"][::-1]} for s in segments(body)])


def is_perfect(log):
    return log["scores"]["exact_match_rate"] == 1


@pytest.fixture
def local(server):
    server.catalogue = [{"id": "own"}]
    return server


@pytest.mark.slow
def test_a_local_server_is_probed_with_a_few_entries(local, llm):
    local.default = backwards
    llm(sources=MANY)
    local.bodies.clear()
    assert llm(sources=MANY)["totals"]["replayed"] == 30
    assert list(map(len, local.asked)) == [5]
    local.default = good
    assert is_perfect(llm(sources=MANY))
    assert llm(sources=MANY)["totals"]["replayed"] == 30


def test_replies_of_two_models_under_one_name_are_never_mixed(local, llm):
    llm("--ids=0,1,2,3,4,5,6", sources=MANY)
    local.default = backwards
    llm("--ids=20,21,22", sources=MANY)
    local.default = good
    assert is_perfect(llm(sources=MANY))


def test_a_stopped_run_is_not_finished_by_other_weights(local, llm):
    local.script = [backwards, backwards, lambda _: error(401, "no")]
    llm("-b5", "-c1", sources=MANY, code=1)
    assert is_perfect(llm("-b5", "-c1", sources=MANY))


@pytest.mark.parametrize(
    ("item", "key"),
    [
        ({"id": "own:latest", "owned_by": "library", "created": 1}, "created"),
        ({"id": "team/own:v1", "owned_by": "team", "created": 1}, "created"),
        ({"id": "own", "root": "/first"}, "root"),
    ],
)
def test_what_a_server_says_of_its_weights_counts(server, llm, item, key):
    server.catalogue = [item]
    first = llm()
    item[key] = 2
    second = llm()
    assert (second["totals"]["replayed"], second["fingerprint"] == first["fingerprint"]) == (
        0,
        False,
    )


def test_the_time_of_a_request_does_not(local, llm):
    first = llm()
    local.catalogue[0]["created"] = 2
    assert llm()["fingerprint"] == first["fingerprint"]


@pytest.mark.slow
def test_two_servers_are_two_systems(local, cli, llm_flags):
    llm_flags()
    with Server() as other:
        other.catalogue, other.default = local.catalogue, backwards
        text = 'corpus = "dev.json"\ncorpora = ["dev"]\n'
        for name, own in ("a", other), ("b", local):
            text += f'[systems.{name}]\nbase-url = "{own.url}"\n'
            rows = json.loads(cli("suite", write("s.toml", text), "--json").stdout)["systems"]
    assert {row["name"]: row["mean"] == 100 for row in rows} == {"a": False, "b": True}


def test_a_repeated_run_is_a_new_sample_and_a_stopped_one_resumes(server, llm):
    numbers = itertools.count()
    server.default = lambda body: completion(
        [i | {"text": str(next(numbers))} for i in items(body)]
    )
    flags = "--temperature=0.7", "-b2", "-c1"
    server.script = [server.default, lambda _: error(401, "no")]
    llm(*flags, code=1)
    first, second = ([e["predicted"] for e in llm(*flags)["entries"]] for _ in range(2))
    assert (first, second) == (list("0123"), list("4567"))


@pytest.mark.slow
def test_an_alias_is_logged_as_the_model_that_answered(server, llm, cli):
    def answers(model, how=good):
        server.default = lambda body: how(body) | {"model": model}
        return llm("-m", "~lab/big-latest", source_language="en")

    old = answers("lab/big-1", backwards)
    assert (old["model"], old["pipeline"][0]["asked_model"]) == ("lab/big-1", "~lab/big-latest")
    assert answers("lab/big-1", backwards)["totals"]["replayed"] == len(SOURCES)
    new = answers("lab/big-2")
    assert (new["model"], is_perfect(new)) == ("lab/big-2", True)
    cli("export", "--report", new["log_path"], "--name=v1", "--type=llm")
    assert load("v1/method.json")["config"]["model"] == "lab/big-2"


@pytest.mark.parametrize(
    ("answered", "logged"),
    [("gpt-4.1-2025-04-14", "openai/gpt-4.1"), ("openai/gpt-4.1-mini", "openai/gpt-4.1-mini")],
)
def test_a_date_makes_no_other_model_and_a_size_does(server, llm, answered, logged):
    server.default = lambda body: good(body) | {"model": answered}
    assert llm("-m", "openai/gpt-4.1")["model"] == logged


def test_parameters_that_a_model_does_not_take_are_neither_sent_nor_logged(server, llm, cli):
    server.catalogue = [{"id": "lab/m", "pricing": PRICES, "supported_parameters": ["max_tokens"]}]
    logs = [llm("-m", "lab/m", SET + f"seed={seed}", SET + "reasoning=high") for seed in (1, 2)]
    (body,) = server.bodies
    assert not body.keys() & {"temperature", "seed", "reasoning", "reasoning_effort"}
    for log in logs:
        options = log["pipeline"][0]["options"]
        assert (log["config"]["temperature"], options["seed"], options["reasoning"]) == (None,) * 3
        assert "parameter" in codes(log)
    assert logs[0]["fingerprint"] == logs[1]["fingerprint"]
    assert cli("translate", "--report", log["log_path"], "--trust", input="Hi").stdout == "hI\n"
    cli("export", "--report", log["log_path"], "--name=v1", "--type=llm")
    assert "temperature" not in load("v1/method.json")["config"]


def test_a_server_that_is_no_router_is_sent_reasoning_effort(local, llm):
    llm(SET + "reasoning=low")
    assert [(b.get("reasoning"), b["reasoning_effort"]) for b in local.bodies] == [(None, "low")]


@pytest.mark.parametrize(
    ("message", "said", "most"),
    [
        ("API key not valid. Please pass a valid API key.", "wants a key", 1),
        ("Your credit balance is too low to access the API.", "credit is spent", 1),
        ("Something that no one has met yet", "refuses every request", 3),
    ],
)
def test_a_400_that_every_request_would_get_stops_the_run(server, llm, message, said, most):
    server.default = lambda _: web.json_response([{"error": {"message": message}}], status=400)
    log = llm("-b1", "-c1", sources=MANY, code=1)
    assert (said in str(log["warnings"]), len(server.bodies)) == (True, most)


def test_a_model_that_takes_no_system_message_gets_it_from_the_user(server, llm):
    def gemma(body):
        first = body["messages"][0]
        if first["role"] == "system":
            return error(400, "Developer instruction is not enabled for models/gemma-3")
        return good({"messages": [{"content": first["content"].rpartition("\n")[2]}]})

    server.default = gemma
    assert is_perfect(llm())
    assert "You translate" in server.bodies[-1]["messages"][0]["content"]


def test_a_request_too_large_for_the_rate_limit_is_halved(server, llm):
    limited = "Request too large for gpt-4.1 on tokens per min (TPM): Limit 30000"
    server.default = lambda body: error(429, limited) if len(segments(body)) > 2 else good(body)
    assert (is_perfect(llm()), len(server.bodies)) == (True, 3)
