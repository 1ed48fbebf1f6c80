"""Files as people really save them give the clean result, or a message with the way out."""

import csv
import datetime
import json
import re
import zipfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from corpus_files import delimited, every_format, po, tmx, workbook, xliff
from mt_eval_harness import limits
from mt_eval_harness.context import open_context, secret
from mt_eval_harness.corpus import Corpus, read_corpus
from mt_eval_harness.errors import InputError
from support import codes, reseal, warning, write, write_corpus

PAIRS = [
    ("Go home, now", "kîwê; sêmâk"),
    ("A big dog", "misi-atim"),
    ("12", "12"),
    ("It snows", "mispon"),
]
HEAD = [("source", "reference")]
TSV = "".join(f"{source}\t{reference}\n" for source, reference in PAIRS)


def pairs(corpus):
    return [(entry.source, *entry.references) for entry in corpus.entries]


def table(head, rows=PAIRS, **options):
    return delimited([*head, *rows], **options)


FORMS = {
    "no header.csv": table([]),
    "no header, semicolons.csv": table([], delimiter=";"),
    "tabs.csv": TSV,
    "commas.txt": table(HEAD),
    "sep line.csv": "sep=;\n" + table(HEAD, delimiter=";"),
    "all quoted.tsv": table(HEAD, delimiter="\t", quoting=csv.QUOTE_ALL),
    "old mac.csv": table(HEAD, lineterminator="\r"),
    "bom.csv": table(HEAD).encode("utf-8-sig"),
    "big-endian.tsv": ("\ufeff" + TSV).encode("utf-16-be"),
    "blank rows.csv": table([(), *HEAD, ("", ""), (" ",)]) + ",\n\n",
    "title.csv": table([("My corpus, 2026", ""), ("Made by", "us"), (), *HEAD]),
    "title and no header.tsv": "My corpus\n\n" + TSV,
    "upper case.CSV": table([(" SOURCE ", "Reference")]),
    "other words.csv": table([("Source text", "Translation")]),
    "input output.csv": table([("input", "output")]),
    "languages.tsv": "English\tPlains Cree\n" + TSV,
    "codes.tsv": "en\tcrk\n" + TSV,
    "code suffixes.tsv": "en_text\tcrk_text\n" + TSV,
    "own names.tsv": "Español\tNáhuatl\n" + TSV,
    "reordered.csv": table([("Notes", "Reference", "Source")], [("x", t, s) for s, t in PAIRS]),
    "provenance.csv": table([("English", "Cree", "Source")], [(*p, "a book") for p in PAIRS]),
    "code-like names.csv": table(
        [("Key", "English", "Translation", "Tag")], [(n, *p, "x") for n, p in enumerate(PAIRS)]
    ),
    "languages in brackets.tsv": "Source (English)\tTarget (Cree)\n" + TSV,
    "text in.tsv": "Text in English\tText in Cree\n" + TSV,
    "title of two cells.tsv": "Title:\tOur lessons\nEnglish\tCree\n" + TSV,
    "empty columns.csv": table([("", *HEAD[0], "")], [("", *p, "") for p in PAIRS]),
    "numbered.csv": table([], [(n, *p) for n, p in enumerate(PAIRS)]),
    "joined.csv": table(HEAD, PAIRS[:2]) + "\ufeff" + table(HEAD, PAIRS[2:]),
    "lists.json": json.dumps(PAIRS),
    "lines.json": "\n".join(json.dumps({"Source": s, "Target": t}) for s, t in PAIRS),
    "hub.jsonl": "\n".join(json.dumps({"translation": {"en": s, "crk": t}}) for s, t in PAIRS),
    "bom.po": po(PAIRS).encode("utf-8-sig"),
    "latin.po": po(PAIRS)
    .replace("Language: crk", "Content-Type: text/plain; charset=ISO-8859-1")
    .encode("latin-1"),
    "wide.tmx": tmx(PAIRS).encode("utf-16"),
    "carpeta ñ/[dé v].tsv": TSV,
}


@pytest.mark.parametrize("name", FORMS)
def test_each_form_gives_the_clean_corpus(name):
    corpus = read_corpus(write(name, FORMS[name]))
    assert pairs(corpus) == PAIRS
    assert [entry.id for entry in corpus.entries] == [0, 1, 2, 3]


@pytest.mark.slow
def test_every_format_has_one_fingerprint(run):
    flags = "--method=copy-source", "--source-locale=en", "--target-locale=crk", "--metrics=chrf"
    assert (
        len({run("--corpus", file, *flags)["fingerprint"]["hash"] for file in every_format(PAIRS)})
        == 1
    )


