"""Dictionaries and corpora from linguists' and translators' tools. The text is model-written."""

import shutil
from pathlib import Path

import pytest

from mt_eval_harness.corpus import read_corpus
from mt_eval_harness.rebuilding import dictionary_terms
from support import ROOT, shared, write, write_corpus

SENSE = (
    '<sense><gloss lang="en"><text>scale</text></gloss>'
    '<reversal><form lang="en"><text>scales, fish</text></form></reversal></sense>'
)


@pytest.fixture
def terms(run):
    def read(path, *flags):
        corpus = write_corpus(["x y"], ["the big fish"], source_language="en")
        log = run(
            "--corpus",
            corpus,
            "--method=copy-source",
            "--with=dictionary-boost",
            "--dictionary",
            path,
            *flags,
        )
        return {term.source: term.targets for term in dictionary_terms(log)}

    return read


def test_a_reversal_is_one_inverted_phrase_and_a_recording_is_no_headword(terms):
    forms = "".join(
        f'<form lang="{tag}"><text>{text}</text></form>'
        for tag, text in (("crk-Zxxx-x-audio", "1.wav"), ("crk-Latn", "pelu"))
    )
    entry = f"<entry><lexical-unit>{forms}</lexical-unit>{SENSE}</entry>"
    lift = write("a.lift", f'<lift version="0.13">{entry}</lift>')
    toolbox = write("a.sfm", "\\lx pelu\n\\ge scale\n\\re scales, fish\n")
    expected = {"scale": ("pelu",), "fish scales": ("pelu",)}
    assert terms(lift, "--target-locale=crk") == terms(toolbox) == expected


@pytest.mark.slow
def test_a_cldf_dictionary_is_the_same_by_any_of_its_names(terms, cli):
    folder = shutil.copytree(shared("formats/daakaka-cldf"), "cldf")
    first, *others = (
        terms(f"{folder}/{name}")
        for name in ("", "cldf-metadata.json", "entries.csv", "senses.csv")
    )
    assert others == [first] * 3
    assert ("mesyu" in first["fish"], len(first) > 2000) == (True, True)


@pytest.mark.parametrize("given", ["d", "d/entries.csv", "d/senses.csv"])
@pytest.mark.parametrize("above", ["", "sep=,\n", "Our dictionary\n\n"])
def test_a_cldf_dictionary_may_have_been_through_a_spreadsheet(terms, given, above):
    write("d/entries.csv", f"{above}id,Language ID,HEADWORD\n1,BPA,moki\n2,bpa,lee\n3,,em\n")
    senses = "ID,Description,Entry ID,Gloss,Target\n1,fish,1,,x\n2,tree,2,,x\n3,house,3,,x\n"
    write("d/senses.csv", above + senses)
    assert terms(given) == {"fish": ("moki",), "tree": ("lee",), "house": ("em",)}


def test_a_cldf_sense_that_has_lost_its_entry_is_named(cli):
    write("d/entries.csv", "ID,Headword\n1,moki\n#NAME?,-ar\n")
    write("d/senses.csv", "ID,Description,Entry_ID\n1,fish,1\n2,our,-ar\n")
    flags = "--method=copy-source", "--with=dictionary-boost", "--dictionary=d"
    said = cli("run", "--corpus", write_corpus(["x y"], ["the big fish"]), *flags).output
    assert "left out 1 sense whose entry is not in entries.csv: line 3" in " ".join(said.split())


def test_a_cldf_dictionary_needs_no_metadata_and_has_the_terms_of_both_tables(terms, cli):
    write("d/entries.csv", "ID,Language_ID,Headword\n1,x,moki\n")
    write("d/senses.csv", "ID,Description,Entry_ID\n1,fish,1\n")
    assert terms("d") == terms("d/senses.csv") == {"fish": ("moki",)}
    cli("terms", "d/senses.csv", "--sharing=local-only")
    flags = "--with=dictionary-boost", "--dictionary=d/entries.csv", "--dry-run"
    assert "local-only" in cli("run", "--corpus=dev.json", *flags, code=2).stderr


def test_a_starred_example_is_no_reference():
    header = "ID,Primary_Text,Translated_Text,Grammaticality_Judgement\n"
    corpus = read_corpus(
        write("examples.csv", header + "1,moki sula,it swims,\n2,sula moki,it swims,*\n")
    )
    assert [entry.references for entry in corpus.entries] == [("moki sula",)]


def test_xliff_has_placeholders_for_its_code_and_no_po_header():
    codes = '<x id="N" equiv-text="{{ a | c }}"/> <ph id="2">a.b()</ph> <x equiv-text="%s"/>'
    unit = '<trans-unit id="{}" {}><source>{}</source><target>b</target></trans-unit>'.format
    units = unit(1, 'restype="x-gettext-domain-header"', "Language: en") + unit(
        2, "", f"sold {codes}"
    )
    corpus = read_corpus(write("a.xlf", f"<xliff><file><body>{units}</body></file></xliff>"))
    assert [entry.source for entry in corpus.entries] == ["sold {N} {2} %s"]


def test_the_second_releases_logs_still_read_these_files_as_they_did(cli):
    folder = shutil.copytree(ROOT / "tests/formats/misread-0.2.0", "old")
    logs = sorted(Path(folder).glob("logs/*.json"))
    assert len(logs) == 2
    for log in logs:
        assert cli("translate", "--report", log, input="the fish").stdout.strip()
