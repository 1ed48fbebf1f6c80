import os
import subprocess
import sys

import pytest

from support import MT_EVAL, ROOT, call


@pytest.mark.slow
def test_the_python_api_example_runs():
    done = call(sys.executable, ROOT / "examples/python_api.py")
    assert 0 < float(done.stdout) < 0.3
    assert done.stderr == ""


def test_the_example_config_runs(run):
    assert run("--config", ROOT / "examples/run.toml")["scores"]["ter"] > 0


@pytest.mark.slow
def test_a_missing_corpus_is_offered_at_a_terminal(tmp_path):
    """The offer is declined, so nothing is downloaded."""
    pty = pytest.importorskip("pty")
    ours, theirs = pty.openpty()
    os.write(ours, b"n\n")
    command = [*MT_EVAL, "run", "--corpus", "data/edtekla-dev-v1.json", "--method=copy-source"]
    done = subprocess.run(command, stdin=theirs, stdout=theirs, stderr=theirs, timeout=60)
    shown = os.read(ours, 100_000).decode()
    assert (done.returncode, "[y/N]" in shown, "Traceback" in shown) == (2, True, False)
    assert not (tmp_path / "data").exists()