LETTERS = st.characters(exclude_categories=["Cs", "Cc", "Cn", "Co"], exclude_characters="\ufeff")
TEXT = st.one_of(st.text(LETTERS, max_size=12), st.text('ab ,;"\n\t\\<&=#\u2028\x85', max_size=12))
SENTENCE = TEXT.map(str.strip).filter(lambda text: text and not re.match("#[A-Z]", text))


@pytest.mark.slow
@settings(
    suppress_health_check=[HealthCheck.function_scoped_fixture],
    max_examples=40,
    phases=[Phase.generate],
)
@given(st.lists(st.tuples(SENTENCE, SENTENCE), min_size=1, max_size=5))
def test_random_corpora_come_back_unchanged_from_every_format(written):
    for file in every_format(written):
        assert pairs(read_corpus(file, normalize=False)) == written, file
    lines = [
        tuple(" ".join(text.split("\n")).replace("\t", " ") for text in pair) for pair in written
    ]
    source, reference = (
        write(f"{n}.txt", "\r\n".join(side)) for n, side in enumerate(zip(*lines, strict=True))
    )
    assert (
        pairs(read_corpus(source_file=source, reference_files=[reference], normalize=False))
        == lines
    )


@pytest.mark.parametrize(
    ("name", "content", "says", "settled_by"),
    [
        ("c.csv", table(HEAD).encode("cp1252"), "--encoding cp1252", {"encoding": "cp1252"}),
        ("c.tsv", "English\tnêhiyawêwin\n" + TSV, "--header", {"header": True}),
        (
            "c.csv",
            table([], [(*p, "x") for p in PAIRS]),
            "--source-field",
            {"source_field": "1", "target_field": "2"},
        ),
        (
            "c.csv",
            table([("en", "fr", "crk")], [(s, s + " fr", t) for s, t in PAIRS]),
            "--target-field",
            {"source_locale": "en", "target_locale": "crk"},
        ),
        (
            "c.csv",
            table([("English", "Translation", "Source")], [(*p, p[1] + " book") for p in PAIRS]),
            "two ways",
            {"source_field": "English"},
        ),
        (
            "c.json",
            [{"source": s, "mine": t} for s, t in PAIRS],
            "--target-field",
            {"target_field": "mine"},
        ),
        (
            "c.tmx",
            tmx(PAIRS).replace("</tu>", '<tuv xml:lang="fr"><seg>x</seg></tuv></tu>'),
            "--target-locale",
            {"target_locale": "crk"},
        ),
    ],
)
def test_what_is_ambiguous_names_the_flag_that_settles_it(name, content, says, settled_by):
    with pytest.raises(InputError, match=says):
        read_corpus(write(name, content))
    assert pairs(read_corpus(name, **settled_by)) == PAIRS


def test_an_ambiguous_delimiter():
    with pytest.raises(InputError, match="--delimiter"):
        read_corpus(write("c.csv", "yes, sir;êha\nno, sir;namôya\n"))
    assert pairs(read_corpus("c.csv", delimiter="semicolon"))[0] == ("yes, sir", "êha")


def test_language_headers_give_the_locales_and_follow_them():
    corpus = read_corpus(write("c.tsv", "English\tYoruba\n" + TSV))
    assert (corpus.source_locale, corpus.target_locale) == ("eng", "yor")
    assert pairs(read_corpus("c.tsv", target_locale="en"))[0] == PAIRS[0][::-1]


def test_a_first_row_that_may_be_a_header_is_never_taken_in_silence():
    body = "We walk to the lake.\tx y z.\n" * 3
    assert "--header" in read_corpus(write("c.tsv", "Left\tRight\n" + body)).notes[0]
    assert read_corpus(write("c.tsv", "one\tuno\ndog\tperro\nday\tdía\n")).notes == ()


def test_several_reference_columns_and_quoted_line_breaks():
    rows = [("a\nb", 'say "x"', ""), ("c", "y", "z")]
    for name, delimiter in (("c.csv", ","), ("c.tsv", "\t")):
        text = table([("source", "Reference 1", "reference_2")], rows, delimiter=delimiter)
        assert pairs(read_corpus(write(name, text))) == [rows[0][:2], rows[1]]


