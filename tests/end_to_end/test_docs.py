"""Follow each page of the docs as a reader would. test_install.py follows the README."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from manual import generated, not_printed, steps
from support import ROOT, call, write

README = ROOT / "README.md"
MANUAL = [*ROOT.glob("docs/**/*.md"), ROOT / "docs/llms.txt"]
PAGES = sorted([README, *MANUAL, *ROOT.glob("plugins/*/README.md")])
# Packages are really installed, but beside the test and not into the environment that runs it.
PRELUDE = """set -e
exec 2>&1
pip() { "$UV" pip "$@" --quiet --no-deps --target "$PYTHONPATH"; }
"""


def name(page):
    return page.relative_to(ROOT).as_posix()


def marked(page):
    installs = any(kind == "sh" and "pip install" in body for kind, body in steps(page))
    return pytest.param(page, marks=pytest.mark.install if installs else pytest.mark.slow)


def links(page):
    return re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))


@pytest.mark.parametrize(
    "page", [marked(page) for page in PAGES if page != README and any(steps(page))], ids=name
)
def test_the_commands_work_and_print_what_is_shown(page, tmp_path):
    if page.parent.name == "reference":  # the tutorial and the guides need no clone
        for folder in ("examples", "data/samples"):
            shutil.copytree(ROOT / folder, folder)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    extra = {"PATH": path, "UV": find_uv_bin(), "PYTHONPATH": str(tmp_path / ".site")}
    printed = ""
    for kind, body in steps(page):
        if kind == "sh":
            environment = os.environ | extra | {"COLUMNS": "80"}
            printed = call("bash", "-c", PRELUDE + body, env=environment).stdout
        elif kind == "text":
            assert not_printed(body, printed) is None, printed
        else:
            write(kind, body)


@pytest.mark.parametrize(
    ("shown", "missing"),
    [("a 1\n…\nc …", None), ("a 2", "a 2"), ("b\na 1", "a 1"), ("a", "a"), ("c 0.…", "c 0.…")],
)
def test_shown_output_must_be_printed_whole_and_in_order(shown, missing):
    assert not_printed(shown, "a 1\nb\nc 3\n") == missing


def test_the_generated_pages_are_up_to_date():
    for path, text in generated().items():
        assert path.read_text("utf-8") == text, "Run `python tests/manual.py`."


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_the_links_lead_somewhere(page):
    for target, anchor in links(page):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_the_readme_leads_to_every_page():
    assert {ROOT / target for target, _ in links(README)} >= set(MANUAL)


def test_the_manual_stays_short():
    written = {README, *MANUAL} - generated().keys()
    assert sum(len(page.read_text("utf-8").split()) for page in written) <= 32_000


def test_the_code_names_only_pages_that_exist():
    files = [f for p in ("core/src", "plugins", "examples") for f in (ROOT / p).rglob("*.py")]
    named = {page for f in files for page in re.findall(r"docs/[\w/-]+\.md", f.read_text("utf-8"))}
    assert named and [page for page in named if not (ROOT / page).exists()] == []
