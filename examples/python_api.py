"""Evaluate your own class from Python: python examples/python_api.py"""

import asyncio
from pathlib import Path

from mt_eval_harness.config import RunConfig
from mt_eval_harness.runner import execute_run

CORPUS = Path(__file__).parent.parent / "data/samples/eng-spa-dev.json"


class Shout:
    sends_to = ()  # its text stays on this machine

    async def translate(self, entries, config):
        return [{"id": e["id"], "predicted": e["source"].upper()} for e in entries]


config = RunConfig(corpus_path=CORPUS, model="google/gemini-2.5-flash", condition="mine-v1")
results = asyncio.run(execute_run(config, method=Shout()))  # the run log, as a dict
print(results["scores"]["composite"])