@pytest.mark.parametrize(
    "text", ['"Go home\tx\nnow\ty\nplease"\tz\n', '"Hello"\t"x"\nb\ty\nc\tz\n']
)
def test_quotes_in_plain_tsv_are_text(text):
    assert pairs(read_corpus(write("c.tsv", text))) == [
        tuple(line.split("\t")) for line in text.splitlines()
    ]


def test_a_second_header_and_a_spreadsheets_errors_are_not_entries():
    corpus = read_corpus(
        write("c.csv", table([("English", "Cree"), *HEAD], [*PAIRS, ("a", "#N/A")]))
    )
    assert pairs(corpus) == [*PAIRS, ("a",)]
    assert "second header" in corpus.notes[0]


def test_workbooks():
    rows = [("Our sentences",), (), ("ID", "Source", "Reference"), (1.0, 12, 2.5), (2, "a", "#N/A")]
    corpus = read_corpus(
        workbook("c.xlsx", [("Read me first",)], [*rows, (3, datetime.date(2026, 1, 2), "x")])
    )
    assert [(e.id, e.source, e.references) for e in corpus.entries[:2]] == [
        (1, "12", ("2.5",)),
        (2, "a", ()),
    ]
    assert "B6" in " ".join(corpus.notes)
    with pytest.raises(InputError, match="--sheet"):
        read_corpus(workbook("c.xlsx", HEAD + PAIRS[:1], HEAD + PAIRS))
    assert pairs(read_corpus("c.xlsx", sheet="Sheet1")) == PAIRS


def test_localisation_files_leave_out_what_is_not_a_finished_translation():
    extra = '#, fuzzy\nmsgid "a"\nmsgstr "b"\n\n#~ msgid "c"\n#~ msgstr "d"\n\n'
    extra += 'msgid "dog"\nmsgid_plural "dogs"\nmsgstr[0] "atim"\nmsgstr[1] "atimwak"\n'
    corpus = read_corpus(write("c.po", po(PAIRS) + extra))
    assert pairs(corpus) == [*PAIRS, ("dog", "atim"), ("dogs", "atimwak")]
    assert (corpus.target_locale, "fuzzy" in corpus.notes[0]) == ("crk", True)
    inline = xliff([("Hi @ you", "x"), ("b", "b")], "1.2").replace(
        "@", '<x equiv-text="{name}"/><g>!</g>'
    )
    text = inline.replace("<target>b", '<target state="needs-translation">b')
    assert pairs(read_corpus(write("c.xlf", text))) == [("Hi {name}! you", "x")]


BOMB = '<!DOCTYPE tmx [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><tmx>&b;</tmx>'


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("c.csv", 'source,reference\na,b\n"open,c\nd,e\n', "line 3"),
        ("c.csv", "source,reference\na,b\nyes, sir,êha\n", "line 3"),
        ("c.csv", "source,reference\n", "no entries"),
        ("c.txt", "one sentence\nanother one\n", "--source-file"),
        ("c.xlsx", "not a workbook", "workbook"),
        ("c.xls", "old", "save it as xlsx"),
        ("c.po", 'msgid "a"\nmsgstr "cut', "line 2"),
        ("c.tmx", "<tmx><body>", "not valid XML"),
        ("c.tmx", BOMB, "entities"),
        ("c.xlf", "<xliff>" + "<g>" * 100 + "</g>" * 100 + "</xliff>", "nested"),
        (
            "c.json",
            '[{"source": "a", "reference": "b", "x": ' + "[" * 100 + "]" * 100 + "}]",
            "nested",
        ),
        ("c.json", "[" * 100_000, "nested"),
        ("c.tsv", "a b\t" + "x" * 100_001, "100,000 characters"),
        ("c.csv", "source,reference\na," + "x" * 200_000, "100,000 characters"),
        ("c.tsv", "aa\tbb\n" * 500_200, "500,000 entries"),
    ],
    ids=lambda value: value[:20],
)
def test_what_is_broken_or_past_a_limit_is_refused(name, content, says):
    with pytest.raises(InputError, match=says) as refusal:
        read_corpus(write(name, content))
    assert name in str(refusal.value)


