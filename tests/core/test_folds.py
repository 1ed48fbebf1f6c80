"""Cross-validation, and training text from several files."""

import json
import random
from collections import Counter

import pytest

from mt_eval_harness._corpora.folds import split
from mt_eval_harness.corpus import Entry, read_corpus, without_overlap
from support import codes, load, sentences, warning, write, write_corpus

LEARNER = '''
import json, pathlib
from mt_eval_harness.errors import InputError

class Learner:
    """Its output is every source that it was trained on."""
    sends_to = ()
    def __init__(self, context):
        self.context = context
        self.seen = context.shared.setdefault("model", [p.source for p in context.training_pairs()])
    async def __aenter__(self):
        stop = pathlib.Path(".stop")
        if stop.exists() and stop.read_text() not in self.seen:
            raise InputError("out of memory")
    async def __aexit__(self, *_): pass
    def fingerprint(self): return self.seen
    def run_details(self): return {"requests": 2, "pairs": len(self.seen)}
    async def translate(self, entries, config):
        return [{"id": e["id"], "predicted": json.dumps(self.seen)} for e in entries]

class Remembers(Learner):
    model_of_the_class = []
    def __init__(self, context):
        self.seen = self.model_of_the_class
        self.seen += [] if self.seen else [p.source for p in context.training_pairs()]
'''
SOURCES, REFERENCES = sentences(30, 1), sentences(30, 2)


@pytest.fixture
def flags():
    write("own.py", LEARNER)
    return (
        "--corpus",
        write_corpus(REFERENCES, SOURCES, target_language="crk"),
        "--method=own.py:Learner",
    )


def seen(entry):
    return set(json.loads(entry["predicted"]))


def test_each_entry_is_translated_after_training_on_exactly_the_other_folds(run, flags):
    extra = write("more.tsv", f"an outside source\tits translation\n{SOURCES[3]}\ta leak\n")
    log = run(*flags, "--folds=4", "--train", extra)
    fold_of = {e["source"]: e["metadata"]["fold"] for e in log["entries"]}
    assert sorted(Counter(fold_of.values()).values()) == [7, 7, 8, 8]
    for entry in log["entries"]:
        others = {source for source, fold in fold_of.items() if fold != entry["metadata"]["fold"]}
        assert seen(entry) == others | {"an outside source"}
    assert "cross-validated" in codes(log)
    assert log["totals"]["requests"] == 8
    assert sorted(f["pairs"] for f in log["pipeline"][0]["details"]["folds"]) == [23, 23, 24, 24]
    again = run(*flags, "--folds=4", "--train", extra)
    assert again["fingerprint"] == log["fingerprint"]
    assert [e["predicted"] for e in again["entries"]] == [e["predicted"] for e in log["entries"]]
    assert run(*flags, "--folds=5", "--train", extra)["fingerprint"] != log["fingerprint"]


def test_near_duplicates_share_a_fold_whatever_the_order_of_the_rows():
    pairs = list(zip(sentences(40, 1), sentences(40, 2), strict=True))
    twins = [
        (pairs[0][0].upper() + "!", "one more translation"),
        ("another source for it", pairs[1][1]),
        (pairs[2][0][:-1] + "x", "a translation of the typo"),
        (f"{max(pairs, key=lambda p: len(p[0]))[0]} and then some more", "a longer one"),
        (pairs[4][1], pairs[4][0]),
    ]
    found = []
    for seed in (0, 1):
        rows = random.Random(seed).sample(pairs + twins, 45)
        entries = [Entry(n, source, (text,)) for n, (source, text) in enumerate(rows)]
        folds = split(entries, 10, "dev")
        for fold in folds:
            held, rest = ([e for e in entries if (e.id in fold) is side] for side in (True, False))
            assert without_overlap(rest, held) == rest
        found.append([{rows[n] for n in fold} for fold in folds])
    assert found[0] == found[1]


@pytest.mark.slow
def test_no_fold_of_a_real_corpus_gives_another_away():
    entries = read_corpus("axolotl-azz-train").entries[:1500]
    for fold in split(entries, 5, "train"):
        held = [entries[n] for n in fold]
        rest = [entry for n, entry in enumerate(entries) if n not in fold]
        assert len(without_overlap(rest, held)) == len(rest) > 1000


@pytest.mark.parametrize("pipeline", ["--method=learned-lexicon", "--with=few-shot"])
def test_one_spreadsheet_is_enough_for_what_learns_or_retrieves(cli, run, llm_flags, pipeline):
    flags = (*llm_flags(SOURCES)[: 2 if "lexicon" in pipeline else None], pipeline)
    assert "--folds" in cli("run", *flags, code=2).stderr
    overlap = cli("run", *flags, "--train=dev.json", code=2).stderr
    assert "all of its pairs overlap" in overlap
    assert "--folds" in overlap
    log = run(*flags, "--folds=3")
    assert (log["scores"]["errors"], len(log["entries"])) == (0, 30)
    assert "cross-validated" in codes(log)


def test_the_cap_holds_over_all_folds(run, llm_flags):
    flags = *llm_flags(SOURCES), "--with=few-shot", "--folds=6", "--no-cache"
    whole = run(*flags)["totals"]["spent_usd"]
    capped = run(*flags, f"--max-cost={whole / 2}", code=1)
    assert capped["totals"]["spent_usd"] <= whole / 2


def test_translate_trains_on_all_of_it_and_says_what_the_score_is(cli, run, flags):
    log = run(*flags, "--folds=3")
    write("dev.json", "gone")
    done = cli("translate", "--report", log["log_path"], "--trust", input="hello\n")
    assert set(json.loads(done.stdout)) == set(SOURCES)
    assert "an estimate for this model" in done.stderr


