"""Damaged files are read or refused, with no crash and no hang."""

import random
import re
from pathlib import Path

import pytest

from mt_eval_formats import reader
from mt_eval_harness._corpora.selection import whole_corpus
from mt_eval_harness._plugins.registry import Registry
from mt_eval_harness._tables.outputs import Outputs
from mt_eval_harness.config import RunConfig
from mt_eval_harness.corpus import Corpus, Entry
from mt_eval_harness.errors import InputError
from support import ROOT, write

SAMPLES = {
    f"{path.parent.name}/{path.name}": path.read_bytes()
    for path in sorted(ROOT.glob("tests/cases/*/*"))
    if path.name not in ("cmd", "h.txt") and path.stat().st_size < 2000
}
SAMPLES["lift/d.lift"] = (
    b'<lift><entry><lexical-unit><form lang="qaa"><text>akka</text></form></lexical-unit><sense>'
    b'<gloss lang="en"><text>river (big), to flow</text></gloss></sense></entry></lift>'
)
SIGNS = [
    *'"\\<>&,;\t\r\n{}[]() #=/',
    '""',
    "\\lx ",
    "\\7777",
    "<range>",
    "</seg>",
    "<seg>",
    "\0",
    "é",
]


def damaged(data, chance):
    parts = re.findall(rb"<[^<>]*>|\w+|\W", data)
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(parts) + 1)
        other = chance.choice([b"", chance.choice(SIGNS).encode(), *chance.choices(parts or [b""])])
        parts[at : at + chance.choice([0, 1, 1, 2, 9, 999])] = [other]
    return b"".join(parts)


def read_in_every_role(file, registry):
    """Core words a format's crash as a refusal, so those are looked for too."""
    path, entries = Path(file), [Entry(n, "a", ("b",)) for n in range(4)]
    for read in (
        lambda: whole_corpus(RunConfig(corpus_path=path, target_locale="fi"), registry),
        lambda: whole_corpus(RunConfig(source_file=path, reference_files=[path]), registry),
        lambda: reader.dictionary(path, RunConfig(), Corpus(id="", entries=()), None),
        lambda: Outputs(path, entries, RunConfig()),
    ):
        try:
            read()
        except InputError as refusal:
            assert refusal.__cause__ is None, path.read_bytes()
            assert path.name in str(refusal)


@pytest.mark.slow
@pytest.mark.parametrize("name", SAMPLES)
def test_damage_at_random(name):
    registry, chance = Registry(), random.Random(name)
    for _ in range(25):
        read_in_every_role(write(name, damaged(SAMPLES[name], chance)), registry)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "start", "signs"),
    [
        (
            "f.txt",
            "",
            ["<", "<a>", "<!--", "<?a?>", "\\", " ", "{", "\\ " * 9 + "\n", "# " * 9 + "\n"],
        ),
        ("f.csv", "a,b\n", ['"', " ", "(", "\r", '"' + "a" * 20 + '",']),
        ("f.tsv", 'a\t"b""c"\n', ['"', '"' + "a" * 20 + "\t"]),
        ("f.po", 'msgid "', ['"', "\\", "\\1", "a"]),
        ("f.sgm", "<srcset><seg ", ["<", "a", " ", "<seg", 'a="']),
        ("f.db", "\\lx a\n\\ge ", ["(", "a", "|fv{", ", ", "1. "]),
    ],
)
def test_long_runs_of_one_sign_take_no_backtracking(name, start, signs):
    """A pattern that is quadratic in any of these would run for minutes."""
    registry = Registry()
    for sign in signs:
        read_in_every_role(write(name, start + sign * (90_000 // len(sign)) + "x"), registry)
