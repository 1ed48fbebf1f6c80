import shlex
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from support import MT_EVAL, call, write, write_corpus


@pytest.mark.install
@pytest.mark.parametrize("kind", ["method", "stage", "metric", "exporter"])
def test_the_package_installs_is_listed_runs_and_passes_its_test(cli, run, monkeypatch, kind):
    use = cli("new", "my-own", "--kind", kind).stdout.splitlines()[2]
    log = run("--corpus", write_corpus(["a"]), "--method=copy-source")["log_path"]
    site = Path("site").absolute()
    call(
        find_uv_bin(),
        "pip",
        "install",
        "--python",
        sys.executable,
        "--no-deps",
        "--target",
        site,
        "./my-own",
    )
    monkeypatch.setenv("PYTHONPATH", str(site))
    assert "my-own  (mt-eval-my-own)" in call(*MT_EVAL, "list", f"{kind}s").stdout
    assert "my-own" in call(*MT_EVAL, *shlex.split(use.replace("LOG", log))[1:]).stdout
    assert "2 passed" in call(sys.executable, "-m", "pytest", "my-own").stdout


@pytest.mark.parametrize("name", ["my method", "2nd", "copy-source", "taken", "suite"])
def test_a_name_that_cannot_be_used_writes_nothing(cli, name):
    write("taken/notes.txt", "mine")
    cli("new", name, code=2)
    assert [str(path) for path in Path().rglob("*.*") if path.is_file()] == ["taken/notes.txt"]


def test_a_method_that_always_crashes_shows_its_error_and_no_scores(cli):
    write(
        "m.py",
        "class M:\n    async def translate(self, entries, config):\n        return {}['oops']\n",
    )
    done = cli("run", "--corpus", write_corpus(["a"] * 60), "--method=m.py:M", code=3)
    assert done.stdout.startswith("Log: ")
    assert "KeyError" in done.stderr and "m.py" in done.stderr and "Warning" not in done.stderr
