"""From text to words, lemmas and tags."""

import gzip
import unicodedata

import pytest

from mt_eval_fst_gate.tags import parse
from support import analyser_of, shared, write, write_corpus


@pytest.mark.parametrize(
    ("text", "lemma", "tags", "strict"),
    [
        ("<s_sg3>taol<n><abs>", "taol", "s_sg3 n abs", True),
        ("giella<n><cmp>+ráđđi<n><sg>", "giella#ráđđi", "n cmp n sg", True),
        ("viessu<n><err_orth_mt>", "viessu", "n err_orth_mt", False),
        ("PV/e+PV/ki+atoskêw+V+AI", "atoskêw", "PV/e PV/ki V AI", True),
        ("IC+RdplW+nipâw+V+Err/Orth", "nipâw", "IC RdplW V Err/Orth", False),
        ("giella+N+Cmp#ráđđi+N", "giella#ráđđi", "N Cmp N", True),
        ("Oslo+N+Prop", "Oslo", "N Prop", True),
        ("error+N", "error", "N", True),
        ("blick+Guess+N", "blick", "Guess N", False),
    ],
)
def test_both_tag_styles(text, lemma, tags, strict):
    found = parse(text)
    assert (found.lemma, " ".join(found.tags), found.strict) == (lemma, tags, strict)


def test_capitals_hyphens_apostrophes_and_numbers(att, analyser):
    text = "«Kata», KATAN ko‑mira; ta’u 'ka'. OSLO oslo NRK:s 12 kata-kata"
    [words] = analyser(att()).analyse([text])
    assert all(text[word.start : word.end] == word.text for word in words)
    accepted = ["Kata", "KATAN", "ko‑mira", "ta’u", "ka'", "OSLO", "NRK:s", "12"]
    assert [word.text for word in words if word.accepted] == accepted
    assert [word.text for word in words if not word.accepted] == ["oslo", "kata-kata"]


def test_each_spelling_is_looked_up_once(att, analyser, monkeypatch):
    found, asked = analyser(att()), []
    look_up = found._worker.look_up
    monkeypatch.setattr(
        found._worker, "look_up", lambda words: asked.append(words) or look_up(words)
    )
    found.analyse(["kata Kata", "kata mira"])
    found.analyse(["mira kata"])
    assert asked == [["kata", "Kata", "mira"]]


def test_cree_conventions(att, under_runtime, score):
    lines = shared("crk/paradigms.tsv").read_text("utf-8").splitlines()
    chosen = [line for line in lines if "atoskêw+" in line]
    path = under_runtime(att("\n".join([*chosen, "nîýa+Pron nîýa"])))
    standard = "nîya ê-kî-atoskêyân"
    outputs = [
        "Nîýa ê kî atoskêyân",
        "nīya ē-kī-atoskēyān",
        unicodedata.normalize("NFD", standard),
        "ᓃᔭ ᐁ ᑮ ᐊᑐᐢᑫᔮᐣ",
        "nîya ê, kî atoskêyân",
        "nîya ê-kî-atoskeyan",
    ]
    log = score(outputs, [standard] * 6, "--fst", path, "--target-locale", "crk")
    for key in ("fst_acceptance_rate", "morphological_accuracy"):
        scores = [entry["scores"][key] for entry in log["entries"]]
        assert scores[:4] == [1, 1, 1, 1]
        assert max(scores[4:]) < 0.7


@pytest.mark.parametrize(
    ("text", "rate"),
    [("suk+ t+r+i ka:", 1), ("mira: ka:ne:ra, suk+.", 1), ("suk t+ra ka mira", 0.25)],
)
def test_an_analysers_alphabet_says_which_signs_are_letters(score, text, rate):
    analyser = analyser_of(["suk+", "t+r+i", "ka:", "ka:ne:ra", "mira"])
    assert score([text], [text], "--fst", analyser)["scores"]["fst_acceptance_rate"] == rate


@pytest.mark.parametrize(
    ("content", "command"),
    [(gzip.compress(b"##foma-net 1.0##\n", mtime=0), "write att"), (b"LTTB\0\0", "lt-print")],
)
def test_another_toolkits_file_is_refused_with_the_command_that_converts_it(cli, content, command):
    flags = (
        "--corpus",
        write_corpus(["a"]),
        "--method=copy-source",
        "--fst",
        write("a.bin", content),
    )
    assert command in cli("run", *flags, code=2).stderr
