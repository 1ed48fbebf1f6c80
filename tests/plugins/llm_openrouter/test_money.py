"""The cache, resuming, and what is spent."""

import json
import sqlite3
import subprocess
import time
from pathlib import Path

import pytest

from llm_server import COST, SOURCES, Server, good
from support import MT_EVAL, call, load, warning, write

SET = "--set=llm-openrouter."
MANY = [f"line number {n}" for n in range(40)]


def test_a_rerun_pays_nothing_and_keeps_the_full_cost(server, llm):
    first, second = llm(), llm()
    assert len(server.bodies) == 1
    assert second["fingerprint"] == first["fingerprint"]
    assert all(entry["metadata"]["cached"] for entry in second["entries"])
    assert [second["totals"][key] for key in ("requests", "replayed", "spent_usd")] == [0, 4, 0]
    assert second["totals"]["cost_usd"] == first["totals"]["spent_usd"] == pytest.approx(COST)
    assert sum(entry["usage"]["completion_tokens"] for entry in second["entries"]) == 41
    assert "*" in Path("eval/cache/.gitignore").read_text()


def test_a_subset_or_an_inserted_row_pays_only_for_what_is_new(server, llm):
    llm("-b2")
    llm("-b2", "--ids", "1,2")
    llm("-b2", sources=["New", *SOURCES])
    assert server.asked[2:] == [["New"]]


def test_twins_are_paid_for_once(server, llm):
    log = llm("-b2", "-c1", sources=["Same", "Same", "Same", "Other"])
    assert server.asked == [["Same"], ["Other"]]
    assert log["totals"]["cost_usd"] == pytest.approx(server.billed)


@pytest.mark.parametrize(
    "flag",
    ["-mgpt-4.1", "--temperature=1", "-b3", "--target-locale=sme", "--no-cache", "--cache-dir=c"]
    + [SET + option for option in ("sample=1", "seed=1", "max_tokens=999", "coaching_file=c.txt")],
)
def test_whatever_shapes_a_request_is_in_its_key(server, llm, flag):
    write("c.txt", "Be brief.")
    llm()
    assert llm(flag)["totals"]["replayed"] == 0


def test_another_endpoint_or_other_local_weights_share_nothing(server, llm):
    server.catalogue = [{"id": "model.gguf", "meta": {"size": 1}}]
    assert llm()["model"] == "model.gguf"
    server.catalogue[0]["meta"]["size"] = 2
    assert llm()["totals"]["replayed"] == 0
    with Server() as other:
        other.catalogue = server.catalogue
        assert llm("--base-url", other.url)["totals"]["replayed"] == 0


def test_a_changed_term_costs_only_the_entries_that_have_it(server, llm):
    for dog in ("atim", "atimwa"):
        llm("--coaching-file", write("c.json", {"dictionary": {"dog": dog, "snow": "kôna"}}))
    assert server.asked[1:] == [SOURCES[:1]]


@pytest.mark.slow
def test_after_kill_9_only_what_was_in_flight_is_paid_again(server, llm_flags):
    server.latency = 0.1
    command = [*MT_EVAL, "run", *llm_flags(MANY), "-b2", "-c2"]
    with subprocess.Popen(command) as process:
        while len(server.bodies) < 8 and process.poll() is None:
            time.sleep(0.01)
        process.kill()
    server.latency = 0
    assert json.loads(call(*command, "--json").stdout)["scores"]["exact_match_rate"] == 1
    assert len(server.bodies) <= 20 + 2


@pytest.mark.slow
def test_two_processes_share_one_cache(server, llm_flags, llm):
    server.latency = 0.02
    command = [*MT_EVAL, "run", *llm_flags(MANY), "-b1", "--json"]
    processes = [
        subprocess.Popen([*command, f"-m{m}"], stdout=subprocess.PIPE) for m in ("a/x", "a/y")
    ]
    logs = [json.loads(process.communicate()[0]) for process in processes]
    assert [(log["scores"]["errors"], "cache" in str(log["warnings"])) for log in logs] == [
        (0, False)
    ] * 2
    assert llm("-b1", "-ma/y", sources=MANY)["totals"]["requests"] == 0


def test_a_damaged_or_newer_cache_is_refused_and_left_alone(cli, llm_flags):
    file = Path(write("eval/cache/llm-openrouter.sqlite", "not a database" * 20))
    assert "--no-cache" in cli("run", *llm_flags(), code=2).stderr
    file.unlink()
    with sqlite3.connect(file) as db:
        db.execute("PRAGMA user_version = 99")
    assert "newer" in cli("run", *llm_flags(), code=2).stderr


@pytest.mark.parametrize(
    "usage", [None, {"prompt_tokens": 5, "completion_tokens": 5, "cost": None}]
)
def test_an_unknown_cost_is_never_zero(server, llm, usage):
    server.script = [lambda body: good(body) | {"usage": usage}]
    for log in (llm("-b2", "-c1"), llm("-b2", "-c1")):
        assert log["totals"]["cost_usd"] is None
        assert "cost_usd" not in log["entries"][0]["usage"]


def costing_the_most(body):
    return good(body) | {"usage": {"cost": body["max_tokens"] * 2e-6}}


def test_max_cost_is_never_passed_and_the_run_resumes(server, llm):
    server.default, server.latency = costing_the_most, 0.01
    log = llm("-b2", "--max-cost", 0.03, sources=MANY, code=1)
    assert 0.02 < server.billed <= 0.03
    assert "--max-cost" in warning(log, "partial")
    assert log["totals"]["spent_usd"] == pytest.approx(server.billed)
    assert llm("-b2", "--max-cost", 1, sources=MANY)["scores"]["errors"] == 0
    assert len(server.bodies) == 20


def test_max_cost_covers_all_the_models_of_a_command(server, cli, llm_flags):
    server.default = costing_the_most
    cli("run", *llm_flags(MANY), "-b2", "--max-cost=0.03", "-mgpt-4.1,claude-sonnet-4", code=1)
    assert server.billed <= 0.03
    assert sum(load(p)["totals"]["spent_usd"] for p in Path("eval/logs").glob("*.json")) > 0.02


@pytest.mark.parametrize("pricing", [{}, {"prompt": "-1", "completion": "-1"}, {"prompt": "x"}])
def test_max_cost_is_refused_without_prices(server, cli, llm_flags, pricing):
    server.catalogue[0]["pricing"] = pricing
    assert "unknown" in cli("run", *llm_flags(), "--max-cost=1", code=2).stderr
    assert not server.bodies