def test_a_trial_on_some_entries_has_the_same_folds_but_is_not_rebuilt(cli, run, flags):
    whole, trial = run(*flags, "--folds=3"), run(*flags, "--folds=3", "--ids=4,9")
    assert list(map(seen, trial["entries"])) == [seen(whole["entries"][n]) for n in (4, 9)]
    refused = cli("translate", "--report", trial["log_path"], "--trust", input="a\n", code=2)
    assert "without --ids" in refused.stderr


@pytest.mark.slow
def test_it_is_marked_where_it_is_ranked_and_no_board_takes_it(cli, run, flags):
    logs = [
        run(*flags[:2], "--method=learned-lexicon", "--folds=3")["log_path"],
        run(*flags[:2], "--method=copy-source")["log_path"],
    ]
    result = json.loads(cli("compare", *logs, "--json").stdout)
    is_ahead = result["order"][0] == result["runs"][0]["run_id"]
    assert ("Cross-validated, and so trained on the rest" in result["verdict"]) == is_ahead
    assert ["cross-validated" in each["tier"] for each in result["runs"]] == [True, False]
    assert "cross-validated" in cli("test", logs[0]).stdout
    cli("leaderboard", "board", "--create", *flags[:2])
    assert "is cross-validated" in cli("submit", logs[0], "--board=board", code=2).stderr
    assert "estimate" in cli("export", "--report", logs[0], "--name=ours", "--type=api").stderr


@pytest.mark.slow
def test_a_fold_that_cannot_start_loses_nothing(run, flags):
    whole = run(*flags, "--folds=3")
    write(".stop", next(e["source"] for e in whole["entries"] if e["metadata"]["fold"] == 3))
    stopped = run(*flags, "--folds=3", code=1)
    assert "out of memory" in warning(stopped, "partial")
    assert stopped["scores"]["errors"] == 10
    write(".stop", next(e["source"] for e in whole["entries"] if e["metadata"]["fold"] == 2))
    resumed = run(*flags, "--folds=3")  # the second fold is done, and so is not trained again
    assert "took up 20 of 30" in warning(resumed, "resumed")
    assert list(map(seen, resumed["entries"])) == list(map(seen, whole["entries"]))


def test_a_model_that_is_kept_from_an_earlier_fold_is_refused(run, flags):
    log = run(*flags[:2], "--method=own.py:Remembers", "--folds=3", code=1)
    assert "did not ask for its training pairs again" in warning(log, "partial")


def test_a_run_that_learns_nothing_is_not_marked(run, flags):
    log = run(*flags[:2], "--method=copy-source", "--folds=3")
    assert "cross-validated" not in codes(log)
    assert "--folds trains nothing" in warning(log, "unused")


def test_what_may_not_be_trained_on_is_still_translated(run, flags):
    document = load("dev.json")
    document["entries"][0]["not_for_training"] = True
    write("dev.json", document)
    log = run(*flags, "--folds=3")
    assert seen(log["entries"][0])
    assert not any(SOURCES[0] in seen(entry) for entry in log["entries"])


@pytest.mark.parametrize(
    ("folds", "references", "message"),
    [(1, REFERENCES, "give 2 or more"), (31, REFERENCES, "30 groups"), (2, ["x"] * 30, "1 group")],
)
def test_folds_that_cannot_be_made(cli, flags, folds, references, message):
    write_corpus(references, SOURCES)
    assert message in cli("run", *flags, f"--folds={folds}", code=2).stderr


def test_very_uneven_folds_are_reported(run, flags):
    write_corpus(["the same"] * 20 + REFERENCES[20:], SOURCES)
    assert "20 of the 30" in warning(run(*flags, "--folds=5"), "uneven-folds")


@pytest.fixture
def texts():
    for name in ("a", "b"):
        write(f"{name}.es", f"source {name}\n")
        write(f"{name}.xx", f"target {name}\n")
    write("c.tsv", "un perro\tyol\n")
    return "--train=a.es --train=c.tsv --train=b.es", "--train-reference-file="


@pytest.mark.slow
def test_train_is_repeatable_and_paired_in_order(cli, run, flags, texts):
    train, references = texts[0].split(), [f"{texts[1]}{name}.xx" for name in "ab"]
    log = run(*flags, *train, *references)
    assert json.loads(log["entries"][0]["predicted"]) == ["source a", "un perro", "source b"]
    assert [r["role"] for r in log["resources"]] == ["train", "train-2", "train-3"]
    assert log["config"]["train"] == ["a.es", "c.tsv", "b.es"]
    swapped = run(*flags, *train, *references[::-1])
    assert swapped["fingerprint"] != log["fingerprint"]
    assert "unclear which" in cli("run", *flags, *train, references[0], code=2).stderr
    write("run.toml", 'train = ["a.es", "c.tsv", "b.es"]\ntrain-reference-file = ["a.xx", "b.xx"]')
    assert run(*flags, "--config=run.toml")["fingerprint"] == log["fingerprint"]


def test_each_training_file_is_checked_when_a_log_is_rebuilt(cli, run, flags, texts):
    log = run(*flags, "--train=a.es", "--train=c.tsv", f"{texts[1]}a.xx")
    translate = "translate", "--report", log["log_path"], "--trust"
    assert json.loads(cli(*translate, input="x\n").stdout) == ["source a", "un perro"]
    write("moved.tsv", "un perro\tyol\n")
    write("c.tsv", "un gato\tmis\n")
    assert "c.tsv has changed" in cli(*translate, input="x\n", code=2).stderr
    assert "un perro" in cli(*translate, "--train=a.es", "--train=moved.tsv", input="x\n").stdout
