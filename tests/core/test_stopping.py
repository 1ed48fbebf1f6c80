"""No finished translation is lost, however a real process ends; and one signal ends it."""

import asyncio
import json
import os
import random
import shutil
import subprocess
import time
from collections import Counter
from pathlib import Path
from signal import SIG_DFL, SIGHUP, SIGINT, SIGKILL, SIGTERM, signal

import pytest

from mt_eval_harness.config import RunConfig
from mt_eval_harness.logs import is_intact, read_log
from mt_eval_harness.runner import Runs
from support import MT_EVAL, ROOT, call, codes, sentences, warning, write, write_corpus

SOURCES = sentences(24)
# `.fault.py`, which as a hidden file is in no fingerprint, says what goes wrong where.
METHOD = """
import asyncio, hashlib, multiprocessing, os, pathlib, shutil, signal, threading, time
HERE = pathlib.Path(__file__).parent

async def at(place):
    if (HERE / ".fault.py").exists():
        exec((HERE / ".fault.py").read_text(), globals())
        if place == PLACE:
            (HERE / "reached").touch()
            await fault()

async def block():
    time.sleep(600)

async def ignore_being_cancelled():
    try:
        await asyncio.sleep(600)
    except asyncio.CancelledError:
        await asyncio.sleep(600)

def outlive():
    threading.main_thread().join()
    (HERE / "outlived").touch()
    time.sleep(600)

def end_a_child():
    child = multiprocessing.get_context("fork").Process(target=time.sleep, args=[600])
    child.start()
    time.sleep(0.3)
    child.terminate()
    child.join()

class M:
    async def __aenter__(self):
        await at("opening")

    async def __aexit__(self, *_):
        await at("closing")

    async def translate(self, entries, config):
        await at(entries[0]["id"])
        await asyncio.sleep(PAUSE)
        with (HERE / "asked").open("a") as file:
            file.writelines(f"{e['id']}\\n" for e in entries)
        return [
            {"id": e["id"], "predicted": e["source"][2:], "latency_s": 1,
             "metadata": {"n": e["id"]}, "usage": {"prompt_tokens": e["id"], "cost_usd": 0.25}}
            for e in entries
        ]
"""
METRIC = """
import os, pathlib, time
class Slow:
    def rows(self, segments):
        while pathlib.Path("hang").exists():
            pathlib.Path("reached").touch()
            time.sleep(0.05)
        return [[1] for _ in segments]
    @staticmethod
    def score(totals):
        return 1
@hook
def mt_eval_metrics():
    return {"slow": Slow}
"""
FLAGS = "--corpus=dev.json", "--method=m.py:M", "-b2", "-c1", "--metrics=chrf"


@pytest.fixture(autouse=True)
def _project(_own_folder):
    write_corpus(SOURCES, SOURCES)
    write("m.py", METHOD.replace("PAUSE", "0"))


def plan(place, body):
    write(".fault.py", f"PLACE = {place!r}\nasync def fault():\n    {body}\n")


