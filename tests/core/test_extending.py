"""Formats, importers and protocols, as a third party uses them."""

import json
import sys

import attrs
import pytest

from corpus_files import workbook
from mt_eval_harness import files
from mt_eval_harness.corpus import read_corpus
from mt_eval_harness.errors import InputError
from mt_eval_harness.logs import is_intact, read_log
from mt_eval_harness.tables import read_table
from support import call, write

ARROWS = """
from mt_eval_harness.files import read_lines
from mt_eval_harness.tables import Row, Table

class Arrows:
    "Lines such as `dog => atim`."
    suffixes = SUFFIXES

    def claims(self, path, start):
        return start.startswith(b"#arrows")

    def read(self, path, config):
        lines = read_lines(path, config.encoding)[1:]
        cells = [dict(zip(["source", "target"], line.split(" => "), strict=True)) for line in lines]
        rows = [Row(f"line {n}", each) for n, each in enumerate(cells, 2)]
        return Table(path, ["source", "target"], rows, {"target_language": "crk"})

@hook
def mt_eval_formats():
    return {"arrows": Arrows()}
"""
TEXT = "#arrows\nthe dog, here => atim ôta\nsnow => kôna\n"


@pytest.mark.parametrize(("suffixes", "name"), [('(".csv",)', "c.csv"), ("()", "c.txt")])
def test_a_format_claims_corpora_outputs_and_dictionaries_by_content(install, run, suffixes, name):
    install("arrows", ARROWS.replace("SUFFIXES", suffixes))
    file = write(name, TEXT)
    log = run("--corpus", file, "--hypotheses", file, "--dictionary", file)
    assert [entry["predicted"] for entry in log["entries"]] == ["atim ôta", "kôna"]
    assert log["scores"]["exact_match_rate"] == log["scores"]["terminology_adherence"] == 1
    assert log["corpus"]["target_locale"] == "crk"
    assert read_corpus(write("plain.csv", "a b,c d\n")).entries[0].references == ("c d",)


def test_a_suffix_alone_takes_no_file_from_core(install):
    source = ARROWS.replace("def claims", "def unused").replace("SUFFIXES", '(".csv", ".arr")')
    install("arrows", source)
    assert read_corpus(write("c.csv", "a b,c d\n")).entries[0].source == "a b"
    assert read_corpus(write("c.arr", TEXT)).entries[1].source == "snow"


def test_faults_of_formats_are_named(install):
    source = ARROWS.replace("SUFFIXES", "()")
    install(
        "broken", source.replace("start.startswith", "start.nothing").replace('"arrows"', '"b"')
    )
    assert "format b could not check" in read_corpus(write("c.csv", "a b,c d\n")).notes[0]
    install("arrows", source)
    with pytest.raises(
        InputError, match=r"c\.csv: the format arrows could not read it: ValueError"
    ):
        read_corpus(write("c.csv", TEXT + "no arrow"))
    install("rival", source)
    with pytest.raises(InputError, match=r"arrows \(arrows\) and arrows \(rival\)"):
        read_corpus(write("c.csv", TEXT))


def test_any_table_is_read_under_the_names_that_are_expected():
    rows = [("Ratings",), ("Reviewer", "MEANING", "Note"), ("Ana", "4", "good")]
    text = "\n".join(";".join(row) for row in rows)
    records = [dict(zip(*rows[1:], strict=True))]
    for file in (
        workbook("r.xlsx", rows),
        write("r.csv", text.encode("utf-16")),
        write("r.json", records),
    ):
        table = read_table(file, ["reviewer", "meaning"])
        assert [row.cells for row in table.rows] == [
            {"reviewer": "Ana", "meaning": "4", "Note": "good"}
        ]


IMPORTER = """
from datetime import UTC, datetime
from mt_eval_harness.corpus import Corpus, Entry
from mt_eval_harness.protocols import ImportedRun

class Lab:
    def recognises(self, document):
        return "lab" in document

    def convert(self, document, path):
        entries = [Entry(n, row[0], (row[1],)) for n, row in enumerate(document["lab"])]
        return ImportedRun(
            tool="lab", run_id="1", created=datetime.now(UTC), condition="ours",
            corpus=Corpus(id="dev", entries=tuple(entries)),
            results=[{"predicted": row[2]} for row in document["lab"]],
        )

@hook
def mt_eval_importers():
    return {"lab": Lab()}
"""


def test_an_importer_gives_a_whole_log(install, cli):
    install("lab", IMPORTER)
    file = write("lab.json", {"lab": [["a", "b c", "b c"], ["d", "e f", "g"]]})
    write("lab.json.terms.json", {"sharing": "local-only"})
    log = read_log(file)
    assert is_intact(log)
    assert (log["scores"]["exact_match_rate"], log["corpus"]["sharing"]) == (0.5, "local-only")
    assert json.loads(cli("test", file, "--json", "-o=out").stdout)["imported"]["tool"] == "lab"
    assert "importer lab failed" in cli("test", write(file, {"lab": [[]]}), code=2).stderr


TYPED = """
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from mt_eval_harness.metrics import Segment
from mt_eval_harness.protocols import Exporter, Method, Metric, Stage

class Good:
    async def translate(self, entries: list[dict[str, Any]], config: object) -> list[Any]:
        return []
    def export(self, logs: list[dict[str, Any]], folder: Path) -> list[Path]:
        return []
    def rows(self, segments: Sequence[Segment]) -> list[list[int]]:
        return []
    @staticmethod
    def score(totals: Any) -> float:
        return 0

class Bad:
    def translate(self, entries: list[str], config: object) -> list[str]:
        return []

good: tuple[Method, Stage, Metric, Exporter] = Good(), Good(), Good(), Good()
bad: Method = Bad()
"""


@pytest.mark.slow
def test_a_type_checker_tells_a_wrong_component():
    said = call(sys.executable, "-m", "mypy", "--strict", write("mine.py", TYPED), ok=False).stdout
    errors = [line for line in said.splitlines() if ": error:" in line]
    assert len(errors) == 1
    assert 'type "Bad", variable has type "Method"' in errors[0]


@attrs.frozen
class Item:
    name: str
    sizes: list[float] = attrs.Factory(list)
    is_new: bool = False


@pytest.mark.parametrize(
    ("data", "says"),
    [
        ([], "the file must be a table"),
        ({}, "name is missing"),
        ({"name": 1}, "name must be text"),
        ({"name": "a", "sizes": "12"}, "sizes must be a list"),
        ({"name": "a", "sizes": [1, True]}, "sizes, number 2, must be a number"),
        ({"name": "a", "is_new": "no"}, "is_new must be true or false"),
        ({"name": "a", "size": []}, "the file has an unknown key 'size'. Did you mean 'sizes'"),
    ],
)
def test_a_files_values_are_checked_and_never_converted(data, says):
    with pytest.raises(InputError, match=f"f.toml: {says}"):
        files.structure(data, Item, "f.toml", strict=True)
    assert repr(files.structure({"name": "a", "sizes": [1], "x": 0}, Item, "f").sizes) == "[1]"
