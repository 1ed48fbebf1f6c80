import datetime
import json
import re
import sys

import pyarrow
import pyarrow.parquet
import pytest
import sacrebleu

from mt_eval_harness.corpus import read_corpus, read_outputs
from mt_eval_harness.errors import InputError
from support import shared, warning, write


def pairs(corpus):
    return [(entry.source, *entry.references) for entry in corpus.entries]


def sgml(kind, *docs):
    """Each document is its id, its system and its segments."""
    body = "".join(
        f'<DOC docid="{id_}" sysid={system}>\n'
        + "".join(f"<seg id={n}> {text} </seg>\n" for n, text in enumerate(texts, 1))
        + "</DOC>\n"
        for id_, system, *texts in docs
    )
    return write(f"{kind}.txt", f'<{kind} srclang="en" trglang="fi">\n{body}</{kind}>\n')


def test_sgml_is_matched_by_ids_and_may_hold_several_references_or_systems():
    source = sgml("srcset", ("a", "-", "P&L < 5", "A &amp; B&#33; &copy"), ("b", "-", "Three"))
    references = sgml("refset", ("b", "A", "c"), ("a", "A", "x", "y"), ("b", "B", "d"))
    corpus = read_corpus(source_file=source, reference_files=[references])
    assert pairs(corpus) == [("P&L < 5", "x"), ("A & B! &copy", "y"), ("Three", "c", "d")]
    assert (corpus.source_locale, corpus.target_locale, corpus.entries[2].id) == ("en", "fi", "b:1")
    outputs = sgml("tstset", ("b", "one", "3"), ("a", "one", "1", "2"), ("b", "two", "4"))
    with pytest.raises(InputError, match=r"one, two\. Name one with --condition"):
        read_outputs(outputs, corpus, pytest.fail)
    assert read_outputs(outputs, corpus, pytest.fail, condition="one") == ["1", "2", "3"]
    plain = read_corpus(source_file=write("s", "a\nb\nc\n"))
    notes = []
    assert read_outputs(outputs, plain, notes.append, condition="one") == ["3", "1", "2"]
    assert "matched by their order" in notes[0]
    with pytest.raises(InputError, match="no segment a:1"):
        read_corpus(source_file=source, reference_files=[sgml("refset", ("c", "A", "x", "y", "z"))])


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (
            "<srcset>\n<seg id=1>a\n<seg id=2>b</seg></srcset>",
            "line 2: a <seg> or </seg> is missing",
        ),
        ("<srcset>\n<seg id=1>a</seg>\n", "cut short"),
        ("<srcset>\n<seg id=1>a</seg>\n<seg id=1>b</seg></srcset>", "line 3: .* twice"),
    ],
)
def test_damaged_sgml(text, says):
    with pytest.raises(InputError, match=says):
        read_corpus(source_file=write("s.sgm", text))


def test_real_sgml_scores_as_its_sentences_do(run):
    files = [shared(f"formats/wmt09-{name}.sgm") for name in ("src.fr", "ref.en")]
    log = run("--source-file", files[0], "--reference-file", files[1], "--hypotheses", files[0])
    given, wanted = (re.findall(r"<seg[^>]*>(.*)</seg>", file.read_text("utf-8")) for file in files)
    assert log["scores"]["total"] == 85
    assert log["scores"]["bleu"] == pytest.approx(sacrebleu.corpus_bleu(given, [wanted]).score)


@pytest.mark.slow
def test_real_wmt_xml(run):
    corpus, outputs = shared("formats/wmt-src-ref.xml"), shared("formats/wmt-hyp.xml")
    log = run("--corpus", corpus, "--hypotheses", outputs, "--metrics=bleu")
    assert (log["scores"]["total"], log["scores"]["errors"]) == (1000, 0)
    assert log["corpus"]["target_locale"] == "ha"
    sides = read_corpus(source_file=corpus, reference_files=[corpus])
    assert sides.content_hash() == read_corpus(corpus).content_hash()