def test_huge_files_are_refused_unread():
    with Path("c.tsv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    with zipfile.ZipFile("c.xlsx", "w") as packed:
        packed.writestr("xl/sharedStrings.xml", "")
        packed.infolist()[0].file_size = limits.FILE_BYTES + 1  # as its table of contents says
    for name in ("c.tsv", "c.xlsx"):
        with pytest.raises(InputError, match=r"limit of \d+ MiB"):
            read_corpus(name)


WORDS = [("dog", "atim"), ("cat", "minôs"), ("sun", "pîsim"), ("snow", "kôna"), ("fish", "kinosêw")]


def dictionary(file, **settings):
    terms = open_context(Corpus(id="", entries=()), dictionary=file, **settings).dictionary()
    return [(term.source, *term.targets) for term in terms]


@pytest.mark.parametrize("position", range(6))
@pytest.mark.parametrize("row", [("source", "target"), ("Input", "Output"), ("English", "Cree")])
@pytest.mark.parametrize("name", ["c.tsv", "c.xlsx"])
def test_no_header_means_that_every_row_is_an_entry(name, row, position):
    rows = [*WORDS[:position], row, *WORDS[position:]]
    file = workbook(name, rows) if "xlsx" in name else write(name, table([], rows, delimiter="\t"))
    corpus = read_corpus(file, header=False)
    assert (pairs(corpus), corpus.notes) == (rows, ())
    # The flag describes the corpus, so another file keeps a header in its first row.
    assert dictionary(file, header=False) == (rows if position else WORDS)


@pytest.mark.parametrize("position", range(1, 6))
@pytest.mark.parametrize("row", [("Input", "Output"), ("word", "translation")])
def test_a_word_list_loses_nothing_to_an_entry_that_reads_like_a_header(row, position):
    rows = [*WORDS[:position], row, *WORDS[position:]]
    assert pairs(read_corpus(write("c.csv", table([], rows)))) == dictionary("c.csv") == rows


@pytest.mark.parametrize(
    ("head", "rows"),
    [
        ([("Author", "Ana"), ("English", "Cree")], WORDS),
        ([("Our words",), ("Version", "2"), ("Word", "Translation")], WORDS),
        ([("Version", "2"), ("Title:", "Words"), ("Word", "Translation")], WORDS),
    ],
)
def test_titles_of_two_cells_are_skipped_on_any_sign_of_them(head, rows):
    assert pairs(read_corpus(write("c.csv", table(head, rows)))) == rows


SYLLABICS = [("ᐊᑎᒼ", "ᒥᓅᐢ"), ("ᐲᓯᒼ", "ᑰᓇ")]


@pytest.mark.parametrize("rows", [PAIRS, SYLLABICS])
def test_utf_16_needs_a_mark_or_its_name(rows):
    text = table([], rows, delimiter="\t")
    for order in ("utf-16-le", "utf-16-be"):
        with pytest.raises(InputError, match=r"c\.tsv.*UTF-16.*--encoding utf-16-le"):
            read_corpus(write("c.tsv", text.encode(order)))
        assert pairs(read_corpus("c.tsv", encoding=order)) == rows
        marked = write("c.tsv", f"\ufeff{text}".encode(order))
        assert pairs(read_corpus(marked)) == pairs(read_corpus(marked, encoding="cp1252")) == rows
    assert pairs(read_corpus(write("c.tsv", text), encoding="utf-16-le")) == rows


@pytest.mark.parametrize(
    ("encoding", "word"), [("cp1252", "é"), ("iso2022_jp", "犬"), ("koi8-r", "ж")]
)
def test_a_named_encoding_is_used_and_spares_files_in_utf_8(encoding, word):
    for data in (f"dog\t{word}\n".encode(encoding), f"dog\t{word}\n".encode()):
        assert pairs(read_corpus(write("c.tsv", data), encoding=encoding)) == [("dog", word)]


@pytest.mark.parametrize("name", ["nonsense", "hex", "utf-9"])
def test_an_unknown_encoding_is_an_error(cli, name):
    flags = "--corpus", write("c.tsv", TSV), "--method=copy-source", "--encoding", name
    assert f"No encoding is called '{name}'" in cli("run", *flags, code=2).stderr


def test_a_log_that_names_an_unknown_encoding_is_still_used(cli, run):
    log = run("--corpus", write("c.tsv", TSV), "--method=copy-source")
    path = reseal(log | {"config": log["config"] | {"encoding": "nonsense"}})
    cli("test", path)
    assert cli("translate", "--report", path, input="Hi").stdout == "Hi\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["", "MY_KEY=é1\r\n"])
def test_dotenv_is_found_above_and_read_as_powershell_writes_it(monkeypatch, encoding, text):
    write(".env", text.encode(encoding))
    monkeypatch.chdir(Path(write("below/file", "")).parent)
    assert secret("MY_KEY") == ("é1" if text else None)


def test_dictionaries_are_read_by_the_same_layer():
    terms = [("dog", "atim; atimosis"), ("big dog", "misatim")]
    files = [
        *every_format(terms),
        write("d.json", dict(terms)),
        write("d.tsv", "dog\tatim|atimosis\tN\nbig dog\tmisatim"),
    ]
    for file in files:
        found = open_context(Corpus(id="", entries=()), dictionary=file).dictionary()
        assert [(t.source, t.targets) for t in found] == [
            ("dog", ("atim", "atimosis")),
            ("big dog", ("misatim",)),
        ], file


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("o.txt", "\r\n".join(t for _, t in PAIRS).encode("utf-16") + "\n\n\n".encode("utf-16-le")),
        ("o.txt", "".join(f"{n}\t{t}\n" for n, (_, t) in enumerate(PAIRS))),
        ("o.tsv", TSV),
        (
            "o.csv",
            table(
                [("ID", "Reference", "MT")], [(n, "x", t) for n, (_, t) in enumerate(PAIRS)][::-1]
            ),
        ),
        ("o.json", [t for _, t in PAIRS]),
        ("o.json", {n: t for n, (_, t) in enumerate(PAIRS)}),
        ("o.po", po(PAIRS)),
    ],
)
def test_outputs_are_read_by_the_same_layer(run, name, content):
    log = run(
        "--corpus",
        write("c.tsv", TSV),
        "--hypotheses",
        write(name, content),
        "--metrics=exact_match_rate",
    )
    assert log["scores"]["exact_match_rate"] == 1


