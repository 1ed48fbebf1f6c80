"""Overhead of LLM runs, against a loopback server: python tests/benchmarks/llm.py"""

import os
import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parent.parent))
from llm_server import MODELS, SOURCES, Server, translation
from support import MT_EVAL, call, write_corpus

ENTRIES, LATENCY, BATCH, CONCURRENCY = 2000, 0.5, 25, 8


def seconds(server, *flags):
    times = []
    for _ in range(3):
        started = time.perf_counter()
        call(*MT_EVAL, "run", "--corpus=dev.json", "--base-url", server.url, "--no-cache", *flags)
        times.append(time.perf_counter() - started)
    return median(times)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, Server() as server:
        os.chdir(folder)
        os.environ["MT_EVAL_HOME"] = folder
        rng, words = random.Random(0), " ".join(SOURCES).split()
        sources = [" ".join(rng.choices(words, k=12)) for _ in range(ENTRIES)]
        write_corpus(list(map(translation, sources)), sources, target_language="fr")
        start_up = seconds(server, "--ids=0")
        server.latency = LATENCY
        one, three = seconds(server), seconds(server, "-m", ",".join(MODELS))
    ideal = ENTRIES / BATCH / CONCURRENCY * LATENCY + start_up
    print(f"Start-up {start_up:.2f} s; ideal {ideal:.2f} s")
    print(f"One model: {one:.2f} s, {one / ideal:.2f} times the ideal")
    print(f"Three models: {three:.2f} s, {three / one:.2f} times one")
