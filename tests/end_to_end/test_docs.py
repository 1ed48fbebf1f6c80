"""Follow each page of the docs as a reader would. test_install.py follows the README."""

import os
import re
import shutil
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from support import ROOT, call, steps, write

README = ROOT / "README.md"
PAGES = sorted([README, *ROOT.glob("docs/*.md"), *ROOT.glob("plugins/*/README.md")])
# Packages are really installed, but beside the test and not into the environment that runs it.
PRELUDE = 'set -e\npip() { "$UV" pip "$@" --quiet --no-deps --target "$PYTHONPATH"; }\n'


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if page != README and any(steps(page))], ids=name
)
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
