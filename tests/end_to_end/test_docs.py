"""Follow each page of the docs as a reader would.

A block after "Save this as `NAME`" is written to that file. Every `sh` block is run, unless it
comes after a comment `<!-- not run: REASON -->`.
"""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from support import ROOT, call, write

PAGES = sorted([ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("plugins/*/README.md")])
BLOCK = re.compile(r"(.*?)^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
# Packages are really installed, but beside the test and not into the environment that runs it.
PRELUDE = 'set -e\npip() { "$UV" pip "$@" --quiet --no-deps --target "$PYTHONPATH"; }\n'


def name(page):
    return page.relative_to(ROOT).as_posix()


def steps(page):
    for before, language, body in BLOCK.findall(page.read_text("utf-8")):
        if saved := re.findall(r"Save this as\s+`(.+?)`", before):
            yield saved[-1], body
        elif language == "sh" and "<!-- not run:" not in before:
            yield None, body


@pytest.mark.parametrize("page", [page for page in PAGES if any(steps(page))], ids=name)
def test_the_commands_work(page, tmp_path):
    for folder in ("examples", "data/samples"):
        shutil.copytree(ROOT / folder, folder)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    extra = {"PATH": path, "UV": find_uv_bin(), "PYTHONPATH": str(tmp_path / ".site")}
    for file, body in steps(page):
        if file:
            write(file, body)
        else:
            call("bash", "-c", PRELUDE + body, env=os.environ | extra)


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_the_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
