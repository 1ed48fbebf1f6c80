"""Reading corpora."""

import json

import pytest

from support import shared, write

PAIRS = [("Go home", "kîwê"), ("A dog", "atim"), ("It snows", "mispon")]
RECORDS = [{"source": source, "reference": reference} for source, reference in PAIRS]
TSV = "".join(f"{source}\t{reference}\n" for source, reference in PAIRS)
JSONL = "".join(json.dumps(record) + "\n" for record in RECORDS)


@pytest.fixture
def read(run):
    return lambda *flags: run(*flags, "--method", "copy-source", "--metrics", "exact_match_rate")


def pairs(log):
    return [(entry["source"], *entry["references"]) for entry in log["entries"]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.json", json.dumps(RECORDS, indent=1)),
        ("c.json", json.dumps({"entries": RECORDS})),
        ("c.jsonl", JSONL),
        ("c.tsv", TSV),
        ("c.tsv", "Source\tReference\n" + TSV),
    ],
)
def test_every_form_gives_the_same_corpus(read, name, text, encoding):
    files = [write(f"{n}.txt", "\n".join(side)) for n, side in enumerate(zip(*PAIRS, strict=True))]
    parallel = read("--source-file", files[0], "--reference-file", files[1])
    log = read("--corpus", write(name, text.replace("\n", "\r\n").encode(encoding)))
    assert pairs(log) == PAIRS
    assert log["fingerprint"] == parallel["fingerprint"]


@pytest.mark.parametrize("key", ["id", "name"])
def test_a_dataset_block_describes_the_corpus(read, key):
    block = {
        key: "mine",
        "version": 2,
        "source_language": "en",
        "target_language": "crk",
        "license": "X",
    }
    about = read("--corpus", write("c.json", {"dataset": block, "entries": RECORDS}))["corpus"]
    keys = "id", "version", "source_locale", "target_locale", "license", "sharing"
    assert [about[k] for k in keys] == ["mine", "2", "en", "crk", "X", "no-training"]


def test_the_other_header_style_and_string_ids(read, cli):
    path = shared("upstream-runs/eng-cym-dev-v1.json")
    log = read("--corpus", path, "--ids", "tatoeba_13248849")
    about = log["corpus"]
    assert (about["id"], about["target_locale"], about["entry_count"]) == (
        "tatoeba-eng-cym-dev",
        "cym",
        47,
    )
    assert [entry["id"] for entry in log["entries"]] == ["tatoeba_13248849"]
    refusal = cli("run", "--corpus", path, "--method", "copy-source", "--ids", "0,1,2", code=2)
    assert "look like tatoeba_13700980" in refusal.stderr


def test_odd_separators_end_no_line_and_a_quote_is_text(read):
    odd = "a\u2028b\x85c\x0cd"
    log = read("--source-file", write("s", f"{odd}\n"), "--reference-file", write("r", "x\n"))
    assert pairs(log) == [(odd, "x")]
    assert pairs(read("--corpus", write("c.tsv", '"' + TSV)))[0] == ('"Go home', "kîwê")


def test_several_reference_files_and_named_fields(read):
    files = [f"--reference-file={write(n, text)}" for n, text in (("r1", "x\ny"), ("r2", "z\n\n"))]
    assert pairs(read("--source-file", write("s", "a\nb"), *files)) == [("a", "x", "z"), ("b", "y")]
    corpus = write("c.json", [{"en": "a", "crk": "x"}])
    assert pairs(read("--corpus", corpus, "--source-field=en", "--target-field=crk")) == [
        ("a", "x")
    ]


@pytest.mark.parametrize(
    ("name", "content", "says"),
    [
        ("c.json", '[{"source": "a",\n "reference": }]', "line 2, column 15"),
        ("c.json", [dict(RECORDS[0], id=1), dict(RECORDS[1], id="1")], "entry 1 and entry 2"),
        ("c.json", [dict(RECORDS[0], id=1), RECORDS[1]], "entry 2"),
        ("c.json", [{"mine": "a", "reference": "b"}], "--source-field"),
        ("c.json", [{"source": "a", "reference": {"b": 1}}], "must be text"),
        ("c.json", [], "no entries"),
        ("c.jsonl", JSONL + "oops\n", "line 4"),
        ("c.tsv", TSV + "a\tb\tc\n", "line 4"),
        ("c.tsv", TSV.encode("cp1252"), "line 1"),
    ],
)
def test_a_bad_file_is_refused_with_its_name_and_the_place(cli, name, content, says):
    message = cli("run", "--corpus", write(name, content), "--method", "copy-source", code=2).stderr
    assert name in message
    assert says in message


def test_parallel_files_of_different_lengths_are_refused(cli):
    flags = "--source-file", write("s", "a\nb\nc\n"), "--reference-file", write("r", "x\ny\n")
    assert "s has 3 lines but r has 2" in cli("run", *flags, "--method=copy-source", code=2).stderr
