import json
import random
import unicodedata
from pathlib import Path

import pytest

from support import sentences, shared, write, write_corpus


@pytest.fixture
def report(cli):
    return lambda *arguments: json.loads(cli("data", "check", *arguments, "--json").stdout)


@pytest.fixture
def findings(report):
    """The ids under each code, for pairs of a source and a reference."""

    def find(pairs, *flags):
        sources, references = zip(*pairs, strict=True)
        found = report(write_corpus(references, sources), *flags)["findings"]
        return {finding["code"]: finding["ids"] for finding in found}

    return find


def numbered(*references):
    return [(f"source {n}", text) for n, text in enumerate(references)]


def sami():
    lines = shared("nob-sme/dev.tsv").read_text("utf-8").splitlines()
    return [tuple(line.split("\t")) for line in lines]


def test_a_sound_corpus_has_no_findings(findings):
    assert findings(sami(), "--target-locale", "sme") == {}


def test_duplicates_gaps_and_copies(findings):
    pairs = [("One.", "un"), ("one", "Un"), ("two", "dau"), ("two", "dwy"), ("three", "")]
    pairs += [("Good day", "good day"), ("12", "12"), ("One?", "un?")]
    assert findings(pairs) == {
        "duplicate": [1],
        "same-source": [2, 3],
        "empty": [4],
        "untranslated": [5],
    }


@pytest.mark.parametrize(
    ("start", "size", "offset"), [(40, 10, 1), (90, 30, 1), (300, 30, -2), (0, 499, 1)]
)
def test_shifted_rows(findings, start, size, offset):
    pairs, moved = sami(), range(start, start + size)
    shifted = [(s, pairs[n + offset * (n in moved)][1]) for n, (s, _) in enumerate(pairs)]
    assert len(set(findings(shifted)["shifted"]) ^ set(moved)) <= 8


def test_swapped_lopsided_and_source_language_rows(findings):
    pairs = sami()
    chosen = sorted(random.Random(1).sample(range(3, len(pairs)), 10))
    for n in chosen:
        pairs[n] = pairs[n][::-1]
    pairs[0] = (pairs[0][0], pairs[0][1][:4])
    pairs[2] = (pairs[2][0], "Han løftet den og det var som om han ikke hadde noe å si.")
    assert findings(pairs) == {"swapped": chosen, "lopsided": [0], "one-language": [2]}


@pytest.mark.parametrize("wrong", ["cp1252", "latin-1", "mac-roman"])
@pytest.mark.parametrize("text", ["tânisi", "café", "it’s", "nēhiyaw"])
def test_misread_encodings(findings, text, wrong):
    assert findings(numbered("fine", text.encode().decode(wrong, "replace")))["garbled"] == [1]


def test_lost_letters(findings):
    assert findings(numbered("t\ufffdnisi", "t?nisi")) == {"garbled": [0], "question-mark": [1]}


@pytest.mark.parametrize(
    "text",
    ["ášši", "«está»…", "IRMÃ”", "sƛ̓aθχʷ ʔa", "m+k+ 7a", "ᑖᓂᓯ", "Who?Me", "a.org/b?c=d", "Ânskoh"],
)
def test_real_letters_are_left_alone(findings, text):
    assert findings(numbered(text)) == {}


@pytest.mark.parametrize(
    ("code", "references"),
    [
        ("spelling", ["tāne", "te tāne", "he tâne"]),
        ("apostrophes", ["ta'u", "ka'a", "ma’a"]),
        ("unicode-forms", ["é", "té", unicodedata.normalize("NFD", "thé")]),
        ("look-alikes", ["pata", "kata", "m\u0430ta"]),
        ("scripts", ["pata", "kata", "ᑖᓂᓯ"]),
    ],
)
def test_mixed_conventions_in_any_language(findings, code, references):
    assert findings(numbered(*references)) == {code: [2]}


def test_two_tone_marks_are_not_two_conventions(findings):
    assert findings(numbered("bā bâ", "kâ bā", "kā kâ")) == {}


def test_the_profile_knows_conventions_without_a_shared_word(findings):
    assert findings(numbered("pâ", "kî", "mō")) == {}
    assert findings(numbered("pâ", "kî", "mō"), "--target-locale", "crk") == {"spelling": [2]}
    assert findings(numbered("pā", "kī", "mō"), "--target-locale", "crk") == {}
    assert findings(numbered("ka-pa", "ka pa"), "--target-locale", "crk") == {"spelling": [1]}


