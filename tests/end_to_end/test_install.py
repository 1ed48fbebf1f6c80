"""Every way of installing, for real, into fresh environments. These need a package index."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
import urllib.request

import pytest
from packaging.requirements import Requirement
from uv import find_uv_bin

from corpus_files import po
from manual import not_printed, steps
from mt_eval_harness._version import __version__
from support import ROOT, SAMPLE, call, copy_checkout, load, write

pytestmark = pytest.mark.install

UV = find_uv_bin()
PACKAGES = {folder.parent.name for folder in ROOT.glob("plugins/*/pyproject.toml")}
PLUGINS = PACKAGES - {"calls", "lemmas"}  # libraries, with no entry point
BENCHMARK = "run", "--corpus", "axolotl-azz-dev", "--method", "learned-lexicon", "--ids", "0,1"
ENVIRONMENT = {
    k: v for k, v in os.environ.items() if k not in ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")
}
EMBEDDINGS = "--set=semantic_score.basis=embeddings"
TYPED = """
from typing import assert_type
from mt_eval_harness import testing
from mt_eval_harness.comparison import run_names
from mt_eval_harness.config import RunConfig
from mt_eval_harness.placeholders import protect
from mt_eval_harness.tables import read_table

assert_type(RunConfig().batch_size, int)
assert_type(run_names([]), list[str])
assert_type(protect("a").text, str)
assert_type(read_table("a").columns, list[str])
testing.check_plugin(1)
"""
# With the README's, these are every command and every type of export.
OTHER_COMMANDS = """
mt-eval run --corpus dev.json --base-url {url} -o llm
mt-eval run --corpus dev.json --method command --set command.run=cat -o cat
mt-eval test llm/*.json
mt-eval export --report llm/report.json --name a --type llm
mt-eval export --report llm/report.json --name b --type llm-coached --manifest method/1
mt-eval export --report llm/report.json --name c --type external
mt-eval export --report llm/report.json --exporter html -o site
echo Hello | mt-eval translate --report llm/report.json --trust
echo Hello | mt-eval translate --report llm/report.json --trust --sheet sheet.xlsx
mt-eval learn sheet.xlsx --memory memory.xlsx
mt-eval leaderboard board --create --corpus dev.json
mt-eval submit llm/report.json --board board
mt-eval review pack eval/review --reviewer a -o a.html
mt-eval review pack eval/review --reviewer a -o a.xlsx
mt-eval review import eval/review a.xlsx && mt-eval review withdraw eval/review --reviewer a --yes
mt-eval review corrections eval/review -o corrected.json
mt-eval data check dev.json
mt-eval table llm cat && mt-eval list runs llm
printf 'corpora = ["dev.json"]\\n[systems.a]\\nmethod = "copy-source"' > s.toml
mt-eval suite s.toml
mt-eval data get azz
mt-eval terms dev.json --sharing local-only
mt-eval list models --live --base-url {url}
mt-eval list methods && mt-eval list stages && mt-eval list metrics
mt-eval list exporters && mt-eval list corpora && mt-eval list languages
mt-eval list formats && mt-eval list importers && mt-eval list documents
mt-eval diagnose llm/report.json && mt-eval new mine
mt-eval list recipes && mt-eval try --corpus dev.json
"""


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


def committed(checkout):
    """Its URL, for pip."""
    author = "-c", "user.name=test", "-c", "user.email=test@example.invalid"
    for step in (["init"], ["add", "."], [*author, "commit", "-m", "all"]):
        call("git", *step, cwd=checkout)
    return f"git+{checkout.as_uri()}"


def everything(checkout):
    return [checkout / "core", *(checkout / "plugins" / name for name in PACKAGES)]


@pytest.mark.parametrize("pip", ["pip==23.2", "pip"])
def test_editable_install_then_uninstalling_one_plugin(checkout, tmp_path, pip):
    venv = Venv(tmp_path / "venv", pip, everything(checkout))
    venv.pip("install", "-e", ".", cwd=checkout)
    assert venv.plugins() == {name: f"mt-eval-{name}" for name in {"core", *PLUGINS}}
    venv.mt_eval(*BENCHMARK)
    source = checkout / "plugins/learned-lexicon/src/mt_eval_learned_lexicon/method.py"
    source.write_text(source.read_text().replace("Word and phrase", "Edited in place"))
    assert "Edited in place" in venv.mt_eval("list", "methods").stdout
    write("typed.py", TYPED)
    call(
        sys.executable,
        "-m",
        "mypy",
        "--strict",
        "--python-executable",
        venv.bin / "python",
        "typed.py",
    )
    venv.pip("uninstall", "-y", "mt-eval-learned-lexicon")
    assert set(venv.plugins()) == {"core", *PLUGINS} - {"learned-lexicon"}
    venv.mt_eval("run", "--corpus", "axolotl-azz-dev", "--method", "copy-source", "--ids", "0")


def test_uv_run_and_uv_sync(checkout):
    settings = {"UV_PYTHON": sys.executable, "UV_COMPILE_BYTECODE": "0"}  # few modules get used
    options = {"cwd": checkout, "env": ENVIRONMENT | settings}
    assert "Composite Score" in call(UV, "run", "mt-eval", *BENCHMARK, **options).stdout
    call(UV, "sync", **options)
    listing = json.loads(call(UV, "run", "mt-eval", "list", "plugins", "--json", **options).stdout)
    assert {plugin["distribution"] for plugin in listing} == {
        f"mt-eval-{n}" for n in {"core", *PLUGINS}
    }
    flags = "run", "--corpus", SAMPLE, "--method=hf-model", "--model=x"
    advice = call(UV, "run", "mt-eval", *flags, ok=False, **options).stderr.splitlines()[-1]
    assert shlex.split(advice)[:4] == ["uv", "pip", "install", "--python"]  # there is no pip here


def test_the_root_wheel_works_with_the_checkout_gone(checkout, tmp_path):
    venv = Venv(tmp_path / "venv", "pip", everything(checkout))
    call(UV, "build", "--out-dir", tmp_path / "dist", checkout)  # by way of the sdist
    venv.pip("install", *(tmp_path / "dist").glob("*.whl"))
    shutil.rmtree(checkout)
    assert set(venv.plugins()) == {"core", *PLUGINS}
    assert "Composite Score" in venv.mt_eval(*BENCHMARK).stdout


def test_the_readme_and_every_command_from_a_git_url(checkout, tmp_path, server):
    venv = Venv(tmp_path / "venv", "pip", everything(checkout))
    venv.pip("install", committed(checkout))
    shutil.copytree(checkout / "examples", "examples")
    shutil.rmtree(checkout)
    assert set(venv.plugins()) == {"core", *PLUGINS}

    blocks = [*steps(ROOT / "README.md"), ("sh", OTHER_COMMANDS.format(url=server.url).strip())]
    shutil.copy(SAMPLE, "dev.json")
    environment = ENVIRONMENT | {"PATH": f"{venv.bin}{os.pathsep}{os.environ['PATH']}"}
    environment["MT_EVAL_HOME"] = os.environ["MT_EVAL_HOME"]
    environment["COLUMNS"], lines, printed = "80", [], ""
    for kind, body in blocks:
        if kind == "text":
            assert not_printed(body, printed) is None, printed
        else:
            lines += (own := body.replace("uv run ", "").splitlines())
            printed = "".join(followed(line, environment) for line in own if line != "pytest")
    surface = load(ROOT / "tests/surface.json")["commands"]
    commands = [name for name, kind in surface.items() if kind == "command"]
    assert [name for name in commands if not any(name in line for line in lines)] == []
    assert load("eval/azz-v1/method.json")["benchmarks"]["azz"]["harness_version"] == __version__

    # Advice to install an extra must work here too, where there is no project folder.
    for flags in "--method=hf-model --model=x", "--method=copy-source " + EMBEDDINGS:
        refusal = venv.mt_eval("run", "--corpus=dev.json", *flags.split(), ok=False).stderr
        words = shlex.split(refusal.splitlines()[-1])
        assert words[:4] == [str(venv.bin / "python"), "-m", "pip", "install"]
        needs = {Requirement(word).name for word in words[4:]}
        assert {"torch", "transformers"} <= needs
        assert not any(name.startswith("mt-eval") for name in needs)


def followed(line, environment):
    """What the command prints. A server is asked for one thing, and stopped."""
    if line.startswith("mt-eval serve"):
        body = json.dumps({"keys": {"a": "La flor es blanca."}}).encode()
        assert json.loads(served(line, environment, body))["translations"]["a"]
    elif line.startswith("mt-eval review serve"):
        assert b"speaker-1" in served(line, environment)
    else:
        return call("bash", "-c", line, env=environment).stdout
    return ""


def served(command, environment, body=None):
    options = {"env": environment, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["bash", "-c", f"exec {command} --port 0"], **options) as process:
        try:
            url = process.stdout.readline().split()[-1]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(url, body) as answer:
                return answer.read()
        finally:
            process.terminate()


def test_core_alone_then_plugin_by_plugin(checkout, tmp_path):
    venv = Venv(tmp_path / "venv", "pip", [checkout / "core"])
    url = committed(checkout)
    venv.pip("install", f"{url}#subdirectory=core")
    flags = "run", "--corpus", SAMPLE, "--method", "copy-source", "--json"
    assert json.loads(venv.mt_eval(*flags).stdout)["scores"]["composite"] is None
    venv.pip("install", f"{url}#subdirectory=plugins/metrics")
    assert set(venv.plugins()) == {"core", "metrics"}
    assert json.loads(venv.mt_eval(*flags).stdout)["scores"]["quality_tier"] == "Baseline"

    def as_advised(*arguments):
        """What it prints, once each plugin that it asks for is installed."""
        while (done := venv.mt_eval(*arguments, ok=False)).returncode:
            advice = re.search(r"`pip install (.+)`", done.stderr)[1]
            venv.pip("install", *advice.split(), cwd=checkout)
        return json.loads(done.stdout)

    log = as_advised("run", "--corpus", write("c.po", po([("a b", "c d")])), *flags[3:])
    translation = as_advised(
        "translate", "--report", log["log_path"], write("en.json", {"a": "b {c}"})
    )
    assert translation == {"a": "b {c}"}
    assert set(venv.plugins()) == {"core", "metrics", "formats", "translate", "documents"}
    venv.pip("uninstall", "-y", "mt-eval-documents", "mt-eval-translate")
    venv.mt_eval(*flags)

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
        assert project["version"] == __version__
        assert set(ours) <= {f"mt-eval-{name}=={__version__}" for name in ("core", *PACKAGES)}