def test_wmt_xml_with_several_languages_references_and_systems():
    def doc(language, *parts):
        inner = "".join(
            f'<{tag} lang="{own}" system="{text}"><p><seg id="1">{text}</seg></p></{tag}>'
            for tag, own, text in [
                ("src", "en", "s"),
                *((tag, language, text) for tag, text in parts),
            ]
        )
        return f'<collection><doc id="d">{inner}</doc></collection>'

    finnish = doc("fi", ("ref", "a"), ("ref", "b"), ("hyp", "one"), ("hyp", "two"))
    file = write("all.xml", f"<dataset>{doc('de', ('ref', 'c'))}{finnish}</dataset>")
    with pytest.raises(InputError, match=r"de, fi\. Name one with --target-locale"):
        read_corpus(file)
    corpus = read_corpus(file, target_locale="fi")
    assert (pairs(corpus), corpus.entries[0].extra) == ([("s", "a", "b")], {})
    assert read_outputs(file, corpus, pytest.fail, condition="two") == ["two"]


def flores(code, *texts):
    return [
        {"id": n, "iso_639_3": code, "iso_15924": "Latn", "text": t} for n, t in enumerate(texts)
    ]


def parquet(name, records):
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(records), name)
    return name


def test_flores_in_either_form_is_matched_by_id():
    source = write("eng.jsonl", "\n".join(map(json.dumps, flores("eng", "a", "b"))))
    references = parquet("fin.parquet", flores("fin", "x", "y")[::-1])
    corpus = read_corpus(source_file=source, reference_files=[references])
    assert (pairs(corpus), corpus.target_locale) == ([("a", "x"), ("b", "y")], "fin_Latn")
    assert read_outputs(references, corpus, pytest.fail) == ["x", "y"]
    with pytest.raises(InputError, match="eng, fin"):
        read_corpus(parquet("all.parquet", flores("eng", "a") + flores("fin", "x")))


def test_parquet_as_hugging_face_writes_it(run):
    more = {"seen": datetime.date(2026, 1, 2), "audio": {"bytes": b"\xff"}}
    file = parquet("c.parquet", [{"translation": {"en": "a b", "fi": "x y"}, **more}])
    (entry,) = run("--corpus", file, "--method=copy-source")["entries"]
    assert (entry["source"], entry["references"], entry["extra"]["seen"]) == (
        "a b",
        ["x y"],
        "2026-01-02",
    )


def test_parquet_past_the_limit_damaged_or_without_its_extra(monkeypatch):
    column = pyarrow.DictionaryArray.from_arrays([0] * 3000, ["a" * 90_000])
    pyarrow.parquet.write_table(
        pyarrow.table({"source": column}), "big.parquet", store_schema=False
    )
    with pytest.raises(InputError, match="unpacks to over"):
        read_corpus("big.parquet")
    with pytest.raises(InputError, match="cut short"):
        read_corpus(write("c.parquet", b"PAR1\x15\0\0"))
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"extra `parquet`.*install.*pyarrow"):
        read_corpus("c.parquet")


@pytest.mark.slow
def test_a_range_of_verses_is_left_out_of_a_table_and_of_training_text(run):
    rows = "source\treference\nOne a.\tx y z.\nTwo b.\t<range>\nThree c.\t<range> \nFour d.\tw v.\n"
    log = run("--corpus", write("c.tsv", rows), "--method=copy-source")
    assert [entry["source"] for entry in log["entries"]] == ["Four d."]
    sources = write("train.en", "\n" * 70_000 + "red dog\nblue cat\nold man\n")
    references = write("train.xx", "\n" * 70_000 + "puna kora sini kisa\n<range>\nvana mies\n")
    flags = "--method=learned-lexicon", "--train", sources, "--train-reference-file", references
    log = run("--source-file", write("s.txt", "man\nred cat now\n"), *flags)
    assert not {"puna", "kisa", "<range>"} & set(log["entries"][1]["predicted"].split())


def test_a_range_in_the_outputs_is_scored_with_a_warning_and_in_a_corpus_never(cli, run):
    files = (
        write("s", "One a.\nTwo b.\n"),
        write("r", "x y.\nz w.\n"),
        write("h", "x y.\n<range>\n"),
    )
    log = run("--source-file", files[0], "--reference-file", files[1], "--hypotheses", files[2])
    assert (log["scores"]["exact_match_rate"], "<range>" in warning(log, "special-tokens")) == (
        0.5,
        True,
    )
    flags = "--source-file=s", "--reference-file=h", "--method=copy-source", "--keep-empty"
    assert "Leave out --keep-empty" in cli("run", *flags, code=2).stderr
