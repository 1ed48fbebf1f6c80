"""Files that could be misread in silence give the right entries, or are refused by name."""

import bz2
import gzip
import json
import lzma
import random
from pathlib import Path

import pytest

from corpus_files import delimited, every_format
from mt_eval_harness import limits
from mt_eval_harness.corpus import read_corpus, read_outputs
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_text
from support import sentences, write

PAIRS = [
    ("The river is cold.", "Akka miru sela."),
    ("My sister mends nets.", "Nesi pavu korat."),
    ("We saw three herons.", "Me kolo harkat."),
    ("Bring the basket down.", "Tuo kopa venel."),
]
SOURCES, TARGETS = (list(side) for side in zip(*PAIRS, strict=True))
CYRILLIC = ["Акка миру села.", "Неси паву корат.", "Ме коло харкат.", "Туо копа венел."]
OTHER = ["Il fait froid ici.", "Elle répare tout.", "Nous avons vu ça.", "Apporte le panier."]
GLOSSES = ["river-SG be.cold", "sister mend-PRS", "1PL see-PST heron", "bring.IMP basket"]
CITED = [f"fieldnotes[{n}]" for n in range(4)]
LABEL = ["notes of Ana"] * 2 + ["notes of Eli"] * 2
NUMBERS = ["7", "8", "9", "10"]


def pairs(corpus):
    return [(entry.source, *entry.references) for entry in corpus.entries]


def lines(texts):
    return "".join(f"{text}\n" for text in texts)


def columns(named):
    return write("c.csv", delimited([list(named), *zip(*named.values(), strict=True)]))


@pytest.mark.parametrize(
    ("named", "settings"),
    [
        ({"src": SOURCES, "trg": TARGETS, "sl": ["en"] * 4, "tl": ["fi"] * 4}, {}),
        ({"id": NUMBERS, "sentence_eng_Latn": SOURCES, "sentence_taq_Latn": TARGETS}, {}),
        ({"doc_id": OTHER, "en": SOURCES, "raw_line": OTHER, "fi": TARGETS}, {}),
        (
            {"English": SOURCES, "Finnish": TARGETS, "Source": OTHER, "Reference": CYRILLIC},
            {"source_locale": "en", "target_locale": "fi"},
        ),
        ({"en": SOURCES, "Alt": [""] * 4, "Translation": TARGETS}, {}),
        (
            {"en": SOURCES, "fr": OTHER, "id": TARGETS},
            {"source_locale": "en", "target_locale": "id"},
        ),
        (
            {"no": SOURCES, "de": OTHER, "mt": TARGETS},
            {"source_locale": "no", "target_locale": "mt"},
        ),
        ({"src": SOURCES, "ref": TARGETS, "mt": OTHER}, {"target_locale": "mt"}),
        ({"Nêhiyawêwin": TARGETS, "English": SOURCES}, {"source_locale": "en", "header": True}),
        ({"Cree": TARGETS, "English": SOURCES}, {"target_locale": "crk"}),
        ({"Source": OTHER, "English": SOURCES, "Translation": TARGETS}, {"source_locale": "en"}),
        ({"Source (Finnish)": TARGETS, "Reference (English)": SOURCES}, {"source_locale": "en"}),
        ({"en": SOURCES, "pt_PT": OTHER, "pt_BR": TARGETS}, {"target_locale": "pt-BR"}),
        ({"en": SOURCES, "crk_sro": TARGETS}, {}),
    ],
    ids=lambda value: ",".join(value),
)
def test_the_right_columns_are_read(named, settings):
    assert pairs(read_corpus(columns(named), **settings)) == PAIRS


