"""Whatever the server does, each entry ends with its own translation or an error."""

import asyncio
import json
import random
import socket
import time

import pytest
from aiohttp import web

from llm_server import SOURCES, completion, error, good, items, segments, translation
from mt_eval_harness.config import RunConfig
from mt_eval_harness.runner import execute_run
from support import codes, warning

A, B, C, D = SOURCES
SET = "--set=llm-openrouter."


def text(body):
    return json.dumps({"translations": items(body)})


def edited(change):
    return lambda body: completion(change(items(body)))


def wrapped(template):
    return lambda body: completion(template.replace("@", text(body)))


def merged(given):
    return [given[0] | {"text": " ".join(item["text"] for item in given[:2])}, *given[2:]]


def renumbered(given):
    return [item | {"id": str(n)} for n, item in enumerate(given[1:], 1)]


def from_zero(given):
    return [item | {"id": str(n)} for n, item in enumerate(given)]


async def hang_up(request):
    response = web.StreamResponse(headers={"Content-Length": "500"})
    await response.prepare(request)
    await response.write(b'{"choices": [')
    request.transport.close()
    return response


async def pad_forever(request):
    response = web.StreamResponse()
    await response.prepare(request)
    for _ in range(1000):
        await response.write(b"\n")
        await asyncio.sleep(0.02)
    return response


def in_parts(body):
    parts = [{"type": "text", "text": text(body)[:9]}, {"type": "text", "text": text(body)[9:]}]
    return good(body) | {"choices": [{"message": {"content": parts}}]}


def failed_choice(body):
    choice = completion(items(body)[:1], "error")["choices"][0]
    return {"choices": [choice | {"error": {"code": 502, "message": "upstream died"}}]}


DECOY = '{"translations": [{"id": "1", "text": "a first thought"}]}'
HARMLESS = {
    "out of order": edited(lambda given: given[::-1]),
    "integer ids": edited(lambda given: [item | {"id": int(item["id"])} for item in given]),
    "repeated alike": edited(lambda given: given + given[:1]),
    "an invented id": edited(lambda given: [*given, {"id": "99", "text": "x"}]),
    "a fence": wrapped("```json\n@\n```"),
    "a preamble": wrapped("Sure {of course}! Here it is:\n@\nHope that helps."),
    "the example echoed": wrapped('@ as in {"translations": [{"id": "1", "text": "..."}]}'),
    "thinking": wrapped(f"<think>{DECOY}</think>\n@"),
    "only the closing tag": wrapped(f"{DECOY} no…</think>@"),
    "content in parts": in_parts,
    "leading padding": lambda body: web.Response(text="\n \n" + json.dumps(good(body))),
}
GAPS = {
    "missing": (edited(lambda given: given[:1] + given[2:]), [[B]]),
    "last missing": (edited(lambda given: given[:-1]), [[D]]),
    "empty": (edited(lambda given: [given[0] | {"text": " "}, *given[1:]]), [[A]]),
    "repeated unlike": (edited(lambda given: [*given, given[0] | {"text": "x"}]), [[A]]),
    "merged under both ids": (edited(lambda g: [merged(g)[0] | {"id": "1-2"}, *g[2:]]), [[A, B]]),
    "merged under one id": (edited(merged), [[B], [A]]),
    "renumbered": (edited(renumbered), [[D], [C, B, A]]),
}
SPLITS = {
    "length": lambda body: completion(items(body), "length"),
    "all spent on reasoning": lambda body: completion("", "length"),
    "unclosed think": wrapped("<think>@"),
    "prose": wrapped("I would rather not."),
    "one id too many": edited(lambda given: from_zero(given[:1] * 2 + given)[1:]),
    "numbered from 0": edited(from_zero),
    "context": lambda body: error(400, "too much", error_type="context_length_exceeded"),
    "413": lambda body: error(413, "payload"),
    "422": lambda body: error(422, "unprocessable"),
}
PASSING = {
    "200 with an error": lambda body: {"error": {"code": 502, "message": "upstream died"}},
    "an error in the choice": failed_choice,
    "no code": lambda body: {"error": {"http_status": 503, "message": "upstream died"}},
    "null content": lambda body: completion(None, None),
    "a blank body": lambda body: web.Response(text="\n\n"),
    "a cut body": lambda body: web.Response(text='{"choices": [{"mess'),
    "a hang-up": hang_up,
    "html": lambda body: web.Response(status=502, text="<html>upstream died</html>"),
    "402 in flight": lambda body: error(
        402, "upstream died", {"Retry-After": "0"}, limit_source="openrouter_in_flight_budget"
    ),
} | {
    str(status): lambda body, status=status: error(status, "upstream died")
    for status in (408, 429, 500, 502, 503, 504, 524, 529)
}
DAILY = {
    "limit_source": "openrouter_free_tier_daily",
    "headers": {"X-RateLimit-Reset": "1798243200000"},
}
FATAL = {
    "401": (lambda body: error(401, "no auth"), "api_key_env"),
    "402": (lambda body: error(402, "pay", limit_source="openrouter_credits"), "credit is spent"),
    "402 bare": (lambda body: error(402, "pay"), "credit is spent"),
    "402 in a 200": (lambda body: {"error": {"code": 402, "message": "pay"}}, "credit is spent"),
    "403 budget": (lambda body: error(403, "Key limit exceeded"), "credit is spent"),
    "403": (lambda body: error(403, "forbidden here"), "forbidden here"),
    "404": (lambda body: error(404, "gone"), "list models --live"),
    "unknown model": (lambda body: error(400, "x/y is not a valid model ID"), "Model not found"),
    "data policy": (
        lambda body: error(404, "No endpoints found matching your data policy"),
        "allow_training=true",
    ),
    "daily": (
        lambda body: web.json_response({"error": {"code": 429, "metadata": DAILY}}, status=429),
        "resets at 2026-12-26 00:00 UTC",
    ),
    "a long wait": (lambda body: error(429, "later", {"Retry-After": "7200"}), "120 minutes"),
    "redirect": (
        lambda body: web.Response(status=307, headers={"Location": "/v2"}),
        "never followed",
    ),
}


