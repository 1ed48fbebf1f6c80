"""What a resumed run keeps, and several runs from Python."""

import asyncio
import os
import threading
from pathlib import Path

import pytest

from llm_server import completion, error, good, items
from mt_eval_harness.comparison import stage_effects
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.logs import is_intact, read_log
from mt_eval_harness.runner import Runs, execute_run, plan_runs
from support import codes, load, sentences, warning, write, write_corpus

SOURCES = sentences(8)


def config(**settings):
    corpus = write_corpus(SOURCES, SOURCES)
    return RunConfig(corpus_path=corpus, **{"batch_size": 2, "concurrency": 1} | settings)


class Stops:
    opaque = False

    def __init__(self, at=None, fails=(), ending=""):
        self.at, self.fails, self.ending, self.asked = at, fails, ending, []

    async def translate(self, entries, config):
        if entries[0]["id"] == self.at:
            raise StopRun("Out of credit.")
        self.asked += [entry["id"] for entry in entries]
        return [
            {"id": e["id"], "predicted": e["source"] + self.ending, "error": e["id"] in self.fails}
            for e in entries
        ]


async def test_an_object_resumes_only_on_request_and_failures_are_tried_again():
    await execute_run(config(), Stops(at=6, ending=" old"))
    await execute_run(config(), afresh := Stops(at=4, fails=[1]))
    log = await execute_run(config(), resumed := Stops(), resume=True)
    assert (afresh.asked, resumed.asked) == ([0, 1, 2, 3], [1, 4, 5, 6, 7])
    assert log["scores"]["exact_match_rate"] == 1


PARTS = """
import os
from mt_eval_harness.errors import StopRun

class Priced:
    def __init__(self, context):
        self.context = context

    async def translate(self, entries, config):
        if entries[0]["id"] in (4, "4a") and os.path.exists("stop"):
            raise StopRun("Out of credit.")
        ending = ""
        if entries[0]["id"] in (0, "0a"):
            self.context.warn("early", "Something about the first batch.")
            ending = self.context.dictionary()[0].targets[0] if config.dictionary else ""
        usage = {"cost_usd": 0.5, "prompt_tokens": 3}
        return [{"id": e["id"], "predicted": e["source"] + ending, "usage": usage} for e in entries]

class Twice:
    def __init__(self, inner):
        self.inner = inner

    async def translate(self, entries, config):
        await self.inner.translate([e | {"id": f"{e['id']}a"} for e in entries], config)
        return await self.inner.translate(entries, config)
"""


async def test_warnings_files_and_a_stages_own_requests_are_carried_over():
    method, words = write("m.py", PARTS) + ":Priced", write("d.tsv", "dog\tatim\n")
    same = config(method=method, stages=["m.py:Twice"], dictionary=words, metrics=["chrf"])
    unbroken = await execute_run(same)
    for is_edited in (False, True):
        write("stop", "")
        assert (await execute_run(same))["status"] == "partial"
        Path("stop").unlink()
        write(words, "dog\tother\n" if is_edited else "dog\tatim\n")
        log = await execute_run(same)
        assert log["totals"] == unbroken["totals"]
        assert codes(log) - codes(unbroken) == (set() if is_edited else {"resumed"})
        assert "early" in codes(log)
        assert (log["fingerprint"] == unbroken["fingerprint"]) is not is_edited
        assert log["entries"][0]["predicted"].endswith("other" if is_edited else "atim")


def test_a_resumed_llm_counts_a_repeated_source_once_and_knows_every_provider(llm, server):
    sources, flags = [*SOURCES[:3], *SOURCES[:3]], ("-b2", "-c1")
    unbroken = llm(*flags, "--cache-dir=other", sources=sources)
    server.script = [lambda body: completion(items(body), provider="A"), lambda _: error(402, "")]
    assert llm(*flags, sources=sources, code=1)["status"] == "partial"
    server.default = lambda body: good(body) | {"provider": "B"}
    log = llm(*flags, sources=sources)
    for key in ("cost_usd", "prompt_tokens", "completion_tokens"):
        assert log["totals"][key] == pytest.approx(unbroken["totals"][key])
    assert (log["totals"]["requests"], log["totals"]["replayed"]) == (1, 2)
    assert {"resumed", "providers"} <= codes(log)


def test_a_draft_that_a_stop_kept_from_its_stage_is_not_taken_for_finished(llm, server):
    flags = "--with=refine", "-b2", "-c1"
    unbroken = llm(*flags, "--cache-dir=other")
    server.script = [good, good, good, lambda _: error(402, "")]
    partial = llm(*flags, code=1)
    assert (partial["status"], partial["scores"]["errors"]) == ("partial", 0)
    log = llm(*flags)
    assert "took up 2 of 4" in warning(log, "resumed")
    for ours, theirs in zip(log["entries"], unbroken["entries"], strict=True):
        assert ours["metadata"]["refine"] == theirs["metadata"]["refine"]
    assert log["totals"]["cost_usd"] == pytest.approx(unbroken["totals"]["cost_usd"])


