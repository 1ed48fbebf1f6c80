"""Other tools' marks in outputs, and tokenizers that go by the script."""

import pytest
from sacrebleu.metrics import BLEU, TER

from mt_eval_harness.corpus import Corpus, Entry
from mt_eval_harness.runner import score_outputs
from support import codes, sentences, warning, write, write_corpus

REFERENCE = "Tom's net (new) isn't \"dry\", is it & so-so?"


def scored(outputs, references, source="Source.", locale=None, **settings):
    entries = tuple(Entry(n, source, (text,)) for n, text in enumerate(references))
    return score_outputs(outputs, Corpus(id="c", entries=entries, target_locale=locale), **settings)


@pytest.mark.parametrize(
    ("code", "output"),
    [
        ("tokenised", "Tom 's net ( new ) is n't \" dry \" , is it & so @-@ so ?"),
        ("subword-marks", "▁Tom 's ▁net ▁( new ) ▁isn't ▁\" dry \" , ▁is ▁it ▁& ▁so - so ?"),
        ("subword-marks", REFERENCE.replace("net", "n@@ et")),
        ("subword-marks", REFERENCE.replace("net", "n ##et")),
        ("subword-marks", REFERENCE.replace(" ", " Ġ")),
        ("special-tokens", REFERENCE.replace("net", "net|UNK|UNK |0-1|")),
        ("escapes", f'"{REFERENCE}"'),
        ("unknown-word-marks", REFERENCE.replace("net", "*net").replace("it", "@it")),
        ("special-tokens", f"fin_Latn {REFERENCE} </s>"),
        ("special-tokens", REFERENCE.replace("net", "net <unk>")),
        ("escapes", REFERENCE.replace("&", "&amp;").replace("'", "&#39;").replace('"', "&quot;")),
        ("escapes", REFERENCE.replace('"', '\\"').replace("T", "\\u0054")),
    ],
)
def test_each_kind_is_reported_with_its_cost_and_changes_no_score(code, output):
    log = scored([output], [REFERENCE])
    assert code in codes(log)
    assert "Exact match would be 1.00, not 0.00" in warning(log, code)
    assert log["scores"]["bleu"] == pytest.approx(
        BLEU().corpus_score([output], [[REFERENCE]]).score
    )


@pytest.mark.parametrize(
    ("source", "output", "reference"),
    [
        ("Source.", "Akka miru , sela .", "Akka , tonu vai ."),
        ("Source.", "Akka miru ? Sela !", "Akka miru? Sela!"),
        ("See #rivers, @ana.", "Akka #rivers, @ana.", "Akka miru, Ana."),
        ("Source.", "Akka &amp; miru.", "Akka &amp; sela."),
        ("Source.", "او می\u200cرود خانه", "او می رود خانه"),
        ("Source.", "Akka\u200b miru.", "Akka\u200b sela."),
    ],
)
def test_what_the_references_or_the_language_have_too_is_not(source, output, reference):
    assert codes(scored([output], [reference], source)) - {"bleu-short", "placeholders"} == set()


def test_words_set_apart_in_a_script_without_spaces():
    log = scored(["今天 早上 河水 很 冷 。"], ["今天早上河水很冷。"])
    assert "Exact match would be 1.00" in warning(log, "tokenised")


def test_a_verdict_says_that_marks_may_have_decided_it(cli, run):
    references = sentences(40)
    corpus = write_corpus(references)
    plain = [text.rpartition(" ")[0] for text in references]
    logs = [
        run("--corpus", corpus, "--hypotheses", write(name, "\n".join(texts)))["log_path"]
        for name, texts in (("a", plain), ("b", ["▁" + t.replace(" ", " ▁") for t in references]))
    ]
    assert "lower the scores of b. Remove them" in " ".join(cli("compare", *logs).stdout.split())


@pytest.mark.parametrize(
    ("locale", "reference", "output", "bleu", "ter"),
    [
        (None, "今天早上河水很冷。", "今天早上河水非常冷。", "zh", "asian"),
        (
            "zh",
            "请打开 Microsoft PowerPoint 文件。",
            "请关闭 Microsoft PowerPoint 文件。",
            "zh",
            "asian",
        ),
        ("zh", "Jīntiān zǎoshang héshuǐ hěn lěng.", "Jīntiān zǎoshang héshuǐ tài lěng.", "13a", ""),
        (None, "今朝は川の水温低下。", "今朝は海の水温低下。", "char", "asian"),
        ("ja", "Kesa wa kawa ga tsumetai desu.", "Kesa wa umi ga tsumetai desu.", "13a", ""),
        ("th", "เช้านี้น้ำในแม่น้ำเย็น", "เช้านี้น้ำในทะเลเย็น", "char", "char"),
        ("en", "The sign 水 means water in that old script.", "The sign 水 means rain.", "13a", ""),
    ],
)
def test_tokenizers_go_by_the_script(locale, reference, output, bleu, ter):
    scores = scored([output], [reference], locale=locale, metrics=["bleu", "ter"])["scores"]
    cut = " ".join if ter == "char" else str
    theirs = TER(normalized=ter == "asian", asian_support=ter == "asian")
    assert scores["ter"] == pytest.approx(
        theirs.corpus_score([cut(output)], [[cut(reference)]]).score
    )
    assert scores["ter"] < 70
    assert scores["bleu"] == pytest.approx(
        BLEU(tokenize=bleu).corpus_score([output], [[reference]]).score
    )