def perfect(log):
    return log["scores"]["exact_match_rate"] == 1


@pytest.mark.parametrize("name", HARMLESS)
def test_the_answer_is_extracted(server, llm, name):
    server.script = [HARMLESS[name]]
    assert perfect(llm())
    assert len(server.bodies) == 1


def test_a_translation_is_kept_whole(llm):
    sources = ["one\ntwo\n\nthree", "1. first\n2. second", '"quoted"', "```x```", "a </THINK> b {"]
    assert [e["predicted"] for e in llm(sources=sources)["entries"]] == list(
        map(translation, sources)
    )


@pytest.mark.parametrize("name", GAPS)
def test_only_what_is_missing_or_misplaced_is_asked_again(server, llm, name):
    server.script, again = [GAPS[name][0]], GAPS[name][1]
    log = llm()
    assert perfect(log)
    assert server.asked[1:] == again
    assert log["totals"]["cost_usd"] == pytest.approx(server.billed)
    assert (
        log["totals"]["prompt_tokens"] == 100 * log["totals"]["requests"] == 100 * (1 + len(again))
    )


def test_a_reply_that_may_be_renumbered_is_not_kept_unchecked(server, llm):
    server.script, server.default = [edited(renumbered)], FATAL["402"][0]
    assert llm(code=1)["scores"]["errors"] == 4
    server.default = good
    assert perfect(llm())


def test_renumbering_shows_in_the_lengths_when_the_wording_changes(server, llm):
    server.script = [edited(renumbered), edited(lambda given: [given[0] | {"text": "reworded"}])]
    sources = [f"{n} " + "word " * length + "end" for n, length in enumerate([1, 9, 2, 12, 4, 8])]
    assert [entry["scores"]["exact_match_rate"] for entry in llm(sources=sources)["entries"]] == [
        1
    ] * 5 + [0]


