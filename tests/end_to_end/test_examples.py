import sys

from support import ROOT, call


def test_the_python_api_example_runs():
    done = call(sys.executable, ROOT / "examples/python_api.py")
    assert 0 < float(done.stdout) < 0.3
    assert done.stderr == ""


def test_the_example_config_runs(run):
    assert run("--config", ROOT / "examples/run.toml")["scores"]["ter"] > 0
