import json
import shutil
from pathlib import Path

import attrs
import pytest

from mt_eval_leaderboard import stored
from mt_eval_leaderboard.submission import read_submission
from support import load, upgrade_sacrebleu, write, write_corpus


def everything_in(folder):
    return "\n".join(p.read_text("utf-8") for p in Path(folder).rglob("*") if p.is_file())


def files():
    return sorted(Path("board/submissions").iterdir())


def forge(path, **result):
    """Change the stored figures, and recompute the integrity hash."""
    old = read_submission(path)
    new = attrs.evolve(old, result=attrs.evolve(old.result, **result))
    write(path, stored.plain(attrs.evolve(new, integrity=new.digest())))


@pytest.mark.slow
@pytest.mark.parametrize("sharing", [None, "no-training", "local-only"])
def test_a_board_that_is_not_open_holds_no_text_and_no_path(contest, tmp_path, sharing):
    contest.create(sharing=sharing)
    outputs = [contest.references[0]] * 20 + contest.outputs(0.5)[20:]  # a warning quotes this
    contest.submit(contest.log(outputs, "--condition", f"{tmp_path}/my models/v2"))
    assert contest.standings()["runs"][0]["condition"] == "v2"
    held = everything_in("board")
    words = {
        word for text in contest.sources + contest.references + outputs for word in text.split()
    }
    assert [word for word in words if f" {word}" in held or f'"{word}' in held] == []
    assert tmp_path.name not in held
    assert load(contest.corpus)["entries"] == [
        {"id": n, "source": source} for n, source in enumerate(contest.sources)
    ]
    assert "quotes the corpus" in contest.refused(contest.log(0.7), "--submitter", outputs[0])


@pytest.mark.slow
def test_secret_rows_are_pooled(contest):
    contest.create(sharing="no-training").submit(contest.log(contest.references))
    assert load(files()[0])["result"]["rows"]["exact_match_rate"] == [[2, 2]] * 30


@pytest.mark.slow
def test_another_machine_needs_the_references_to_submit_but_not_to_build(contest):
    contest.create(sharing="no-training").submit(contest.log(0.5))
    shutil.rmtree(".home")
    found, log = contest.standings(), contest.log(0.8)
    assert (found["checked"], len(found["runs"])) == (False, 1)
    assert "checked and signed" in Path("board/site/index.html").read_text("utf-8")
    assert "--corpus" in contest.refused(log)
    assert "no references" in contest.refused(log, "--corpus", "board-sources.json")
    wrong = write_corpus(contest.outputs(0.8), contest.sources, "wrong.json")
    assert "references differ" in contest.refused(log, "--corpus", wrong)
    contest.submit(log, "--corpus", "dev.json")
    assert contest.standings()["checked"]


def test_parallel_text_is_remembered_from_any_folder(contest, cli, monkeypatch):
    source = write("s.txt", "\n".join([*contest.sources, "no reference"]))
    reference = write("r.txt", "\n".join(contest.references) + "\n\n")
    cli("leaderboard", "board", "--create", "--source-file", source, "--reference-file", reference)
    log = Path(contest.log(0.5, corpus="board-sources.json")["log_path"]).resolve()
    monkeypatch.chdir("eval")
    assert "Accepted" in cli("submit", log, "--board", "../board").stdout


@pytest.mark.slow
@pytest.mark.parametrize("sharing", ["open", "local-only"])
def test_resources_are_pinned_and_only_open_ones_copied(contest, sharing):
    terms = f"{contest.sources[0].split()[0]}\t{contest.references[0].split()[0]}\nsun\tmoon\n"
    write("terms.tsv.terms.json", {"sharing": sharing})
    contest.create("--dictionary", write("terms.tsv", "source\ttarget\n" + terms))
    assert Path("board/resources/terms.tsv").exists() == (sharing == "open")
    shutil.rmtree(".home")
    log = contest.log(0.5)
    other = write("other.tsv", "source\ttarget\nsun\tstar\n")
    assert "another file" in contest.refused(log, "--dictionary", other)
    assert "without --fst" in contest.refused(log, "--fst", other)
    if sharing != "open":
        assert "--dictionary FILE" in contest.refused(log)
    contest.submit(log, *(["--dictionary", "terms.tsv"] if sharing != "open" else []))
    assert "terminology_adherence" in contest.standings()["runs"][0]["scores"]