class Odd(BaseException):
    pass


@pytest.mark.parametrize("kind", [Odd, GeneratorExit])
async def test_any_exception_fails_only_its_batch(kind):
    class Raises(Stops):
        async def translate(self, entries, config):
            if entries[0]["id"] == 2:
                raise kind
            return await super().translate(entries, config)

    log = await execute_run(config(), Raises())
    assert [entry["id"] for entry in log["entries"] if entry["error"]] == [2, 3]


async def test_metadata_of_any_depth_gives_a_log_that_opens():
    deep, looped = {}, {}
    looped |= {"a": looped, "b": looped}
    for _ in range(2000):
        deep = {"in": deep}

    class Deep:
        def fingerprint(self):
            return deep

        async def translate(self, entries, config):
            return [{"id": e["id"], "predicted": "x", "metadata": [deep, looped]} for e in entries]

    log = read_log((await execute_run(config(), Deep()))["log_path"])
    assert (is_intact(log), log["scores"]["errors"]) == (True, 0)


def test_files_whose_names_are_not_utf_8(run, cli):
    corpus, words, outputs = (os.fsdecode(b"caf\xe9." + end) for end in (b"tsv", b"csv", b"txt"))
    flags = "--corpus", write(corpus, "a b\tc d\n"), "--dictionary", write(words, "dog,atim\n")
    for more in ("--method=copy-source", f"--hypotheses={write(outputs, 'c d')}"):
        log = run(*flags, more, "-o", os.fsdecode(b"\xe9"))
        assert (log["corpus"]["id"], is_intact(log)) == ("caf?", True)
        cli("test", log["log_path"])


WAITS = """
import sqlite3, threading
scoring, translated = threading.Event(), threading.Event()

class Waits:
    def __init__(self):
        self.db = sqlite3.connect(":memory:")

    def rows(self, segments):
        scoring.set()
        return [self.db.execute("SELECT ?", [translated.wait(20)]).fetchone() for _ in segments]

    @staticmethod
    def score(totals):
        return totals[0]

class Late:
    async def translate(self, entries, config):
        import asyncio
        await asyncio.to_thread(scoring.wait, 20)
        translated.set()
        return [{"id": e["id"], "predicted": "x"} for e in entries]

@hook
def mt_eval_metrics():
    return {"waits": Waits}

@hook
def mt_eval_methods():
    return {"late": Late}
"""


async def test_one_run_translates_while_another_is_scored(install):
    install("waits", WAITS)
    one = {"metrics": ["waits"], "ids": [0]}
    first, _ = await Runs(
        [config(method="copy-source", **one), config(method="late", **one)]
    ).execute()
    assert first["scores"]["waits"] == 1


def test_an_ablation_from_python():
    rules = write("rules.toml", "[[after]]\npattern = '^.'\nreplace = ''")
    runs = Runs(
        [config(method="copy-source", stages=["rules"], options={"rules": {"file": rules}})],
        ablate=True,
    )
    assert [run["name"] for run in runs.planned] == ["copy-source+rules", "copy-source"]
    done = {}
    logs = runs.run(done.__setitem__)
    assert done == {0: 8, 1: 8}
    (effect,) = stage_effects(logs)["effects"]
    loss = logs[0]["scores"]["chrf_plus_plus"] - 100
    assert (effect["stage"], effect["tests"]["chrf_plus_plus"]["delta"]) == (
        "rules",
        pytest.approx(loss),
    )
    with pytest.raises(InputError, match="one ablation"):
        stage_effects(logs[:1])


HANGS = """
import asyncio
class M:
    async def translate(self, entries, config):
        await asyncio.sleep(60 * entries[0]["id"])
        return [entry | {"predicted": "x"} for entry in entries]
"""


async def test_runs_are_stopped_from_any_thread():
    write("m.py", HANGS)
    runs = Runs([config(method="m.py:M", model=model) for model in "ab"])

    def progress(position, done):
        if (position, done) == (1, 2):
            threading.Thread(target=runs.stop).start()

    logs = await asyncio.wait_for(runs.execute(progress), 50)
    assert [(log["status"], log["scores"]["errors"]) for log in logs] == [("partial", 6)] * 2
    assert all(is_intact(load(log["log_path"])) for log in logs)


async def test_runs_can_be_planned_inside_a_running_loop():
    (plan,) = plan_runs([RunConfig(corpus_path=write_corpus(["a"]), method="copy-source")])
    assert plan["state"] == "new"
