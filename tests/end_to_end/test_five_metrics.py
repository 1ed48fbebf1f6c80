"""The whole composite on real text and real analysers."""

import lzma
import random
import shutil
from pathlib import Path

import pytest

from mt_eval_harness.composite import WEIGHTS
from mt_eval_language_data.axolotl import CORPORA, elotl_file
from support import codes, load, shared, write

pytestmark = pytest.mark.slow

DEV = "--corpus", "axolotl-azz-dev"
REFERENCES, TRAINING = (
    [entry.references[0] for entry in CORPORA[f"axolotl-azz-{split}"].load().entries]
    for split in ("dev", "train")
)


@pytest.fixture(autouse=True)
def _compile_once(tmp_path_factory, monkeypatch, _own_folder):
    monkeypatch.setenv("MT_EVAL_HOME", str(tmp_path_factory.getbasetemp() / "home"))


def test_the_readme_run_has_all_five_and_is_above_chance(cli):
    summary = cli("run", *DEV, "--method", "learned-lexicon").output
    log = load(next(Path("eval/logs").glob("*.json")))
    assert all(log["scores"][key] > 0 for key in WEIGHTS)
    assert log["chance"]["above_chance"] is True
    assert "of 5 metrics" not in summary
    assert len(summary.splitlines()) <= 24


@pytest.mark.parametrize(
    "outputs",
    [["in"] * 300, [TRAINING[0]] * 300, TRAINING[:300], random.Random(0).sample(REFERENCES, 300)],
    ids=["a constant word", "a constant sentence", "unrelated sentences", "shuffled references"],
)
def test_fluent_but_unrelated_text_is_not_above_chance(run, outputs):
    log = run(*DEV, "--hypotheses", write("out.txt", "\n".join(outputs)))
    assert log["scores"]["fst_acceptance_rate"] > 0.5
    assert log["chance"]["above_chance"] is False


def test_northern_sami_has_all_five(run):
    folder = shared("nob-sme")
    fst = write("sme.hfst", lzma.decompress(next(folder.glob("*.hfst.xz")).read_bytes()))
    log = run(
        *("--corpus", folder / "dev.tsv", "--train", folder / "train.tsv", "--fst", fst),
        *(
            "--dictionary",
            folder / "dictionary.tsv",
            "--target-locale=sme",
            "--method=learned-lexicon",
        ),
    )
    assert all(log["scores"][key] is not None for key in WEIGHTS)
    assert log["chance"]["above_chance"] is True


def test_test_checks_the_analyser_and_takes_one_that_moved(run, cli, monkeypatch):
    shutil.copy(elotl_file("nahuatl/data/nhi.mor.att"), "first.att")
    log = run(*DEV, "--ids=0,1,2", "--method=copy-source", "--fst=first.att")
    path = Path(log["log_path"]).absolute()

    def again(*flags):
        cli("test", path, *flags)
        return load(path.with_name("report.json"))

    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    assert again()["fingerprint"] == log["fingerprint"]
    Path("../first.att").rename("moved.att")
    assert "hash differs" in cli("test", path, code=2).stderr  # the profile's is another analyser
    assert again("--fst=moved.att")["scores"] == log["scores"]
    changed = again("--fst", elotl_file("nahuatl/data/azz.mor.att"))
    assert "resource-changed" in codes(changed)
    assert changed["fingerprint"] != log["fingerprint"]


def test_test_says_when_a_resource_is_gone(score, cli):
    log = score(["perro"], ["can"], "--dictionary", write("d.tsv", "dog\tperro\ndog\tcan\n"))
    Path("d.tsv").unlink()
    assert "--dictionary FILE" in cli("test", log["log_path"]).stderr
