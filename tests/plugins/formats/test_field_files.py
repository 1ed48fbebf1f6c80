import gzip

import pytest

from corpus_files import delimited, workbook
from mt_eval_harness.context import open_context
from mt_eval_harness.corpus import Corpus, read_corpus
from mt_eval_harness.errors import InputError
from support import load, shared, warning, write, write_corpus

MDF = """\\_sh v3.0  400  MDF 4.0

\\lx akk-
\\lc akka
\\ps n
\\ge river ; small_stream
\\gn fleuve
\\de a wide
  watercourse
\\se akka miru
\\de cold water (of |fv{akka})
\\xv Akka miru sela.
\\xe The river is cold.

\\lx -ni
\\ge 1SG.POSS
\\sn 2
\\ge 2
"""
LIFT = """<?xml version="1.0"?><!-- made by <hand> --><lift>
<entry><lexical-unit><form lang="qaa"><text>akka</text></form>
<form lang="qaa-fonipa"><text>ak:a</text></form></lexical-unit>
<sense><gloss lang="en"><text>river</text></gloss><gloss lang="fr"><text>fleuve</text></gloss>
<example><form lang="qaa"><text>Akka miru.</text></form></example>
<subsense><definition><form lang="en"><text>a <span>long</span> tale</text></form></definition>
</subsense>
</sense></entry>
<entry dateDeleted="2026-01-01">
<lexical-unit><form lang="qaa"><text>gone</text></form></lexical-unit>
<sense><gloss lang="en"><text>gone</text></gloss></sense></entry></lift>"""
EXAMPLES = [
    ("ID", "Language_ID", "Primary_Text", "Analyzed_Word", "Gloss", "Translated_Text", "Source"),
    ("a", "toy1", "Akka miru.", "akka\tmiru", "river\tcold", "The river is cold.", "notes[1]"),
    ("b", "toy2", "Nesi pavu.", "nesi\tpavu", "sister\tmend", "My sister mends.", "notes[2]"),
]


def terms(file, source_locale=None, target_locale=None, **settings):
    corpus = Corpus(id="", entries=(), source_locale=source_locale, target_locale=target_locale)
    found = open_context(corpus, dictionary=file, **settings).dictionary()
    return {term.source: term.targets for term in found}


def pairs(corpus):
    return [(entry.source, *entry.references) for entry in corpus.entries]


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda t: t.replace("\n", "\r\n").encode("utf-16"),
        lambda t: gzip.compress(t.encode()),
    ],
)
def test_toolbox_is_turned_to_fit_the_run(saved):
    file = write("lexicon.txt", saved(MDF))
    assert terms(file) == {
        "river": ("akka",),
        "small stream": ("akka",),
        "cold water": ("akka miru",),
        "1SG.POSS": ("-ni",),
    }
    assert terms(file, "qaa", "en")["akka"] == ("river", "small stream")
    assert (
        terms(file, "fr", "qaa") == terms(file, gloss_language="national") == {"fleuve": ("akka",)}
    )


def test_lift_is_turned_to_fit_the_run():
    file = write("d.xml", LIFT)
    assert terms(file) == {"river": ("akka",), "a long tale": ("akka",)}
    assert terms(file, "fra") == terms(file, gloss_language="fr") == {"fleuve": ("akka",)}
    assert terms(file, "qaa", "fr") == {"akka": ("fleuve",)}
    with pytest.raises(InputError, match="no glosses in de, but in en, fr"):
        terms(file, gloss_language="de")


def test_without_locales_the_sources_decide_and_a_rebuilt_log_keeps_that(cli, run):
    corpus = write_corpus(["The river is cold today."], ["Akka sela tonu."])
    flags = "--method=copy-source", "--with=dictionary-boost", "--dictionary", write("d.db", MDF)
    log = run("--corpus", corpus, *flags)
    assert log["resources"][0]["coverage"] == [1, 1]
    assert "from headword to gloss" in " ".join(w["message"] for w in log["warnings"])
    assert cli("translate", "--report", log["log_path"], input="Akka").stdout == "Akka\n"
    cli("test", log["log_path"], "-o", "again")
    assert load("again/report.json")["scores"] == log["scores"]


@pytest.mark.slow
def test_real_dictionaries_cover_their_own_texts(run):
    for corpus, dictionary, size in (
        ("apalai.flextext", "apalai.lift", 61),
        ("daakaka-examples.csv", "daakaka.sfm", 756),
    ):
        files = [shared(f"formats/{name}") for name in (corpus, dictionary)]
        flags = "--corpus", files[0], "--dictionary", files[1], "--method=copy-source"
        for way in ("--source-locale=en", "--target-locale=en"):
            covered, total = run(*flags, way)["resources"][0]["coverage"]
            assert (total, covered > 0.85 * size) == (size, True)


def test_a_real_flextext_has_its_text_only_in_its_words():
    corpus = read_corpus(shared("formats/apalai.flextext"))
    assert (corpus.source_locale, corpus.target_locale) == ("en", "apy")
    assert all(source and reference for source, reference in pairs(corpus))
    assert not any(" ," in text or " ." in text for _, text in pairs(corpus))


def test_flextext_joins_words_and_signs_and_has_a_choice_of_translation():
    signs = ["¿", "Akka", "?", '"', "miru", ",", "sela", '"', "—", "3"]
    words = "".join(
        f'<word><item type="{"txt" if s.isalpha() else "punct"}" lang="qaa">{s}</item>'
        '<item type="gls" lang="en">GLOSS</item></word>'
        for s in signs
    )
    free = '<item type="gls" lang="en">River</item><item type="gls" lang="es">Río</item>'
    text = f"<phrases><phrase><words>{words}</words>{free}</phrase></phrases>"
    file = write("t.xml", f"<document><interlinear-text>{text}</interlinear-text></document>")
    own = '¿Akka? "miru, sela" — 3'
    assert pairs(read_corpus(file)) == [("River", own)]
    assert pairs(read_corpus(file, target_locale="es")) == [(own, "Río")]
    assert pairs(read_corpus(file, gloss_language="es")) == [("Río", own)]


def test_cldf_in_any_table_gives_none_of_its_analysis(run):
    for file in (write("e.csv", delimited(EXAMPLES[:2], ";")), workbook("e.xlsx", EXAMPLES[:2])):
        (entry,) = read_corpus(file).entries
        assert (entry.id, entry.source, entry.extra) == ("a", "The river is cold.", {})
    assert "--source-field Primary_Text" in warning(
        run("--corpus", file, "--method=copy-source"), "reading"
    )
    assert pairs(read_corpus(file, target_locale="en")) == [("Akka miru.", "The river is cold.")]
    assert (
        pairs(read_corpus(file, source_field="Gloss", target_field="Primary_Text"))[0][0]
        == "river\tcold"
    )


def test_cldf_with_several_languages_is_never_mixed():
    file = write("e.csv", delimited(EXAMPLES))
    with pytest.raises(InputError, match=r"toy1, toy2.*--target-locale"):
        read_corpus(file)
    assert pairs(read_corpus(file, target_locale="toy2")) == [("My sister mends.", "Nesi pavu.")]
