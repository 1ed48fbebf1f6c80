"""Dictionaries as people write them."""

import pytest

from corpus_files import delimited
from mt_eval_harness.context import open_context
from mt_eval_harness.corpus import Corpus
from support import codes, warning, write, write_corpus


def terms(*rows):
    file = write("d.csv", delimited([("source", "target"), *rows]))
    found = open_context(Corpus(id="", entries=()), dictionary=file).dictionary()
    return {term.source: term.targets for term in found}


@pytest.mark.parametrize(
    ("cell", "words"),
    [
        ("hat, cap", ["hat", "cap"]),
        ("hat,cap / hood", ["hat", "cap", "hood"]),
        ("bannock; bread", ["bannock", "bread"]),
        ("book (written; printed, bound)", ["book"]),
        ("(black) magician [rare]", ["magician"]),
        ("to eat", ["to eat", "eat"]),
        ("to go (on foot), to walk", ["to go", "go", "to walk", "walk"]),
        ("1. hat 2. cap", ["hat", "cap"]),
        ("帽子，头巾", ["帽子", "头巾"]),
        *(
            (whole, [whole])
            for whole in ("to the left", "1,000", "s/he eats", "1. mai", "Yes, sir.")
        ),
        (
            "a large bird that cannot fly, found inland",
            ["a large bird that cannot fly, found inland"],
        ),
    ],
)
def test_a_cell_gives_the_words_that_can_stand_in_a_sentence_on_either_side(cell, words):
    assert terms((cell, "x")) == dict.fromkeys(words, ("x",))
    assert terms(("x", cell)) == {"x": tuple(words)}


def test_such_terms_are_found_and_counted(run, cli):
    sources = ["My caps are red.", "We eat bread.", "Nothing here."]
    corpus = write_corpus(["Mi gorra es roja.", "Vamos a comer pan.", "Nada."], sources)
    rows = [
        ("hat, caps", "sombrero, gorra (de tela)"),
        ("to eat", "comer"),
        ("bannock; bread", "pan"),
    ]
    flags = "--corpus", corpus, "--dictionary", write("d.tsv", delimited(rows, "\t"))
    flags += "--hypotheses", write("h.txt", "Mi gorra.\nComer.\nNada.\n")
    log = run(*flags)
    assert log["scores"]["terminology_adherence"] == pytest.approx(2 / 3)
    assert "dictionary-coverage" not in codes(log)
    assert "has a headword for 2 of 3 sources" in cli("run", *flags).stdout


@pytest.mark.parametrize(
    ("source", "rows", "says"),
    [
        ("The river is cold.", "lake\tlago\nsnow\tnieve", "in any of the 1 source. Check"),
        ("The river is cold, no?", "río\triver\nfrío\tcold\nestá\tis\nno\tnot", "looks reversed"),
        ("The rivers are cold.", "river\trío\nlake\tlago", None),
        ("We met at the town hall.", "town hall\tayuntamiento\nlake\tlago", None),
        ("今天河水很冷。", "河水\trío\n湖\tlago", None),
    ],
)
def test_a_dictionary_that_does_not_fit_is_reported_before_the_run(cli, run, source, rows, says):
    flags = "--corpus", write_corpus(["x y"], [source]), "--dictionary", write("d.tsv", rows)
    flags += "--method=copy-source", "--with=dictionary-boost"
    log = run(*flags)
    if says:
        assert says in warning(log, "dictionary-coverage")
        assert says in cli("run", *flags, "--dry-run").stderr
    else:
        assert "dictionary-coverage" not in codes(log)