def start(*flags, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    command = [*MT_EVAL, "run", *FLAGS, *flags]
    return subprocess.Popen(command, preexec_fn=heed_signals, **pipes, **options)


def heed_signals():
    """Tests started by nohup, or in the background, would hand down signals as ignored."""
    for number in (SIGHUP, SIGINT):
        signal(number, SIG_DFL)


def wait_for(process, is_there):
    while not is_there() and process.poll() is None:
        time.sleep(0.002)


def stopped(process, *numbers):
    """What it printed. The time allowed is only there to end a test that would hang."""
    with process:
        try:
            wait_for(process, Path("reached").exists)
            for number in numbers:
                process.send_signal(number)
            output, _ = process.communicate(timeout=40)
        finally:
            process.kill()
    assert "Traceback" not in output, output
    return output


def journals():
    return sorted(Path("eval/cache/run-journals").glob("*.jsonl"))


def asked():
    return list(map(int, Path("asked").read_text().split())) if Path("asked").exists() else []


@pytest.fixture
def finish(run):
    """Run the same command with no fault: its log, and the ids that it translated."""

    def again(*flags):
        for name in (".fault.py", "asked", "hang"):
            Path(name).unlink(missing_ok=True)
        log = run(*FLAGS, *flags)
        return log, asked()

    return again


def essence(log):
    return {key: log[key] for key in ("status", "entries", "scores", "totals", "fingerprint")}


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_a_run_that_is_killed_again_and_again_ends_as_an_unbroken_one(finish, seed):
    write("m.py", METHOD.replace("PAUSE", "0.05"))
    rng = random.Random(seed)
    unbroken, _ = finish()
    Path("asked").unlink()
    kept = set()
    for _ in range(3):
        before, more = len(asked()), rng.randint(1, 5)
        with start(f"-c{rng.randint(1, 2)}") as process:
            wait_for(process, lambda: len(asked()) >= before + more)  # noqa: B023
            time.sleep(rng.uniform(0, 0.03))
            process.send_signal(rng.choice([SIGKILL, SIGKILL, SIGHUP]))
            process.communicate()
        if process.returncode == 0:  # on a busy machine, the signal may come too late
            Path("asked").unlink()
            kept = set()
            continue
        assert kept.isdisjoint(asked()[before:])
        kept = {json.loads(line)["id"] for path in journals() for line in path.open()}
        assert len(set(asked()) - kept) <= 2  # at most the batch that was being handed over
    log, translated = finish()
    assert sorted([*kept, *translated]) == list(range(24))
    assert essence(log) == essence(unbroken)
    assert not kept or f"took up {len(kept)} of 24" in warning(log, "resumed")
    assert journals() == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("place", "body", "number", "left"),
    [
        ("opening", "time.sleep(600)", SIGINT, 24),
        ("opening", "await asyncio.sleep(600)", SIGTERM, 24),
        (10, "await asyncio.sleep(600)", SIGHUP, 14),
        (10, "await asyncio.to_thread(time.sleep, 600)", SIGINT, 14),
        (10, "threading.Thread(target=time.sleep, args=[600]).start(); await block()", SIGTERM, 14),
        (10, "await asyncio.gather(asyncio.sleep(600), block())", SIGINT, 14),
        (10, "await ignore_being_cancelled()", SIGINT, 14),
        (10, "hashlib.pbkdf2_hmac('sha256', b'', b'', 2**31 - 1)", SIGTERM, 14),  # long, and in C
        ("closing", "await asyncio.sleep(600)", SIGINT, 0),
        ("closing", "time.sleep(600)", SIGTERM, 0),
    ],
)
def test_one_signal_ends_every_phase(finish, place, body, number, left):
    plan(place, body)
    stopped(process := start(), number)
    assert process.returncode == 1
    for path in Path("eval/logs").glob("*.json"):
        assert read_log(path)["status"] == "partial"
    log, translated = finish()
    assert translated == list(range(24 - left, 24))
    assert log["totals"]["cost_usd"] == 6


@pytest.mark.slow
@pytest.mark.parametrize("numbers", [[SIGTERM], [SIGINT] * 3, [SIGKILL]])
def test_a_metric_that_hangs_loses_nothing(install, finish, numbers):
    install("slow", METRIC)
    write("hang", "")
    process = start("--metrics=slow", env=os.environ | {"PYTHONPATH": ".site"})
    output = stopped(process, *numbers)
    assert numbers == [SIGKILL] or journals()[0].as_posix() in output
    log, translated = finish()
    assert (translated, log["status"]) == ([], "complete")


@pytest.mark.slow
def test_a_signal_that_does_not_wake_the_main_thread_still_stops_the_scoring(install):
    """The system may hand a signal to any thread, or to the main one just before it sleeps."""
    to_itself = "time.sleep(0.3); signal.pthread_kill(threading.get_ident(), signal.SIGTERM)"
    metric = METRIC.replace("        while", f"        {to_itself}\n        while")
    install("slow", f"import signal, threading\n{metric}")
    write("hang", "")
    output = stopped(start("--metrics=slow", env=os.environ | {"PYTHONPATH": ".site"}))
    assert journals()[0].as_posix() in output


def test_a_stop_just_as_the_scoring_begins_is_heeded(monkeypatch):
    runs = Runs([RunConfig(corpus_path="dev.json", method="m.py:M", metrics=("chrf",))])
    hand_over = asyncio.BaseEventLoop.run_in_executor

    def stop_meanwhile(loop, *work):
        runs.stop()
        return hand_over(loop, *work)

    monkeypatch.setattr(asyncio.BaseEventLoop, "run_in_executor", stop_meanwhile)
    (outcome,) = runs.run()
    assert "The scoring was interrupted" in str(outcome)
    assert journals()[0].as_posix() in str(outcome)


@pytest.mark.slow
def test_a_signal_to_a_methods_own_child_stops_nothing():
    plan(0, "end_a_child(); time.sleep(6)")  # longer than a signal leaves the process
    assert "Errors: 0" in stopped(start())


