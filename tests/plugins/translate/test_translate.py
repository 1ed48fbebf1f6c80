"""Rebuilding a measured pipeline, and `mt-eval translate`."""

import json
from pathlib import Path

import pytest

from llm_server import SOURCES, error, translation
from support import write, write_corpus

TRAIN = (
    "the dog\tel perro\nthe cat\tel gato\na dog\tun perro\nthe cat sleeps now\tel gato duerme ya\n"
)
METHOD = """
open("ran", "w").close()
class M:
    def translate(self, entries, config):
        print("noise")
        good = [e for e in entries if e["source"] != "bad"]
        return [{"id": e["id"], "predicted": e["source"].upper() + "\\nx"} for e in good]
"""


@pytest.fixture
def lexicon(run):
    corpus = write_corpus(["el gato duerme ya", "un gato"], ["the cat sleeps now", "a cat"])
    flags = "--train", write("train.tsv", TRAIN), "--dictionary", write("d.tsv", "cat\tminino\n")
    return run("--corpus", corpus, "--method=learned-lexicon", "--with=dictionary-boost", *flags)


def test_it_gives_the_logs_own_translations_without_the_corpus(cli, lexicon, monkeypatch):
    Path("dev.json").unlink()
    report = Path(lexicon["log_path"]).absolute()
    monkeypatch.chdir(Path(write("other/in.txt", "the cat sleeps now\r\n\r\na cat")).parent)
    first, second = (entry["predicted"] for entry in lexicon["entries"])
    assert "duerme" not in first  # the leaked pair stays out
    assert cli("translate", "--report", report, "in.txt").stdout == f"{first}\n\n{second}\n"
    answers = cli(
        "translate", "--report", report, "--json", input='["a cat"]\n[]\n'
    ).stdout.splitlines()
    assert [[r["predicted"] for r in json.loads(line)] for line in answers] == [[second], []]


@pytest.mark.parametrize("name", ["train.tsv", "d.tsv"])
def test_a_moved_file_takes_a_flag_and_a_changed_one_is_refused(cli, lexicon, name):
    command, flag = (
        ("translate", "--report", lexicon["log_path"]),
        {"d.tsv": "--dictionary"}.get(name, "--train"),
    )
    Path(name).rename("moved.tsv")
    assert flag in cli(*command, input="a cat", code=2).stderr
    cli(*command, flag, "moved.tsv", input="a cat")
    write("moved.tsv", Path("moved.tsv").read_text() + "bird\tpájaro\n")
    assert "has changed" in cli(*command, flag, "moved.tsv", input="a cat", code=2).stderr


def test_other_options_and_edited_logs_are_refused(cli, lexicon):
    other = "--set=dictionary-boost.retries=5"
    assert (
        "not the pipeline"
        in cli("translate", "--report", lexicon["log_path"], other, code=2).stderr
    )
    assert (
        "changed after"
        in cli("translate", "--report", write("e.json", lexicon | {"model": "x"}), code=2).stderr
    )


def test_a_python_file_runs_only_when_trusted_and_unchanged(cli, run):
    log = run("--corpus", write_corpus(["x"]), "--method", write("m.py", METHOD) + ":M")
    Path("ran").unlink()
    command = "translate", "--report", log["log_path"]
    assert "--trust" in cli(*command, input="a", code=2).stderr
    assert not Path("ran").exists()
    done = cli(*command, "--trust", input="a\nbad\nb\n", code=3)
    assert (done.stdout, "Line 2 failed" in done.stderr) == ("A x\n\nB x\n", True)
    write("m.py", METHOD + "# edited")
    assert "m.py has changed" in cli(*command, "--trust", input="a", code=2).stderr


def test_an_endpoint_is_used_only_when_trusted_or_given(cli, llm, server):
    command = (
        "translate",
        "--report",
        llm("-m", "gpt-4.1", "--set=llm-openrouter.deadline=99")["log_path"],
    )
    seen = len(server.headers)
    assert server.url in cli(*command, input="Hi", code=2).stderr
    assert len(server.headers) == seen
    assert cli(*command, "--base-url", server.url, input="Hi").stdout == "hI\n"
    server.default = lambda body: error(402, "pay")
    done = cli(*command, "--trust", input=f"{SOURCES[0]}\nNew", code=1)
    assert (done.stdout, "credit" in done.stderr) == (f"{translation(SOURCES[0])}\n\n", True)


def test_outputs_made_elsewhere_cannot_be_rebuilt(cli, score):
    assert (
        "made elsewhere"
        in cli("translate", "--report", score(["x"], ["x"])["log_path"], code=2).stderr
    )


def test_a_pattern_for_the_report_must_match_one_log(cli, run):
    flags = "--corpus", write_corpus(["a secret reference"]), "--method=copy-source"
    first = run(*flags)["log_path"]
    assert cli("translate", "--report", "eval/logs/*.json", input="Hi").stdout == "Hi\n"
    second = run(*flags)["log_path"]
    assert "matches 2 files" in cli("translate", "--report", "eval/logs/*.json", code=2).stderr
    expanded = cli("translate", "--report", first, second, code=2)
    assert "is a run log" in expanded.stderr
    assert expanded.stdout == ""
    assert "takes one log" in cli("translate", "--report", first, second, "en.txt", code=2).stderr
