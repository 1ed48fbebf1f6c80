"""`mt-eval learn` on tables, and the memory's file. All the text is model-written."""

import csv
import subprocess
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mt_eval_harness.corpus import read_corpus
from mt_eval_harness.memory import Approval, Contribution, learn
from mt_eval_harness.tables import read_table
from support import MT_EVAL, ROOT, write

FIXES = "source,correction,reviewer,may_train\none,pêyak,Ana,yes\ntwo,nîso,Bo,no\nthree,,Ana,yes\n"


def rows(name="m.csv", *columns):
    table = read_table(name, ["source", "reference"])
    return [
        tuple(row.cells[c].strip() for c in columns or ("source", "reference"))
        for row in table.rows
    ]


@pytest.mark.parametrize("name", ["m.csv", "m.tsv", "m.xlsx"])
def test_it_reports_changes_nothing_twice_and_gives_a_corpus(cli, name):
    said = cli("learn", write("fixes.csv", FIXES), "--memory", name).stdout
    assert "Left 1 with no correction: line 4." in said
    assert "answers 2 sentences, of which 1 may not be trained on" in said
    before = Path(name).read_bytes()
    assert "already in the memory" in cli("learn", "fixes.csv", "--memory", name).stdout
    assert Path(name).read_bytes() == before
    assert rows(name, "approved_by", "not_for_training") == [("Ana", ""), ("Bo", "yes")]
    corpus = read_corpus(name)
    assert [(e.source, *e.references) for e in corpus.entries] == [
        ("one", "pêyak"),
        ("two", "nîso"),
    ]
    assert corpus.sharing == "no-training"


TEXTS = st.text("ab ᐊ\"',;\t\n=-@#_x0", min_size=1, max_size=9).map(lambda text: f"{text}a".strip())


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["csv", "tsv", "xlsx"])
def test_any_text_is_kept_as_it_is_and_is_never_a_formula(suffix):
    @settings(max_examples=25, derandomize=True, deadline=None)
    @given(st.lists(TEXTS, min_size=1, max_size=4))
    def check(texts):
        (path := Path(f"m.{suffix}")).unlink(missing_ok=True)
        own = [Approval(place="", source=f"{t} {n}", text=t) for n, t in enumerate(texts)]
        learn(path, [Contribution(file="", origin="o", by="=x", may_train=True, approvals=own)])
        assert rows(path) == [(a.source, a.text) for a in own]
        if suffix == "xlsx":
            assert all(
                c.data_type != "f" for row in openpyxl.load_workbook(path).active for c in row
            )
        else:
            with path.open(encoding="utf-8", newline="") as file:
                cells = [
                    c for row in csv.reader(file, delimiter=",\t"[suffix == "tsv"]) for c in row
                ]
            assert not any(cell.startswith(("=", "-", "@")) for cell in cells)

    check()


def test_a_persons_edits_and_columns_outlive_learning(cli):
    cli("learn", write("fixes.csv", FIXES), "--memory=m.csv")
    with Path("m.csv").open(encoding="utf-8-sig") as file:
        edited = [[*row, "note"] for row in csv.reader(file)]
    edited[1][1] = "pêyakwâw"
    Path("m.csv").write_bytes("\r\n".join(map(";".join, edited)).encode("cp1252"))
    more = write("more.csv", "source,correction\nfour,nêwo\n")
    assert "--encoding" in cli("learn", more, "--memory=m.csv", code=2).stderr
    cli("learn", "fixes.csv", more, "--memory=m.csv", "--encoding=cp1252")
    assert rows("m.csv", "reference", "note") == [
        ("pêyakwâw", "note"),
        ("nîso", "note"),
        ("nêwo", ""),
    ]


@pytest.mark.slow
def test_an_old_file_undoes_no_later_correction_and_she_may_change_her_mind(cli, method):
    def answer():
        return method.command("--memory=m.csv", input="one").stdout.strip()

    for name, text, expected in ("a", "x", "x"), ("b", "y", "y"), ("a", "x", "y"), ("c", "x", "x"):
        cli("learn", write(f"{name}.csv", f"source,correction\none,{text}\n"), "--memory=m.csv")
        assert answer() == expected
    assert len(rows()) == 3


