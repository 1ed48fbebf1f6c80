import json
import re
from pathlib import Path

import pytest

from support import write


@pytest.fixture
def data(cli):
    """What `mt-eval dashboard` gives its page for these logs."""

    def build(logs, *flags):
        path = cli("dashboard", *(log["log_path"] for log in logs), *flags).stdout.strip()
        found = re.search(r'type="application/json">(.*?)</script>', Path(path).read_text("utf-8"))
        return json.loads(found[1])

    return build


@pytest.fixture
def view(cli, request):
    """The dashboard of these logs, drawn in the browser."""

    def build(logs, *flags, **options):
        path = cli("dashboard", *(log["log_path"] for log in logs), *flags).stdout.strip()
        # Only now: no run can be made while the browser has the event loop.
        page = request.getfixturevalue("open_page")(path, **options)
        page.wait_for_selector("#repeat details")
        return page

    return build


@pytest.fixture
def analyser():
    """A model-written transducer for three words."""
    lines, state = [], 0
    for word, tags in {"kata": "+N +Sg", "katan": "+N +Pl", "mira": "+V +Prs"}.items():
        here, upper = 0, [*word[:4], *tags.split()]
        for place, symbol in enumerate(upper):
            state += 1
            lines.append(f"{here}\t{state}\t{word[place : place + 1] or '@0@'}\t{symbol}")
            here = state
        lines.append(str(here))
    return write("toy.att", "\n".join(lines) + "\n")


@pytest.fixture
def priced(run):
    """A run of a method that gives these outputs, at this price an entry."""
    write(
        "priced.py",
        """
import attrs

class Priced:
    @attrs.frozen
    class Options:
        outputs: list[str]
        price: float | None = None

    def __init__(self, options):
        self.options = options

    async def translate(self, entries, config):
        usage = {"cost_usd": self.options.price}
        return [
            {"id": e["id"], "predicted": self.options.outputs[e["id"]], "usage": usage,
             "metadata": {"saw": e["source"]}}
            for e in entries
        ]
""",
    )

    def invoke(corpus, name, outputs, price, *flags):
        settings = {"outputs": json.dumps(outputs)} | ({} if price is None else {"price": price})
        sets = [f"--set=Priced.{key}={value}" for key, value in settings.items()]
        method = "--method", "priced.py:Priced"
        return run("--corpus", corpus, *method, "--condition", name, *sets, *flags)

    return invoke
