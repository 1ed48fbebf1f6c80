import importlib.util
import os
from pathlib import Path

import pytest

from mt_eval_fst_gate.analyser import FstAnalyser
from mt_eval_harness.language import Language, Spelling
from support import need, write

# A model-written toy language. Tags are single symbols.
TOY = """\
kata+N+Sg kata
kata+N+Pl katan
kata+N+Sg+Err/Orth katta
mira+V+Prs+1Sg miran
mira+V+Prs+3Sg mira
PV/ko+mira+V+Pst+3Sg ko-mira
sola+N+Sg sola
sola+V+Prs+3Sg sola
sola+V+Prs+1Sg solan
sola+N+Pl solat
ta'u+Pron ta'u
ka'+Ipc ka'
Oslo+N+Prop Oslo
NRK+N+Loc NRK:s
12+Num 12
"""


@pytest.fixture
def att():
    """Write an AT&T analyser for lines of an analysis and its word."""

    def build(lines=TOY, name="toy.att"):
        arcs, last = [], 0
        for analysis, word in (line.split()[:2] for line in lines.splitlines()):
            pieces = analysis.split("+")
            at = next(n for n, piece in enumerate(pieces) if not piece.startswith("PV/"))
            written = [f"{p}+" for p in pieces[:at]] + list(pieces[at])
            written += [f"+{p}" for p in pieces[at + 1 :]]
            state = 0
            for read, out in [(c, "@0@") for c in word] + [("@0@", s) for s in written]:
                last += 1
                arcs.append(f"{state}\t{last}\t{read}\t{out}\n")
                state = last
            arcs.append(f"{state}\n")
        return write(name, "".join(arcs))

    return build


@pytest.fixture
def hfst():
    need(importlib.util.find_spec("hfst"), "hfst")
    return importlib.import_module("hfst")


@pytest.fixture
def without(monkeypatch, tmp_path):
    """From now on, workers find these packages missing, and nothing compiled."""

    def hide(*packages):
        for package in packages:
            write(tmp_path / ".hidden" / f"{package}.py", "raise ImportError")
        monkeypatch.setenv("PYTHONPATH", str(tmp_path / ".hidden"), prepend=os.pathsep)
        monkeypatch.setenv("MT_EVAL_HOME", str(tmp_path / ".other-home"))

    return hide


@pytest.fixture
def compiled(hfst):
    """Write AT&T text as a binary file."""

    def convert(source, name, kind="HFST_OL_TYPE"):
        with Path(source).open(encoding="utf-8") as file:
            transducer = hfst.read_att_transducer(file)
        transducer.convert(getattr(hfst.ImplementationType, kind))
        stream = hfst.HfstOutputStream(filename=name, type=transducer.get_type())
        stream.write(transducer)
        stream.close()
        return name

    return convert


@pytest.fixture(params=["hfst", "walk on binary", "walk on text"])
def under_runtime(request, without):
    """The file to give, so that this runtime reads that AT&T file."""

    def prepare(source):
        if request.param != "walk on text":
            source = request.getfixturevalue("compiled")(source, f"{source}.hfstol")
        if request.param != "hfst":
            without("hfst")
        return source

    return prepare


@pytest.fixture
def analyser():
    def load(path, language=None):
        return FstAnalyser(
            Path(path), language or Language(code="und", name="Toy", spelling=Spelling())
        )

    return load
