"""What happens to a run whatever the user's class does."""

import asyncio
import json
import signal
import subprocess
import time
from pathlib import Path

import pytest

from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.logs import is_intact, read_log
from mt_eval_harness.runner import execute_run
from support import MT_EVAL, call, codes, load, write, write_corpus

WORDS = ["one", "two", "three", "four", "five", "six"]


class Method:
    def __init__(self, reply):
        self.reply = reply

    async def translate(self, entries, config):
        return self.reply(entries)


def echoed(entries):
    return [{"id": e["id"], "predicted": e["source"]} for e in entries]


def config(**settings):
    return RunConfig(corpus_path=write_corpus(WORDS, WORDS), **{"batch_size": 2} | settings)


def raises(error):
    def reply(entries):
        raise error

    return reply


@pytest.mark.parametrize(
    ("misbehave", "failed", "says"),
    [
        (raises(ValueError("boom")), [2, 3], "ValueError: boom (test_runner.py"),
        (raises(SystemExit(1)), [2, 3], "SystemExit"),
        (raises(asyncio.CancelledError()), [2, 3], "CancelledError"),
        (lambda es: echoed(es)[:1], [3], "no result"),
        (lambda es: [*echoed(es), echoed(es)[0]], [2], "2 results"),
        (lambda es: [echoed(es)[0], {"id": 0, "predicted": "x"}], [3], "no result"),
        (lambda es: None, [2, 3], "None, not a list"),
        (lambda es: {"id": 2}, [2, 3], "dict, not a list"),
        (lambda es: ["three", "four"], [2, 3], "not a dict"),
        (lambda es: [echoed(es)[0], {"id": 3, "predicted": 4}], [3], "not text"),
        (lambda es: [echoed(es)[0], {"id": 3}], [3], "not text"),
        (lambda es: [echoed(es)[0], {"id": 3, "predicted": "\ud800"}], [3], "Unicode"),
        (lambda es: [echoed(es)[0], {"id": 3, "predicted": "four", "error": "cut"}], [3], "cut"),
    ],
)
async def test_a_bad_batch_costs_only_its_own_entries(misbehave, failed, says):
    log = await execute_run(
        config(), Method(lambda es: (misbehave if es[0]["id"] == 2 else echoed)(es))
    )
    assert [e["id"] for e in log["entries"] if e["error"]] == failed
    assert says in log["entries"][failed[0]]["error"]
    assert (log["status"], log["scores"]["total"]) == ("complete", 6)
    assert log["scores"]["exact_match_rate"] == pytest.approx(1 - len(failed) / 6)
    assert load(log["log_path"])["scores"] == log["scores"]


async def test_results_are_matched_by_id_whatever_the_method_does_to_its_input():
    def reply(entries):
        results = [{"id": str(e["id"]), "predicted": e.pop("source")} for e in reversed(entries)]
        entries.clear()
        return results

    log = await execute_run(config(), Method(reply))
    assert log["scores"]["exact_match_rate"] == 1
    assert [e["id"] for e in log["entries"]] == list(range(6))


async def test_the_method_sees_no_reference_and_the_library_prints_nothing(capfd):
    seen = []

    class Spy:
        async def translate(self, entries, config):
            seen.append((entries, config))
            return echoed(entries)

    corpus = write_corpus(["secret"], ["open"], source_language="en", target_language="crk")
    await execute_run(RunConfig(corpus_path=corpus), Spy())
    ((entries, given),) = seen
    assert entries == [{"id": 0, "source": "open"}]
    assert (given.corpus_path, given.source_locale, given.target_locale) == (None, "en", "crk")
    assert capfd.readouterr() == ("", "")


async def test_batches_run_concurrently_up_to_the_limit():
    running = []

    class Slow:
        most = 0

        async def translate(self, entries, config):
            running.append(1)
            self.most = max(self.most, len(running))
            await asyncio.sleep(0.01)
            running.pop()
            return echoed(entries)

    method = Slow()
    await execute_run(config(batch_size=1, concurrency=4), method)
    assert method.most == 4


async def test_odd_metadata_and_keys_do_not_reach_the_log(monkeypatch):
    monkeypatch.setenv("MY_API_KEY", "sk-abc123456789")
    monkeypatch.setenv("DB_PASSWORD", "password")
    extra = {"metadata": {"o": object, "n": float("nan"), "k": "sk-abc123456789"}, "usage": None}
    result = {"predicted": "password"} | extra
    log = await execute_run(config(), Method(lambda es: [result | {"id": e["id"]} for e in es]))
    assert "sk-abc" not in Path(log["log_path"]).read_text()
    assert log["entries"][0]["predicted"] == "password"
    assert log["totals"]["cost_usd"] is None


