"""The library as a third party's method uses it, and one cap over several processes."""

import contextlib
import json
import shutil
import sqlite3
import subprocess
from pathlib import Path

import pytest

from engine_server import KEY, Engines
from llm_server import SOURCES, translation
from support import MT_EVAL, ROOT, warning, write, write_corpus

OWN = """
from pathlib import Path
from mt_eval_calls.faults import Fault, Remedy
from mt_eval_calls.service import Service

class Own(Service):
    price = 1e6
    most_texts = 2

    async def send(self, texts):
        if Path("busy").exists():
            Path("busy").unlink()
            raise ConnectionError("reset")
        if any("river" in text for text in texts):
            raise Fault("no rivers", Remedy.SPLIT)
        return [text.upper() for text in texts]
"""


@pytest.fixture
def own():
    write("own.py", OWN)
    return "--corpus", write_corpus(SOURCES, SOURCES), "--method=own.py:Own", "--set=Own.backoff=0"


def test_a_subclass_gets_retries_splitting_and_a_cache_that_follows_its_code(run, own):
    write("busy", "")
    log = run(*own, code=3)
    assert [entry["error"] for entry in log["entries"]] == [None, "no rivers", None, None]
    assert log["totals"]["spent_usd"] == len("".join(SOURCES)) - len(SOURCES[1])
    assert run(*own, code=3)["totals"]["replayed"] == 3
    assert run(*own, "--target-locale=fr", code=3)["totals"]["replayed"] == 0
    write("own.py", OWN.replace("upper", "casefold"))
    assert run(*own, code=3)["entries"][0]["predicted"] == SOURCES[0].lower()


def test_a_subclass_keeps_the_cap(run, cli, own):
    log = run(*own, "--max-cost=20", "--ids=0,2,3", "-b1", code=1)
    assert log["totals"]["spent_usd"] == len(SOURCES[0])
    write("own.py", OWN.replace("price = 1e6", ""))
    assert "price of Own is unknown" in cli("run", *own, "--set=Own.max_cost=20", code=2).stderr


@pytest.mark.slow
def test_one_cap_spans_processes_and_methods(server, llm, monkeypatch):
    monkeypatch.setenv("MT_EVAL_BUDGET_FILE", "budget.sqlite")
    monkeypatch.setenv("GOOGLE_TRANSLATE_API_KEY", KEY)
    with Engines() as service:
        commands = []
        for name in "abc":
            sources = [f"{name}{n:02}" + "x" * 497 for n in range(20)]  # a cent each
            about = {"source_language": "es", "target_language": "qu"}
            corpus = write_corpus(list(map(translation, sources)), sources, f"{name}.json", **about)
            flags = f"--corpus={corpus} --method=google --base-url={service.root} -b1 --json"
            commands.append([*MT_EVAL, "run", *flags.split(), "--max-cost=0.15"])
        started = [subprocess.Popen(command, stdout=subprocess.PIPE) for command in commands]
        heads = [json.loads(process.communicate()[0]) for process in started]
    assert (len(service.sent), {head["status"] for head in heads}) == (15, {"partial"})
    assert "share budget.sqlite" in warning(llm("--max-cost=0.15", code=1), "partial")
    assert server.bodies == []


def test_budget_1_counts_what_a_dead_process_had_reserved(run, own, monkeypatch):
    """The sample has $3 settled, and $4 reserved long ago."""
    monkeypatch.setenv(
        "MT_EVAL_BUDGET_FILE", shutil.copy(ROOT / "tests/formats/budget-1.sqlite", "b")
    )
    flags = *own, "--ids=2"  # which costs $7
    assert "$7.00 is spent" in warning(run(*flags, "--set=Own.max_cost=13.9", code=1), "partial")
    run(*flags, "--set=Own.max_cost=14")


def test_a_budget_file_that_is_something_else_is_left_alone(cli, own, monkeypatch):
    write("notes.txt", "my notes, which are long enough to be taken for a header " * 5)
    with contextlib.closing(sqlite3.connect("other.db")) as other:
        other.execute("CREATE TABLE mine (a)")
    for name in ("notes.txt", "other.db"):
        before = Path(name).read_bytes()
        monkeypatch.setenv("MT_EVAL_BUDGET_FILE", name)
        assert name in cli("run", *own, "--set=Own.max_cost=99", code=2).stderr
        assert Path(name).read_bytes() == before
