"""What fst-gate harms and what it mends: python tests/benchmarks/gate.py NOB_SME_FOLDER

The method here gives the references, with a seeded slip in each if asked. It answers feedback as
blindly as a method can: it takes the first near form of every rejected word.
"""

import asyncio
import random
import re
import sys
import tempfile
from pathlib import Path

from mt_eval_harness.config import RunConfig
from mt_eval_harness.corpus import read_corpus
from mt_eval_harness.runner import execute_run

PLAIN = str.maketrans("áčđŋšŧž", "acdnstz")


def misspelt(word, rng):
    """It loses an accent or a letter, or two of its letters change places."""
    at = rng.randrange(1, len(word) - 2)
    slips = [word[:at] + word[at + 1 :], word[:at] + word[at + 1] + word[at] + word[at + 2 :]]
    slips += [word[:n] + word[n].translate(PLAIN) + word[n + 1 :] for n in range(len(word))]
    return rng.choice(sorted(set(slips) - {word}))


def misinflected(word, rng):
    """It has the wrong grade of a consonant, or the wrong vowel in its ending."""
    slips = [word[: m.start()] + word[m.start() + 1 :] for m in re.finditer(r"([^aeiouá])\1", word)]
    if vowel := re.search("[aeiouá](?=[^aeiouá]*$)", word):
        slips += [word[: vowel.start()] + other + word[vowel.end() :] for other in "aeiu"]
    return rng.choice(sorted(set(slips) - {word}) or [word + "t"])


def with_slip(text, slip, rng):
    words = [m for m in re.finditer(r"\w{5,}", text) if m[0].islower()]
    if not (slip and words):
        return text
    word = rng.choice(words)
    return text[: word.start()] + slip(word[0], rng) + text[word.end() :]


class Obedient:
    sends_to, uses_hints = (), ("draft", "feedback")

    def __init__(self, firsts):
        self.firsts = firsts

    async def translate(self, entries, config):
        return [{"id": entry["id"], "predicted": self.answer(entry)} for entry in entries]

    def answer(self, entry):
        hints = {hint.kind: hint.data for hint in entry["hints"]}
        text = hints["draft"]["text"] if hints else self.firsts[entry["id"]]
        for word, forms in hints["feedback"]["rejected"].items() if hints else ():
            text = re.sub(rf"(?<!\w){re.escape(word)}(?!\w)", next(iter(forms), word), text)
        return text


def measure(corpus, slip, **settings):
    """How many entries were wrong at first, were sent back, and are right; and the two chrF++."""
    rng = random.Random(0)
    firsts = {e.id: with_slip(e.references[0], slip, rng) for e in read_corpus(corpus).entries}
    with tempfile.TemporaryDirectory() as folder:
        config = RunConfig(
            corpus_path=corpus,
            stages=["fst-gate"],
            metrics=["chrf_plus_plus"],
            output_dir=folder,
            cache_dir=folder,
            **settings,
        )
        log = asyncio.run(execute_run(config, Obedient(firsts)))
    entries = [e for e in log["entries"] if not slip or firsts[e["id"]] != e["references"][0]]
    back = sum(entry["metadata"]["fst-gate"]["status"] != "passed" for entry in entries)
    right = sum(entry["predicted"] == entry["references"][0] for entry in entries)
    after = log["scores"]["chrf_plus_plus"]
    before = log["before"].get("fst-gate", {}).get("chrf_plus_plus", after)
    return len(entries), back, right, before, after


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    sami = {"train": folder / "train.tsv", "dictionary": folder / "dictionary.tsv"}
    sami |= {"fst": next(folder.glob("*.hfst.xz")), "source_locale": "nb", "target_locale": "se"}
    print("| Outputs | Entries | Sent back | Right at the end | chrF++ before | After |")
    for name, corpus, slip, settings in (
        ("Nahuatl references", "axolotl-azz-dev", None, {}),
        ("Sami references", folder / "dev.tsv", None, sami),
        ("With a slip of spelling", folder / "dev.tsv", misspelt, sami),
        ("With a slip of inflection", folder / "dev.tsv", misinflected, sami),
    ):
        print(
            "| {} | {} | {} | {} | {:.2f} | {:.2f} |".format(
                name, *measure(corpus, slip, **settings)
            )
        )