async def test_stop_run_keeps_what_is_done():
    def reply(entries):
        if entries[0]["id"] == 2:
            raise StopRun("Out of credit.", echoed(entries)[:1])
        return echoed(entries)

    log = await execute_run(config(concurrency=1), Method(reply))
    assert log["status"] == "partial"
    assert [e["predicted"] for e in log["entries"]] == ["one", "two", "three", "", "", ""]


async def test_cancelling_leaves_a_partial_log():
    reached = asyncio.Event()

    class Hangs:
        async def translate(self, entries, config):
            if entries[0]["id"]:
                reached.set()
                await asyncio.sleep(60)
            return echoed(entries)

    task = asyncio.create_task(execute_run(config(), Hangs()))
    await reached.wait()
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    (path,) = Path("eval/logs").glob("*.json")
    assert load(path)["scores"]["errors"] == 4


@pytest.mark.slow
@pytest.mark.parametrize("wait", ["await asyncio.sleep(60)", "time.sleep(60)"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_ctrl_c_leaves_a_valid_partial_log(cli, wait, number):
    source = f"""
import asyncio, pathlib, time
class M:
    async def translate(self, entries, config):
        if entries[0]["id"] == 4:
            pathlib.Path("waiting").touch()
            {wait}
        return [{{"id": e["id"], "predicted": e["source"]}} for e in entries]
"""
    flags = ["--corpus", write_corpus(WORDS, WORDS), "--method", write("m.py", source) + ":M"]
    command = [*MT_EVAL, "run", *flags, "-b", "2", "-c", "1"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as process:
        while not Path("waiting").exists() and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(number)
        output, _ = process.communicate(timeout=30)
    assert (process.returncode, "Traceback" in output, "partial run" in output) == (1, False, True)
    (path,) = Path("eval/logs").glob("*.json")
    log = read_log(path)
    assert is_intact(log)
    assert (log["status"], log["scores"]["total"], log["scores"]["errors"]) == ("partial", 6, 2)
    cli("test", path)


@pytest.mark.parametrize("bad", [{"batch_size": 0}, {"batch_size": 2.9}, {"temperature": "hot"}])
def test_a_bad_config_is_refused(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        RunConfig(**bad)


async def test_an_unusable_output_folder_is_found_before_any_work():
    with pytest.raises(InputError, match="Cannot make the folder"):
        await execute_run(config(output_dir=write("file", "") + "/logs"), Method(pytest.fail))


def test_the_folders_of_a_run_ignore_themselves(run):
    call("git", "init", "-q")
    run("--corpus", write_corpus(WORDS), "--method", "copy-source")
    assert "eval" not in call("git", "status", "--porcelain").stdout
    run("--corpus", "dev.json", "--method", "copy-source", "-o", ".")
    assert not Path(".gitignore").exists()


def test_what_a_method_prints_stays_out_of_the_json(run):
    source = "print('loading')\nclass M:\n def translate(self, es, c):\n  print('hi'); return []"
    write("mine/noisy.py", source)
    for spec in ("mine/noisy.py:M", "mine.noisy:M"):
        assert "errors" in codes(run("--corpus", write_corpus(WORDS), "--method", spec, code=3))


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        (["--method", "copy-sauce"], "Did you mean 'copy-source'?"),
        (["--method", "absent.py:M"], "no such file"),
        (["--method", "m.py"], "m.py:MyClass"),
        (["--method", "m.py:Methd"], "Did you mean 'Method'?"),
        (["--method", "m.py:Needy"], "could not be set up"),
        (["--method", "broken.py:M"], "SyntaxError"),
        (["--method", "copy-source", "--hypotheses", "m.py"], "not both"),
        (["--method", "copy-source", "--metrics", "blue"], "Did you mean 'bleu'?"),
        (["--method", "copy-source", "--set", "other.x=1"], "not part of this run"),
        (["--method", "copy-source", "--set", "x"], "NAME.KEY=VALUE"),
        (["--hypotheses", "broken.py"], "1 lines but the corpus has 6"),
    ],
)
def test_mistakes_are_explained_before_any_work(cli, flags, says):
    write(
        "m.py",
        "class Method:\n def translate(s): ...\nclass Needy(Method):\n def __init__(s, x): ...",
    )
    write("broken.py", "class (")
    assert says in cli("run", "--corpus", write_corpus(WORDS), *flags, code=2).stderr
    assert not Path("eval").exists()


def test_a_dry_run_translates_and_writes_nothing(cli):
    write("m.py", "class M:\n async def translate(self, es, c): open('called', 'w')")
    output = cli("run", "--corpus", write_corpus(WORDS), "--method", "m.py:M", "-b", 4, "--dry-run")
    assert "6 entries in 2 batches" in output.stdout
    assert {path.name for path in Path().glob("[!.]*")} == {"dev.json", "m.py"}


def test_each_hypotheses_file_is_a_run(cli):
    files = write("a/out.txt", "\n".join(WORDS)), write("b/out.txt", "x\n" * 6)
    output = cli("run", "--corpus", write_corpus(WORDS), *(f"--hypotheses={f}" for f in files))
    logs = {log["condition"]: log for log in map(load, Path("eval/logs").glob("*.json"))}
    assert [logs[file]["scores"]["exact_match_rate"] for file in files] == [1, 0]
    assert all(file in output.stdout for file in files)


def test_a_config_file_gives_paths_from_itself_and_yields_to_flags(run, cli):
    write_corpus(WORDS, name="project/dev.json")
    text = 'corpus = "dev.json"\nmethod = "copy-source"\nbatch-size = 3\ncondition = "file"\n'
    file = write("project/run.toml", text + '[options.bleu]\ntokenize = "char"')
    log = run("--config", file, "--condition", "flag")
    assert (log["condition"], log["config"]["batch_size"]) == ("flag", 3)
    assert "tok:char" in log["signatures"]["bleu"]
    write(file, text + "temprature = 1")
    assert "Did you mean 'temperature'?" in cli("run", "--config", file, code=2).stderr


async def test_an_error_with_no_text_and_odd_metadata_are_handled():
    class Touchy:
        def __bool__(self):
            raise ValueError

    odd = {0: {"error": TimeoutError()}, 1: {"metadata": Touchy()}, 2: {"error": Touchy()}}
    log = await execute_run(
        config(), Method(lambda es: [r | odd.get(r["id"], {}) for r in echoed(es)])
    )
    assert [entry["id"] for entry in log["entries"] if entry["error"]] == [0, 2]


def test_a_stage_cannot_hide_a_failure(run):
    source = """
class Fails:
    async def translate(self, entries, config):
        raise OSError("down")
class Upper:
    def __init__(self, inner):
        self.inner = inner
    async def translate(self, entries, config):
        results = await self.inner.translate(entries, config)
        return [{"id": r["id"], "predicted": r["predicted"].upper()} for r in results]
"""
    write("m.py", source)
    log = run("--corpus", write_corpus(WORDS), "--method=m.py:Fails", "--with=m.py:Upper", code=3)
    assert "down" in log["entries"][0]["error"]


@pytest.mark.slow
def test_an_exit_in_a_methods_own_task_fails_only_its_batch():
    source = """
import asyncio, os, sys
async def one(entry):
    os.system("echo noise")
    return {"id": entry["id"], "predicted": "x"} if entry["id"] else sys.exit(1)
class M:
    async def translate(self, entries, config):
        return await asyncio.gather(*map(one, entries))
"""
    flags = "--corpus", write_corpus(WORDS), "--method", write("m.py", source) + ":M", "-b2"
    log = json.loads(call(*MT_EVAL, "run", *flags, "--json", ok=False).stdout)
    assert (log["status"], log["scores"]["errors"]) == ("complete", 2)


def test_a_short_hypotheses_file_must_follow_the_corpus_order(run, cli):
    flags = "--corpus", write_corpus(WORDS), "--hypotheses", write("out.txt", "one\nthree\n")
    assert run(*flags, "--ids", "0,2")["scores"]["exact_match_rate"] == 1
    assert "order" in cli("run", *flags, "--ids", "2,0", code=2).stderr


def test_a_resource_that_nothing_uses_is_reported(run, cli):
    flags = "--corpus", write_corpus(WORDS), "--method", "copy-source", "--train"
    assert "unused" in codes(run(*flags, write("train.tsv", "aa\tbb\n")))
    assert "no file" in cli("run", *flags, "absent.tsv", code=2).stderr


def test_a_config_file_never_falls_back_on_the_working_folder(cli):
    write_corpus(WORDS)
    file = write("project/run.toml", 'corpus = "dev.json"\nmethod = "copy-source"')
    assert "project/dev.json" in cli("run", "--config", file, code=2).stderr
