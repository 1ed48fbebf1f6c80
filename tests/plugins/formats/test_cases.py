"""Each folder of tests/cases has a small input, which is easily misread, and its command.

The text is model-written, and its target language is made up.
"""

import shlex
import shutil
from pathlib import Path

import pytest

from support import ROOT, codes, load, warning


@pytest.fixture
def case(cli, tmp_path):
    """The logs of a case's command, by their label."""

    def run(name):
        shutil.copytree(ROOT / "tests/cases" / name, tmp_path, dirs_exist_ok=True)
        cli(*shlex.split(Path("cmd").read_text())[1:])
        logs = [load(path) for path in Path("eval/logs").glob("2*.json")]
        return logs[0] if len(logs) == 1 else {log["condition"]: log for log in logs}

    return run


def pairs(log):
    return [(entry["source"], *entry["references"]) for entry in log["entries"]]


FIRST = ("The river is cold in the morning.", "Akka miru sela tonu vai ruma.")


@pytest.mark.parametrize(
    "name",
    [
        *("cldf-citation-as-source", "flores-jsonl-pair", "gzip-called-cp1252", "po-fuzzy-outputs"),
        *("src-trg-columns", "tatoeba-pairs", "tmx-mixed-region-tags", "wmt-xml"),
    ],
)
def test_perfect_outputs_score_100_without_a_warning(case, name):
    log = case(name)
    assert (pairs(log)[0], len(pairs(log))) == (FIRST, 4)
    assert (log["scores"]["chrf_plus_plus"], codes(log)) == (100, set())


@pytest.mark.parametrize("name", ["field-formats-one-column", "lone-cr-shifts-rows"])
def test_four_aligned_entries(case, name):
    last = ("Bring the basket down to the boat.", "Tuo kopa venel zan alas piru.")
    assert pairs(case(name))[::3] == [FIRST, last]


def test_tags_are_not_scored(case):
    log = case("sgml-tags-scored")
    assert (log["scores"]["total"], log["scores"]["chrf_plus_plus"]) == (4, 0)


def test_joined_verses_are_left_out(case):
    log = case("ebible-range")
    assert (log["scores"]["total"], log["scores"]["chrf_plus_plus"]) == (1, 100)
    assert "<range> joins" in warning(log, "reading")


def test_only_the_script_that_was_asked_for_is_the_reference(case):
    log = case("script-columns-merged")
    assert (log["scores"]["chrf_plus_plus"], "wrong-script" in codes(log)) == (0, True)


def test_mixed_quoting(case):
    log = case("tsv-doubled-quotes")
    assert (log["scores"]["exact_match_rate"], "mixed" in warning(log, "reading")) == (1, True)


def test_unfinished_units(case):
    log = case("xliff-unfinished-as-gold")
    assert (pairs(log), "3 segments" in warning(log, "reading")) == ([FIRST], True)


def test_inline_codes(case):
    assert pairs(case("xliff-codes-vanish")) == [
        ("Mend the nets then rest", "Pavu korat tel ulumi"),
        ("You have {COUNT} nets", "Sul on {COUNT} korat"),
    ]


def test_keys_as_msgids(case):
    assert "look like keys" in warning(case("po-keys-as-source"), "reading")


def test_a_toolbox_dictionary(case):
    log = case("toolbox-dictionary")
    assert (log["scores"]["terminology_adherence"], log["resources"][-1]["coverage"]) == (1, [2, 4])


def test_a_reversed_dictionary(case):
    said = warning(case("dictionary-never-matches"), "dictionary-coverage")
    assert said.startswith("No headword of d.csv is in any of the 4 sources. It looks reversed")


def test_other_tools_marks(case):
    logs = case("tokenised-outputs")
    for name, code, composite in (
        ("moses.txt", "tokenised", 0.75),
        ("spm.txt", "subword-marks", 0.43),
        ("apertium.txt", "unknown-word-marks", 0.69),
    ):
        assert (codes(logs[name]), round(logs[name]["scores"]["composite"], 2)) == (
            {code},
            composite,
        )
        assert "Exact match would be 1.00, not 0.00" in warning(logs[name], code)


def test_invisible_marks(case, cli):
    log = case("invisible-marks")
    assert log["scores"]["chrf_plus_plus"] == pytest.approx(100)
    assert "<U+200F>Akka <U+200B>miru" in cli("data", "check", "c.tsv").stdout


def test_ter_on_chinese(case):
    assert round(case("ter-unspaced")["scores"]["ter"], 1) == 16.7
