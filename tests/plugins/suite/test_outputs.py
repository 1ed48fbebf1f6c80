from pathlib import Path

import pytest

from support import write

SUITE = """
corpora = ["aym", "bzd"]
source-file = "{corpus}.es"
[systems.copy]
method = "copy-source"
[systems.program]
method = "command"
"command.run" = "%s"
"""
EXPORT = "export", "--exporter=outputs", "-o", "out", "--report"


@pytest.mark.slow
def test_a_suite_without_references_leads_to_a_file_for_each_cell(cli):
    write("aym.es", "uno\n\ndos\n")
    write("bzd.es", "tres\ncuatro\n")
    cli("suite", write("s.toml", SUITE % "rev"))
    said = cli("suite", write("s.toml", SUITE % "tr a-z A-Z")).stdout
    cli(*said.splitlines()[-1].split()[1:])
    assert {path.name: path.read_text() for path in Path("outputs").iterdir()} == {
        "aym.copy.txt": "uno\n\ndos\n",
        "aym.program.txt": "UNO\n\nDOS\n",
        "bzd.copy.txt": "tres\ncuatro\n",
        "bzd.program.txt": "TRES\nCUATRO\n",
    }
    write("aym.es", "otro\n")
    assert "cannot be lined up" in cli(*EXPORT, "eval/logs", code=2).stderr


def test_every_entry_has_one_line_and_failures_are_named(cli, score):
    log = score(["a\nb\u2028c", None, "d"], ["x", "y", "z"], code=3)
    done = cli(*EXPORT, log["log_path"])
    path = Path(done.stdout.strip())
    assert path.read_bytes() == b"a b c\n\nd\n"
    assert "1 entry failed, and got an empty line: id 1." in done.stderr
    cli(*EXPORT, log["log_path"])
    write(path, "put right by hand\n")
    assert "exists, with other text" in cli(*EXPORT, log["log_path"], code=2).stderr


def test_a_run_on_some_entries_gives_no_file(cli, run):
    flags = "--source-file", write("test.txt", "uno\ndos\n"), "--method=copy-source"
    whole, trial = run(*flags), run(*flags, "--ids=1")
    assert "without --ids" in cli(*EXPORT, trial["log_path"], code=2).stderr
    cli(*EXPORT, whole["log_path"], trial["log_path"])
    assert [path.read_text() for path in Path("out").glob("*.txt")] == ["uno\ndos\n"]


@pytest.mark.slow
def test_translate_gives_the_same_lines_or_says_why_not(cli, run):
    write("train.tsv", "source\treference\nthe big dog runs\tka mi\nthe cat\tso tu\n")
    write("dev.tsv", "source\treference\nthe big dog runs\tka mi\n")
    write("test.txt", "the big dog\nthe cat\n")
    flags = "--method=learned-lexicon", "--train=train.tsv"
    test = run("--source-file=test.txt", *flags)
    lines = Path(cli(*EXPORT, test["log_path"]).stdout.strip()).read_text()
    write("c.toml", 'method = "learned-lexicon"\ntrain = "train.tsv"\n')
    for how in (f"--report={test['log_path']}", "--config=c.toml"):
        assert cli("translate", how, "test.txt").stdout == lines
    dev = run("--corpus=dev.tsv", *flags)
    said = cli("translate", "--report", dev["log_path"], "test.txt").stderr
    assert "has not learnt from 1 pair" in " ".join(said.split())
