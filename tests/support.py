"""Helpers that tests share."""

import json
import os
import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from mt_eval_harness._log.convert import unstructure
from mt_eval_harness._log.store import fingerprint, write_log
from mt_eval_harness.logs import typed

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "data/samples/eng-spa-dev.json"
MT_EVAL = [sys.executable, "-m", "mt_eval_harness"]


def need(present, reason):
    """Skip the test without it."""
    if not present:
        pytest.skip(f"needs {reason}")
    return present


def shared(name):
    """Other people's data, which lives beside the checkout and never in it."""
    path = Path(os.environ.get("MT_EVAL_TEST_DATA", ROOT.parent / "shared/data")) / name
    need(path.exists(), f"the test data {name} (set MT_EVAL_TEST_DATA)")
    return path


def write(name, content):
    """Write text, bytes, or anything else as JSON."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content, ensure_ascii=False)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return str(path)


def write_corpus(references, sources=None, name="dev.json", **dataset):
    sources = sources or [f"source {n}" for n in range(len(references))]
    entries = [{"source": s, "reference": r} for s, r in zip(sources, references, strict=True)]
    return write(name, {"dataset": dataset, "entries": entries})


def load(path):
    return json.loads(Path(path).read_text("utf-8"))


def codes(log):
    return {warning["code"] for warning in log["warnings"]}


def warning(log, code):
    return next(w["message"] for w in log["warnings"] if w["code"] == code)


def call(*command, ok=True, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert not ok or done.returncode == 0, done.stdout + done.stderr
    return done


def copy_checkout(destination):
    """The files that a clone would have once the work in hand is committed."""
    names = call("git", "ls-files", "-coz", "--exclude-standard", cwd=ROOT).stdout.split("\0")
    for name in filter(lambda name: (ROOT / name).is_file(), names):
        (destination / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, destination / name)
    return destination


def sentences(number, seed=0):
    """Sentences of an invented language."""
    rng = random.Random(seed)
    words = [
        "".join(rng.choices("ptkmnsw", k=1) + rng.choices("aeioptkmn", k=5)) for _ in range(300)
    ]
    return [" ".join(rng.choices(words, k=rng.randint(4, 12))) for _ in range(number)]


def spoilt(references, share, seed=0, instead=("zzz",)):
    """With about this share of the words replaced by any of those `instead`."""
    rng = random.Random(seed)
    return [
        " ".join(
            instead[len(w) * n % len(instead)] if rng.random() < share else w for w in r.split()
        )
        for n, r in enumerate(references)
    ]


def analyser_of(words, name="words.att"):
    """Write a transducer that knows these words as nouns."""
    arcs, last = [], 0
    for word in sorted(set(words)):
        state = 0
        for read, written in [*zip(word, word, strict=True), ("@0@", "+N")]:
            last += 1
            arcs.append(f"{state}\t{last}\t{read}\t{written}\n")
            state = last
        arcs.append(f"{state}\n")
    return write(name, "".join(arcs))


def as_of_first_release(log):
    """Write the log again without what release 0.1.0 did not store. Gives it as it is then."""
    del log["checks"]["source_words"]
    for entry in log["entries"]:
        del entry["chance_rows"], entry["reference_details"]
        entry["details"].pop("morphological_accuracy", None)
    log["warnings"] = [
        w for w in log["warnings"] if w["code"] not in ("added-source", "metric-off")
    ]
    return load(path := reseal(log)) | {"log_path": path}


def upgrade_sacrebleu(monkeypatch, counts_differently=False):
    """As a later release of it would be: in name only, or with another idea of a word."""
    from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a

    monkeypatch.setattr("sacrebleu.metrics.base.__version__", "2.99.1")
    if counts_differently:
        tokenize = Tokenizer13a.__call__
        monkeypatch.setattr(
            Tokenizer13a, "__call__", lambda self, line: tokenize(self, line.replace("k", " k "))
        )


def reseal(log, path=None, refingerprint=False):
    """Write a changed log as someone who recomputes its hashes would. Gives its path."""
    if refingerprint:
        own = typed(log)
        chosen = [entry.index for entry in own.entries]
        log = log | {"fingerprint": unstructure(fingerprint(own, chosen, own.scoring.spelling))}
    return write_log(log, Path(path or log["log_path"]))["log_path"]
