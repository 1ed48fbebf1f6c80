"""Many retrieved examples, against a loopback server: python tests/benchmarks/examples.py"""

import os
import sys
import tempfile
import time
from pathlib import Path

from mt_eval_lemmas.grammar import Grammar

sys.path.insert(0, str(Path(__file__).parent.parent))
from llm_server import Server, translation
from mt_eval_few_shot.retrieval import Index
from support import MT_EVAL, call, shared, write_corpus

K, POOL = 100, 20_000


def spanish(*names):
    texts = (shared(f"americasnlp/{name}.es").read_text("utf-8") for name in names)
    return list(dict.fromkeys(line.strip() for text in texts for line in text.splitlines()))


if __name__ == "__main__":
    pool = spanish("aym/train", "bzd/train", "hch/train")[:POOL]
    sources = spanish("aym/dev", "bzd/dev")[:1000]
    started = time.perf_counter()
    index = Index(pool, Grammar(None))
    found = sum(len(index.choose(source, K)) for source in sources)
    print(f"{found:,} examples for {len(sources):,} entries: {time.perf_counter() - started:.1f} s")
    with tempfile.TemporaryDirectory() as folder, Server() as server:
        os.chdir(folder)
        os.environ["MT_EVAL_HOME"] = folder
        write_corpus(list(map(translation, sources)), sources, target_language="fr")
        write_corpus(list(map(translation, pool)), pool, name="train.json")
        flags = "--with=few-shot", "--train=train.json", f"--set=few-shot.k={K}"
        started = time.perf_counter()
        call(*MT_EVAL, "run", "--corpus=dev.json", "--base-url", server.url, *flags)
        (log,) = Path("eval/logs").glob("*.json")
        print(
            f"A run: {time.perf_counter() - started:.1f} s; log {log.stat().st_size / 1e6:.0f} MB"
        )
        sent = sum(body["messages"][-1]["content"].count(" → ") for body in server.bodies)
        print(f"{sent:,} examples in {len(server.bodies)} requests")
