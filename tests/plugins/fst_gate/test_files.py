"""Formats, runtimes and bad files."""

import gc
import gzip
import lzma
import zipfile
from pathlib import Path

import pytest

from mt_eval_harness.errors import InputError
from support import shared, write, write_corpus

LEXC = """Multichar_Symbols +N +Sg +Pl
LEXICON Root
kata Noun ; ! a comment; with a semicolon
LEXICON Noun
+N+Sg:0 # ;
+N+Pl:n # "gloss" ;
"""


def arcs(text):
    return write("t.att", "".join("\t".join(line.split()) + "\n" for line in text.split(";")))


def texts(analyser, text):
    return [[a.text for a in word.analyses] for word in analyser.analyse([text])[0]]


@pytest.mark.slow
def test_every_format_gives_the_same_analyses(att, compiled, analyser):
    optimised = Path(compiled(att(), "toy.hfstol")).read_bytes()
    for path in [
        att(),
        "toy.hfstol",
        compiled(att(), "toy.hfst", "TROPICAL_OPENFST_TYPE"),
        write("toy.hfst.xz", lzma.compress(optimised)),
        write("no suffix ê", gzip.compress(Path(att()).read_bytes())),
        write("crlf.att", "\ufeff" + Path(att()).read_text().replace("\n", "\r\n")),
        write("toy.lexc", LEXC),
    ]:
        assert texts(analyser(path), "katan kat") == [["kata+N+Pl"], []], path


def test_compiled_once_and_again_if_the_copy_is_damaged(att, analyser, hfst):
    analyser(att())
    [kept] = Path(".home").glob("*/*")
    made = kept.stat().st_mtime_ns
    analyser(att(name="renamed.att"))
    assert kept.stat().st_mtime_ns == made
    kept.write_bytes(kept.read_bytes()[:-9])
    assert texts(analyser(att()), "kata") == [["kata+N+Sg"]]


def test_formats_that_need_hfst_say_so(att, compiled, analyser, without):
    paths = [compiled(att(), "toy.hfst", "TROPICAL_OPENFST_TYPE"), write("toy.lexc", LEXC)]
    without("hfst")
    for path in paths:
        with pytest.raises(InputError, match=r"needs the hfst package.*hfst-fst2fst"):
            analyser(path)


@pytest.mark.parametrize("flag", ["P", "N"])
def test_flags_are_enforced_and_stripped(flag, under_runtime, analyser):
    path = arcs(
        f"0 1 @{flag}.N.SG@ @{flag}.N.SG@; 1 2 a a; 0 2 o o; 2 3 @U.N.SG@ @U.N.SG@; 3 5 s <sg>;"
        "2 4 @D.N.SG@ @D.N.SG@; 4 5 p <pl>; 2 6 @R.N.SG@ @R.N.SG@; 6 5 r <r>; 5"
    )
    found = texts(analyser(under_runtime(path)), "as ap ar os op or")
    after_a = [["a<sg>"], [], ["a<r>"]] if flag == "P" else [[], ["a<pl>"], []]
    assert found == [*after_a, ["o<sg>"], ["o<pl>"], []]


def test_unseen_symbols_and_huge_words_are_rejected(att, under_runtime, analyser):
    found = analyser(under_runtime(att()))
    assert texts(found, f"kataж 漢kata {'kata' * 5000} kata\0n") == [[], [], [], ["kata+N+Sg"], []]


def test_symbols_of_several_letters(under_runtime, analyser):
    path = arcs("0 1 tch tch; 0 2 t t; 2 1 c c; 0 3 p p; 3 1 l l; 1 4 a a; 4 5 @0@ pl; 5")
    assert texts(analyser(under_runtime(path)), "tcha tca pla") == [
        ["tchapl"],
        ["tcapl"],
        ["plapl"],
    ]


def test_a_cyclic_file_is_refused_on_loading(under_runtime, analyser):
    with pytest.raises(InputError, match="cyclic"):
        analyser(under_runtime(arcs("0 1 a a; 1 1 @0@ +X; 1 1 @0@ +Y; 1")))


@pytest.mark.slow
def test_loops_matter_only_on_a_word_s_own_path(under_runtime, analyser):
    path = arcs("0 1 a a; 1 2 @0@ +N; 2; 1 3 1 1; 3 3 @0@ +X; 3 3 @0@ +Y; 3 4 b b; 4")
    found = analyser(under_runtime(path))
    assert texts(found, "a a1") == [["a+N"], []]
    with pytest.raises(InputError, match=r"cyclic.*'a1b'"):
        found.analyse(["a1b"])