def test_an_entry_that_is_always_left_out_fails_alone(server, llm):
    server.default = edited(lambda given: [i for i in given if i["text"] != translation(D)])
    assert [entry["id"] for entry in llm(code=3)["entries"] if entry["error"]] == [3]


def test_similar_neighbours_are_not_taken_for_a_merge(server, llm):
    def wordy(given):
        return [item | {"text": f"a long translation of {item['text']}"} for item in given]

    server.script, server.default = [edited(lambda given: wordy(given)[:-1])], edited(wordy)
    llm(sources=[f"s{n}" for n in range(12)])
    assert server.asked[1:] == [["s11"]]


@pytest.mark.parametrize("name", SPLITS)
def test_the_batch_is_split(server, llm, name):
    server.script = [SPLITS[name]]
    assert perfect(llm())
    assert sorted(server.asked[1:]) == sorted([[A, B], [C, D]])


@pytest.mark.parametrize("name", ["length", "unclosed think", "prose"])
def test_nothing_cut_off_or_failed_is_scored_or_cached(server, llm, name):
    server.default = SPLITS[name]
    assert all(entry["error"] and not entry["predicted"] for entry in llm(code=3)["entries"])
    assert len(server.bodies) < 20
    server.default = good
    assert llm()["totals"]["replayed"] == 0


def test_a_reasoning_model_gets_more_room_once(server, llm):
    server.script = [SPLITS["all spent on reasoning"]]
    assert perfect(llm(sources=[A]))
    assert server.bodies[1]["max_tokens"] == 4 * server.bodies[0]["max_tokens"]


@pytest.mark.parametrize("name", PASSING)
def test_a_passing_fault_is_retried_within_bounds(server, llm, name):
    server.script = [PASSING[name]] * 2
    assert perfect(llm("--no-cache"))
    assert server.asked == [SOURCES] * 3
    server.default = PASSING[name]
    log = llm("--no-cache", SET + "retries=1", code=3)
    assert log["totals"]["requests"] <= 3
    assert log["scores"]["errors"] == 4
    if name not in ("null content", "a blank body", "a cut body", "a hang-up"):
        assert "upstream died" in log["entries"][0]["error"]


@pytest.mark.parametrize("name", FATAL)
def test_a_fatal_error_stops_at_once_and_keeps_what_is_done(server, llm, name):
    server.script, server.default = [good], FATAL[name][0]
    log = llm("-b1", "-c1", code=1)
    assert (log["status"], len(server.bodies)) == ("partial", 2)
    assert [bool(entry["error"]) for entry in log["entries"]] == [False, True, True, True]
    assert FATAL[name][1] in warning(log, "partial")
    assert all(body["provider"] == {"data_collection": "deny"} for body in server.bodies)


@pytest.mark.slow
def test_a_fatal_error_does_not_wait_for_a_hanging_request(server, llm):
    server.script = [pad_forever, FATAL["401"][0]]
    assert llm("-b2", code=1)["pipeline"][0]["details"]["unaccounted_requests"] == 1


@pytest.mark.parametrize(
    "refuse",
    [
        lambda: error(403, "no", error_type="content_policy_violation"),
        lambda: error(403, "no", reasons=["violence"], flagged_input="credit limit"),
        lambda: completion(None, "content_filter"),
    ],
)
def test_refused_content_fails_only_its_own_entry(server, llm, refuse):
    server.default = lambda body: refuse() if C in str(segments(body)) else good(body)
    assert [entry["id"] for entry in llm(code=3)["entries"] if entry["error"]] == [2]


def test_a_bad_request_is_not_retried(server, llm):
    server.default = lambda body: error(400, "bad prompt", error_type="invalid_prompt")
    assert "bad prompt" in llm(code=3)["entries"][0]["error"]
    assert len(server.bodies) == 1