@pytest.mark.slow
def test_the_pinned_metrics_are_used_and_no_others(contest, monkeypatch):
    contest.create("--metrics", "chrf_plus_plus,exact_match_rate", "--no-normalize")
    assert load("board/board.json")["normalize"] is False
    contest.submit(contest.log(0.5))
    assert "bleu" not in contest.standings()["runs"][0]["scores"]
    monkeypatch.setattr("mt_eval_harness._metrics.simple.ExactMatch.signature", "new")
    assert "here:  new" in contest.refused(contest.log(0.8))


@pytest.mark.slow
def test_bad_requests_to_create(contest, cli):
    def refused(*flags):
        return cli("leaderboard", *flags, code=2).stderr

    contest.create()
    assert "a board already" in refused("board", "--create", "--corpus", "dev.json")
    assert "with --create" in refused("board", "--sharing", "local-only")
    assert "not a board" in refused("new")
    assert "--corpus" in refused("new", "--create")
    assert "composite" in refused("new", "--create", "--corpus", "dev.json", "--metrics", "bleu")
    inside = write_corpus(["secret"], name="new/dev.json")
    assert "Move it out" in refused("new", "--create", "--corpus", inside)
    write("new-sources.json", "mine")
    assert "single entry" in refused("new", "--create", "--corpus", write_corpus(["secret"]))
    assert "in the way" in refused("new", "--create", "--corpus", write_corpus(["one", "two"]))
    write("www/index.html", "mine")
    assert "was kept" in refused("board", "-o", "www")
    assert not Path("new/board.json").exists()


def test_only_the_title_of_a_board_may_be_edited(contest, cli):
    contest.create(sharing="no-training")
    board = load("board/board.json") | {"title": "Ours"}
    write("board/board.json", board)
    assert contest.standings()["title"] == "Ours"
    write("board/board.json", board | {"corpus": board["corpus"] | {"sharing": "open"}})
    assert "edited" in cli("leaderboard", "board", code=2).stderr
    write("board/board.json", board | {"normalize": "no"})
    assert "normalize must be true or false" in cli("leaderboard", "board", code=2).stderr


@pytest.mark.slow
def test_damaged_submissions_are_left_out(contest):
    contest.create().submit(contest.log(0.5))
    good = load(files()[0])
    damaged = [
        "<<<<<<< HEAD",
        [],
        good | {"format": "mt-eval-submission/9"},
        good | {"result": None},
        good | {"outputs": contest.references},
        good | {"claims": good["claims"] | {"cost_usd": float("nan")}},
        json.dumps(good | {"submitted": "\ud800"}),
    ]
    for number, content in enumerate(damaged):
        write(f"board/submissions/bad{number}.json", content)
    write("board/submissions/copy.json", good)
    found = contest.standings()
    assert len(found["left_out"]) == found["stderr"].count("Left out") == len(damaged)
    assert [run["unranked"] for run in found["runs"]] == [None, "duplicate of an earlier run"]
    contest.submit(contest.log(0.8))


@pytest.mark.slow
@pytest.mark.parametrize("sharing", ["open", "no-training"])
def test_forged_figures_in_the_folder_gain_nothing(contest, sharing):
    contest.create(sharing=sharing).submit(contest.log(0.3))
    (path,), honest = files(), contest.standings()["runs"]
    rows = load(path)["result"]["rows"]
    forge(path, rows=rows | {"exact_match_rate": [[1, 1]] * len(rows["exact_match_rate"])})
    found = contest.standings()
    assert found["runs"] == (honest if sharing == "open" else [])
    assert path.name in found["stderr"]


@pytest.mark.slow
def test_forged_figures_gain_nothing_under_another_version_of_a_library(contest, monkeypatch):
    contest.create().submit(contest.log(0.3))
    (path,), (honest,) = files(), contest.standings()["runs"]
    forge(path, rows=load(path)["result"]["rows"] | {"exact_match_rate": [[1, 1]] * 60})
    for counts_differently in (False, True):
        upgrade_sacrebleu(monkeypatch, counts_differently)
        found = contest.standings()
        assert found["runs"][0]["scores"]["composite"] == honest["scores"]["composite"]
        assert (found["checked"], found["other_version"]) == (True, counts_differently)
        page = Path(found["site"]).read_text("utf-8")
        assert ("counts differently" in page) == counts_differently


@pytest.mark.slow
@pytest.mark.parametrize("sharing", ["open", "no-training"])
def test_another_version_is_accepted_only_if_it_counts_alike(contest, monkeypatch, sharing):
    contest.create(sharing=sharing).submit(contest.log(0.3))
    upgrade_sacrebleu(monkeypatch)
    assert "counts as the board's version" in contest.submit(contest.log(0.5)).stderr
    upgrade_sacrebleu(monkeypatch, counts_differently=True)
    assert "version:2.99.1" in contest.refused(contest.log(0.8))
    assert len(contest.standings()["runs"]) == 2


