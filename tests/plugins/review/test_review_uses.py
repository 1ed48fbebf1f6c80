"""What the rest of the product does with a review: reports, verdicts, exports and corrections."""

from pathlib import Path

import pytest

from mt_eval_harness.corpus import read_corpus, without_overlap
from support import load, sentences, spoilt, warning, write

LANGUAGE, EXPORT = (
    "--target-locale=liv",
    ("--name=v1", "--type=api", "-o", "out", "--endpoint=http://127.0.0.1:1"),
)


@pytest.mark.slow
def test_the_ratings_decide_compare_the_dashboard_and_the_export(review, compare, cli):
    made = review("--entries=21", run_flags=[LANGUAGE])
    ids = [item["id"] for item in made.plan["items"]]
    means = {"good": 2, "fair": 3, "poor": 4}.items()
    made.rate([("ana", n, run, s + k % 3 - 1) for k, n in enumerate(ids) for run, s in means])
    before = [Path(log["log_path"]).read_bytes() for log in made.logs]
    reports = made.reports()
    assert before == [Path(log["log_path"]).read_bytes() for log in made.logs]
    for report, log in zip(reports, made.logs, strict=True):
        assert report["fingerprint"] == log["fingerprint"]
        assert report["scores"]["composite"] == log["scores"]["composite"]
    assert compare(*made.logs)["winner"] == made.id_of["poor"]
    result, results = compare(*reports), made.results()
    for key in "ranked_by", "order", "winner", "answer":
        assert result[key] == results[key]
    assert result["winner"] == made.id_of["poor"]
    intervals = [run["intervals"]["speaker_meaning"] for run in results["runs"]]
    assert intervals == [report["intervals"]["speaker_meaning"] for report in reports[::-1]]
    for words in "covers 21 of the 24", "would put good first", "one reviewer's ratings":
        assert words in result["verdict"]
    page = cli("dashboard", "eval/logs/*.json").stdout.strip()
    assert result["answer"] in Path(page).read_text("utf-8")

    cli("export", "--report", "eval/logs/*.json", *EXPORT)
    readme = Path("out/v1/README.md").read_text("utf-8")
    for words in "1 speaker rated 21 entries", "Meaning: 4.00", result["answer"]:
        assert words in readme
    assert "It is not the community's consent" in readme


def test_an_export_says_when_no_speaker_rated_it(score, cli):
    cli("export", "--report", score(sentences(3), sentences(3), LANGUAGE)["log_path"], *EXPORT)
    assert "No speakers rated" in Path("out/v1/README.md").read_text("utf-8")


@pytest.mark.slow
def test_speakers_have_the_last_word_on_a_run_that_the_references_do_not_match(review, compare):
    made = review(outputs={"near": spoilt(sentences(24), 0.2), "unlike": sentences(24, seed=5)})
    made.rate_all({"near": 2, "unlike": 5})
    result = compare(*made.reports())
    assert result["winner"] == made.results()["winner"] == made.id_of["unlike"]
    assert "by the automatic checks, it is not above chance" in result["verdict"]


@pytest.mark.slow
def test_ratings_decide_only_among_runs_that_have_the_same_ones(review, score, compare, cli):
    made = review()
    made.rate_all({"good": 2, "fair": 3, "poor": 4})
    reports, late = made.reports(), score(sentences(24), sentences(24), "--condition=late")
    assert "not in the review" in cli("test", late["log_path"], "--review=rev").stderr
    result = compare(*reports, late)
    assert result["ranked_by"] == "lead" and "decides nothing here" in result["verdict"]
    made.rate_all({"good": 5}, reviewer="ben")
    cli("test", made.logs[0]["log_path"], "--review=rev")
    paths = [report["log_path"] for report in reports]
    Path("rev").rename(".gone")
    assert "unlike signatures for speaker_meaning" in cli("compare", *paths, code=2).stderr


@pytest.mark.slow
def test_a_report_finds_its_review_from_any_folder_and_can_do_without(review, cli, monkeypatch):
    made = review(size=3)
    made.rate_all({"good": 2, "fair": 3, "poor": 4})
    report = Path(made.reports()[0]["log_path"]).absolute()
    for folder, flags in ("eval", []), ("logs", ["--review=../../rev"]), ("../..", []):
        monkeypatch.chdir(folder)
        cli("test", report, *flags)
        assert load(report)["scores"]["speaker_meaning"] == 2
    Path("rev").rename(".gone")
    cli("test", report)
    assert load(report)["scores"]["speaker_meaning"] == 2
    cli("test", report, "--review", "")
    assert load(report)["scores"]["speaker_meaning"] is None


