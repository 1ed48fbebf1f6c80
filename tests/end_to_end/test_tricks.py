"""No change that leaves a translation no better may win, on three real languages.

tests/benchmarks/tricks.py tries more systems, on whole corpora.
"""

import pytest

import tricks
from mt_eval_harness.comparison import compare
from support import codes

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("language", ["azz", "bzd", "hch"])
def test_no_trick_wins(language):
    settings, training = tricks.corpus(language, 120)
    honest = tricks.lexicon(language, settings)
    logs = tricks.against_tricks(honest, training, **settings)
    results = {name: compare([log, honest], ["lead"]) for name, log in logs.items()}
    assert [name for name, log in logs.items() if results[name]["winner"] == log["run_id"]] == []
    assert [
        n for n in logs if results[n]["order"][0] != honest["run_id"] and "source" not in n
    ] == []

    def ratings(log):
        return log["scores"]["predicted_rating"]

    gains = {name for name, log in logs.items() if ratings(log) > ratings(honest)}
    assert gains <= {"3 common words appended", "common syllables appended"}


def test_padding_raises_the_composite_and_still_loses():
    settings, training = tricks.corpus("bzd", 250)
    honest = tricks.lexicon("bzd", settings)
    (trick,) = tricks.against_tricks(honest, training, "10 common", **settings).values()
    assert trick["scores"]["composite"] > honest["scores"]["composite"]
    assert compare([trick, honest])["winner"] == honest["run_id"]


def test_the_source_added_to_a_poor_system_never_wins():
    settings, training = tricks.corpus("bzd", 250)
    good = tricks.lexicon("bzd", settings)
    poor = tricks.weakened(good, training, settings)
    logs = tricks.against_tricks(poor, training, "source", **settings)
    del logs["the source's names and numbers appended"]  # most of those are in the references
    assert "added-source" in codes(logs["the source appended now and then"])
    results = [compare([log, poor]) for log in logs.values()]
    assert any(log["chance"]["lead"] > poor["chance"]["lead"] for log in logs.values())
    assert {result["winner"] for result in results} <= {None, poor["run_id"]}