def test_a_profile_may_replace_across_a_space(findings):
    Path("languages").mkdir()
    write("languages/cym.toml", 'name = "Welsh"\n[spelling.replace]\n"a b" = "ab"\n')
    pairs = numbered("kab", "tab", "ma be")
    assert findings(pairs, "--target-locale", "cym") == {"spelling": [2]}


def test_a_question_mark_in_an_address_is_no_lost_letter(findings):
    assert findings(numbered("see https://example.org/page?help", "ma?ka")) == {
        "question-mark": [1]
    }


def test_overlap_names_the_entries_of_the_corpus(findings):
    texts = sentences(12)
    pairs = [("the first of the sentences that are tested", texts[0]), ("two", texts[1])]
    pairs += [("three", texts[2]), ("much more", texts[3])]
    write("train.a", f"here is {pairs[0][0]} with much more after it\nother\nelse\n")
    write("train.b", f"{texts[5]}\n{texts[2].upper()}\n{texts[6]}\n")
    flags = ("--train", "train.a", "--train-reference-file", "train.b")
    assert findings(pairs, *flags) == {"train-overlap": [0, 2]}


def test_analyser_coverage(report):
    fst = write("toy.att", "0\t1\tk\tk\n1\t2\ta\ta\n2\t3\t@0@\t+N\n3\n")
    result = report(write_corpus(["ka zo 12", "zo mi."]), "--fst", fst)
    assert result["coverage"]["share"] == 0.25
    assert result["coverage"]["rejected"] == [["zo", 2, 0], ["mi", 1, 1]]
    assert [finding["code"] for finding in result["findings"]] == ["low-coverage"]


@pytest.mark.slow
def test_the_named_corpus_has_a_swapped_row(report):
    found = {f["code"]: f for f in report("axolotl-azz-dev")["findings"]}
    assert "Se come el quelite" in found["swapped"]["example"]
    assert "train-overlap" in found


def test_repeats_add_no_resolution(report):
    def gap(texts):
        return report(write_corpus(texts, [t[::-1] for t in texts]))["smallest_chrf_difference"]

    texts = sentences(400)
    assert gap(texts[:100] * 4) == gap(texts[:100]) == pytest.approx(2 * gap(texts), rel=0.1)
    assert gap(texts[:3]) == 100


def test_the_text_report_writes_nothing(cli):
    corpus = write_corpus(["un", "un"], ["one", "one"])
    before = set(Path().rglob("*"))
    text = cli("data", "check", corpus).stdout
    assert '1: "one" repeats entry 0' in text
    assert "Not checked: overlap" in text
    assert set(Path().rglob("*")) == before


def test_a_source_only_corpus(report):
    result = report("--source-file", write("a.txt", "one\ntwo\none\n"))
    assert [finding["code"] for finding in result["findings"]] == ["duplicate"]
    assert result["smallest_chrf_difference"] is None
    assert "references" in result["not_checked"]


def test_unreadable_input(cli):
    assert "absent.tsv" in cli("data", "check", "absent.tsv", code=2).output
    assert "Name the corpus" in cli("data", "check", code=2).output
    cli("data", "check", write_corpus(["un"]), "--fst", "absent.att", code=2)


def test_a_real_shift_among_short_sentences_of_like_length(findings):
    sides = [shared(f"americasnlp/bzd/train.{end}").read_text("utf-8") for end in ("es", "bzd")]
    pairs = list(zip(*(side.split("\n")[:1000] for side in sides), strict=True))
    assert set(range(375, 383)) <= set(findings(pairs)["shifted"]) <= set(range(370, 390))


@pytest.mark.parametrize(
    ("texts", "ids"),
    [
        (["Don ’t go.", "It ' s late.", "De l' eau.", "Don’t go."], [0, 1, 2]),
        (["Jach'a uta.", "Jach 'a qala.", "Jisk'a qala."], [1]),
        (["He said 'more soup' twice.", "The boys' nets.", "Ne 'aix+ pini.", "’Tis late."], None),
        (["Ye' dör a.", "Ye' dör b.", "Ye'dör c."], None),
    ],
)
def test_split_apostrophes(findings, texts, ids):
    assert findings(numbered(*texts)).get("split-apostrophes") == ids


def test_invisible_characters_on_either_side_but_not_joiners_that_spell(findings):
    pairs = [("a\u200e", "b"), ("c", "d\xade"), ("f", "می\u200cرود"), ("g\u200ch", "i")]
    assert findings(pairs)["invisible-characters"] == [0, 1, 3]