@pytest.mark.slow
def test_a_thread_that_outlives_its_run_is_ended_by_one_ctrl_c():
    plan(0, "threading.Thread(target=outlive).start()")
    process = start()
    wait_for(process, Path("outlived").exists)
    assert "Errors: 0" in stopped(process, SIGINT)


KILL = "os.kill(os.getpid(), signal.SIGKILL)"


@pytest.mark.slow
def test_a_torn_line_costs_one_entry_and_the_journal_is_private(finish, run):
    call("git", "init", "-q")
    plan(10, KILL)
    stopped(start())
    assert "eval" not in call("git", "status", "--porcelain").stdout
    (path,) = journals()
    rescued = run("--corpus=dev.json", "--hypotheses", path, code=3)
    assert rescued["scores"]["errors"] == 14
    path.write_bytes(path.read_bytes()[:-30])
    assert finish()[1] == list(range(9, 24))


@pytest.mark.slow
@pytest.mark.parametrize(
    "change", ["--no-cache", "-b3", "--temperature=1", "--target-locale=es", "--ids=0,1,2"]
)
def test_another_fingerprint_or_no_cache_starts_afresh(finish, change):
    plan(10, KILL)
    stopped(start())
    log, translated = finish(change)
    assert (translated[0], "resumed" in codes(log)) == (0, False)
    assert finish()[1][0] == (0 if change == "--no-cache" else 10)


@pytest.mark.slow
def test_two_runs_at_once(finish):
    plan(10, "(HERE / '.fault.py').unlink()\n    while (HERE / 'wait').exists(): time.sleep(0.01)")
    write("wait", "")
    first = start()
    wait_for(first, lambda: Path("reached").exists() and not Path(".fault.py").exists())
    second, _ = finish()
    Path("wait").unlink()
    stopped(first)
    logs = [read_log(path) for path in Path("eval/logs").glob("*.json")]
    assert [essence(log) for log in logs] == [essence(second)] * 2
    assert journals() == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "body",
    [
        "os.chdir('/')",
        "shutil.rmtree(HERE / 'eval')",
        "(HERE / 'gone').mkdir(); os.chdir(HERE / 'gone'); (HERE / 'gone').rmdir()",
    ],
)
@pytest.mark.parametrize("place", ["opening", 10])
def test_the_log_is_written_where_it_was_asked_for(finish, body, place):
    unbroken, _ = finish()
    shutil.rmtree("eval/logs")
    plan(place, body)
    stopped(start())
    (path,) = Path("eval/logs").glob("*.json")
    log = read_log(path)
    assert (essence(log), log["config"]) == (essence(unbroken), unbroken["config"])
    assert Path("eval/logs/.gitignore").exists()


@pytest.mark.slow
def test_a_stage_finds_its_file_after_the_method_changed_the_folder():
    write("m.py", METHOD.replace("PAUSE", "0") + "os.chdir('/')")
    shutil.copy(ROOT / "tests/formats/project-0.1.0/rules.toml", ".")
    call(*MT_EVAL, "run", *FLAGS, "--with=rules", "--set=rules.file=rules.toml")
    (path,) = Path("eval/logs").glob("*.json")
    assert read_log(path)["config"]["options"] == {"rules": {"file": "rules.toml"}}


@pytest.mark.slow
@pytest.mark.parametrize("as_json", [(), ("--json",)])
def test_a_full_disk_still_gives_the_scores_and_says_where_the_outputs_are(finish, as_json):
    plan("closing", "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000))")
    output = stopped(process := start(*as_json))
    assert process.returncode == 1
    assert ('"chrf": 9' if as_json else "chrF:") in output
    assert journals()[0].as_posix() in output
    assert [path.name for path in Path("eval/logs").iterdir()] == [".gitignore"]
    assert finish()[1] == []


@pytest.mark.slow
def test_with_no_room_for_a_journal_either_the_log_goes_elsewhere(tmp_path):
    plan(10, "shutil.rmtree('eval'); open('eval', 'w').close()")
    Path("other").mkdir()
    output = stopped(start(env=os.environ | {"TMPDIR": str(tmp_path / "other")}))
    (path,) = Path("other").glob("*/*.json")
    assert str(path) in output
    assert is_intact(log := read_log(path))
    assert Counter(entry["error"] for entry in log["entries"]) == {None: 24}
    assert "journal" in codes(log)
