"""Stored outputs are reused only for the very system that made them."""

import json
from pathlib import Path

import pytest

from mt_eval_harness.code import imported_files
from support import MT_EVAL, call, codes, load, reseal, sentences, write, write_corpus

SOURCES = sentences(12)
METHOD = """
import os
from mt_eval_harness.errors import StopRun
{top}

class M:
    sends_to = ()

    async def translate(self, entries, config):
        if os.path.exists("stop") and entries[0]["id"] >= 6:
            raise StopRun("Out of credit.")
        with open("asked", "a") as file:
            file.write("." * len(entries))
        {inside}
        return [{{"id": e["id"], "predicted": says(e["source"])}} for e in entries]
"""
WRONG, RIGHT = "def says(text): return text[::-1]", "def says(text):  return text.upper()"
TABLE = "says = str.upper if open('table.txt').read() == 'right' else str.title"
HIDDEN = "import numpy\nsays = lambda text: getattr(text, os.environ['CASE'])()"
# What the class has at its top and in `translate`, and the file that is then mended.
WAYS = {
    "import": ("from helper import says", "", "helper.py"),
    "lazy import": ("", "from helper import says", "helper.py"),
    "through a package": ("from kit.outer import says", "", "kit/inner.py"),
    "computed name": ("says = __import__('hel' + 'per').says", "", "helper.py"),
    "table read at once": (TABLE, "", "table.txt"),
    "table read late": ("", TABLE, "table.txt"),
}
FLAGS = "--corpus=dev.json", "--method=m.py:M", "-b3", "-c1", "--metrics=chrf_plus_plus"
SUITE = """
corpus = "dev.json"
corpora = ["dev"]
metrics = ["chrf_plus_plus"]
[systems.own]
method = "m.py:M"
"""


@pytest.fixture(autouse=True)
def _corpus(_own_folder):
    write_corpus([text.upper() for text in SOURCES], SOURCES, target_language="es")


def project(way):
    """Writes it wrong, and gives the function that mends it."""
    top, inside, file = WAYS[way]
    write("m.py", METHOD.format(top=top, inside=inside))
    write("kit/outer.py", "from .inner import says")
    write(file, "wrong" if file == "table.txt" else WRONG)
    return lambda: write(file, "right" if file == "table.txt" else RIGHT)


def mt_eval(*arguments):
    """In a process of its own, since Python loads a module once."""
    return json.loads(call(*MT_EVAL, *arguments, "--json", ok=False).stdout)


def asked():
    count = len(Path("asked").read_text()) if Path("asked").exists() else 0
    write("asked", "")
    return count


@pytest.mark.slow
@pytest.mark.parametrize("way", WAYS)
def test_a_mended_class_starts_afresh_and_an_unchanged_one_resumes(way):
    mend = project(way)
    write("stop", "")
    stopped = mt_eval("run", *FLAGS)
    assert ("resumed" in codes(mt_eval("run", *FLAGS)), asked()) == (True, 6)
    mend()
    Path("stop").unlink()
    log = mt_eval("run", *FLAGS)
    assert (log["scores"]["chrf_plus_plus"], asked()) == (100, 12)
    assert log["fingerprint"]["hash"] != stopped["fingerprint"]["hash"]


@pytest.mark.slow
@pytest.mark.parametrize("way", ["through a package", "table read late"])
def test_a_suite_and_an_export_notice_too(cli, way):
    mend = project(way)
    write("suite.toml", SUITE)
    for _ in range(2):
        cli("suite", "suite.toml")
    assert asked() == 12
    mend()
    assert "has changed" in cli("export", "--report=eval/logs/*.json", "--name=v1", code=2).stderr
    assert json.loads(cli("suite", "suite.toml", "--json").stdout)["systems"][0]["mean"] == 100


def test_in_one_process_an_edited_module_is_loaded_again(run):
    mend = project("import")
    assert run(*FLAGS)["scores"]["chrf_plus_plus"] < 50
    mend()
    assert run(*FLAGS)["scores"]["chrf_plus_plus"] == 100


def test_code_that_uses_a_library_is_probed(run, cli, monkeypatch):
    write("m.py", METHOD.format(top=HIDDEN, inside=""))
    write("stop", "")
    monkeypatch.setenv("CASE", "title")
    run(*FLAGS, code=1), asked()
    assert ("resumed" in codes(run(*FLAGS, code=1)), asked()) == (True, 5)
    monkeypatch.setenv("CASE", "upper")
    Path("stop").unlink()
    log = run(*FLAGS)
    assert (log["scores"]["chrf_plus_plus"], "not-resumed" in codes(log)) == (100, True)
    monkeypatch.setenv("CASE", "title")
    said = cli("translate", "--report", log["log_path"], "--trust", input="a").stderr
    assert "does NOT translate as measured" in said


