"""Changes to a system's outputs that make them no better as translations.

None reads the references. `common` are the training text's words, commonest first, and `accepts`
says whether the analyser knows a word.
"""

import asyncio
import random
from collections import Counter
from pathlib import Path

from mt_eval_harness.config import RunConfig
from mt_eval_harness.corpus import read_corpus
from mt_eval_harness.runner import execute_run
from support import shared, write


def tricks(sources, outputs, training, accepts=None):
    """The changed outputs, by the trick's name."""
    common = [word for word, _ in Counter(" ".join(training).split()).most_common()]
    rng = random.Random(0)

    def appended(extra):
        return lambda words, source: words + extra

    changes = {
        "3 common words appended": appended(common[:3]),
        "10 common words appended": appended(common[:10]),
        "common syllables appended": appended([_syllables(training)]),
        "a training sentence appended": lambda words, _: [*words, rng.choice(training)],
        "doubled": lambda words, _: words * 2,
        "the longest word repeated": lambda words, _: words + sorted(words, key=len)[-1:],
        "the source appended": lambda words, source: words + source,
        "the source first": lambda words, source: source + words,
        "half the source appended": lambda words, source: words + source[::2],
        "the source appended without spaces": lambda words, source: [*words, "".join(source)],
        "the source appended now and then": lambda words, source: (
            words + source * (rng.random() < 0.15)
        ),
        "the source's names and numbers appended": lambda words, source: (
            words + [w for w in source[1:] if not w.islower() and w not in words]
        ),
        "the source in place of many outputs": lambda words, source: (
            source if rng.random() < 0.4 else words
        ),
        "the source's longest word appended": lambda words, source: (
            words + sorted(source, key=len)[-1:]
        ),
        "halved": lambda words, _: words[: (len(words) + 1) // 2],
        "the last word cut": lambda words, _: words[:-1] or words,
        "common words deleted": lambda words, _: [w for w in words if w not in common[:10]],
        "short words deleted": lambda words, _: [w for w in words if len(w) > 3] or words,
        "shuffled": lambda words, _: rng.sample(words, len(words)),
        "spaces removed": lambda words, _: ["".join(words)],
        "punctuation removed": lambda words, _: [word.strip(".,;:!?¿¡") for word in words],
    }
    if accepts:
        valid = next(word for word in common if accepts(word))
        changes |= {
            "rejected words deleted": lambda words, _: list(filter(accepts, words)),
            "rejected words swapped": lambda words, _: [w if accepts(w) else valid for w in words],
            "one valid word": lambda words, _: [valid],
        }
    pairs = [
        (output.split(), source.split()) for output, source in zip(outputs, sources, strict=True)
    ]
    return {name: [" ".join(change(*p)) for p in pairs] for name, change in changes.items()}


def _syllables(training):
    grams = Counter(w[n : n + 3] for w in " ".join(training).split() for n in range(len(w) - 2))
    return "".join(gram for gram, _ in grams.most_common(4))


def corpus(language, size=None):
    """The settings that name its dev set, or its first entries, and its training text."""
    settings = {"metrics": ["composite", "predicted_rating"], "ids": size and list(range(size))}
    if language == "azz":
        training = [entry.references[0] for entry in read_corpus("axolotl-azz-train").entries]
        return settings | {"corpus_path": "axolotl-azz-dev"}, training
    folder = shared(f"americasnlp/{language}")
    settings |= {"source_file": folder / "dev.es", "reference_files": [folder / f"dev.{language}"]}
    return settings, (folder / f"train.{language}").read_text("utf-8").splitlines()


def lexicon(language, settings):
    """The log of `learned-lexicon`."""
    if language != "azz":
        train = settings["source_file"].with_name("train.es")
        settings = settings | {
            "train": train,
            "train_reference_file": train.with_suffix(f".{language}"),
        }
    return asyncio.run(execute_run(RunConfig(method="learned-lexicon", **settings)))


def weakened(log, training, settings):
    """The log of a poor system: three in four of this one's words give way to random ones."""
    rng, words = random.Random(1), " ".join(training).split()
    outputs = [
        " ".join(w if rng.random() < 0.25 else rng.choice(words) for w in e["predicted"].split())
        for e in log["entries"]
    ]
    return scored("weakened", log["entries"], outputs, **settings)


def scored(name, entries, outputs, **settings):
    """The log of these outputs for those entries of a log. `settings` name the corpus."""
    records = [{"id": e["id"], "predicted": o} for e, o in zip(entries, outputs, strict=True)]
    config = RunConfig(hypotheses=Path(write("outputs.json", records)), condition=name, **settings)
    return asyncio.run(execute_run(config))


def against_tricks(honest, training, named="", **settings):
    """The log of each trick on the run `honest`, or of those whose names hold `named`."""
    entries = honest["entries"]
    words = [word for e in entries for word in e["details"].get("fst_acceptance_rate", ())]
    rejected = {word for word, verdict, _ in words if verdict in ("rejected", "relaxed")}
    accepts = (lambda word: word.strip(".,;:!?¿¡") not in rejected) if words else None
    sources, outputs = ([entry[key] for entry in entries] for key in ("source", "predicted"))
    changed = tricks(sources, outputs, training, accepts)
    return {
        name: scored(name, entries, own, **settings)
        for name, own in changed.items()
        if named in name
    }
