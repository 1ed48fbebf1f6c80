"""Every way of installing, for real, into fresh environments. These need a package index."""

import json
import os
import shutil
import sys
import tomllib

import pytest
from uv import find_uv_bin

from support import ROOT, SAMPLE, call, copy_checkout

UV = find_uv_bin()
PLUGINS = {folder.parent.name for folder in ROOT.glob("plugins/*/pyproject.toml")}
BENCHMARK = "run", "--corpus", "axolotl-azz-dev", "--method", "learned-lexicon", "--ids", "0,1"
ENVIRONMENT = {
    k: v for k, v in os.environ.items() if k not in ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")
}


@pytest.fixture
def checkout(tmp_path):
    return copy_checkout(tmp_path / "my checkout")


class Venv:
    def __init__(self, folder, pip, members):
        """uv brings the declared third-party libraries, which pip takes minutes to unpack."""
        self.bin = folder / ("Scripts" if os.name == "nt" else "bin")
        projects = [tomllib.loads((m / "pyproject.toml").read_text())["project"] for m in members]
        needs = [n for p in projects for n in p["dependencies"] if not n.startswith("mt-eval-")]
        call(UV, "venv", "--python", sys.executable, folder)
        call(UV, "pip", "install", "--python", self.bin / "python", pip, *needs)

    def pip(self, *arguments, **options):
        return call(self.bin / "python", "-m", "pip", *arguments, **options)

    def mt_eval(self, *arguments, **options):
        return call(self.bin / "mt-eval", *arguments, **options)

    def plugins(self):
        listing = self.mt_eval("list", "plugins", "--json")
        assert listing.stderr == ""
        return {plugin["name"]: plugin["distribution"] for plugin in json.loads(listing.stdout)}


def everything(checkout):
    return [checkout / "core", *(checkout / "plugins" / name for name in PLUGINS)]


@pytest.mark.parametrize("pip", ["pip==23.2", "pip"])
def test_editable_install_then_uninstalling_one_plugin(checkout, tmp_path, pip):
    venv = Venv(tmp_path / "venv", pip, everything(checkout))
    venv.pip("install", "-e", ".", cwd=checkout)
    assert venv.plugins() == {name: f"mt-eval-{name}" for name in {"core", *PLUGINS}}
    venv.mt_eval(*BENCHMARK)
    source = checkout / "plugins/learned-lexicon/src/mt_eval_learned_lexicon/method.py"
    source.write_text(source.read_text().replace("Word and phrase", "Edited in place"))
    assert "Edited in place" in venv.mt_eval("list", "methods").stdout
    venv.pip("uninstall", "-y", "mt-eval-learned-lexicon")
    assert set(venv.plugins()) == {"core", *PLUGINS} - {"learned-lexicon"}
    venv.mt_eval("run", "--corpus", "axolotl-azz-dev", "--method", "copy-source", "--ids", "0")


def test_uv_run_and_uv_sync(checkout):
    options = {"cwd": checkout, "env": ENVIRONMENT | {"UV_PYTHON": sys.executable}}
    assert "Composite Score" in call(UV, "run", "mt-eval", *BENCHMARK, **options).stdout
    call(UV, "sync", **options)
    listing = json.loads(call(UV, "run", "mt-eval", "list", "plugins", "--json", **options).stdout)
    assert {plugin["distribution"] for plugin in listing} == {
        f"mt-eval-{n}" for n in {"core", *PLUGINS}
    }


@pytest.mark.parametrize("route", ["git", "wheel"])
def test_the_root_works_with_the_checkout_gone(checkout, tmp_path, route):
    venv = Venv(tmp_path / "venv", "pip", everything(checkout))
    if route == "git":
        author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
        for step in (["init"], ["add", "."], [*author, "commit", "-m", "all"]):
            call("git", *step, cwd=checkout)
        venv.pip("install", f"git+{checkout.as_uri()}")
    else:
        call(UV, "build", "--out-dir", tmp_path / "dist", checkout)  # by way of the sdist
        venv.pip("install", *(tmp_path / "dist").glob("*.whl"))
    shutil.rmtree(checkout)
    assert set(venv.plugins()) == {"core", *PLUGINS}
    assert "Composite Score" in venv.mt_eval(*BENCHMARK).stdout


def test_core_with_one_plugin_then_the_example_package(checkout, tmp_path):
    members = [checkout / "core", checkout / "plugins/learned-lexicon"]
    venv = Venv(tmp_path / "venv", "pip", members)
    venv.pip("install", *members)
    assert set(venv.plugins()) == {"core", "learned-lexicon"}
    (tmp_path / "train.tsv").write_text("the lake\tel lago\nthe rivers\tlos ríos\n", "utf-8")
    venv.mt_eval("run", "--corpus", SAMPLE, "--method", "learned-lexicon", "--train", "train.tsv")

    venv.pip("install", checkout / "examples/shout-plugin")
    assert venv.plugins()["shout"] == "mt-eval-shout"
    log = json.loads(venv.mt_eval("run", "--corpus", SAMPLE, "--method", "shout", "--json").stdout)
    assert (log["pipeline"][0]["version"], log["scores"]["errors"]) == ("1.0.0", 0)
    venv.pip("uninstall", "-y", "mt-eval-shout")
    assert "shout" not in venv.plugins()


def test_no_index_can_supply_one_of_our_names():
    for member in everything(ROOT):
        project = tomllib.loads((member / "pyproject.toml").read_text())["project"]
        ours = [need for need in project["dependencies"] if need.startswith(("mt-eval", "llm-"))]
        assert project["version"].endswith("+arena")
        assert ours in ([], [f"mt-eval-core=={project['version']}"])
