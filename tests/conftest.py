import itertools
import json
import os
import sys
import textwrap

import pytest
from click.testing import CliRunner
from hypothesis import settings

from mt_eval_harness._cli.main import main
from support import load, write, write_corpus

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _own_folder(tmp_path, monkeypatch):
    """Each test works in an empty folder, with no key and none of the user's files."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setenv("MT_EVAL_HOME", str(tmp_path / ".home"))
    for name in list(os.environ):
        if name.endswith("_API_KEY"):
            monkeypatch.delenv(name)


@pytest.fixture
def cli():
    """Run `mt-eval` in this process, and check its exit code and that nothing escaped."""

    def invoke(*arguments, code=0, **options):
        result = CliRunner().invoke(
            main, list(map(str, arguments)), catch_exceptions=False, **options
        )
        assert result.exit_code == code, result.output
        return result

    return invoke


@pytest.fixture
def run(cli):
    """`mt-eval run`, giving the log as it is on disk."""

    def invoke(*arguments, code=0):
        path = json.loads(cli("run", *arguments, "--json", code=code).stdout)["log_path"]
        return load(path) | {"log_path": path}

    return invoke


@pytest.fixture
def score(run):
    """The log for these outputs against these references."""

    def invoke(outputs, references, *flags, sources=None, code=0):
        records = [{"id": n, "predicted": o} for n, o in enumerate(outputs) if o is not None]
        corpus = write_corpus(references, sources)
        return run(
            "--corpus", corpus, "--hypotheses", write("out.json", records), *flags, code=code
        )

    return invoke


_numbers = itertools.count()


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put a distribution on the path, as pip would, from the source of its one module."""

    def plugin(name, source, module=None):
        module = module or f"plugin_{next(_numbers)}"
        site = tmp_path / ".site"
        prelude = "import attrs, pluggy\nhook = pluggy.HookimplMarker('mt_eval')\n"
        write(site / f"{module}.py", prelude + textwrap.dedent(source))
        info = site / f"{name.replace('-', '_')}-1.2.dist-info"
        write(info / "METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.2\n")
        write(info / "entry_points.txt", f"[mt_eval]\n{name} = {module}\n")
        os.utime(site, ns=(0, next(_numbers)))  # folder listings are cached by time
        monkeypatch.syspath_prepend(site)
        return module

    return plugin
