"""Spanish to Highland Puebla Nahuatl, read from the installed package `elotl`."""

import csv
import hashlib
import importlib.util
from functools import partial
from pathlib import Path

from mt_eval_harness.corpus import Corpus, Entry, NamedCorpus
from mt_eval_harness.errors import InputError
from mt_eval_harness.installation import install_command
from mt_eval_harness.text import match_key, nfc, tidy

# The one document whose spelling fits the analyser.
_DOCUMENT = "Una tortillita nomás - Se taxkaltsin saj"
_DEV_SIZE = 300
_CREDIT = "Axolotl corpus (Gutierrez-Vasques, Sierra and Pompa, LREC 2016), via Comunidad Elotl"


def elotl_file(name: str) -> Path:
    """A file of the package, which is not imported: that would load its corpora and analysers."""
    spec = importlib.util.find_spec("elotl")
    if spec is None or spec.origin is None:
        command = install_command(__package__, "elotl")
        raise InputError(f"The package elotl is missing. Run:\n  {command}")
    return Path(spec.origin).parent / name


def _load(split: str) -> Corpus:
    pairs: dict[str, tuple[str, str]] = {}
    with elotl_file("corpora/axolotl.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.reader(file):
            if nfc(row[3]) == _DOCUMENT:
                source, reference = map(tidy, row[:2])
                if match_key(source) and match_key(reference):
                    pairs.setdefault(match_key(source), (source, reference))
    # Ordering by a hash of the source makes the split stable and keeps dev sources out of train.
    ordered = sorted(pairs.values(), key=lambda pair: hashlib.sha256(pair[0].encode()).digest())
    chosen = ordered[:_DEV_SIZE] if split == "dev" else ordered[_DEV_SIZE:]
    return Corpus(
        id=f"axolotl-azz-{split}",
        entries=tuple(
            Entry(n, source, (reference,)) for n, (source, reference) in enumerate(chosen)
        ),
        version="1",
        source_locale="spa",
        target_locale="azz",
        license="MPL-2.0",
        sharing="open",
        credit=_CREDIT,
        train="axolotl-azz-train" if split == "dev" else None,
    )


CORPORA = {
    f"axolotl-azz-{split}": NamedCorpus(
        f"Spanish to Highland Puebla Nahuatl, {what}. {_CREDIT}.",
        partial(_load, split),
        languages=("spa", "azz"),
        seen_by_llms="possibly",
    )
    for split, what in (("dev", f"{_DEV_SIZE} entries to evaluate on"), ("train", "to train on"))
}