METRIC = """
class Length:
    signature = "version:{version}"
    sends_to = ()
    rows = lambda self, segments: [[{row}, 1] for s in segments]
    score = staticmethod(lambda totals: totals[0] / totals[1])

@hook
def mt_eval_metrics():
    return {{"length": Length}}
"""


@pytest.mark.slow
@pytest.mark.parametrize("has_probe", [True, False])
@pytest.mark.parametrize("sharing", ["open", "no-training"])
def test_a_newer_version_of_a_plugins_metric(contest, install, sharing, has_probe):
    install("length", METRIC.format(version=1, row="len(s.predicted)"))
    contest.create(sharing=sharing).submit(contest.log(0.3))
    if not has_probe:
        Path("board/probe.json").unlink()
    install("length", METRIC.format(version=2, row="len(s.predicted) + 1"))
    assert "The installed version of length" in contest.refused(contest.log(0.5))
    install("length", METRIC.format(version=3, row="len(s.predicted)"))
    contest.submit(contest.log(0.5), code=0 if has_probe or sharing == "open" else 2)


def claim(path, to=None, submitted="2001-01-01T00:00:00+00:00", **claims):
    old = read_submission(path)
    new = attrs.evolve(old, submitted=submitted, claims=attrs.evolve(old.claims, **claims))
    write(to or path, stored.plain(attrs.evolve(new, integrity=new.digest())))


@pytest.mark.slow
def test_no_claim_costs_a_rival_its_place(contest):
    contest.create().submit(contest.log(0.3), "--submitter=Forger")
    (forged,) = files()
    rival, next_run = contest.log(0.8), contest.log(0.5)
    contest.submit(rival, "--submitter=Rival")
    (theirs,) = set(files()) - {forged}
    claim(theirs, "board/submissions/0.json", submitter="Copier")
    claim(forged, run_id=rival["run_id"], fingerprint=rival["fingerprint"]["hash"])
    places = [(run["submitter"], run["rank"]) for run in contest.standings()["runs"]]
    assert places == [("Rival", 1), ("Forger", 2), ("Copier", None)]
    claim(forged, run_id=next_run["run_id"], fingerprint=next_run["fingerprint"]["hash"])
    contest.submit(next_run, "--submitter=Rival")


@pytest.mark.slow
def test_stored_claims_are_cleaned_as_submit_cleans_them(contest, cli):
    contest.create().submit(contest.log(0.5))
    bad = "/home/someone/\u202eevil" + "x" * 330
    labels = dict.fromkeys(["submitter", "condition", "model", "run_id", "fingerprint"], bad)
    claim(files()[0], submitted=bad, cost_usd=-5, pipeline=[bad] * 500, notes=[bad], **labels)
    (run,) = contest.standings()["runs"]
    assert {run[key] for key in labels} | {*run["pipeline"]} == {"evil" + "x" * 115 + "…"}
    assert (run["cost_usd"], run["submitted"], len(run["pipeline"])) == (None, "", 20)
    assert "\u202e" not in cli("leaderboard", "board").output + everything_in("board/site")


@pytest.mark.slow
def test_rows_that_cannot_be_checked_must_still_make_sense(contest):
    contest.create(sharing="no-training").submit(contest.log(0.3))
    shutil.rmtree(".home")
    rows = load(files()[0])["result"]["rows"]
    for bad in ([[1]] * 30, [[1, 1]], [[900, 1]] * 30):
        forge(files()[0], rows=rows | {"exact_match_rate": bad})
        assert contest.standings()["runs"] == []


def test_an_edited_corpus_scores_nothing(contest):
    log = contest.create().log(0.3)
    write_corpus(contest.outputs(0.3), contest.sources, "board/corpus.json")
    assert "references differ" in contest.refused(log)


@pytest.mark.parametrize("name", ["open-1", "secret-1", "open-2", "secret-2", "open-3", "secret-3"])
def test_stored_boards_still_open(contest, name):
    """Made from the model-written sample corpus. Never make these again: users have their like."""
    samples = Path(__file__).parent / "boards"
    shutil.copytree(samples / name, "board")
    corpus = samples / name.replace("secret", "open") / "corpus.json"
    found = contest.standings(*(["--corpus", corpus] * ("secret" in name)))
    (run,) = found["runs"]
    assert (run["submitter"], run["scores"]["exact_match_rate"]) == ("Sample team", 0.75)
    assert found["checked"]
    assert found["ranked_by"] == ("composite" if name.endswith("1") else "lead")
    assert "Warning" not in found["stderr"]