def test_it_falls_back_when_response_format_is_rejected(server, llm):
    rejection = {"raw": "'response_format' is not supported"}
    server.default = lambda b: (
        error(400, "Provider error", **rejection) if "response_format" in b else good(b)
    )
    assert perfect(llm("-b2", "-c1"))
    assert ["response_format" in body for body in server.bodies] == [True, False, False]


@pytest.mark.slow
def test_retry_after_is_honoured(server, llm):
    times = []
    server.script = [
        lambda body: times.append(time.monotonic()) or error(429, "", {"Retry-After": "1"})
    ]
    server.default = lambda body: times.append(time.monotonic()) or good(body)
    assert perfect(llm())
    assert times[1] - times[0] >= 1


def test_concurrency_narrows_after_a_429(server, llm):
    server.latency, server.script = 0.05, [PASSING["429"]] * 8
    assert perfect(llm("-b1", sources=[f"line {n}" for n in range(16)]))
    assert (max(server.active[:8]), max(server.active[8:16])) == (8, 4)


@pytest.mark.slow
def test_padding_cannot_hold_a_request_past_its_timeout(server, llm):
    server.script = [pad_forever]
    log = llm(SET + "timeout=0.5")
    assert perfect(log)
    assert "cost-unsure" in codes(log)


@pytest.mark.slow
def test_the_deadline_ends_the_run(server, llm):
    server.script = [good, pad_forever]
    log = llm("-b2", "-c1", SET + "deadline=1", code=1)
    assert (log["scores"]["errors"], "deadline" in warning(log, "partial")) == (2, True)


def test_an_endless_reply_is_cut_off(server, llm):
    server.default = lambda body: web.Response(body=b" " * (16 * 2**20 + 1))
    assert "over 16 MiB" in llm(code=3)["entries"][0]["error"]


def test_a_server_that_is_not_there_stops_the_run(llm):
    with socket.socket() as unused:  # ours, and bound without listening
        unused.bind(("127.0.0.1", 0))
        log = llm("--base-url", f"http://127.0.0.1:{unused.getsockname()[1]}/v1", code=1)
    assert "Cannot reach" in warning(log, "partial")


def test_two_providers_are_recorded_and_warned_of(server, llm):
    server.script = [lambda body, name=name: good(body) | {"provider": name} for name in "XY"]
    log = llm("-b2", "-c1")
    assert [entry["metadata"]["provider"] for entry in log["entries"]] == list("XXYY")
    assert "X, Y" in warning(log, "providers")


@pytest.mark.parametrize(
    "template",
    [
        "@",
        "```\n@\n```",
        "Here is the translation:\n@",
        "<think>hm</think>\n@",
        "hm</think>@",
        "Sure! Here it is:\n\n@",
    ],
)
def test_plain_mode_sends_one_entry_a_request(server, llm, template):
    server.default = lambda b: completion(
        template.replace("@", translation(segments(b)[0]["source"]))
    )
    assert perfect(llm(SET + "format=plain", sources=[A, '"Go"\n1. now']))
    assert sorted(server.asked) == [['"Go"\n1. now'], [A]]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(20))
async def test_any_mix_of_faults_leaves_each_entry_its_own_translation_or_an_error(
    server, llm_flags, seed
):
    rng = random.Random(seed)
    words = " ".join(SOURCES).split()
    sources = [" ".join(rng.choices(words, k=rng.randint(2, 9))) for _ in range(40)]
    faults = [*HARMLESS.values(), *SPLITS.values(), *PASSING.values()]
    faults += [handler for handler, _ in GAPS.values()] * 3 + [FATAL["402"][0]] * (seed % 4 == 0)
    server.script = [rng.choice(faults) if rng.random() < 0.6 else good for _ in range(300)]
    options = {"llm-openrouter": {"base_url": server.url, "backoff": 0.001}}
    config = RunConfig(
        corpus_path=llm_flags(sources)[1], options=options, batch_size=rng.randint(1, 12)
    )
    first = await execute_run(config)
    for entry in first["entries"]:
        assert entry["predicted"] == ("" if entry["error"] else translation(entry["source"]))
    server.script = []
    assert perfect(await execute_run(config))
