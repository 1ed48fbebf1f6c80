import json
import random

import pytest

from llm_server import segments
from mt_eval_few_shot.retrieval import Index
from mt_eval_few_shot.stage import FewShot
from mt_eval_harness import testing
from mt_eval_harness.language import iso_language
from mt_eval_lemmas.grammar import Grammar
from support import write_corpus


def chosen(sentences, source, count, language=""):
    return [
        sentences[choice.position]
        for choice in Index(sentences, Grammar(iso_language(language))).choose(source, count)
    ]


def train(*sources, name="train.json"):
    return write_corpus([f"{source[::-1]}!" for source in sources], sources, name=name)


def test_conforms():
    testing.check_stage(FewShot, train=train("A wide road", "She left early"))


def test_covers_the_words_without_near_copies():
    copies = [f"the old dog sleeps here {word}" for word in ("now", "today", "again")]
    pool = [*copies, "a red canoe", "nothing alike"]
    assert chosen(pool, "the old dog sleeps by my canoe", 4) == [copies[0], "a red canoe"]


def test_many_examples_are_distinct_and_begin_with_the_few():
    rng = random.Random(0)
    pool = list({" ".join(rng.sample([f"{n}" for n in range(60)], 6)): 0 for _ in range(2000)})
    many = chosen(pool, "1 2 3 4 5 6 7 8", 100)
    assert (len(set(many)), many[:5]) == (100, chosen(pool, "1 2 3 4 5 6 7 8", 5))
    sets = [set(text.split()) for text in many[5:]]
    assert max(len(a & b) / len(a | b) for a in sets for b in sets if a is not b) < 0.6


def test_a_rare_word_outweighs_two_common_ones():
    pool = [f"of the thing{n}" for n in range(30)] + ["one small muskrat"]
    assert chosen(pool, "of the muskrat", 1) == ["one small muskrat"]


@pytest.mark.parametrize(
    ("source", "match"),
    [
        ("walked", "she is walking"),
        ("kitabu", "vitabu vingi"),
        ("我喜欢学校", "他们的学校很大"),
        ("ฉันไปโรงเรียน", "โรงเรียนใหญ่"),
    ],
)
def test_inflected_and_unspaced_words_count(source, match):
    assert chosen(["other words", "今天下雨", match], source, 2) == [match]


def test_examples_reach_the_model_and_leaks_do_not(llm, server):
    pool = train("The dog sleeps", "My dog barks loudly", "Rivers freeze")
    fixed = train("Hello there", name="fixed.json")
    log = llm("--with=few-shot", "--train", pool, f"--set=few-shot.examples={fixed}")
    message = json.loads(server.bodies[0]["messages"][-1]["content"])
    shown = message["examples"] + segments(server.bodies[0])[0]["examples"]
    assert [text.split(" → ")[0] for text in shown] == ["Hello there", "My dog barks loudly"]
    assert log["entries"][0]["metadata"]["few-shot"]["retrieved"][0]["covers"] == ["dog"]
    assert log["totals"]["cost_usd"] == pytest.approx(server.billed)


def test_fixed_examples_need_no_training_set(llm, server):
    llm("--with=few-shot", f"--set=few-shot.examples={train('Hello there')}")
    message = json.loads(server.bodies[0]["messages"][-1]["content"])
    assert message["examples"] == ["Hello there → ereht olleH!"]
    assert not any("examples" in segment for segment in message["segments"])


def test_nothing_to_show_is_refused(cli, llm_flags):
    assert "--train" in cli("run", *llm_flags(), "--with=few-shot", code=2).output


def test_examples_are_chosen_by_lemma_and_never_for_looks_or_function_words():
    pool = ["a mosquito bit him", "she goes home", "of the and to", "the mosques are old"]
    assert set(chosen(pool, "we went to the mosque", 5, "en")) == {pool[1], pool[3]}


def test_a_very_long_example_is_passed_over():
    pool = [f"w{n} stands alone" for n in range(9)] + [
        "heron " + " ".join(f"x{n}" for n in range(60))
    ]
    assert chosen(pool, "a heron", 5) == []