@pytest.mark.parametrize(
    ("named", "settings"),
    [
        (
            {"source": ["en"] * 4, "target": ["fi"] * 4, "src text": SOURCES, "tgt text": TARGETS},
            {},
        ),
        ({"Source": CITED, "Text": SOURCES, "Gloss": GLOSSES, "Translation": TARGETS}, {}),
        ({"Source": LABEL, "English": SOURCES, "Reference": TARGETS}, {}),
        ({"Reference": CITED, "Source": SOURCES, "Target": TARGETS}, {}),
        ({"English": SOURCES, "Finnish": TARGETS, "Source": CITED, "Reference": CITED}, {}),
        ({"English": SOURCES, "Cree": TARGETS, "Cree (audio)": [f"{n}.wav" for n in NUMBERS]}, {}),
        ({"en": SOURCES, "id": TARGETS}, {}),
        (
            {"en": SOURCES, "Serbian 1": CYRILLIC, "Serbian 2": TARGETS},
            {"target_locale": "sr-Latn"},
        ),
        ({"Sentence": SOURCES, "Translation": TARGETS, "Source": LABEL}, {}),
        ({"Source": CITED, "Utterance": SOURCES, "Translation": TARGETS}, {}),
        ({"Source": LABEL, "Utterance": SOURCES, "Reference": TARGETS}, {}),
        ({"Source": CITED, "Line": SOURCES, "Gloss": GLOSSES, "Free": TARGETS}, {}),
        ({"Text": SOURCES, "Gloss": OTHER, "Free translation": TARGETS}, {}),
        ({"eng_Latn": SOURCES, "srp_Cyrl": CYRILLIC, "srp_Latn": TARGETS}, {}),
        ({"en": SOURCES, "Serbian (a)": CYRILLIC, "Serbian (b)": TARGETS}, {"target_locale": "sr"}),
        ({"source": SOURCES, "reference 1": CYRILLIC, "reference 2": TARGETS}, {}),
        ({"en": SOURCES, "fr": OTHER, "Ours": TARGETS}, {"target_locale": "crk"}),
    ],
    ids=lambda value: ",".join(value),
)
def test_columns_in_doubt_are_refused_with_the_flags(named, settings):
    with pytest.raises(InputError, match="--source-field and --target-field"):
        read_corpus(columns(named), **settings)
    fields = {name for name in named if named[name] in (SOURCES, TARGETS)}
    source, target = (name for name in named if name in fields)
    assert pairs(read_corpus("c.csv", source_field=source, target_field=target)) == PAIRS


def test_glosses_are_no_references_but_a_word_list_has_them():
    with pytest.raises(InputError, match="--target-field"):
        read_corpus(columns({"Sentence": SOURCES, "Gloss": GLOSSES}))
    words = {"Word": ["akka", "nesi", "kopa"], "Gloss": ["river", "half-sister", "basket"]}
    assert pairs(read_corpus(columns(words)))[1] == ("nesi", "half-sister")


def test_a_choice_on_weak_evidence_is_reported():
    doubtful = {"Source": OTHER, "Vernacular": SOURCES, "Translation": TARGETS}
    assert "and not Vernacular" in read_corpus(columns(doubtful)).notes[0]
    merged = {"Source": SOURCES, "Translation": TARGETS, "Translation (literal)": OTHER}
    assert "Translation, Translation (literal) as" in read_corpus(columns(merged)).notes[0]


def test_a_field_inside_a_record_is_named_by_its_path():
    file = write("c.json", [{"src_text": s, "refs": {"A": {"ref": t}}} for s, t in PAIRS])
    with pytest.raises(InputError, match=r"--target-field refs\.NAME"):
        read_corpus(file)
    corpus = read_corpus(file, target_field="refs.A.ref")
    assert (pairs(corpus), corpus.entries[0].extra) == (PAIRS, {})


def test_tatoeba_repeats_a_sentence_for_each_of_its_translations():
    rows = [(1, *PAIRS[0][:1], 9, PAIRS[0][1]), (1, PAIRS[0][0], 8, "Akka."), (2, "Go.", 7, "Tuo.")]
    corpus = read_corpus(write("c.tsv", delimited(rows, "\t")))
    assert pairs(corpus) == [PAIRS[0], (PAIRS[0][0], "Akka."), ("Go.", "Tuo.")]


NOT_LINES = {
    "JSON": lines(json.dumps({"text": text}) for text in TARGETS),
    "Python values": lines(str({"translation_text": text}) for text in TARGETS),
    "markup": lines(f'<seg id="{n}">{text}</seg>' for n, text in enumerate(TARGETS)),
    "markup, which": lines(f"<p>{text}</p>" for text in TARGETS),
    "an XML file": lines(["<text>", *(f"<s>{text}</s>" for text in TARGETS[:2]), "</text>"]),
    r"\|\|\|": lines(f"{source} ||| {target}" for source, target in PAIRS),
    "tabs|which column": lines(f"H-{n}\t-0.3\t{text}" for n, text in enumerate(TARGETS)),
    "tabs|which column|source": lines(["a\tAkka.", "b\tNesi.", "c\tMe.", "d"]),
    "fairseq": "S-0\tThe river\nH-0\t-0.3\t▁Akka\nD-0\t-0.3\tAkka\nP-0\t-0.1\n",
    "subtitles": "1\n00:00:01,000 --> 00:00:02,000\nAkka miru.\n\n",
    "USFM": "\\id MRK\n\\c 1\n\\v 1 Akka miru.\n\\v 2 Nesi pavu.\n",
    "ELAN": '<?xml version="1.0"?>\n<ANNOTATION_DOCUMENT>\n<TIER/>\n</ANNOTATION_DOCUMENT>\n',
    "git lfs pull": "version https://git-lfs.example/spec/v1\noid sha256:00\nsize 9\n\n",
}


