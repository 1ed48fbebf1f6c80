"""Flags, config files and output that go wrong in small ways."""

import io
import shlex
import subprocess
import zipfile
from pathlib import Path

import openpyxl
import pytest

from support import MT_EVAL, call, load, need, sentences, write, write_corpus

METHOD = """
from pathlib import Path
from typing import Literal
import attrs

class M:
    @attrs.frozen
    class Options:
        mode: Literal["profile", "plain"] = "plain"
        modes: list[Literal["file", "plain"]] = attrs.Factory(list)
        either: Path | Literal["auto"] = "auto"
        file: Path | None = None
        files: dict[str, list[Path]] = attrs.Factory(dict)
        anything: dict | None = None

    async def translate(self, entries, config):
        return [{"id": e["id"], "predicted": e["source"]} for e in entries]
"""


def test_a_config_file_takes_only_files_for_paths(run):
    write("p/m.py", METHOD)
    write("p/a.txt", "a")
    options = 'mode = "profile"\nmodes = ["file"]\neither = "auto"\nfile = "a.txt"\n'
    config = f'method = "m.py:M"\n[options.M]\n{options}files = {{ x = ["a.txt"] }}\n'
    log = run("--corpus", write_corpus(["x"]), "--config", write("p/run.toml", config))
    assert log["config"]["options"]["M"] == {
        "mode": "profile",
        "modes": ["file"],
        "either": "auto",
        "file": "p/a.txt",
        "files": {"x": ["p/a.txt"]},
    }


@pytest.mark.parametrize("depth", [50, 300, 5000])
@pytest.mark.parametrize("form", ["list", "table", "dots", "set"])
def test_deep_settings_are_refused(cli, depth, form):
    flags = "--corpus", write_corpus(["x"]), "--method", write("m.py", METHOD) + ":M"
    line = {
        "list": f"anything = {{ a = {'[' * depth}1{']' * depth} }}",
        "table": f"anything = {'{ a = ' * depth}1{' }' * depth}",
        "dots": f"anything{'.a' * min(depth, 1500)} = 1",
    }.get(form)
    setting = (
        f"--config={write('run.toml', f'[options.M]{chr(10)}{line}')}"
        if line
        else f'--set=M.anything={{"a": {"[" * depth}1{"]" * depth}}}'
    )
    said = cli("run", *flags, setting, code=2).stderr
    assert "nested past" in said or "expected table" in said
    assert len(said) < 400


def test_flags_that_may_repeat_draw_none(cli):
    files = "--hypotheses", write("a.txt", "x"), "--hypotheses", write("b.txt", "y")
    assert "only the last" not in cli("run", "--corpus", write_corpus(["x"]), *files).stderr


@pytest.mark.parametrize(
    ("content", "flags"),
    [
        ("source\ttarget\ncafé\tkahwé\n".encode("cp1252"), ["--encoding=cp1252"]),
        ("English\tkahwé\ncafé\tkahwé\n".encode(), ["--no-header"]),
        (
            "left,right,other\ncafé,kahwé,x\n".encode(),
            ["--source-field=left", "--target-field=right"],
        ),
    ],
)
def test_a_dictionary_is_read_again_as_the_run_read_it(cli, run, content, flags):
    corpus = write("dev.json", [{"left": "un café", "right": "se kahwé"}])
    if "--source-field=left" not in flags:
        corpus = write_corpus(["se kahwé"], ["un café"])
    dictionary = "--dictionary", write("d.csv", content)
    log = run("--corpus", corpus, "--method=copy-source", *dictionary, *flags)
    cli("test", log["log_path"])
    report = load("eval/logs/report.json")
    assert (report["scores"], report["resources"]) == (log["scores"], log["resources"])
    assert log["scores"]["terminology_adherence"] == 0


def test_a_new_dictionary_takes_its_encoding(cli, score):
    log = score(["se kahwé"], ["se kahwé"], sources=["un café"])["log_path"]
    command = "test", log, "--dictionary", write("d.tsv", "café\tkahwé\n".encode("cp1252"))
    assert "--encoding cp1252" in cli(*command, code=2).stderr
    cli(*command, "--encoding=cp1252")
    cli("test", "eval/logs/report.json")
    assert load("eval/logs/report.json")["scores"]["terminology_adherence"] == 1


@pytest.mark.parametrize(
    ("rows", "method", "said"),
    [
        (b"<row>" + b"<c/>" * 5_000_000 + b"</row>", zipfile.ZIP_DEFLATED, "next to nothing"),
        ((b"<row>" + b"<c/>" * 5000 + b"</row>") * 1000, zipfile.ZIP_DEFLATED, "next to nothing"),
        (b"<row>" + b"<c/>" * 16_385 + b"</row>", zipfile.ZIP_STORED, "16,384 cells"),
        (b"<row>" + b"<c/>" * 16_384 + b"</row>", zipfile.ZIP_STORED, None),
    ],
    ids=["one row", "many rows", "too wide", "as wide as can be"],
)
def test_a_workbook_of_empty_cells_is_refused_unread(cli, rows, method, said):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in ("source", "reference"), ("one", "uno"):
        book.active.append(row)
    book.save(saved)
    with zipfile.ZipFile(saved) as given, zipfile.ZipFile("c.xlsx", "w", method) as made:
        for name in given.namelist():
            made.writestr(name, given.read(name).replace(b"</sheetData>", rows + b"</sheetData>"))
    done = cli("run", "--corpus=c.xlsx", "--method=copy-source", code=2 if said else 0)
    assert (said or "Entries: 1") in done.output


@pytest.mark.slow
@pytest.mark.parametrize("command", ["translate --lines", "translate --json", "test", "--help"])
def test_a_full_disk_is_reported(run, command):
    need(Path("/dev/full").exists(), "/dev/full")
    log = run("--corpus", write_corpus(["x"]), "--method=copy-source")["log_path"]
    words = command.replace("translate", f"translate --report {log}").replace("test", f"test {log}")
    with Path("/dev/full").open("w") as full:
        done = subprocess.run(
            [*MT_EVAL, *words.split()], input=b'["a"]', stdout=full, stderr=subprocess.PIPE
        )
    assert done.returncode == 1
    assert done.stderr.decode().splitlines()[-1].startswith("Stopped: Cannot write the output: No")
    assert b"Traceback" not in done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("closed", ["<&-", ">&-"])
def test_a_closed_stream_is_an_empty_one(run, closed):
    log = run("--corpus", write_corpus(["x"]), "--method=copy-source")["log_path"]
    command = shlex.join([*MT_EVAL, "translate", "--report", log])
    assert call("bash", "-c", f"echo 1 | {command} {closed}").stderr == ""


def test_a_latex_row_never_starts_with_an_argument(cli, score):
    references = sentences(20)
    logs = [
        score(references[:kept] + sentences(20 - kept, 1), references, "--condition", label)
        for kept, label in ((20, "[new] a"), (10, "*b"), (0, "c"))
    ]
    lines = cli("compare", *(log["log_path"] for log in logs), "--format=latex").stdout.splitlines()
    starts = {line.strip()[:3] for line in lines}
    assert {"{}[", "{}*"} <= starts
    assert not [start for start in starts if start.startswith(("[", "*"))]