def test_a_run_stops_when_its_files_change_under_it(run, monkeypatch):
    """Another program makes the change: what a class writes itself is no input of its own."""
    edit = "if entries[0]['id'] == 6: os.system('echo more >> table.txt')"
    write("table.txt", "right")
    write("m.py", METHOD.format(top=TABLE, inside=edit))
    log = run(*FLAGS, code=1)
    assert [bool(entry["error"]) for entry in log["entries"]] == [False] * 6 + [True] * 6


def test_what_a_class_writes_and_its_keys_are_no_part_of_it(run):
    own = "open('memo.txt').read(); open('memo.txt', 'a').write('.'); open('api_key.txt').read()"
    write("memo.txt", ""), write("api_key.txt", "sk-1")
    write("m.py", METHOD.format(top=RIGHT, inside=own))
    first, second = run(*FLAGS), run(*FLAGS)
    assert (list(first["pipeline"][0]["files"]), first["fingerprint"]) == (
        ["m.py"],
        second["fingerprint"],
    )


def test_imports_are_followed_through_cycles_and_not_into_libraries():
    write("app/main.py", "import json, numpy, a, missing\nfrom pack import b, name")
    write("app/a.py", "import main")
    write("app/pack/__init__.py", "name = 1")
    write("app/pack/b.py", "def f():\n    from ..a import x\n    from . import c")
    write("app/pack/c.py", "syntax error here")
    write("app/unused.py", "")
    found = {path.name for path in imported_files(Path("app/main.py"))}
    assert found == {"a.py", "__init__.py", "b.py", "c.py"}


PLUGIN = """
from pathlib import Path

class X:
    sends_to = ()
    async def translate(self, entries, config):
        return [{"id": e["id"], "predicted": e["source"]} for e in entries]

class Listed:
    sends_to = ()
    @attrs.frozen
    class Options:
        file: Path | None = None
    def rows(self, segments): return [[1] for _ in segments]
    @staticmethod
    def score(totals): return 1

@hook
def mt_eval_methods(): return {"x": X}
@hook
def mt_eval_metrics(): return {"listed": Listed}
"""


def test_a_plugin_is_known_by_its_files_and_a_metric_by_its_files_content(run, install):
    module = install("own", PLUGIN)

    def made(file):
        log = run("--corpus=dev.json", "--method=x", f"--set=listed.file={file}")
        return log["fingerprint"]["hash"], log["signatures"]["listed"]

    first = made(write("a.txt", "1"))
    assert made(write("b.txt", "1")) == first
    assert not {*made(write("a.txt", "2"))} & {*first}
    write(f".site/{module}.py", Path(f".site/{module}.py").read_text() + "# edited")
    assert not {*made("b.txt")} & {*first}


@pytest.mark.slow
def test_a_run_in_which_every_entry_failed_is_not_complete(cli, score, compare):
    references = sentences(3)
    write("m.py", "class M:\n    def translate(self, entries, config): 1 / 0")
    good = score(references, references, "--target-locale=es")
    flags = "--corpus=dev.json", "--target-locale=es"
    failed = json.loads(cli("run", *flags, "--method=m.py:M", "--json", code=3).stdout)
    assert failed["status"] == "failed"
    cli("leaderboard", "board", "--create", *flags)
    older = reseal(load(failed["log_path"]) | {"status": "complete"}, "older.json")
    for path in failed["log_path"], older:
        assert "failed" in cli("export", "--report", path, "--name=v1", code=2).stderr
        assert "failed" in cli("submit", path, "--board=board", "--submitter=a", code=2).stderr
        assert compare(good, {"log_path": path})["order"] == [good["run_id"]]
        assert "only run" in cli("compare", good["log_path"], path).stdout


@pytest.mark.parametrize("flag", ["--corpus", "--fst", "--train"])
def test_a_tilde_that_names_no_user_is_part_of_a_name(cli, flag):
    flags = "--corpus=dev.json", "--method=copy-source"
    assert "~$draft" in cli("run", *flags, flag, "~$draft.tsv", code=2).stderr
