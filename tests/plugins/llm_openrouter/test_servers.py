"""Servers that cut prompts, refuse parameters or retire models, from their documented replies."""

import json
import os
import sqlite3
from contextlib import closing

import pytest
from aiohttp import web

from llm_server import PRICES, SOURCES, completion, error, good, segments, translation
from support import codes, sentences, warning, write, write_corpus

SET = "--set=llm-openrouter."
LINES = sentences(25)


def perfect(log):
    return log["scores"]["exact_match_rate"] == 1


def tokens(body):
    return sum(len(message["content"]) for message in body["messages"]) // 4


def cutting(context, **extra):
    """Answers under the right ids with nonsense, if it has cut the prompt."""

    def answer(body):
        reply = good(body) | extra
        if tokens(body) > context:
            reply |= completion([{"id": s["id"], "text": "nonsense"} for s in segments(body)])
        return reply | {"usage": {"prompt_tokens": min(context, tokens(body))}}

    return answer


def refusal(message, **fields):
    return web.json_response({"error": {"message": message, **fields}}, status=400)


def openai(body):
    if "provider" in body:
        return refusal("Unrecognized request argument supplied: provider")
    if "reasoning" in body:
        return refusal("Unknown parameter: 'reasoning'.", param="reasoning")
    if "max_tokens" in body:
        return refusal(
            "Unsupported parameter: 'max_tokens' is not supported with this model. Use "
            "'max_completion_tokens' instead.",
            param="max_tokens",
        )
    if "temperature" in body:
        return refusal(
            "Unsupported value: 'temperature' does not support 0.0 with this model. Only the "
            "default (1) value is supported.",
            code="unsupported_value",
        )
    return good(body)


@pytest.fixture
def local(server):
    server.catalogue = [{"id": "lab/model"}]
    return server


