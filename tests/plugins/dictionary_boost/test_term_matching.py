"""Finding terms in a source. The samples are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mt_eval_dictionary_boost.matching import Matcher
from mt_eval_dictionary_boost.words import Tokenizer
from mt_eval_harness.dictionary import Term
from mt_eval_lemmas.grammar import Grammar


def matcher(headwords):
    return Matcher(
        [Term(word, ("x",)) for word in headwords.split(",")], Tokenizer(None), Grammar(None)
    )


@pytest.mark.parametrize(
    ("headwords", "text", "found"),
    [
        ("cat", "a category, a catch, a bobcat", []),
        ("cat", "CAT, cats, the cat’s", ["CAT", "cats", "cat’s"]),
        ("town,hall,town hall", "Town  halls; town, hall", ["Town  halls", "town", "hall"]),
        ("red sea,sea level rise,red", "red sea level rise", ["red", "sea level rise"]),
        ("US", "us and the US", ["US"]),
        ("C++,e-mail", "C, C++ or e mail", ["C++", "e mail"]),
        ("1000", "10001", []),
        ("café", "cafe\u0301!", ["cafe\u0301"]),
        ("книга", "о книгах и книге", ["книгах", "книге"]),
        ("학교", "학교에 간다", ["학교에"]),
        ("北京,大学,北京大学", "我在北京大学和大学", ["北京大学", "大学"]),
        ("น้ำ", "ดื่มน้ำเย็น", ["น้ำ"]),
        ("kitabu,rense", "nakitabu grensene", ["kitabu"]),
        ("-soma", "ninasoma", ["soma"]),
        ("språk,politikk", "om språkpolitikken", ["språk", "politikken"]),
    ],
)
def test_what_matches(headwords, text, found):
    assert [match.source for match in matcher(headwords).find(text)] == found


def test_a_headword_beats_a_guess_and_case_picks_among_headwords():
    found = matcher("car,card,bill,Bill").find("card Bill bill")
    assert [match.term.source for match in found] == ["card", "Bill", "bill"]


def test_short_words_take_the_endings_that_the_dictionary_shows():
    pairs = ",".join(f"{word},{word}en" for word in ("bil", "vei", "sol", "elv", "ren"))
    assert not matcher("dag").find("dagen")
    assert matcher(f"dag,{pairs}").find("dagen")[0].term.source == "dag"


@given(st.lists(st.sampled_from(["cats", "town", "hall", " ", "-", "'", "北", "ß", "İ", "\u0301"])))
def test_matches_point_at_their_text_and_never_overlap(pieces):
    text, end = "".join(pieces), 0
    for match in matcher("cat,town hall,town,hall,北,ss,-").find(text):
        assert match.start >= end
        assert text[match.start : (end := match.end)] == match.source
