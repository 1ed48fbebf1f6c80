"""Each fault, planted alone in real references, is named first."""

import json
import random
import re
import unicodedata
from collections import Counter

import pytest

from mt_eval_diagnose.diagnosis import diagnose
from mt_eval_harness.corpus import read_corpus
from support import shared, write, write_corpus


def sample(name):
    """Pairs to evaluate on and to train on, and the flags that name the language."""
    if name == "nahuatl":
        return read_corpus("axolotl-azz-dev").entries, read_corpus("axolotl-azz-train").entries
    if name == "sami":
        dev, train = (read_corpus(shared(f"nob-sme/{n}.tsv")).entries for n in ("dev", "train"))
    elif name == "bambara":
        folder = shared("corpora/lafand-mt/data/json_files/fr-bam")
        fields = {"source_field": "fr", "target_field": "bam"}
        dev, train = (read_corpus(folder / f"{n}.json", **fields).entries for n in ("dev", "train"))
    else:
        folder = shared(f"americasnlp/{name}")
        dev, train = (
            read_corpus(source_file=folder / f"{n}.es", reference_files=[folder / f"{n}.{name}"])
            for n in ("dev", "train")
        )
        dev, train = dev.entries, train.entries
    return [e for e in dev if e.source and e.references][:300], train


def plain(word):
    return re.sub(r"^\W+|\W+$", "", word).lower()