@pytest.mark.parametrize("says", NOT_LINES)
def test_what_is_not_plain_sentences_is_never_scored_as_such(says):
    plain, other = write("plain.txt", lines(SOURCES)), write("other.txt", NOT_LINES[says])
    for source, reference in ((plain, other), (other, plain)):
        with pytest.raises(InputError, match=rf"other\.txt.*({says})"):
            read_corpus(source_file=source, reference_files=[reference])
    with pytest.raises(InputError, match=rf"other\.txt.*({says})"):
        read_outputs(other, read_corpus(source_file=plain), pytest.fail)


@pytest.mark.parametrize("name", ["r.txt", "r.pot", "r.doc", "r.sgm", "r.tsv", "r.csv"])
@pytest.mark.parametrize(
    "texts",
    [
        ["<b>Akka</b> miru", "{name} pavu", "[Nesi]", '{"a": 1}'],
        ["Akka\tmiru", "Nesi", "Me", "Tuo"],
        ["Akka\t", "Nesi\t", "Me\t", "Tuo\t"],
    ],
)
def test_sentences_that_only_hold_tags_or_tabs_are_read_under_any_suffix(name, texts):
    files = {
        "source_file": write("s", lines(SOURCES)),
        "reference_files": [write(name, lines(texts))],
    }
    assert [pair[1] for pair in pairs(read_corpus(**files))] == [text.strip() for text in texts]


def test_a_flag_names_the_column_of_a_side():
    source = write("s.tsv", lines(f"{n}\t{text}" for n, text in enumerate(SOURCES)))
    reference = write("r.jsonl", lines(json.dumps({"n": 1, "said": text}) for text in TARGETS))
    files = {"source_file": source, "reference_files": [reference]}
    with pytest.raises(InputError, match=r"r\.jsonl is JSON.*--target-field: n, said"):
        read_corpus(**files, source_field="2")
    assert pairs(read_corpus(**files, source_field="2", target_field="said")) == PAIRS


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_a_stray_cr_ends_no_line_in_any_format(ending):
    rows = [("source", "reference"), *PAIRS]
    texts = {
        "c.tsv": lines("\t".join(row) for row in rows),
        "c.csv": lines(",".join(row) for row in rows),
        "c.jsonl": lines(json.dumps({"source": s, "reference": t}) for s, t in PAIRS),
        "c.po": lines(f'msgid "{s}"\nmsgstr "{t}"\n' for s, t in PAIRS),
    }
    for name, text in texts.items():
        stray = text.replace("\n", ending).replace("The river", "The\rriver")
        assert pairs(read_corpus(write(name, stray))) == PAIRS, name


def test_a_cr_in_a_quoted_cell_is_a_line_break_and_cr_lines_may_end_in_an_lf():
    corpus = read_corpus(write("c.csv", 'source,reference\n"a\rb",c\nd,e\n'))
    assert pairs(corpus) == [("a\nb", "c"), ("d", "e")]
    assert read_text(Path(write("old.txt", "a\rb\rc\n"))) == "a\nb\nc\n"


@pytest.mark.parametrize("bare", ['Me "kolo" harkat.', '"Me kolo harkat.', '"Me," kolo.', '5" net'])
def test_one_bare_quote_leaves_the_other_cells_of_a_tsv_unquoted(bare):
    text = f'source\treference\nOne.\t{bare}\nTwo.\t"Say ""a"" now."\n"Three,\nfour."\tx\n'
    corpus = read_corpus(write("c.tsv", text))
    assert pairs(corpus) == [("One.", bare), ("Two.", 'Say "a" now.'), ("Three,\nfour.", "x")]


@pytest.mark.parametrize(
    ("head", "usual", "spilt"),
    [
        ("source,reference,notes", "a b,c d,", "Yes, sir,êha"),
        ("source,reference,notes", "a b,c d,", "Yes, sir,êha,"),
        ("source,reference,notes", "a b,c d", "Yes,êha, nâpêw"),
        ("source,reference,notes", "a b,c d,", "1,000 nets,êha,"),
        ("source,reference,notes", "a b,c d,", "It costs 1,000 euros.,êha"),
        ("source,reference,", "a b,c d,", "Yes, sir,êha"),
        ("source;reference;notes;by", "a b;c d;;", "Yes; no;êha;;"),
        ("e f,g h,", "a b,c d,", "Yes, sir,êha,"),
    ],
)
def test_a_comma_that_spills_into_an_empty_column_is_caught(head, usual, spilt):
    with pytest.raises(InputError, match=r"c\.csv, line 3: .* in quotes"):
        read_corpus(write("c.csv", lines([head, usual, spilt, usual, usual])))


