"""A user's whole folder as release 0.1.0 left it, with sacrebleu 2.5.1. Never edit it.

It was at /project, with its user folder in `home`. All its text is model-written, and the LLM's
replies came from the tests' own server, which listed its models as Ollama does.
"""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest

from llm_server import translation
from mt_eval_harness.logs import is_intact, read_log, require_sound
from support import call, codes, load, upgrade_sacrebleu, write

PROJECT = Path(__file__).parent / "project-0.1.0"
LOGS = sorted(path.name for path in PROJECT.glob("logs/*.json"))
VOUCH = "--set=llm-openrouter.vouch_host=models.example"
LLM = "--base-url", "http://models.example/v1"  # a part of the cache's keys; see `ollama`
SAME = "got the same translations"
AS_SHOWN = """
import json, pathlib
from mt_eval_harness.hints import Hint, with_hints

ENTRIES = json.loads(pathlib.Path("logs/llm.json").read_text("utf-8"))["entries"]
SHOWN = {entry["source"]: entry["metadata"]["few-shot"]["retrieved"] for entry in ENTRIES}

class AsShown:
    'Gives each entry the examples that it had in the stored run.'
    sends_to = ()
    def __init__(self, inner):
        self.inner = inner
    async def translate(self, entries, config):
        def hints(entry):
            pairs = SHOWN.get(entry["source"], ())
            return [Hint("example", "{source} → {target}".format(**pair)) for pair in pairs]
        return await self.inner.translate([with_hints(e, *hints(e)) for e in entries], config)
"""


@pytest.fixture(autouse=True)
def _project(_own_folder, tmp_path, monkeypatch):
    shutil.copytree(PROJECT, tmp_path, dirs_exist_ok=True)
    monkeypatch.setenv("MT_EVAL_HOME", str(tmp_path / "home"))
    for note in [*Path("home/boards").iterdir(), *Path("home/exports").iterdir()]:
        text = note.read_text().replace(
            "/project/.venv/bin/python", Path(sys.executable).as_posix()
        )
        write(note, text.replace('"/project/', f'"{tmp_path.as_posix()}/'))


@pytest.fixture
def ollama(server, monkeypatch):
    """The loopback server takes the stored address's requests, as its proxy."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("http_proxy", server.url.removesuffix("/v1"))
    server.catalogue = [{"id": "smol:latest"}, {"id": "first:latest"}]
    return server


def translated(cli, name, *flags, is_alike=True):
    """What is said while the log's own sources are translated, and whether to its own outputs."""
    entries = load(f"logs/{name}.json")["entries"]
    sources = json.dumps([entry["source"] for entry in entries])
    done = cli("translate", "--report", f"logs/{name}.json", "--json", *flags, input=sources)
    outputs = [result["predicted"] for result in json.loads(done.stdout)]
    assert all(outputs) and (outputs == [entry["predicted"] for entry in entries]) == is_alike
    return done.stderr


@pytest.mark.parametrize("name", LOGS)
def test_each_log_is_sound_and_scores_as_it_did(cli, name):
    stored = read_log(f"logs/{name}")
    assert is_intact(stored)
    require_sound(stored, allow_partial=True)
    cli("test", f"logs/{name}", "-o", "again")
    report = load("again/report.json")
    newer = dict.fromkeys(
        ["predicted_rating", "speaker_meaning", "speaker_fluency", "program", "spbleu"]
    )
    assert report["scores"] == pytest.approx(stored["scores"] | newer)
    assert (report["fingerprint"], codes(report)) == (stored["fingerprint"], codes(stored))


@pytest.mark.parametrize("name", ["lexicon", "report"])
def test_a_pipeline_is_rebuilt_from_newer_parts(cli, name):
    said = translated(cli, name, is_alike=False)
    assert "learned-lexicon, dictionary-boost, rules are newer" in said
    assert "NOT translate as measured" in said
    write("train.tsv", Path("train.tsv").read_text("utf-8") + "a bird\tun pájaro\n")
    assert "has changed" in cli("translate", "--report", f"logs/{name}.json", code=2).stderr


def test_an_object_is_rebuilt_and_exported_from_its_class(cli):
    assert SAME in translated(cli, "object", "--method=own.py:Shout")
    cli("export", "--report=logs/object.json", "--name=v1", "--method=own.py:Shout")
    assert load("v1/method.json")["benchmarks"]["es"]["harness_version"] == "0.1.0+arena"


def test_files_in_a_table_that_were_never_hashed_are_replayed(cli):
    said = translated(cli, "table-of-files", "--trust")
    assert "no hash of ending.txt" in said
    assert SAME in said
    command = "translate", "--report=logs/table-of-files.json", "--trust"
    other = f'--set=Ending.files={{"last": "{write("other.txt", "!")}"}}'
    assert "not the pipeline" in cli(*command, other, code=2).stderr
    write("ending.txt", "?")
    assert "does NOT translate as measured" in cli(*command, input="a").stderr