class Planting:
    """Each method takes a source's and a reference's words, and gives the output's."""

    def __init__(self, dev, train):
        self.random = random.Random(0)
        self.in_dev = Counter(plain(w) for e in dev for w in e.references[0].split() if plain(w))
        self.targets = Counter(plain(w) for e in train for t in e.references for w in t.split())
        self.sources = {plain(w) for e in train for w in e.source.split()}
        self.commonest = [word for word, _ in self.in_dev.most_common(5)]

    def some(self, words, change, share=0.3):
        return [change(w) if self.random.random() < share else w for w in words]

    def empty(self, source, words):
        return [] if self.random.random() < 0.2 else words

    def cut_short(self, source, words):
        return words[: max(1, round(0.65 * len(words)))]

    def padded(self, source, words):
        return [*words, *["Note", "that", "this", "translation", "may", "need", "a", "review"]]

    def untranslated(self, source, words):
        known = [word for word in source if plain(word) in self.sources] or words
        return self.some(words, lambda _: self.random.choice(known))

    def unseen_words(self, source, words):
        unseen = [word for word in source if plain(word) not in self.sources]
        places = self.random.sample(range(len(words)), min(len(unseen), len(words)))
        return [
            "xyz"[n % 3] * self.random.randint(3, 60) if n in places else w
            for n, w in enumerate(words)
        ]

    def rare_words(self, source, words):
        is_rare = [max(self.targets[plain(w)], self.in_dev[plain(w)]) < 3 for w in words]
        return [
            w
            for w, rare in zip(words, is_rare, strict=True)
            if not rare or self.random.random() < 0.6
        ] or words

    def missed_words(self, source, words):
        return [word for word in words if plain(word) not in self.commonest] or words

    def overused_words(self, source, words):
        place = self.random.randrange(len(words))
        return [*words[:place], self.commonest[0], *words[place:]]

    def endings(self, source, words):
        def change(word):
            return (
                word[:-2] + self.random.choice(["an", "ej", "ta"])
                if len(word) > 5 and word.isalpha()
                else word
            )

        return self.some(words, change, 0.6)

    def spelling(self, source, words):
        bare = (re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", w)) for w in words)
        return [word.replace("k", "c").replace("w", "hu") for word in bare]

    def case(self, source, words):
        return self.some(words, str.swapcase)

    def punctuation(self, source, words):
        return self.some([word.rstrip(".,") for word in words], lambda word: f"{word};", 0.2)

    def word_order(self, source, words):
        return self.random.sample(words, len(words))


FAULTS = [name for name in vars(Planting) if not name.startswith("_") and name != "some"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "language",
    [
        "nahuatl",
        *(pytest.param(n, marks=pytest.mark.slow) for n in ("sami", "bambara", "aym", "bzd")),
    ],
)
def test_a_planted_fault_is_named_first(score, language):
    dev, train = sample(language)
    write_corpus([e.references for e in train], [e.source for e in train], "train.json")
    planting, first = Planting(dev, train), {}
    sources, references = [e.source for e in dev], [e.references[0] for e in dev]
    for fault in FAULTS:
        plant = getattr(planting, fault)
        outputs = [" ".join(plant(e.source.split(), e.references[0].split())) for e in dev]
        flags = "--train=train.json", "--metrics=chrf_plus_plus"
        log = score(outputs, references, *flags, sources=sources)
        found = diagnose(log)
        assert found["score"] == pytest.approx(log["scores"]["chrf_plus_plus"])
        assert sum(own["points"] for own in found["findings"]) == pytest.approx(
            100 - found["score"]
        )
        top = found["findings"][0]
        assert all(outputs[id_] != references[id_] for id_ in top["entries"])
        first[fault] = top["code"].replace("-", "_")
    assert first == {fault: fault for fault in FAULTS}


@pytest.mark.slow
def test_with_an_analyser_rejected_words_and_wrong_features_are_named_first(run):
    dev, _ = sample("nahuatl")
    subjects = {"kikua": "nikkua", "mochiua": "mochiuak", "kitoka": "kitokas", "onkak": "onkaya"}
    plants = {
        "rejected-words": lambda word: word[::-1] if len(word) > 6 else word,
        "wrong-features": lambda word: subjects.get(word, word),
    }
    for code, plant in plants.items():
        outputs = [" ".join(map(plant, entry.references[0].split())) for entry in dev]
        log = run("--corpus=axolotl-azz-dev", "--hypotheses", write("out.txt", "\n".join(outputs)))
        assert diagnose(log)["findings"][0]["code"] == code


@pytest.mark.slow
def test_the_command_fits_one_screen_and_prints_json(cli, run):
    log = run("--corpus=axolotl-azz-dev", "--method=learned-lexicon")
    lines = cli("diagnose", log["log_path"], env={"COLUMNS": "80"}).stdout.splitlines()
    assert len(lines) < 24 and max(map(len, lines)) < 80
    found = json.loads(cli("diagnose", log["log_path"], "--json").stdout)
    shares = [own["share"] for own in found["findings"]]
    assert shares == sorted(shares, reverse=True) and sum(shares) == pytest.approx(1)
    assert all(own["entries"] and own["advice"] for own in found["findings"])
    assert found["counted_in"] == "training"
    rates = [own["f_measure"] for own in found["by_frequency"]]
    assert rates[0] < rates[-1]


def test_words_by_frequency_and_the_most_missed(score):
    write("train.tsv", "source\treference\nuno\tka ka\ndos\tmi\n")
    found = diagnose(score(["ka so", "ka ka"], ["ka mi", "ka tu"], "--train=train.tsv"))
    rows = [(own["seen"], own["words"], own["f_measure"]) for own in found["by_frequency"]]
    assert rows == [("0", 1, 0), ("1", 1, 0), ("2", 2, 0.8)]
    assert [own["word"] for own in found["most_missed"]] == ["mi", "tu"]
    assert [own["word"] for own in found["most_overused"]] == ["ka", "so"]


def test_in_folds_a_word_of_the_entrys_own_fold_is_unseen(run):
    corpus = write_corpus([f"ka {c * 5}" for c in "abcdef"], [f"the {c * 4}" for c in "uvwxyz"])
    found = diagnose(run("--corpus", corpus, "--method=learned-lexicon", "--folds=2"))
    assert [(own["seen"], own["words"]) for own in found["by_frequency"]] == [("0", 6), ("3", 6)]


def test_what_cost_the_run_nothing_is_no_finding(score):
    flags = ("--conventions=no-punctuation,no-capitals",)
    assert diagnose(score(["Ka, mi.", "tu"], ["ka mi", ["so", "tu"]], *flags))["findings"] == []


def test_a_script_without_spaces(score):
    found = diagnose(score(["我们明天", "他今天不"], ["我们明天去学校", "他今天不在家里"]))
    assert [own["code"] for own in found["findings"]] == ["cut-short"]


def test_changed_training_text_is_not_counted_and_no_references_are_refused(cli, run):
    corpus, train = write_corpus(["ka mi", "tu"]), write("train.tsv", "source\treference\na\tb\n")
    log = run("--corpus", corpus, "--method=learned-lexicon", "--train", train)
    write(train, "source\treference\nc\td\n")
    assert "train.tsv has changed" in cli("diagnose", log["log_path"]).stderr
    log = run("--source-file", write("src.txt", "a\n"), "--method=copy-source")
    assert "no references" in cli("diagnose", log["log_path"], code=2).stderr
