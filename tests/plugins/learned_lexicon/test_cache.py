"""The stored model: the same outputs without training, and no more open than its text."""

import os
import random
import zipfile
from pathlib import Path

import numpy as np
import pytest

from mt_eval_harness import testing
from mt_eval_learned_lexicon import training
from mt_eval_learned_lexicon.method import LearnedLexicon
from support import load, sentences, write, write_corpus

SOURCES, TARGETS = sentences(90, 1), sentences(90, 2)


def train_on(count=80):
    return write("train.tsv", "".join(map("{}\t{}\n".format, SOURCES[:count], TARGETS[:count])))


@pytest.fixture
def outputs(run):
    corpus = write_corpus(TARGETS[80:], SOURCES[80:])
    flags = "--corpus", corpus, "--method=learned-lexicon", "--train", train_on(), "--metrics=chrf"
    return lambda *more: [entry["predicted"] for entry in run(*flags, *more)["entries"]]


@pytest.fixture
def trainings(monkeypatch):
    sizes, learn = [], training.learn
    monkeypatch.setattr(training, "learn", lambda pairs: sizes.append(len(pairs)) or learn(pairs))
    return sizes


def models():
    return sorted(Path("eval/cache/learned-lexicon").glob("*.npz"))


@pytest.mark.slow
def test_runs_and_translate_load_what_a_run_trained(outputs, trainings, cli):
    first = outputs()
    (log,) = Path("eval/logs").glob("*.json")
    assert any(first) and outputs() == first
    assert cli("translate", "--report", log, input=SOURCES[80]).stdout == first[0] + "\n"
    assert trainings == [80]


@pytest.mark.slow
def test_other_text_under_the_same_name_is_another_model(outputs, trainings):
    first = outputs()
    train_on(40)
    assert outputs() != first
    assert (trainings, len(models())) == ([80, 40], 2)


@pytest.mark.slow
def test_no_cache_neither_writes_nor_reads_it(outputs, trainings):
    fresh = outputs("--no-cache")
    testing.check_method(LearnedLexicon, train="train.tsv")
    assert models() == []
    assert outputs() == fresh == outputs("--no-cache")
    assert len(trainings) == 4


@pytest.mark.slow
def test_a_damaged_model_is_trained_again(outputs, trainings):
    first = outputs()
    (model,) = models()
    whole, rng = model.read_bytes(), random.Random(0)
    middle = len(whole) // 2
    spoilt = [b"", whole[:middle], whole[:middle] + rng.randbytes(64) + whole[middle + 64 :]]
    for content in spoilt:
        model.write_bytes(content)
        assert outputs() == first
    np.savez(model, json=np.frombuffer(b'{"model": 3}', np.uint8))
    assert outputs() == first
    assert len(trainings) == 5


def test_a_pickle_in_its_place_is_not_run(outputs):
    class Trap:
        def __reduce__(self):
            return os.mkdir, ("sprung",)

    first = outputs()
    with zipfile.ZipFile(models()[0]) as archive:
        assert not any(b"'|O'" in archive.read(name)[:128] for name in archive.namelist())
    np.savez(models()[0], json=np.array([Trap()], object))
    assert outputs() == first
    assert not Path("sprung").exists()


def test_it_is_as_private_as_its_training_text(outputs, cli):
    cli("terms", "train.tsv", "--sharing=local-only")
    outputs()
    (model,) = models()
    assert load(f"{model}.terms.json") == {"sharing": "local-only"}
    assert "*" in (model.parent / ".gitignore").read_text().split()
    assert os.name == "nt" or model.stat().st_mode & 0o077 == 0


@pytest.mark.slow
def test_its_terms_tighten_with_those_of_the_text_and_never_loosen(outputs, cli, trainings):
    outputs()
    terms = f"{models()[0]}.terms.json"
    assert load(terms) == {"sharing": "no-training"}
    cli("terms", "train.tsv", "--sharing=local-only")
    outputs()
    Path("train.tsv.terms.json").unlink()
    outputs()
    assert (load(terms), trainings) == ({"sharing": "local-only"}, [80])


def test_a_cache_that_cannot_be_written_costs_no_run(outputs):
    write("eval/cache/learned-lexicon", "a file is in the way")
    assert any(outputs())
