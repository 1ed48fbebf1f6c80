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
