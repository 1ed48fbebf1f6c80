"""What the organiser makes, and what a reviewer is given."""

import json
import zipfile
from collections import Counter
from pathlib import Path

import pytest

from mt_eval_harness.language import html_attributes
from mt_eval_review.wording import with_language
from support import load, sentences, write


@pytest.mark.slow
def test_the_draw_is_random_and_some_entries_come_twice(review, cli):
    made = review("--entries=20", size=60)
    cli("review", "create", "other", *(log["log_path"] for log in made.logs), "--entries=20")
    drawn = [{item["id"] for item in load(f"{d}/review.json")["items"]} for d in ("rev", "other")]
    assert len(drawn[0]) == 20 and drawn[0] != drawn[1]
    screens = made.plan["screens"]
    assert sorted(Counter(screens).values()) == [1] * 17 + [2] * 3
    assert "69 outputs. That takes about 69 minutes" in " ".join(made.created.stdout.split())
    sources = [[s["source"] for s in made.handout(name)["screens"]] for name in ("ana", "later")]
    assert sources[0] == sources[1]
    assert Path("rev/.gitignore").read_text().endswith("*\n")


def test_identical_outputs_are_rated_once_and_count_for_each_run(review):
    made = review(references=["a b", "c d"], outputs={"p": ["á b", "x"], "q": ["a\u0301  b", "y"]})
    assert {len(screen["outputs"]) for screen in made.handout()["screens"]} == {1, 2}
    made.rate([("ana", 0, "p", 4)])
    assert made.scores() == {"p": 4, "q": 4}


@pytest.mark.slow
def test_nothing_in_a_pack_tells_which_run_wrote_what(review):
    made = review()
    handout = made.handout()
    made("pack", "--reviewer=ana", "-o", "ana.xlsx")
    with zipfile.ZipFile("ana.xlsx") as book:
        sheet = "".join(book.read(name).decode() for name in book.namelist())
    references = [text for item in made.plan["items"] for text in item["references"]]
    secrets = [*made.id_of.values(), '"fair"', ">fair<", "poor", made.plan["secret"]]
    secrets += [f"{text}{end}" for text in references for end in '"<']
    for text in Path("page.html").read_text("utf-8"), sheet:
        assert [secret for secret in secrets if secret in text] == []

    def orders(screens):
        return [tuple(text.split()[-1] for _, text in screen["outputs"]) for screen in screens]

    assert len(set(orders(handout["screens"]))) > 3
    assert orders(handout["screens"]) != orders(made.handout("ben")["screens"])
    codes = [code for screen in handout["screens"] for code, _ in screen["outputs"]]
    assert len(set(codes)) == len(codes)


def test_the_reference_is_shown_on_request_and_the_letters_come_from_it(review):
    made = review("--show-reference", references=["tânisi ą̂"], outputs={"p": ["x"]})
    handout = made.handout()
    assert handout["screens"][0]["reference"] == "tânisi ą̂"
    assert handout["letters"] == ["â", "ą̂"]


@pytest.mark.slow
def test_a_review_is_not_overwritten_and_needs_runs_on_the_same_entries(review, score, cli):
    made = review(size=4)
    first = made.logs[0]["log_path"]
    assert "already holds a review" in made("create", first, code=2).stderr
    other = score(["a"] * 4, sentences(4, seed=1))["log_path"]
    assert "different entries" in cli("review", "create", "new", first, other, code=2).stderr
    trial = score(["a"] * 4, sentences(4), "--ids=0")["log_path"]
    assert "has 1 of the 4 entries" in cli("review", "create", "new", first, trial).stderr


def test_local_only_text_leaves_the_machine_only_when_that_is_asked_for(review, cli):
    made = review(size=3, run_flags=["--sharing=local-only"])
    assert "local-only" in made("pack", "--reviewer=ana", "-o", "a.html", code=2).stderr
    assert "local-only" in made("serve", "--host=0.0.0.0", code=2).stderr
    assert not Path("a.html").exists()
    made("pack", "--reviewer=ana", "-o", "a.html", "--allow-local-only")
    made("corrections", "-o", "c.json", code=2)
    made("corrections", "-o", "c.json", "--allow-local-only")
    assert load("c.json")["dataset"]["sharing"] == "local-only"


@pytest.mark.parametrize(
    ("wording", "locale", "name"),
    [("es", "spa", "español"), ("en", "spa", "Spanish"), ("es", "azz", "Highland Puebla Nahuatl")],
)
def test_the_language_is_named_in_the_words_of_the_page(wording, locale, name):
    words = {"lang": wording, "into": "{language}", "your_language": "?"}
    tag = html_attributes(locale, [])["lang"]
    assert with_language(words, None, tag)["into"] == name


def test_a_community_supplies_its_own_wording(review):
    write("ours.toml", 'base = "es"\nnext = "Āstam"')
    words = review("--wording=ours.toml", size=2).handout()["words"]
    assert (words["next"], words["lang"]) == ("Āstam", "es")
    assert "modelo" in words["wording_note"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [('nxt = "a"', "'nxt'"), ('meaning_anchors = ["a"]', "list of 5"), ('place = "{x}"', "{x}")],
)
def test_a_faulty_wording_is_named(review, text, problem):
    flags = "--reviewer=ana", "-o", "a.html", "--wording", write("w.toml", text)
    assert problem in review(outputs={"p": ["x"]}, size=1)("pack", *flags, code=2).stderr


def test_a_newer_folder_is_refused(review):
    made = review(size=2)
    write("rev/review.json", json.dumps(made.plan | {"format": "mt-eval-review/2"}))
    assert "upgrade" in made("results", code=2).stderr


def test_terms_that_are_tightened_later_reach_the_review(cli, score):
    references = ["red fox", "blue owl"]
    logs = [score(own, references)["log_path"] for own in (references, ["fox", "owl"])]
    cli("review", "create", "later", *logs)
    cli("review", "pack", "later", "--reviewer=ana", "-o", "a.html")
    cli("terms", "dev.json", "--sharing=local-only")
    refused = cli("review", "pack", "later", "--reviewer=ana", "-o", "b.html", code=2)
    assert "local-only" in refused.stderr
    cli("review", "corrections", "later", "-o", "c.json", "--allow-local-only")
    assert load("c.json")["dataset"]["sharing"] == "local-only"
    for log in logs:
        Path(log).unlink()
    cli("review", "corrections", "later", "-o", "d.json", code=2)