def test_vast_ambiguity_is_cut_in_the_same_place(under_runtime, analyser):
    found = analyser(under_runtime(arcs("0 1 b b; 1 1 a x; 1 1 a y; 1 2 c +N; 2")))
    first = [f"b{n:030b}+N".replace("0", "x").replace("1", "y") for n in range(200)]
    assert texts(found, f"b{'a' * 30}c") == [first]


def test_many_paths_to_one_analysis_do_not_hide_another(under_runtime, analyser):
    # Each `a` is written before or after it is read, so thousands of paths give the same text.
    branch = "0 {0}1 b {1}; {0}1 {0}2 a @0@; {0}2 {0}1 @0@ a; {0}1 {0}1 a a; {0}1 9 c +N;"
    found = analyser(under_runtime(arcs(branch.format(1, "x") + branch.format(2, "y") + "9")))
    assert texts(found, f"b{'a' * 14}c") == [[f"{letter}{'a' * 14}+N" for letter in "xy"]]


@pytest.mark.slow
def test_truncated_binaries(att, compiled, analyser):
    whole = Path(compiled(att(), "toy.hfstol")).read_bytes()
    plain = Path(compiled(att(), "toy.hfst", "TROPICAL_OPENFST_TYPE")).read_bytes()
    for data in [whole[:70], whole[:200], whole[:-1], plain[:-500], lzma.compress(whole)[:-30]]:
        with pytest.raises(InputError, match=r"cut\.hfstol.*cut short"):
            analyser(write("cut.hfstol", data))


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ("", "empty"),
        ("version https://git-lfs.github.com/spec/v1\noid sha256:00\n", "git lfs pull"),
        ("<html>404</html>", "not a transducer"),
        (b"\xff\xfe\x99" * 50, "neither an HFST file"),
        ("0\t1\ta\ta\n1\n1\tx\tb\tb\n", "line 3"),
        ("0\t1\ta\ta\n1\n1\t2\tb", "cut short"),
        ("0\t1\ta\ta\n1\t2\t+N\t@0@\n2\n", "generator"),
        ("0\t0\t@_IDENTITY_SYMBOL_@\t@_IDENTITY_SYMBOL_@\n0\n", "any string or none"),
        ("LEXICON Root\nkata Noun ;\n", "lexc"),
    ],
)
def test_a_wrong_file_stops_the_run_before_it_starts(content, reason, cli):
    flags = ["--corpus", write_corpus(["a"]), "--method", "copy-source"]
    assert reason in cli("run", *flags, "--fst", write("bad.hfstol", content), code=2).stderr
    assert not list(Path().glob("eval/logs/*.json"))


def test_a_spell_checker_gives_acceptance_only(att, compiled, score):
    with zipfile.ZipFile("toy.zhfst", "w") as archive:
        archive.write(compiled(att("kata kata"), "acceptor.default.hfst", "HFST_OLW_TYPE"))
    log = score(["Kata katu"], ["kata"], "--fst", "toy.zhfst")
    assert log["scores"]["fst_acceptance_rate"] == 0.5
    assert "spell checker" in log["missing"]["morphological_accuracy"]


@pytest.mark.slow
def test_the_worker_is_replaced_if_it_dies_and_ends_with_the_analyser(att, analyser):
    found = analyser(att())
    found._worker._process.kill()
    assert texts(found, "katan") == [["kata+N+Pl"]]
    process = found._worker._process
    del found
    gc.collect()
    assert process.poll() is not None


@pytest.mark.slow
def test_runtimes_agree_on_sami(analyser, without, hfst):
    lines = shared("nob-sme/dev.tsv").read_text("utf-8").splitlines()[:80]
    references = [line.split("\t")[1] for line in lines]
    path = shared("nob-sme/sme-nob.automorf-untrimmed.hfst.xz")
    first = analyser(path).analyse(references)
    words = [word for sentence in first for word in sentence]
    assert sum(word.accepted for word in words) / len(words) > 0.98
    without("hfst")
    assert analyser(path).analyse(references) == first


@pytest.mark.slow
def test_runtimes_agree_on_nahuatl(run, without):
    flags = ["--corpus", "axolotl-azz-dev", "--method", "copy-source"]
    first = run(*flags)
    assert first["details"]["fst_acceptance_rate"]["references"] > 0.75
    without("hfst")
    second = run(*flags)
    assert (second["scores"], second["signatures"]) == (first["scores"], first["signatures"])
