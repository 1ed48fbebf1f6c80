"""All the examples and terms in every request. The words are made up."""

import json
import os
from pathlib import Path

import pytest

from llm_server import PRICES, error, good, segments
from support import codes, write

SOURCES = [f"the keeper{n} counts stone{n} again" for n in range(0, 600, 50)]
WHOLE = "--with=few-shot", "--set=few-shot.whole=true", "--train=train.tsv", "-b", "4"
WHOLE += "--with=dictionary-boost", "--set=dictionary-boost.whole=true", "--dictionary=words.csv"


@pytest.fixture(autouse=True)
def _files():
    pairs = [
        f"a stone{n} lies near the old river{n}\tbrak{n} mivo zulu{n} ta\n" for n in range(600)
    ]
    write("train.tsv", "".join([*pairs, f"{SOURCES[0]}\t{SOURCES[0].swapcase()}\n"]))
    write("words.csv", "source,target\n" + "".join(f"keeper{n},wardo{n}\n" for n in range(600)))


def text_of(body):
    parts = [message["content"] for message in body["messages"]]
    return "".join(p if isinstance(p, str) else "".join(own["text"] for own in p) for p in parts)


def test_it_stands_first_alike_without_leaks_and_the_log_has_it_once(llm, server):
    server.latency = 0.05
    log = llm(*WHOLE, sources=SOURCES)
    texts = list(map(text_of, server.bodies))
    opening = os.path.commonprefix(texts)  # noqa: RUF071
    assert all(len(opening) > 0.9 * len(text) for text in texts)
    assert (opening.count(" → "), opening.count(" = wardo")) == (600, 600)
    assert all(segment.keys() == {"id", "source"} for b in server.bodies for segment in segments(b))
    assert len({body["session_id"] for body in server.bodies}) == 1
    assert server.active[:2] == [1, 1]  # the first finishes alone
    stored = Path(log["log_path"]).read_text("utf-8")
    assert (stored.count("brak50 "), stored.count('wardo50"')) == (1, 1)


@pytest.mark.slow
def test_with_folds_no_entry_is_shown_its_own_translation(llm, server):
    log = llm(*WHOLE, "--folds=3", sources=SOURCES)
    for body in server.bodies:
        assert not any(s["source"].swapcase() in text_of(body) for s in segments(body))
    assert Path(log["log_path"]).read_text("utf-8").count("brak50 ") == 1


def test_a_provider_that_caches_on_request_is_asked_to(llm, server):
    llm(*WHOLE, "-m", "claude-sonnet-4", sources=SOURCES)
    cached, rest = server.bodies[0]["messages"][0]["content"]
    assert (cached["cache_control"], "brak599" in cached["text"]) == ({"type": "ephemeral"}, True)
    assert "cache_control" not in rest


@pytest.mark.parametrize("is_listed", [True, False])
def test_what_does_not_fit_is_retrieved_for_each_entry(llm, server, is_listed):
    if is_listed:
        server.catalogue[0]["context_length"] = 8000
    server.default = lambda b: good(b) if len(text_of(b)) < 20_000 else error(400, "too long")
    log = llm(*WHOLE, sources=SOURCES)
    assert (log["scores"]["errors"], "material-left-out" in codes(log)) == (0, True)
    last = next(b for b in reversed(server.bodies) if "keeper550" in b["messages"][1]["content"])
    system, user = (message["content"] for message in last["messages"])
    assert ("brak0 " in system, "brak550" in system) == (True, False)
    assert "brak550" in user and "wardo550" in user


@pytest.mark.slow
def test_estimates_and_the_cap_allow_for_the_cache(cli, llm, llm_flags, server):
    def likely():
        llm()  # so that the prices are known
        plan = json.loads(cli("run", *llm_flags(SOURCES), *WHOLE, "--dry-run", "--json").stdout)
        return plan["preview"]["likely_cost_usd"]

    def counted(body):
        reply = good(body)
        reply["usage"] |= {"prompt_tokens": len(text_of(body)) // 3, "cost": 0.01}
        return reply

    uncached = likely()
    server.catalogue[0]["pricing"] = PRICES | {"input_cache_read": "0.0000001"}
    assert uncached / 3 < likely() < uncached / 2
    server.default = counted
    assert llm(*WHOLE, "--max-cost=0.06", sources=SOURCES)["status"] == "complete"


@pytest.mark.parametrize("header", ["English\tKalamang", "en\tKalamang translation"])
def test_the_language_has_the_name_and_conventions_of_its_files(run, server, header):
    write("c.tsv", f"{header}\nThe dog sleeps.\tbal min\n")
    run(
        "--corpus=c.tsv",
        "--header",
        "--target-locale=kgv",
        "--conventions=no-hyphens",
        "--base-url",
        server.url,
    )
    system = server.bodies[0]["messages"][0]["content"]
    assert "into Kalamang" in system and "hyphen" in system


def test_a_paid_run_says_how_to_use_training_text_before_it_spends(cli, llm_flags, server):
    server.default = lambda body: error(402, "no credit")
    said = cli("run", *llm_flags(), "--train=train.tsv", code=1).stderr
    assert said.count("--with few-shot") == 1
    assert said.index("--with few-shot") < said.index("no credit")