def test_a_column_of_references_is_never_scored_as_the_outputs(run):
    outputs = write("o.csv", table([("nob", "target", "gpt4")], [(*pair, "zzz") for pair in PAIRS]))
    assert (
        run("--corpus", write("c.tsv", TSV), "--hypotheses", outputs)["scores"]["exact_match_rate"]
        == 0
    )


def test_a_dictionarys_numbers_and_parts_of_speech_are_not_its_terms():
    def terms(file):
        found = open_context(Corpus(id="", entries=()), dictionary=file).dictionary()
        return [(term.source, term.targets) for term in found]

    rows = [(n, source, target, "N") for n, (source, target) in enumerate(PAIRS[1:])]
    assert ("A big dog", ("misi-atim",)) in terms(write("d.csv", table([], rows)))
    assert terms(write("d.json", {"data": ["x"], "A big dog": "misi-atim"}))[1][0] == "A big dog"
    with pytest.raises(InputError, match="--source-field"):
        terms(write("d.csv", table([], [(source, "N", target) for source, target in PAIRS[1:]])))


def test_training_text_in_the_other_direction_is_refused(cli):
    train = write_corpus(["b"], ["a"], "t.json", source_language="crk", target_language="en")
    flags = (
        "--corpus",
        write("c.tsv", "en\tcrk\n" + TSV),
        "--train",
        train,
        "--method=learned-lexicon",
    )
    assert "other way round" in cli("run", *flags, code=2).stderr


def test_outputs_for_other_sources_are_refused(cli):
    flags = "--corpus", write("c.tsv", TSV), "--hypotheses", write("o.csv", table([], PAIRS[::-1]))
    assert "its source is not" in cli("run", *flags, code=2).stderr


def test_patterns_are_expanded_where_the_shell_leaves_them(cli):
    for name in ("a.out", "b.out"):
        write(name, "x\n" * 4)
    write("c.tsv", TSV)
    assert (
        len(cli("run", "--corpus=c*.tsv", "--hypotheses=*.out", "--json").stdout.splitlines()) == 2
    )


@pytest.mark.parametrize(
    "flags",
    [
        lambda: ("--source-file", write("s.txt", "a b\nc d\n")),
        lambda: (
            "--corpus",
            write(
                "s.json", [{"id": 5, "source": "a b", "domain": "x"}, {"id": 6, "source": "c d"}]
            ),
        ),
        lambda: ("--corpus", write("s.csv", "Source\na b\nc d\n")),
        lambda: ("--corpus", write_corpus(["", None], ["a b", "c d"])),
    ],
)
def test_a_source_only_corpus_is_translated_and_unscored(run, cli, flags):
    log = run(*flags(), "--method=copy-source")
    assert [entry["predicted"] for entry in log["entries"]] == ["a b", "c d"]
    assert (log["scores"]["composite"], log["scores"]["chrf"], codes(log)) == (
        None,
        None,
        {"unscored"},
    )
    assert "no references" in warning(log, "unscored")
    assert "unscored" in cli("test", log["log_path"]).stdout