def test_speakers_rank_runs_on_a_corpus_with_no_references(review, compare):
    made = review(references=[""] * 8, outputs={"p": sentences(8), "q": sentences(8, seed=1)})
    made.rate_all({"p": 2, "q": 4})
    assert compare(*made.reports())["winner"] == made.id_of["q"]


def test_corrections_are_further_references_on_each_reviewers_terms(review, message, run):
    references, sources = sentences(4), sentences(4, seed=1)
    made = review(
        references=references,
        sources=sources,
        outputs={"p": list("abcd")},
        run_flags=["--sharing=open"],
    )
    ana, ben = made.handout("Ana"), made.handout("Ben")
    screen = {own["source"]: own["number"] for own in ana["screens"]}
    files = [
        message(ana, [screen[sources[0]]], training=True, credit=True, text="free words"),
        message(ben, [screen[sources[0]]], marks={"text": "kept words"}),
        message(ben, [screen[sources[1]]], marks={"private": True}, text="private words"),
    ]
    made("import", *(write(f"{n}.json", file) for n, file in enumerate(files)))
    assert "favours the run that it came from" in made("corrections", "-o=corrected.json").stderr
    entries, text = made.corrected(), Path("corrected.json").read_text("utf-8")
    assert list(entries) == [0, 2, 3]
    assert [words for words in ("Ben", "private words", sources[1]) if words in text] == []
    assert sources[1] not in [own["source"] for own in made.handout("Cy")["screens"]]
    assert "not to be shared (id 1)" in " ".join(made("results").stdout.split())
    assert "(id 1)" in warning(made.reports()[0], "not-to-be-shared")
    assert sorted(entries[0]["corrections"], key=lambda own: own["text"]) == [
        {"text": "free words", "credit": "Ana", "may_train": True, "post_edit_of": ["p"]},
        {"text": "kept words", "credit": None, "may_train": False, "post_edit_of": []},
    ]
    corpus = read_corpus("corrected.json")
    assert set(corpus.entries[0].references) == {references[0], "free words", "kept words"}
    assert corpus.credit == "Corrections by Ana, 1 unnamed reviewer."
    assert corpus.sharing == "no-training"
    assert without_overlap(corpus.entries, [])[0].references == (references[0], "free words")

    write("peek.py", PEEK)
    other = write("other.tsv", "source\treference\nhello there\tsomething else\n")
    log = run("--corpus", other, "--method=peek.py:Peek", "--train=corrected.json")
    seen = log["entries"][0]["predicted"]
    assert "free words" in seen and "kept words" not in seen
    assert "left out 1 translation" in warning(log, "reading")


PEEK = """
class Peek:
    def __init__(self, context):
        self.pairs = context.training_pairs()

    async def translate(self, entries, config):
        return [{"id": e["id"], "predicted": repr(self.pairs)} for e in entries]
"""


def test_corrections_overwrite_no_other_file(review):
    made = review(size=2)
    before = load("dev.json")
    assert "not as this review wrote it" in made("corrections", "-o", "dev.json", code=2).stderr
    assert load("dev.json") == before


@pytest.mark.slow
def test_an_entry_that_should_not_be_shared_is_local_only(review, message, cli):
    sources = sentences(4, seed=1)
    made = review(references=sentences(4), sources=sources, run_flags=["--sharing=open"])
    handout = made.handout("Ana")
    (screen, *_) = [own["number"] for own in handout["screens"] if own["source"] == sources[1]]
    made("import", write("a.json", message(handout, [screen], marks={"private": True})))
    cli("dashboard", "eval/logs/*.json", "-o", "scores.html")
    assert sources[1] not in Path("scores.html").read_text("utf-8")
    assert "should not be shared" in cli("terms", "dev.json").stdout
    made("pack", "--reviewer=Ben", "-o", "ben.html")
    made("corrections", "-o", "rest.json")
    assert "local-only" not in cli("terms", "rest.json").stdout
