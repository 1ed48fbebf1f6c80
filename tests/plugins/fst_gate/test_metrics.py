import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mt_eval_fst_gate.matching import best_pairs
from support import codes, write

FST, MORPH = "fst_acceptance_rate", "morphological_accuracy"


def each(log, key):
    return [entry["scores"][key] for entry in log["entries"]]


def test_the_worked_example_of_acceptance(att, score):
    log = score(["Kata katta blorp 12 mira."], ["kata mira sola zuzu"], "--fst", att())
    assert log["scores"][FST] == 0.5
    assert log["details"][FST] == {
        "note": "relaxed 0.75; references 0.75",
        "relaxed": 0.75,
        "references": 0.75,
        "rejected": [{"word": "blorp", "count": 1}, {"word": "katta", "count": 1}],
    }
    assert log["entries"][0]["details"][FST] == [
        ["Kata", "accepted", ["kata+N+Sg"]],
        ["katta", "relaxed", ["kata+N+Sg+Err/Orth"]],
        ["blorp", "rejected", []],
        ["12", "skipped", ["12+Num"]],
        ["mira", "accepted", ["mira+V+Prs+3Sg"]],
    ]
    assert not {"fst-poor-fit", "fst-accepts-anything"} & codes(log)


def test_saying_nothing_does_not_pay(att, score):
    outputs = ["kata mira", None, "", "?!", "12 12", "12"]
    log = score(outputs, ["kata mira"] * 5 + ["12"], "--fst", att(), code=3)
    assert each(log, FST) == [1, 0, 0, 0, 0, None]
    assert log["scores"][FST] == 2 / 10


def test_an_analyser_that_does_not_fit_the_references(att, score):
    assert "fst-poor-fit" in codes(score(["kata"], ["uno dos kata"], "--fst", att()))


def test_an_analyser_that_accepts_anything(score):
    arcs = "".join(f"0\t0\t{letter}\t{letter}\n" for letter in "abcdefg") + "0\t1\t@0@\t+N\n1\n"
    log = score(["gaffe"], ["bad"], "--fst", write("any.att", arcs))
    assert log["scores"][FST] is None
    assert "fst-accepts-anything" in codes(log)


def test_accuracy(att, score):
    cases = [
        ("kata zuzu 7 katta", "kata zuzu 7 katta", 1),
        ("Mira, kata!", "kata mira", 1),
        ("katan mira", "kata mira", 5 / 6),  # the worked example
        ("kata", "kata mira", 2 / 3),
        ("kata mira sola", "kata mira", 4 / 5),
        ("kata katan mira", "kata mira", 4 / 5),
        ("kata kata", "kata mira", 1 / 2),
        ("sola", "solan solat", 2 * 0.75 / 3),  # one word stands for one, however ambiguous
        ("katta", "kata", 5 / 6),
        ("kata", "katta", 1),
        ("mira", ["kata", "mira"], 1),
        ("8", "7", 0),
        ("", "kata", 0),
        ("?", "?", 1),
    ]
    outputs, references, expected = zip(*cases, strict=True)
    log = score(outputs, references, "--fst", att())
    assert each(log, MORPH) == pytest.approx(expected)


def test_errors_by_feature(att, score):
    log = score(["katan", "katan mira"], ["kata", "ko-mira kata"], "--fst", att())
    assert log["details"][MORPH]["features"] == [
        {"wanted": "Sg", "given": "Pl", "count": 2},
        {"wanted": "PV/ko", "given": None, "count": 1},
        {"wanted": "Pst", "given": "Prs", "count": 1},
    ]


def test_gold_analyses(att, run):
    golds = ["sola+N+Sg", [["sola+N+Sg", "sola+V+Prs+3Sg"]], ["zuzu+N"], "sola+N+Sg too+Many"]
    entries = [{"source": f"s{n}", "reference": "sola", "analyses": g} for n, g in enumerate(golds)]
    outputs = write("out.txt", "solan\nsolan\nsola\nsolan\n")
    log = run("--corpus", write("c.json", entries), "--hypotheses", outputs, "--fst", att())
    assert each(log, MORPH) == [0.5, 0.75, 1, 0.75]
    assert "gold-analyses-unused" in codes(log)
    assert "gold:yes" in log["signatures"][MORPH]


@pytest.mark.slow
@given(st.integers(1, 5), st.integers(1, 5), st.data())
def test_matching_is_optimal(height, width, data):
    row = st.lists(st.sampled_from([0, 0, 0.5, 0.6, 0.75, 1]), min_size=width, max_size=width)
    gains = data.draw(st.lists(row, min_size=height, max_size=height))
    best = max(
        sum(gains[r][c] for r, c in enumerate(order) if r < height and c < width)
        for order in itertools.permutations(range(max(height, width)))
    )
    pairs = best_pairs(gains)
    assert len({r for r, _ in pairs}) == len({c for _, c in pairs}) == len(pairs)
    assert sum(gains[r][c] for r, c in pairs) == pytest.approx(best)
