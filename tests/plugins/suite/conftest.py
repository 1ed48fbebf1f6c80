import json
from pathlib import Path

import pytest

from support import sentences, spoilt, write

METHODS = '''
import os, pathlib, time
import attrs

class Noted:
    """Writes down what it translates, and where. Files in the working folder steer it."""
    sends_to = ()

    @attrs.frozen
    class Options:
        k: int = 1

    def __init__(self, options, context):
        self.k, self.cell = options.k, context.config.corpus_name

    async def translate(self, entries, config):
        about = [self.cell, self.k, len(entries), os.getppid(), os.getpid()]
        with open("calls", "a") as file:
            print(*about, os.environ.get("A_TEST_API_KEY", "-"), file=file)
        print("a method's own chatter")
        while pathlib.Path(f"wait-{self.cell}").exists():
            time.sleep(0.02)
        if pathlib.Path(f"crash-{self.cell}").exists():
            os._exit(7)
        fails = pathlib.Path(f"fail-{self.cell}").exists()
        return [
            {"id": e["id"], "error": "down"} if fails and e["id"] < 3
            else {"id": e["id"], "predicted": " ".join(e["source"].split()[: self.k])}
            for e in entries
        ]
'''
TOP = """
corpora = ["one", "two"]
source-file = "{corpus}/dev.es"
reference-file = "{corpus}/dev.xx"
metrics = ["chrf_plus_plus"]
"""


@pytest.fixture
def project():
    """Writes suite.toml, for two corpora of 20 entries, each with a file of outputs."""
    write("own.py", METHODS)
    for seed, name in enumerate(("one", "two")):
        references = sentences(20, seed)
        write(f"{name}/dev.es", "\n".join(spoilt(references, 0.5, seed)))
        write(f"{name}/dev.xx", "\n".join(references))
        write(f"outputs/{name}.txt", "\n".join(spoilt(references, 0.1, seed, ("yyy",))))

    def suite_file(systems='[systems.own]\nmethod = "own.py:Noted"', top=""):
        return write("suite.toml", f"{TOP}{top}\n{systems}")

    return suite_file


@pytest.fixture
def suite(cli):
    return lambda *flags, code=0: json.loads(
        cli("suite", "suite.toml", "--json", *flags, code=code).stdout
    )


@pytest.fixture
def calls():
    """Those of Noted since it was last asked."""

    def taken():
        found = Path("calls").read_text().splitlines() if Path("calls").exists() else []
        Path("calls").unlink(missing_ok=True)
        return sorted(map(str.split, found))

    return taken
