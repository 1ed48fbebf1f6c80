"""The model, on toy languages. Every target word here is invented and belongs to no language."""

import json
import os
import random
import subprocess
import sys
import unicodedata

import pytest

from mt_eval_learned_lexicon.model import Model
from mt_eval_learned_lexicon.training import learn

NOUNS = {"farmer": "zubo", "teacher": "qelim", "rabbit": "vrask", "child": "dopfy", "goat": "jix"}
VERBS = {"follows": "glemu", "watches": "twonk", "carries": "hyrba", "greets": "snev"}
HELD_OUT = "farmer follows rabbit"


def toy(words: dict[str, str] | None = None, form: str = "{}", space: str = " ") -> Model:
    return Model(learn(toy_pairs(words, form, space)))


def toy_pairs(
    words: dict[str, str] | None = None, form: str = "{}", space: str = " "
) -> list[tuple[str, str]]:
    """Three-word sentences translated word for word, with `words` changing the lexicon."""
    lexicon = NOUNS | VERBS | (words or {})
    rng = random.Random(0)
    pairs = []
    for _ in range(150):
        first, second = rng.sample(list(NOUNS), 2)
        source = [first, rng.choice(list(VERBS)), second]
        if " ".join(source) != HELD_OUT:
            target = space.join(lexicon[word] for word in source).capitalize()
            pairs.append((" ".join(source).capitalize() + ".", form.format(target)))
    return pairs


@pytest.fixture(scope="module")
def model() -> Model:
    return toy(form="{}.")


def test_translates_a_new_sentence(model: Model) -> None:
    assert model.translate("Farmer follows rabbit.") == "Zubo glemu vrask."


def test_unseen_inflections_back_off_to_known_words(model: Model) -> None:
    assert model.translate("Farmers followed rabbits.") == "Zubo glemu vrask."


def test_a_phrase_keeps_its_own_words_and_order() -> None:
    colours = {"red": "plonz", "grey": "fwee", "brown": "ulgar"}
    pairs = toy_pairs()
    for colour, translation in colours.items():
        pairs += [(colour, translation)] * 3
        pairs += [(f"{colour} {noun}", f"{NOUNS[noun]} {translation}") for noun in NOUNS] * 3
    pairs += [("red herring", "mizzowak"), ("herring", "kresh")] * 8
    model = Model(learn(pairs))
    assert model.translate("child greets grey goat") == "dopfy snev jix fwee"
    assert model.translate("child greets red herring") == "dopfy snev mizzowak"


@pytest.mark.parametrize("kept", ["Ximena", "McCoy", "1,250.75", "12:30", "B52", "٤٢", "50%"])
def test_names_and_numbers_are_copied(model: Model, kept: str) -> None:
    assert model.translate(f"Farmer greets {kept}.") == f"Zubo snev {kept}."


def test_a_name_can_open_the_sentence(model: Model) -> None:
    assert model.translate("Ximena greets goat.") == "Ximena snev jix."


def test_unknown_words_are_left_out(model: Model) -> None:
    assert model.translate("Farmer, xyzzy, greets (plugh) goat.") == "Zubo, snev jix."
    assert model.translate("xyzzy.") == ""


@pytest.mark.parametrize("word", ["zub'", "'zu’b", "z+b+", "zu:bo:", "zu̱bö̀", "zu7o", "зубо", "ज़ुबो"])
def test_signs_and_marks_stay_in_their_words(word: str) -> None:
    assert toy({"rabbit": word}).translate(HELD_OUT) == f"zubo glemu {word}"


def test_decomposed_text_is_the_same_text() -> None:
    model = Model(learn([("é", "zö"), ("e", "qa")] * 5))
    assert model.translate(unicodedata.normalize("NFD", "é")) == "zö"


def test_words_cut_at_their_apostrophes_are_rejoined() -> None:
    model = toy({"rabbit": "vq 'ask", "goat": "jq ' ix"})
    assert model.translate("goat follows rabbit") == "jq'ix glemu vq'ask"


def test_scripts_without_spaces() -> None:
    signs = ["甲乙", "丙丁", "戊己", "庚辛", "壬癸", "子丑", "寅卯", "辰巳", "午未"]
    pairs = toy_pairs(dict(zip(NOUNS | VERBS, signs, strict=True)), "{}。", space="")
    assert Model(learn(pairs)).translate("Farmer follows rabbit.") == "甲乙子丑戊己。"
    reverse = Model(learn([(target, source) for source, target in pairs]))
    assert reverse.translate("甲乙子丑戊己。") == "Farmer follows rabbit."


def test_case_and_punctuation_follow_the_targets() -> None:
    plain = Model(learn([(source, target.lower()) for source, target in toy_pairs()]))
    assert plain.translate("Farmer follows rabbit, goat greets child!") == (
        "zubo glemu vrask jix snev dopfy"
    )
    assert toy(form="{}।").translate("Farmer greets goat. Child greets goat.") == (
        "Zubo snev jix। Dopfy snev jix।"
    )


def test_one_pair_is_enough() -> None:
    assert Model(learn([("Good day.", "Zubo glemu.")])).translate("Good day.") == "Zubo glemu."
    assert Model(learn([("day", "zubo")])).translate("day") == "zubo"


