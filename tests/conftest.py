import contextlib
import gc
import itertools
import json
import os
import shutil
import socket
import subprocess
import sys
import textwrap
import time
import urllib.request
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

import scripted
from llm_server import SOURCES, Server, translation
from mt_eval_harness._cli.main import main
from support import load, need, write, write_corpus

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_configure(config):
    if not (config.option.markexpr or config.option.keyword or config.option.file_or_dir):
        config.option.markexpr = "not slow and not install"
    # The workers fill the cores, so threads of numpy or torch would only wait for each other.
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    gc.set_threshold(100_000)  # with torch loaded, each full collection is slow


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Where everything is promised to be there, a skip of any kind is a failure."""
    report = yield
    if report.skipped and os.environ.get("MT_EVAL_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", str(report.longrepr)
    return report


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
        assert result.exit_code in (code if isinstance(code, tuple) else [code]), result.output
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


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def llm_flags(server):
    """Flags for an LLM run on the loopback server, on a corpus that its good replies match."""

    def flags(sources=SOURCES, **dataset):
        about = {"source_language": "en", "target_language": "crk"} | dataset
        corpus = write_corpus([translation(source) for source in sources], sources, **about)
        return "--corpus", corpus, "--base-url", server.url, "--set=llm-openrouter.backoff=0.001"

    return flags


@pytest.fixture
def llm(run, llm_flags):
    def invoke(*flags, sources=SOURCES, code=0, **dataset):
        return run(*llm_flags(sources, **dataset), *flags, code=code)

    return invoke


@pytest.fixture
def method(run, cli):
    """A measured method that does as the test says. It turns text to capitals until then."""
    return scripted.measure(run, cli)


@pytest.fixture(scope="session")
def llama():
    """The address of a real llama.cpp server, whose key is "local-test-key"."""
    program, model = os.environ.get("MT_EVAL_LLAMA_SERVER"), os.environ.get("MT_EVAL_LLAMA_MODEL")
    need(program and model, "llama.cpp and a model (see .ci/llama)")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    flags = (
        f"--host 127.0.0.1 --port {port} -c 4096 -t 1 --api-key local-test-key --no-webui".split()
    )
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with subprocess.Popen([program, "-m", model, *flags], **quiet) as process:
        try:
            for _ in range(600):
                with contextlib.suppress(OSError), direct.open(f"http://127.0.0.1:{port}/health"):
                    break
                assert process.poll() is None, "llama-server did not start"
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            process.kill()


@pytest.fixture
def browser():
    """Playwright holds the thread's event loop, so make a test's runs before asking for this."""
    from playwright.sync_api import sync_playwright

    program = os.environ.get("MT_EVAL_CHROMIUM") or shutil.which("chromium")
    need(program, "chromium (on PATH, or in MT_EVAL_CHROMIUM)")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program)
        yield launched
        launched.close()


@pytest.fixture
def open_page(browser):
    """Open a file. The test fails on any console error, or any request for something else."""
    problems = []

    def open_(path, **options):
        url = Path(path).resolve().as_uri()
        page = browser.new_context(offline=True, **options).new_page()
        page.on("pageerror", lambda error: problems.append(error))
        page.on(
            "console", lambda message: message.type == "error" and problems.append(message.text)
        )
        own = (url, "blob:", "data:")
        page.on(
            "request", lambda request: request.url.startswith(own) or problems.append(request.url)
        )
        page.goto(url)
        return page

    yield open_
    assert problems == []


@pytest.fixture
def axe():
    """The rules of axe-core that a page breaks, each with the first elements that do."""
    modules = need(os.environ.get("MT_EVAL_NODE_MODULES"), "axe-core (in MT_EVAL_NODE_MODULES)")
    script = Path(modules, "axe-core/axe.min.js")

    def broken(page):
        page.evaluate(script.read_text("utf-8"))
        found = page.evaluate("axe.run({ preload: false })")["violations"]
        return {rule["id"]: [node["html"] for node in rule["nodes"][:3]] for rule in found}

    return broken


@pytest.fixture
def compare(cli):
    """`mt-eval compare --json` on these logs."""

    def invoke(*logs, flags=()):
        paths = [log["log_path"] for log in logs]
        return json.loads(cli("compare", *paths, *flags, "--json").stdout)

    return invoke
