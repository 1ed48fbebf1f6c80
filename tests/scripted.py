"""A method whose answers a test may change after its run."""

import asyncio
from pathlib import Path

from mt_eval_harness.logs import read_log
from mt_eval_harness.rebuilding import Translator
from support import write, write_corpus

_FILE = """
import scripted
class M:
    sends_to = ()
    opaque = False
    async def translate(self, entries, config):
        own = scripted.Method.current
        own.sent += [entry["source"] for entry in entries]
        return [{"id": entry["id"], "predicted": own.says(entry["source"])} for entry in entries]
"""


class Method:
    def __init__(self, cli):
        Method.current, self._cli = self, cli
        self.says, self.sent = str.upper, []

    def results(self, *sources):
        async def ask():
            async with Translator(read_log(Path(self.report)), lambda _: True) as translator:
                return await translator.translate(sources)

        return asyncio.run(ask())

    def text(self, source):
        """Its translation, or else its error."""
        (result,) = self.results(source)
        return result["error"] or result["predicted"]

    def command(self, *arguments, **options):
        return self._cli("translate", "--report", self.report, "--trust", *arguments, **options)

    def file(self, name, content, *flags, code=0):
        """The bytes that `translate` makes of that file. What it told the user is in `said`."""
        out = Path(f"out-{name}")
        out.unlink(missing_ok=True)
        self.said = self.command(write(name, content), "-o", out, *flags, code=code).stderr
        return out.read_bytes() if out.exists() else None


def measure(run, cli):
    method = Method(cli)
    corpus = write_corpus(["x"], source_language="spa", target_language="crk")
    log = run("--corpus", corpus, "--method", write("m.py", _FILE) + ":M", "--metrics=chrf")
    method.report, method.sent = log["log_path"], []
    return method
