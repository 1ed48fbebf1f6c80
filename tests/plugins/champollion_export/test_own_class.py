"""Exporting a run whose method was passed to `execute_run` as an object."""

import asyncio
import subprocess
import sys
from pathlib import Path

import pytest

from mt_eval_champollion_export.mt_eval_method import MeasuredMethod
from support import MT_EVAL, SAMPLE, call, write

pytestmark = pytest.mark.slow

SCRIPT = """
import asyncio
import attrs
from mt_eval_harness.config import RunConfig
from mt_eval_harness.runner import execute_run

class Mine:
    sends_to = ()

    @attrs.frozen
    class Options:
        ending: str = ""

    def __init__(self, options=Options(), start=""):
        self.options, self.start = options, start

    async def translate(self, entries, config):
        texts = [self.start + e["source"].upper() + self.options.ending for e in entries]
        return [{{"id": e["id"], "predicted": text}} for e, text in zip(entries, texts)]

class Other(Mine):
    pass

asyncio.run(execute_run(RunConfig(corpus_path={corpus!r}), method=Mine({arguments})))
"""


@pytest.fixture
def export(cli):
    def run_script(arguments=""):
        script = SCRIPT.format(corpus=str(SAMPLE), arguments=arguments)
        call(sys.executable, write("my code/s.py", script))
        return lambda *flags, code=0: (
            cli("export", "--report", the_log(), "--name=v1", "--force", *flags, code=code).stderr
        )

    return run_script


def the_log():
    (only,) = Path("eval/logs").glob("*.json")  # loading the script never runs it again
    return only


def test_the_message_gives_the_way_out_and_the_export_runs(cli, export, tmp_path, monkeypatch):
    export = export('Mine.Options("!")')
    assert "--method FILE.py:Mine" in export(code=2)
    assert "--method FILE.py:Mine" in cli("translate", "--report", the_log(), code=2).stderr
    assert "got the same translations" in export("--method=my code/s.py:Mine")
    assert "serve --report LOG --method s.py:Mine" in Path("v1/README.md").read_text("utf-8")
    export("--method=my code/s.py:Mine", "--type=external")
    assert not any("my code" in path.read_text("utf-8") for path in Path("v1").iterdir())
    monkeypatch.chdir("v1")
    method = MeasuredMethod(method_dir=tmp_path / "v1")
    try:
        (result,) = asyncio.run(method.translate([{"id": 0, "source": "hi"}], None))
    finally:
        method._close()
    assert result["predicted"] == "HI!"


def test_such_a_script_is_served(export):
    export()
    command = [*MT_EVAL, "serve", "--report", the_log(), "--method=my code/s.py:Mine", "--port=0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        line = server.stdout.readline()
        server.terminate()
    assert line.startswith("Serving eng→spa")
    assert the_log()


def test_another_class_is_refused_and_lost_arguments_are_noticed(export):
    export = export('start="¡"')
    assert "does NOT translate as measured" in export("--method=my code/s.py:Mine")
    assert "does NOT translate as measured" in Path("v1/README.md").read_text("utf-8")
    assert "it was Mine, and is now Other" in export("--method=my code/s.py:Other", code=2)
    assert "cannot run --method" in export("--method=my code/s.py:Mine", "--type=llm", code=2)
    write("my code/s.py", Path("my code/s.py").read_text("utf-8") + "# edited")
    assert "not the one that was measured" in export("--method=my code/s.py:Mine", code=2)


BUSY_SCRIPT = """
import asyncio
from mt_eval_harness.config import RunConfig
from mt_eval_harness.runner import execute_run

baseline = RunConfig(corpus_path={corpus!r}, method="copy-source", output_dir="baseline")
asyncio.run(execute_run(baseline))
ENDING = "!"

class Mine:
    async def translate(self, entries, config):
        return [{{"id": e["id"], "predicted": e["source"] + ENDING}} for e in entries]

async def main():
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(execute_run(RunConfig(corpus_path={corpus!r}), method=Mine()))

asyncio.run(main())
ENDING = "?"
"""


def test_a_script_is_cut_only_at_the_run_that_is_rebuilt(cli, run):
    call(sys.executable, write("s.py", BUSY_SCRIPT.format(corpus=str(SAMPLE))))
    assert cli("translate", "--report", the_log(), "--method=s.py:Mine", input="a").stdout == "a!\n"
    cli("export", "--report", the_log(), "--method=s.py:Mine", "--name=v1")
    assert "Nothing has checked" in Path("v1/README.md").read_text("utf-8")
    whole = run("--corpus", SAMPLE, "--method=s.py:Mine", "-o", "other")
    assert whole["entries"][0]["predicted"].endswith("?")