@pytest.mark.parametrize(
    "text",
    [
        'source,reference,notes\na b,c d,\n"Yes, sir",êha,polite\ne f,g h,\n',
        'source, reference, notes\na b, c d,\n"Yes, sir", êha, polite\ne f, g h,\n',
        'source,reference,notes\na b,c d,\n"Yes, sir",êha,\ne f.,g h., check this\n',
        'source,reference\na b, c d\n"Yes, sir",êha,\ne f,g h\n',
    ],
)
def test_a_rare_note_or_a_space_alone_is_no_spill(text):
    assert pairs(read_corpus(write("c.csv", text)))[1] == ("Yes, sir", "êha")


def test_any_file_may_be_gzipped():
    for file in every_format(PAIRS):
        corpus = read_corpus(write(f"{file}.gz", gzip.compress(file.read_bytes())))
        assert (pairs(corpus), corpus.id) == (PAIRS, file.stem), file
    outputs = write("no suffix", gzip.compress(lines(TARGETS).encode("utf-16")))
    assert read_outputs(outputs, corpus, pytest.fail) == TARGETS


def test_a_gzipped_file_keeps_its_terms(cli):
    entries = [{"source": s, "reference": t} for s, t in PAIRS]
    marked = json.dumps({"entries": entries, "notes": {"sharing": "local-only"}})
    assert read_corpus(write("a.json.gz", gzip.compress(marked.encode()))).sharing == "local-only"
    cli("terms", write("b.json", entries), "--sharing=local-only")
    packed = write("b.json.gz", gzip.compress(Path("b.json").read_bytes()))
    Path("b.json").unlink()
    assert read_corpus(packed).sharing == "local-only"


@pytest.mark.slow
def test_the_limit_is_on_what_a_file_unpacks_to():
    mebibyte = gzip.compress(b"a" * 2**20)
    with pytest.raises(InputError, match=r"c\.tsv\.gz unpacks to over the limit"):
        read_corpus(write("c.tsv.gz", mebibyte * (limits.FILE_BYTES // 2**20 + 1)))
    with pytest.raises(InputError, match="cut short"):
        read_corpus(write("c.tsv.gz", mebibyte[:-20]))


@pytest.mark.parametrize(
    "content",
    [
        lzma.compress(b"a"),
        bz2.compress(b"a"),
        gzip.compress(gzip.compress(b"a", mtime=0), mtime=0),
        b"%PDF-1.4\n1 0 obj\n",
        b"PK\3\4\x14\0\xff",
        b"SQLite format 3\0",
        b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0",
        random.Random(0).randbytes(2000),
        random.Random(0).randbytes(2000).replace(b"\0", b""),
    ],
    ids=range(9),
)
@pytest.mark.parametrize("encoding", [None, "cp1252"])
@pytest.mark.parametrize("role", ["name", "source_file"])
def test_a_binary_file_is_never_read_as_text(content, role, encoding):
    with pytest.raises(InputError, match=r"binary|PDF"):
        read_corpus(**{role: write("file", content)}, encoding=encoding)


def test_a_header_under_rows_that_may_be_entries_takes_a_flag():
    rows = [("Fishing", "Spring"), ("Original", "Translation"), *PAIRS]
    with pytest.raises(InputError, match="--header or --no-header"):
        read_corpus(write("c.csv", delimited(rows)))
    assert pairs(read_corpus("c.csv", header=True)) == PAIRS
    assert pairs(read_corpus("c.csv", header=False)) == rows


def test_elan_is_named_with_how_to_export_a_table():
    with pytest.raises(InputError, match=r"ELAN file.*Export As > Tab-delimited"):
        read_corpus(write("story.eaf", NOT_LINES["ELAN"].encode("utf-16")))


@pytest.mark.parametrize("third", ["Spanish alt", "Alternative"])
def test_a_further_column_of_text_beside_two_languages_is_named(run, third):
    rows = zip(sentences(9, 1), sentences(9, 2), sentences(9, 3), strict=True)
    table = "\n".join(map(";".join, [("English", "Spanish", third), *rows]))
    log = run("--corpus", write("c.csv", table), "--method=copy-source")
    assert any(f"and not {third}" in warning["message"] for warning in log["warnings"])