@pytest.mark.parametrize("pairs", [[], [("", "zubo"), ("day", "...")]])
def test_training_needs_words(pairs: list[tuple[str, str]]) -> None:
    with pytest.raises(ValueError, match="words on both sides"):
        Model(learn(pairs))


@pytest.mark.parametrize("source", ["", " \n", "¿?", "..."])
def test_a_source_without_words_comes_back(model: Model, source: str) -> None:
    assert model.translate(source) == source.strip()


def test_very_long_lines() -> None:
    source, target = "farmer follows rabbit " * 1000, "zubo glemu vrask " * 1000
    model = Model(learn([*toy_pairs(), (source, target), ("x" * 50_000, "y" * 50_000)]))
    output = model.translate(source).split()
    assert set(output) == set(target.split())
    assert 2000 < len(output) <= 3200
    assert model.translate("z" * 50_000 + " goat") == "jix"


@pytest.mark.slow
def test_output_depends_on_neither_the_process_nor_other_sentences() -> None:
    rng = random.Random(1)

    def noise(letters: str) -> str:
        words = ("".join(rng.choices(letters, k=3)) for _ in range(6))
        return " ".join(word + rng.choice(["", "", ",", "!", ";"]) for word in words)

    pairs = [(noise("abc"), noise("xyz")) for _ in range(40)]
    sources = [noise("abcd") for _ in range(20)]
    model = Model(learn(pairs))
    expected = [model.translate(source) for source in reversed(sources)][::-1]
    script = (
        "import json, sys; from mt_eval_learned_lexicon.model import Model;"
        "from mt_eval_learned_lexicon.training import learn;"
        "pairs, sources = json.load(sys.stdin);"
        "print(json.dumps(list(map(Model(learn(pairs)).translate, sources))))"
    )
    for seed in "12":
        output = subprocess.check_output(
            [sys.executable, "-c", script],
            input=json.dumps([pairs, sources]).encode(),
            env=os.environ | {"PYTHONHASHSEED": seed},
        )
        assert json.loads(output) == expected


def taught(pairs):
    return Model(learn(pairs), pairs)


def test_what_was_taught_comes_back_as_it_was_taught():
    pairs = [*toy_pairs(), ("Goat greets, child watches.", "Snev: JIX! Twonk‑twonk")]
    pairs += [("Thanks", "miv"), ("Thanks", "mivvo"), ("Thanks", "mivvo"), ("Thanks?", "miv ka")]
    model = taught(pairs)
    for source in ("Goat greets, child watches.", " goat  greets, Child watches"):
        assert model.translate(source) == "Snev: JIX! Twonk‑twonk"
    assert [model.translate(source) for source in ("Thanks", "Thanks?")] == ["mivvo", "miv ka"]


def test_a_known_word_is_never_left_out_to_keep_the_length():
    pairs = toy_pairs() + [(f"{noun} is not", f"{NOUNS[noun]} wuzzlegorp") for noun in NOUNS]
    pairs += [(f"{noun} is", NOUNS[noun]) for noun in NOUNS]
    model = taught(pairs)
    assert "wuzzlegorp" in model.translate("goat not follows not child").split()
    assert "wuzzlegorp" not in model.translate("goat follows child is")


def test_the_nearest_sentence_is_patched():
    rng = random.Random(1)
    others = [(f"w{n}x", f"v{n}y") for n in range(9)]
    pairs = [*toy_pairs(), *others * 3]
    pairs += [tuple(map(" ".join, zip(*rng.sample(others, 3), strict=True))) for _ in range(50)]
    pairs += [("w1x w2x goat w3x w4x", "v4y v2y jix v1y v3y")]
    assert taught(pairs).translate("w1x w2x child w3x w4x") == "v4y v2y dopfy v1y v3y"


def test_it_learns_the_word_order_and_the_small_words():
    rng, pairs = random.Random(0), []
    nouns = {f"{a}{b}s": f"{b}{a}ko" for a in ("ba", "di", "fu", "ge") for b in "lmnprt"}
    verbs = {f"{a}eth": f"zi{a}" for a in ("han", "jol", "kur", "wip", "yed")}
    for _ in range(400):
        (a, b), verb = rng.sample(list(nouns)[1:], 2), rng.choice(list(verbs))
        pairs.append((f"{a} {verb} {b}", f"na {nouns[a]} {nouns[b]} {verbs[verb]}"))
    model = taught([*pairs, *[("bals", "lbako")] * 3, *map(tuple, nouns.items())])
    assert model.translate("dims haneth bals") == "na mdiko lbako zihan"


def test_an_unseen_word_is_carried_over_only_where_loans_are():
    loans = [f"{a}{b}ulo" for a in "bcdfgh" for b in "aeio"]
    borrowing = toy_pairs() + [(f"goat {word}", f"jix {word}") for word in loans]
    assert taught(borrowing).translate("child greets xyzzy") == "dopfy snev xyzzy"
    assert taught(toy_pairs()).translate("child greets xyzzy") == "dopfy snev"