def test_a_disagreement_is_reported_and_a_later_no_holds(cli):
    cli("learn", write("fixes.csv", FIXES), "--memory=m.csv")
    other = write("other.csv", "source,correction,name\none,pêyakwâw,Cy\n")
    assert "line 2: someone else approved" in cli("learn", other, "--memory=m.csv").stderr
    cli("learn", "fixes.csv", "--memory=m.csv", "--training=no")
    assert rows("m.csv", "not_for_training") == [("yes",), ("yes",), ("",)]


@pytest.mark.parametrize("blank", ["NA", "<NA>", "NaN", "None", "null", "N/A"])
def test_what_r_or_pandas_writes_for_a_blank_is_no_correction(cli, blank):
    cli("learn", write("fixes.csv", FIXES.replace("three,,", f"three,{blank},")), "--memory=m.csv")
    assert rows() == [("one", "pêyak"), ("two", "nîso")]


def test_one_bad_file_stops_them_all(cli):
    bad = write("bad.csv", "source,correction,consent\na,b,perhaps\n")
    said = cli("learn", write("fixes.csv", FIXES), bad, "--memory=m.csv", code=2).stderr
    assert "line 2" in said
    assert not Path("m.csv").exists()


def test_a_blank_consent_is_asked_about_and_a_no_is_never_undone(cli):
    blank = write("b.csv", "source,correction,consent\none,pêyak,\n")
    assert (
        "line 2: the consent to training is blank" in cli("learn", blank, "--memory=m.csv").stderr
    )
    for answer, barred in (None, "not answered"), ("yes", ""), ("no", "yes"), ("yes", "yes"):
        cli("learn", blank, "--memory=m.csv", *([f"--training={answer}"] if answer else []))
        assert rows("m.csv", "not_for_training") == [(barred,)]


def test_a_withdrawal_removes_her_rows_for_good(cli):
    cli("learn", write("fixes.csv", FIXES), "--memory=m.csv")
    assert "Ana, Bo" in cli("learn", "--memory=m.csv", "--withdraw=Anna", code=2).stderr
    cli("learn", "--memory=m.csv", "--withdraw=ana")
    assert "before a withdrawal" in cli("learn", "fixes.csv", "--memory=m.csv").stdout
    assert rows() == [("two", "nîso")]
    cli("learn", "--memory=m.csv", "--withdraw=Bo")
    assert "answers 0 sentences" in cli("learn", "fixes.csv", "--memory=m.csv").stdout


def test_tmx_has_the_newest_rows_that_may_be_trained_on_and_no_uncredited_name(cli):
    later = write("later.csv", "source,correction\none,<pêyak> & co\n")
    languages = "--source-locale=en", "--target-locale=crk"
    cli("learn", write("fixes.csv", FIXES), later, "--memory=m.csv", *languages)
    write("later.csv", "source,correction,name\none,pêyak & co,Ana\n")
    cli("learn", later, "--memory=m.csv", "--tmx=m.tmx")
    corpus = read_corpus("m.tmx")
    assert [(e.source, *e.references) for e in corpus.entries] == [("one", "pêyak & co")]
    assert (corpus.source_locale, corpus.target_locale) == ("en", "crk")
    assert "Ana" not in Path("m.tmx").read_text("utf-8")
    cli("learn", "--memory=m.csv", "--tmx", write("theirs.tmx", "<tmx/>"), code=2)


def test_local_only_corrections_go_only_into_a_private_folder(cli):
    cli("terms", write("fixes.csv", FIXES), "--sharing=local-only")
    cli("learn", "fixes.csv", "--memory=m.csv", code=2)
    assert not Path("m.csv").exists()
    assert "local-only" in cli("learn", "fixes.csv", "--memory=eval/private/m.csv").stdout
    cli("learn", "--memory=eval/private/m.csv", "--tmx=m.tmx", code=2)


@pytest.mark.slow
def test_commands_at_one_time_lose_no_row():
    names = [write(f"{n}.csv", f"source,correction\nsentence {n},text {n}\n") for n in range(5)]
    commands = [[*MT_EVAL, "learn", name, "--memory=m.csv", "--by=a"] for name in names]
    assert [own.wait() for own in list(map(subprocess.Popen, commands))] == [0] * 5
    assert len(rows()) == 5


def test_the_stored_sample_still_answers(cli):
    memory = ROOT / "tests/formats/memory-1/memory.csv"
    flags = "--config", write("c.toml", 'method = "copy-source"'), "--memory", memory
    done = cli("translate", *flags, write("a.md", "I saw a **canoe**."))
    assert done.stdout == "Niwâpahtên **ôsi**."
