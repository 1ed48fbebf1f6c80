"""The basis that needs no analyser. The sentences are model-written."""

import random
import runpy
import string
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mt_eval_semantic_score
from mt_eval_harness import testing
from mt_eval_harness.metrics import Segment
from mt_eval_semantic_score.metric import SemanticScore
from support import ROOT, shared, write

SOURCE = "Yesterday Maria bought 3 horses at the market."
REFERENCE = "Ayer Maria compró 3 caballos en el mercado."
METRIC = SemanticScore(SemanticScore.Options("surface"), SimpleNamespace(target=None))


def value(output, *references, source=SOURCE):
    return METRIC.rows([Segment(source, references or (REFERENCE,), output)])[0][0]


def changed(old, new):
    assert old in REFERENCE
    return value(REFERENCE.replace(old, new))


def test_conformance():
    testing.check_plugin(mt_eval_semantic_score)
    testing.check_metric(SemanticScore)


def test_form_costs_little_and_meaning_much():
    assert value("En el mercado, MARIA compró ayer 3 caballos") == 1
    assert changed("compró 3 caballos", "compraba 3 caballo") > 0.85
    assert changed("caballos", "caballo") > 0.95
    assert changed("caballos", "gallinas") < 0.8
    assert changed("3", "4") < 0.55
    assert changed("Maria", "Mario") < 0.6
    assert changed("Maria", "Mariata") > 0.9
    assert changed("Maria", "María") > 0.9
    assert value("Los niños duermen junto al río.") < 0.1


def test_the_worked_example_in_the_docs():
    shared_weight = 2 * (4 + 5 + 6 + 6 + 2 + 2) + 0.95 * (7 + 8)
    found = value("Maria compró ayer 3 caballo en el pueblo.")
    assert found == pytest.approx(shared_weight / (2 * (38 + 40) - shared_weight))


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        ("1,000", "1 000", True),
        ("2.5", "2,5", True),
        ("٣٤", "34", True),
        ("2.5", "5.2", False),
        ("2.5", "25", False),
        ("-5", "5", False),
        ("123456", "123457", False),
    ],
)
def test_numbers_match_by_value(one, other, same):
    found = value(f"hay {one} grados aquí", f"hay {other} grados aquí")
    assert found == 1 if same else found < 0.35


def test_a_number_in_words_is_not_taken_for_a_wrong_number():
    assert changed("3", "tres") > changed("3", "4") + 0.2


def test_copying_earns_nothing_but_shared_names_are_right():
    assert value(SOURCE) == 0
    assert value(SOURCE + " el") < 0.1
    assert value("O gato negro", "El gato negro", source="O gato negro") == 0
    assert value("Oslo 1994!", "Oslo, 1994", source="Oslo 1994!") == 1


def test_padding_and_guessing_do_not_pay():
    assert value(f"{REFERENCE} {REFERENCE}") <= 0.5
    right, wrong = 1, changed("caballos", "gallinas")
    assert changed("caballos", "caballos gallinas conejos") < (right + 2 * wrong) / 3
    assert changed("3", "3 4 5") < (right + 2 * changed("3", "4")) / 3
    assert changed("caballos", "caballo caballito") < changed("caballos", "caballo")


@pytest.mark.parametrize(
    ("reference", "reordered", "altered", "unrelated"),
    [
        ("我昨天买了三匹马", "昨天我买了三匹马", "我昨天卖了三只鸡", "孩子们在河边睡觉"),
        ("เมื่อวานฉันซื้อม้าที่ตลาด", "ฉันซื้อม้าที่ตลาดเมื่อวาน", "เมื่อวานฉันขายไก่ที่ตลาด", "เด็กนอนริมแม่น้ำ"),
    ],
)
def test_scripts_without_spaces(reference, reordered, altered, unrelated):
    assert value(reordered, reference) > 0.8 > value(altered, reference) > 0.3
    assert value(unrelated, reference) < 0.15


texts = st.text() | st.text("abcAB 12.,-'́马ม้")


@given(texts, texts, texts, texts)
def test_bounds_and_the_best_reference(source, output, one, other):
    alone = [value(output, reference, source=source) for reference in (one, other)]
    assert 0 <= min(alone) <= max(alone) <= 1
    assert value(output, one, other, source=source) == max(alone)
    assert value(one, other, one, source=source) == bool(one.strip())
    assert value("", one, source=source) == 0


def test_very_long_texts():
    draw = random.Random(0)
    words = ["".join(draw.choices(string.ascii_lowercase, k=8)) for _ in range(20_000)]
    assert value(" ".join([REFERENCE, *words])) < 0.001
    assert value("a" * 500_000, "a" * 400_000 + " b") < 1
    assert value(" ".join(w + "s" for w in words[:3000]), " ".join(words[:3000])) > 0.85


def test_the_summary_says_proxy_and_a_dictionary_adds_synonyms(score):
    texts = ["el automóvil rojo", "el caballo rojo"], ["el coche rojo"] * 2
    plain = score(*texts)
    assert plain["details"]["semantic_score"]["note"] == "surface proxy only"
    assert plain["signatures"]["semantic_score"].startswith("basis:surface|")
    signatures = set()
    for horse in "caballo", "yegua":
        terms = write("terms.tsv", f"car\tcoche\ncar\tautomóvil\nhorse\t{horse}\n")
        log = score(*texts, "--dictionary", terms)
        synonym, other = (entry["scores"]["semantic_score"] for entry in log["entries"])
        assert synonym > 0.85 > 0.5 > other
        signatures.add(log["signatures"]["semantic_score"])
    assert len(signatures) == 2
    assert plain["entries"][0]["scores"]["semantic_score"] < 0.5


def test_a_languages_spellings_are_one(score):
    log = score(["ē kī nipāt"], ["ê-kî-nipât"], "--target-locale", "crk")
    assert log["scores"]["semantic_score"] == 1


def test_agreement_with_people_is_no_lower_than_chrfs():
    benchmark = runpy.run_path(str(ROOT / "tests/benchmarks/semantic.py"))
    tables = [benchmark["ratings"](benchmark["read"](p)) for p in shared("human-ratings").glob("*")]
    assert len(tables) == 2
    assert sum(benchmark["correlations"](table)[2] for table in tables) >= 0
