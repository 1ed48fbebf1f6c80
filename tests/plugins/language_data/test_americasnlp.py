"""The sets of AmericasNLP 2025, from the task's real files."""

import json
import shutil
from pathlib import Path

import pytest

from support import load, shared, warning, write

GET = "data", "get"


@pytest.fixture
def clone():
    """Two languages, laid out as in the task's repository, one with the line ends of Windows."""
    for code, name in (("aym", "aymara"), ("bzd", "bribri")):
        folder = Path(f"clone/ST1_MachineTranslation/data/{name}-spanish")
        shutil.copytree(shared(f"americasnlp/{code}"), folder, copy_function=shutil.copyfile)
        folder.chmod(0o755)
    for file in folder.iterdir():
        file.write_bytes(file.read_bytes().replace(b"\r\n", b"\n").replace(b"\n", b"\r\n"))
    return "--from=clone"


def test_13_dev_sets_10_test_sets_and_11_training_sets_are_offered(cli):
    names = [row["name"] for row in json.loads(cli("list", "corpora", "--json").stdout)]
    splits = [name.rpartition("-")[2] for name in names if name.startswith("americasnlp-")]
    assert (splits.count("dev"), splits.count("test"), splits.count("train")) == (13, 10, 11)
    missing = cli("run", "--corpus=americasnlp-quy-dev", "--method=copy-source", code=2)
    assert "mt-eval data get americasnlp-quy-dev" in missing.stderr


def test_nothing_is_saved_before_the_terms_are_accepted(cli, clone):
    for name in ("americasnlp-aym-dev", "americasnlp"):
        refused = cli(*GET, name, clone, code=2).stderr
        assert "forbid training on its dev sets" in refused
        assert f"data get {name} --from" in refused
    assert not Path("data").exists()


@pytest.mark.slow
@pytest.mark.parametrize(("code", "figure"), [("aym", 32.63), ("bzd", 22.65)])
def test_a_set_scores_as_the_task_does_and_trains_on_its_companion(cli, run, clone, code, figure):
    cli(*GET, f"americasnlp-{code}", clone, "--accept-terms")
    corpus, outputs = f"--corpus=americasnlp-{code}-dev", shared(f"americasnlp/{code}/dev.helsinki")
    log = run(corpus, "--hypotheses", outputs, "--metrics=chrf_plus_plus")
    assert round(log["scores"]["chrf_plus_plus"], 2) == figure
    assert (log["corpus"]["target_locale"], log["corpus"]["sharing"]) == (code, "no-training")
    plan = json.loads(cli("run", corpus, "--method=learned-lexicon", "--dry-run", "--json").stdout)
    assert [r["name"] for r in plan["resources"]] == [f"americasnlp-{code}-train"]
    assert "here already" in cli(*GET, f"americasnlp-{code}-dev").stdout


def test_what_a_clone_lacks_or_has_changed_stops_no_other_set(cli, clone):
    write("clone/ST1_MachineTranslation/data/aymara-spanish/train.aym", "edited\n")
    assert "31 of the 34" in cli(*GET, "americasnlp", clone, "--accept-terms", code=2).stderr
    assert len(list(Path("data").glob("*.json"))) == 3
    refused = cli(*GET, "americasnlp-aym-train", clone, "--accept-terms", code=2).stderr
    assert "train.aym is not the published file" in refused


def test_an_edited_copy_is_reported(cli, run, clone):
    cli(*GET, "americasnlp-aym-dev", clone, "--accept-terms")
    copy = load("data/americasnlp-aym-dev.json")
    write("data/americasnlp-aym-dev.json", copy | {"entries": copy["entries"][:20]})
    log = run("--corpus=americasnlp-aym-dev", "--method=copy-source")
    assert "cannot be compared with published ones" in warning(log, "reading")