@pytest.mark.slow
@pytest.mark.parametrize("pulled", [[], [{"id": "later:latest"}, {"id": "second:7b"}]])
def test_the_cache_answers_and_the_llm_is_rebuilt_after_other_models_are_pulled(
    cli, run, ollama, pulled
):
    ollama.catalogue = [*pulled, *ollama.catalogue]
    flags = (
        f"--with={write('shown.py', AS_SHOWN)}:AsShown",
        "--cache-dir=cache",
        "--sharing=no-training",
    )
    log = run("--corpus=dev.json", *LLM, "-m", "smol", *flags, VOUCH)
    assert (ollama.bodies, log["totals"]["replayed"]) == ([], 12)
    assert "was not checked" in translated(cli, "llm", "--trust", VOUCH)
    ollama.catalogue.pop()  # what was found once no longer depends on the others
    log = run("--corpus=dev.json", *LLM, "-m", "smol", *flags, VOUCH)
    assert log["totals"]["replayed"] == 12
    new = cli("translate", "--report", log["log_path"], *LLM, VOUCH, "--trust", input="New")
    assert new.stdout == f"{translation('New')}\n"


def test_other_weights_under_the_llms_name_are_still_refused(cli, ollama):
    ollama.catalogue[0] |= {"meta": {"size": 7}}
    refusal = cli("translate", "--report=logs/llm.json", "--trust", VOUCH, code=2).stderr
    assert "the fingerprint of llm-openrouter" in refusal


def test_the_catalogue_is_remembered(cli):
    assert "smol:latest" in cli("list", "models", *LLM).stdout


@pytest.mark.slow
def test_old_and_new_runs_are_compared_and_exported_together(cli, run, monkeypatch):
    upgrade_sacrebleu(monkeypatch)
    new = run("--corpus=dev.json", "--method=copy-source", "--dictionary=words.tsv", "-o", "logs")
    result = json.loads(cli("compare", "logs/lexicon.json", new["log_path"], "--json").stdout)
    for compared, log in zip(result["runs"], [load("logs/lexicon.json"), new], strict=True):
        for key in ("composite", "chrf_plus_plus", "bleu"):
            assert compared["scores"][key] == pytest.approx(log["scores"][key])
    cli("export", "--report", "logs/lexicon.json", new["log_path"], "--name=v1")
    cli("dashboard", "logs/*.json")


@pytest.mark.slow
@pytest.mark.parametrize("board", ["open", "secret"])
def test_a_board_keeps_its_standings_and_takes_new_runs(cli, monkeypatch, board):
    upgrade_sacrebleu(monkeypatch)
    stored, now = load(f"{board}-standings.json"), cli("leaderboard", board, "--json")
    found = json.loads(now.stdout)
    found["runs"] = [{key: run[key] for key in stored["runs"][0]} for run in found["runs"]]
    assert found["ranked_by"] == "composite"
    for run in stored["runs"]:  # that is told only to whoever takes a submission
        run["notes"] = [note for note in run["notes"] if note["code"] != "had-references"]
    assert {key: found[key] for key in stored} == stored | {
        "site": str(Path(board, "site/index.html")),
        "runs": [
            run
            | {"scores": pytest.approx(run["scores"]), "chance": pytest.approx(run["chance"])}
            | {"intervals": {key: pytest.approx(pair) for key, pair in run["intervals"].items()}}
            for run in stored["runs"]
        ],
    }
    assert "duplicate" in cli("submit", "logs/lexicon.json", "--board", board, code=2).stderr
    # The secret board's references are found where 0.1.0 noted them.
    assert (
        "counts as the board's version" in cli("submit", "logs/llm.json", "--board", board).stderr
    )
    assert len(json.loads(cli("leaderboard", board, "--json").stdout)["runs"]) == 2


@pytest.mark.slow
@pytest.mark.parametrize("board", ["open", "secret"])
def test_a_board_moves_over_to_the_lead(cli, board):
    logs = ["logs/*.json"] if board == "secret" else []
    if logs:
        assert "Sample team" in cli("leaderboard", board, "--rank-by-lead", code=2).stderr
        assert load(f"{board}/board.json")["format"] == "mt-eval-board/1"
    found = json.loads(cli("leaderboard", board, "--rank-by-lead", *logs, "--json").stdout)
    (run,), (was,) = found["runs"], load(f"{board}-standings.json")["runs"]
    assert (found["ranked_by"], found["left_out"]) == ("lead", [])
    assert run["scores"]["lead"] == pytest.approx(
        was["scores"]["composite"] - was["chance"]["composite"]
    )
    assert (run["submitter"], run["submitted"]) == (was["submitter"], was["submitted"])
    cli("submit", "logs/llm.json", "--board", board)


@pytest.mark.parametrize("board", ["open", "secret"])
def test_a_board_refuses_a_library_that_counts_differently(cli, monkeypatch, board):
    upgrade_sacrebleu(monkeypatch, counts_differently=True)
    refusal = cli("submit", "logs/llm.json", "--board", board, code=2).stderr
    assert "bleu counts a test text differently" in refusal


@pytest.mark.slow
def test_an_external_export_runs_with_its_own_old_module():
    entry = load("logs/lexicon.json")["entries"][0]
    bridge = """
import asyncio, json, sys
from mt_eval_method import MeasuredMethod
print(json.dumps(asyncio.run(MeasuredMethod().translate([{"id": 0, "source": sys.argv[1]}], None))))
"""
    (result,) = json.loads(
        call(sys.executable, "-c", bridge, entry["source"], cwd="exported").stdout
    )
    assert result["predicted"] == entry["predicted"]


def test_a_data_check_has_the_keys_that_it_had(cli):
    stored, now = load("check.json"), json.loads(cli("data", "check", "dev.json", "--json").stdout)
    assert (now["format"], now.keys() >= stored.keys()) == (stored["format"], True)