@pytest.fixture
def remote(local, monkeypatch):
    """Flags for a host that is not this machine by its name. Our server is its proxy."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("http_proxy", local.url.removesuffix("/v1"))
    return "--base-url=http://models.example/v1"


@pytest.mark.parametrize(
    ("context", "extra"), [(512, {"system_fingerprint": "fp_ollama"}), (300, {})]
)
def test_a_reply_to_a_cut_prompt_is_neither_scored_nor_cached(local, llm, context, extra):
    local.default = cutting(context, **extra)
    log = llm(sources=LINES)
    assert (perfect(log), log["pipeline"][0]["details"]["context_tokens"]) == (True, context)
    assert context < tokens(local.bodies[0]) < 2.5 * context
    assert perfect(llm(sources=LINES))


def test_coaching_that_leaves_no_room_stops_the_run_and_a_long_entry_fails_alone(local, llm):
    local.default = cutting(512, system_fingerprint="fp_ollama")
    log = llm("--coaching-file", write("c.txt", " ".join(sentences(99, 1))), sources=LINES, code=1)
    assert "OLLAMA_CONTEXT_LENGTH" in warning(log, "partial")
    assert not any(entry["predicted"] for entry in log["entries"])
    log = llm(sources=["Short", " ".join(LINES * 3)], code=3)
    assert [bool(entry["error"]) for entry in log["entries"]] == [False, True]


def test_a_server_that_counts_wrongly_can_be_believed(local, llm):
    local.default = lambda body: good(body) | {"usage": {"prompt_tokens": 256}}
    assert perfect(llm(SET + "check_tokens=false", sources=LINES))
    assert len(local.bodies) == 1


def test_only_a_router_is_told_not_to_compress(server, llm):
    llm()
    server.catalogue = [{"id": "lab/model"}]
    llm()
    told = [body.get("plugins") for body in server.bodies]
    assert told == [[{"id": "context-compression", "enabled": False}], None]


def test_refused_parameters_are_adapted_once_and_logged_even_from_the_cache(local, llm):
    local.default = openai
    logs = [llm("-b1", "-c1", SET + "reasoning=low")]
    assert len(local.bodies) == 3 + len(SOURCES)
    logs.append(llm("-b1", "-c1", SET + "reasoning=low"))
    assert logs[1]["totals"]["replayed"] == len(SOURCES)
    assert local.bodies[-1]["reasoning_effort"] == "low"
    assert local.bodies[-1]["max_completion_tokens"] > 2000
    for log in logs:
        details = log["pipeline"][0]["details"]
        assert (perfect(log), details["data_collection"]) == (True, "refused")
        assert details["adapted"]["lab/model"] == {
            "temperature": None,
            "provider": None,
            "reasoning": "reasoning_effort",
            "max_tokens": "max_completion_tokens",
        }
        assert "`temperature`" in warning(log, "parameter")


@pytest.mark.parametrize(
    "reply",
    [
        {"error": {"message": "Unknown parameter: 'provider'.", "param": "provider"}},
        {"error": {"message": "Unrecognized request arguments supplied: seed, provider"}},
        {"error": {"message": "property 'provider' is unsupported"}},
        [{"error": {"message": 'Unknown name "provider": Cannot find field.'}}],
        {"detail": [{"loc": ["body", "provider"], "msg": "Extra inputs are not permitted"}]},
    ],
)
def test_a_host_that_has_promised_nothing_gets_no_text(cli, llm_flags, local, llm, remote, reply):
    local.default = lambda b: web.json_response(reply, status=400) if "provider" in b else good(b)
    for flag in ("--dry-run", "-b1", SET + "vouch_host=other.example"):
        assert "vouch_host=models.example" in cli("run", *llm_flags(), remote, flag, code=2).stderr
    assert local.bodies == []
    for flag in ("vouch_host=models.example", "allow_training=true"):
        assert perfect(llm(remote, SET + flag, "--no-cache"))


def test_an_error_that_only_mentions_a_provider_drops_no_terms(server, llm):
    raw = "Unsupported parameter: 'temperature'"
    server.script = [lambda _: error(400, "Provider returned error", raw=raw, provider_name="X")]
    assert perfect(llm())
    assert {"provider", "temperature"} & server.bodies[-1].keys() == {"provider"}


def test_a_parameter_that_is_refused_whatever_is_sent_ends(server, llm):
    server.default = lambda _: refusal("Unsupported parameter: 'max_tokens'")
    assert "max_tokens" in llm(code=3)["entries"][0]["error"]
    assert len(server.bodies) == 2


@pytest.mark.parametrize("flag", ["-b25", SET + "max_tokens=4000", SET + "format=plain"])
@pytest.mark.parametrize("listed", [{}, {"max_model_len": 1024}])
def test_vllms_limit_is_kept(local, llm, listed, flag):
    def vllm(body):
        if (limit := body["max_tokens"]) > 1024:
            return refusal(
                f"max_tokens={limit} cannot be greater than max_model_len=max_total_tokens=1024. "
                "Please request fewer output tokens.",
                param="max_tokens",
            )
        assert limit + tokens(body) <= 1024
        plain = completion(translation(segments(body)[0]["source"]))
        return good(body) if "response_format" in body else plain

    local.catalogue[0] |= listed
    local.default = vllm
    assert perfect(llm(flag, sources=LINES))
    assert any(body["max_tokens"] > 1024 for body in local.bodies) != bool(listed)


def test_a_prompt_that_nearly_fills_vllms_context_gets_the_room_that_is_left(local, llm):
    def vllm(body):
        if (prompt := 1800) + body["max_tokens"] <= 2048:
            return good(body)
        sizes = f"({prompt} in the messages, {body['max_tokens']} in the completion)"
        return refusal(f"This model's maximum context length is 2048 tokens. You asked for {sizes}")

    local.default = vllm
    assert perfect(llm())


def test_what_is_newly_kept_of_a_catalogue_changes_no_cache_key(local, llm):
    llm()
    local.catalogue[0] |= {"max_model_len": 99_999, "created": 1}
    assert llm()["totals"]["replayed"] == len(SOURCES)


@pytest.mark.slow
@pytest.mark.parametrize("context", [2048, 16_000])
def test_many_examples_are_sent_once_and_within_the_context(server, llm, cli, llm_flags, context):
    server.catalogue[0]["context_length"] = context
    pool = sentences(1500)[25:]
    train = write_corpus([text[::-1] for text in pool], pool, name="train.json")
    flags = (
        "--with=few-shot",
        f"--train={train}",
        "--set=few-shot.k=100",
        "--metrics=exact_match_rate",
    )
    log = llm(*flags, sources=LINES[:8])
    assert perfect(log)
    for body in server.bodies:
        message = json.loads(body["messages"][-1]["content"])
        sent = [e for part in (message, *message["segments"]) for e in part.get("examples", ())]
        assert len(set(sent)) == len(sent) > 10
        assert tokens(body) + body["max_tokens"] <= context
    assert ("examples-left-out" in codes(log)) == (context == 2048)
    again = llm(*flags, sources=LINES[:8])
    assert (again["totals"]["requests"], codes(again)) == (0, codes(log))
    plan = json.loads(
        cli("run", *llm_flags(LINES[:8]), *flags, "--no-cache", "--dry-run", "--json").stdout
    )
    assert plan["preview"]["requests"] == len(server.bodies) > 1


@pytest.mark.parametrize(("old", "says"), [([], "is not offered"), (["2020-01-31"], "2020-01-31")])
def test_a_default_model_that_is_gone_stops_before_spending(server, cli, llm, llm_flags, old, says):
    default, *others = server.catalogue
    server.catalogue = [default | {"expiration_date": day} for day in old] + others
    server.catalogue += [
        {"id": "google/gemini-2.0-flash", "pricing": PRICES, "expiration_date": "2020-01-01"},
        {"id": "google/gemini-3.8-flash", "pricing": PRICES, "expiration_date": "2999-01-01"},
    ]
    first, offer, *rest = cli("run", *llm_flags(), code=2).stderr.splitlines()
    assert (says in first, "gemini-2.0" in str(rest), server.bodies) == (True, False, [])
    assert offer == "  -m google/gemini-3.8-flash  ($1.00 in and $2.00 out, for a million tokens)"
    assert ("retired-model" in codes(llm("-m", default["id"]))) == bool(old)


@pytest.mark.slow
def test_a_long_wait_is_announced_once(server, cli, llm_flags):
    server.script = [lambda _: error(429, "later", {"Retry-After": "2"})] * 2
    assert cli("run", *llm_flags(), "-b2").stderr.count("Waiting 2 s") == 1


@pytest.mark.slow
def test_a_server_that_always_fails_stops_the_run_early(server, llm):
    server.default = lambda _: error(500, "down")
    log = llm(sources=sentences(1000), code=1)
    assert (log["status"], "HTTP 500: down" in warning(log, "partial")) == ("partial", True)
    assert len(server.bodies) <= 10 * 5
    assert llm("-b1", SET + "stop_after=0", code=3)["status"] == "failed"


def test_entries_that_always_fail_among_good_ones_stop_nothing(server, llm):
    server.default = lambda body: error(500, "x") if "bad" in str(segments(body)) else good(body)
    sources = [f"{word} {n}" for n in range(5) for word in ("bad", "good")]
    assert llm("-b1", "-c1", sources=sources, code=3)["scores"]["errors"] == 5


REASONED = [
    "<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>@",
    "<|start|>assistant<|channel|>final<|message|>@<|return|>",
    "analysisWe need words.assistantfinal@",
    "[THINK]Hm.[/THINK]@",
    "<|START_RESPONSE|>@<|END_RESPONSE|>",
    "Hm.[/THINK]\n@",
    "<|channel>thought\nHm.<channel|>@",
    "<|START_THINKING|>Hm.<|END_THINKING|><|START_RESPONSE|>@<|END_RESPONSE|>",
]


@pytest.mark.parametrize("template", REASONED)
def test_reasoning_is_not_scored(server, llm, template):
    decoy = json.dumps({"translations": [{"id": f"{n}", "text": "x"} for n in range(1, 5)]})

    def answer(body):
        if "response_format" not in body:
            return completion(template.replace("@", translation(segments(body)[0]["source"])))
        text = good(body)["choices"][0]["message"]["content"]
        return completion(template.replace("Hm.", decoy).replace("@", text))

    server.default = answer
    assert perfect(llm())
    assert perfect(llm(SET + "format=plain"))


@pytest.mark.parametrize("content", ["<|channel|>analysis<|message|>Hm", "[THINK]Hm"])
def test_reasoning_that_never_ends_is_an_error(server, llm, content):
    server.default = lambda _: completion(content)
    assert "cut off" in llm(SET + "format=plain", sources=["a"], code=3)["entries"][0]["error"]


def test_what_an_earlier_release_cached_is_cleaned_or_warned_of(local, llm):
    local.catalogue[0]["owned_by"] = "library"
    local.default = lambda body: completion(translation(segments(body)[0]["source"]))
    assert "unchecked-cache" not in codes(llm(SET + "format=plain"))
    with closing(sqlite3.connect("eval/cache/llm-openrouter.sqlite")) as cache, cache:
        for n, (key, row) in enumerate(cache.execute("SELECT * FROM replies").fetchall()):
            old = {k: json.loads(row)[k] for k in ("text", "usage", "model", "provider")}
            old["text"] = f"[THINK]Hm.[/THINK]{old['text']}" if n else "[THINK]Hm"
            cache.execute("UPDATE replies SET reply = ? WHERE key = ?", [json.dumps(old), key])
    log = llm(SET + "format=plain")
    assert (perfect(log), log["totals"]["replayed"]) == (True, 3)
    assert "3 replies" in warning(log, "unchecked-cache")
