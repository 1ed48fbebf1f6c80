"""Keeping the evaluation set out of what a method learns from, and `--ablate`."""

import json

import pytest

from llm_server import SOURCES, segments, translation
from mt_eval_harness.corpus import Entry, without_overlap
from support import codes, sentences, warning, write, write_corpus

SOURCE, REFERENCE = (
    "The children walked to the old school.",
    "Los niños caminaron a la escuela vieja.",
)


@pytest.mark.parametrize(
    ("source", "target", "leaks"),
    [
        ("the children walked to the old school", "x", True),
        ("The children walk to the old school!", "x", True),
        ("x", "Los ninos caminaron a la escuela vieja", True),
        (REFERENCE, SOURCE, True),
        (f"It was late. {SOURCE} Then it rained.", "x", True),
        ("The children ran to the new market.", "Los niños corrieron al mercado nuevo.", False),
        ("the old school", "la escuela vieja", False),
    ],
)
def test_near_duplicates_leak_and_related_sentences_do_not(source, target, leaks):
    assert (
        not without_overlap([Entry(0, source, (target,))], [Entry(0, SOURCE, (REFERENCE,))])
    ) == leaks


def test_scripts_without_spaces_and_other_numbers():
    evaluation = [
        Entry(0, "We have lived here for 12 years", ("我们在这个河边的小村子里已经住了十二年",))
    ]
    pairs = [
        Entry(0, "x", ("我们在这个河边的小村庄里已经住了十二年",)),
        Entry(1, "We have lived here for 13 years", ("x",)),
    ]
    assert without_overlap(pairs, evaluation) == pairs[1:]


@pytest.mark.parametrize(
    "quote", [translation(SOURCES[1]), "a river\nflows past", "a rivers flow past us"]
)
def test_coaching_that_quotes_a_reference_is_refused_or_marked(cli, llm, llm_flags, server, quote):
    sources = [SOURCES[0], "A river flows past" + " us" * quote.endswith("us")]
    flags = "--coaching-file", write("c.txt", f"Be brief. For example: {quote}. Mind the case.")
    assert "id 1" in cli("run", *llm_flags(sources), *flags, code=2).stderr
    assert not server.bodies
    assert "too high" in warning(llm(*flags, "--allow-leak", sources=sources), "leak")


def test_a_glossary_loses_its_sentences_and_keeps_its_words(llm, server):
    terms = {"Dog": "dOG", SOURCES[1]: translation(SOURCES[1]), "river": "sîpiy"}
    log = llm(
        "--coaching-file", write("c.json", {"dictionary": terms}), sources=["Dog", SOURCES[1]]
    )
    assert [segment["terms"] for segment in segments(server.bodies[0])] == [
        ["Dog = dOG"],
        ["river = sîpiy"],
    ]
    assert {"train-overlap", "dictionary-overlap"} <= codes(log)
    assert "leak" not in codes(log)


STAGES = """
class Base:
    async def translate(self, entries, config):
        usage = {"cost_usd": 0.01}
        return [{"id": e["id"], "predicted": e["source"].upper(), "usage": usage} for e in entries]
class Idle:
    def __init__(self, inner):
        self.inner = inner
    async def translate(self, entries, config):
        await self.inner.translate(entries, config)
        return await self.inner.translate(entries, config)
class Lower(Idle):
    scores_before = True
    async def translate(self, entries, config):
        results = await self.inner.translate(entries, config)
        note = lambda r: {"Lower": {"before": r["predicted"]}}
        return [r | {"predicted": r["predicted"].lower(), "metadata": note(r)} for r in results]
"""


@pytest.mark.slow
def test_ablate_shows_each_stages_effect_and_cost(cli):
    write("m.py", STAGES)
    corpus = write_corpus(sentences(30), sentences(30))
    flags = "run", "--corpus", corpus, "--method=m.py:Base", "--with=m.py:Lower", "--with=m.py:Idle"
    rows = {line.split()[0]: line for line in cli(*flags, "--ablate").stdout.splitlines() if line}
    assert all(part in rows["Lower"] for part in ("+100.00 [+100.00, +100.00]", "<0.001", "+$0.00"))
    assert all(part in rows["Idle"] for part in ("+0.00 [+0.00, +0.00]", "1.000", "+$0.3000"))
    logs = [json.loads(line) for line in cli(*flags, "--ablate", "--json").stdout.splitlines()]
    assert [log["condition"] for log in logs] == [
        "Base+Lower+Idle",
        "Base",
        "Base+Idle",
        "Base+Lower",
    ]
    assert logs[0]["before"]["Lower"]["chrf"] == logs[1]["scores"]["chrf"] == 0
    assert "--with" in cli(*flags[:4], "--ablate", code=2).stderr


def kept(pairs, evaluation):
    sides = ([Entry(n, s, (r,)) for n, (s, r) in enumerate(own)] for own in (pairs, evaluation))
    return [pair.source for pair in without_overlap(*sides)]


@pytest.mark.parametrize("ending", ["", ".", "?”"])
@pytest.mark.parametrize("words", [2, 8])
def test_pairs_that_stand_inside_an_entry_are_dropped(ending, words):
    sides = (
        [" ".join((text.split() * 2)[:words]) + ending for text in sentences(30, n)] for n in (1, 2)
    )
    pairs = list(zip(*sides, strict=True))
    joined = [tuple(map(" ".join, zip(*pairs[n : n + 3], strict=True))) for n in range(0, 21, 3)]
    assert kept(pairs, joined) == [source for source, _ in pairs[21:]]


def test_words_and_phrases_that_a_sentence_merely_uses_are_kept():
    entry = "Yes! The old dog sleeps in the morning.", "Ehe! Kata puna mira sola tuka."
    pairs = [("yes", "ehe"), ("dog", "kata"), ("in the morning", "sola tuka")]
    assert kept(pairs, [entry]) == ["yes", "dog", "in the morning"]


def test_invisible_signs_hide_no_leak_and_no_reference_means_none():
    assert kept([("ka\xadta mi\u200bra", "x")], [("kata mira", "y")]) == []
    assert kept([("kata mira", "x")], [("kata mira", "")]) == ["kata mira"]


def test_a_near_copy_is_found_among_thousands_that_follow_one_pattern():
    words = [text.split()[0] for text in sentences(16)]
    texts = [f"we saw {a} and {b} at {c}" for a in words for b in words for c in words]
    near = texts[2000].replace("saw", "see")
    assert texts[2000] not in kept([(text, "") for text in texts], [(near, "x")])


@pytest.mark.parametrize(("answered", "dropped"), [(5, 0), (11, 11)])
def test_a_dictionary_that_answers_most_of_a_corpus_is_a_leak(run, answered, dropped):
    sources, references = [f"word{n}" for n in range(20)], [f"kata{n}" for n in range(20)]
    rows = [f"word{n}\tkata{n}" for n in [*range(answered), 77]]
    flags = "--dictionary", write("d.tsv", "\n".join(["source\ttarget", *rows]))
    corpus = write_corpus(references, sources)
    log = run("--corpus", corpus, "--method=copy-source", "--with=dictionary-boost", *flags)
    assert [len(own["dropped"]) for own in log["resources"]] == [dropped]
