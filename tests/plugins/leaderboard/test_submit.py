import json
import subprocess
from pathlib import Path

import pytest

from support import MT_EVAL, load, reseal, sentences, shared, write, write_corpus


def forged(log, refingerprint=True):
    return reseal(log, "forged.json", refingerprint)


@pytest.mark.slow
@pytest.mark.parametrize("sharing", ["open", "no-training"])
def test_scores_are_those_of_a_run_on_the_whole_corpus(contest, sharing):
    contest.create(sharing=sharing)
    contest.submit(contest.log(0.5))
    (entry,) = contest.standings()["runs"]
    log = contest.log(0.5, corpus="dev.json")
    scores = log["scores"] | {"lead": log["chance"]["lead"]}
    assert entry["scores"] == pytest.approx({key: scores[key] for key in entry["scores"]})


@pytest.mark.slow
def test_rank_ranges_are_those_of_compare(contest, cli):
    contest.create()
    near = [contest.references[0], *contest.outputs(0.5)[1:]]
    logs = [contest.log(0.8), contest.log(near), contest.log(0.5)]
    for log, name in zip(logs, ["Ana", "ana ", "Bo"], strict=True):
        contest.submit(log, "--submitter", name)
    compared = json.loads(cli("compare", *(log["log_path"] for log in logs), "--json").stdout)
    found = contest.standings()
    ranges = [run["rank_range"] for run in found["runs"]]
    assert ranges == [run["ranks"]["lead"] for run in compared["runs"]]
    assert ranges == [[1, 1], [2, 3], [2, 3]]
    assert found["submitters"] == {"Ana": 2, "Bo": 1}
    text = cli("leaderboard", "board").stdout
    assert all(part in text for part in ("2–3", "Ana (2)", logs[0]["fingerprint"]["hash"][:8]))


@pytest.mark.slow
def test_an_edited_score_gains_nothing(contest):
    log = contest.create().log(0.3)
    earned = log["scores"]["composite"]
    log["scores"]["composite"] = 0.99
    assert "edited" in contest.refused(write("edited.json", log))
    for entry in log["entries"]:
        entry["rows"] = {key: [9] * len(row) for key, row in entry["rows"].items()}
    log["totals"]["cost_usd"] = -5
    contest.submit(forged(log))
    (entry,) = contest.standings()["runs"]
    assert (entry["scores"]["composite"], entry["cost_usd"]) == (pytest.approx(earned), None)


@pytest.mark.slow
def test_a_report_does_not_launder_an_edited_log(contest, cli):
    log = contest.create().log(0.3)
    log["entries"][0]["predicted"] = contest.references[0]
    cli("test", write("edited.json", log))
    assert "edited" in contest.refused("edited_report.json")


@pytest.mark.slow
def test_each_refusal_gives_its_reason(contest):
    contest.create()
    sources, references, good = contest.sources, contest.references, contest.log(0.5)

    def changed(**keys):
        return load(good["log_path"]) | keys

    def on(*texts, **about):
        return contest.log(0.5, corpus=write_corpus(*texts, name="other.json", **about))

    assert "fingerprint" in contest.refused(forged(changed(model="better"), refingerprint=False))
    assert "partial" in contest.refused(forged(changed(status="partial")))
    assert "subset, with 2 of" in contest.refused(contest.log(0.5, "--ids", "0,1"))
    repeated = forged(changed(entries=[good["entries"][0]] * 60))
    assert "sources differ" in contest.refused(repeated)
    assert "another corpus" in contest.refused(on(references, sentences(60, 9)))
    assert "sources differ" in contest.refused(on(references, ["new", *sources[1:]]))
    assert "references differ" in contest.refused(on(["new", *references[1:]], sources))
    assert "version 2" in contest.refused(on(references, sources, version="2"))
    assert "not a run log" in contest.refused("dev.json")
    assert contest.standings()["runs"] == []


@pytest.mark.slow
def test_a_leak_is_refused(contest, run, server):
    contest.create("--source-locale", "en", "--target-locale", "crk")
    coaching = write("coaching.txt", contest.references[0])
    flags = "--base-url", server.url, "--coaching-file", coaching, "--allow-leak"
    assert "a leak" in contest.refused(run("--corpus", contest.corpus, *flags))


@pytest.mark.slow
def test_duplicates_are_known_by_outputs_run_id_or_fingerprint(contest):
    first = contest.create().log(0.5)
    contest.submit(first)
    spaced = [text.replace(" ", "  ") for text in contest.outputs(0.5)]
    assert "same outputs" in contest.refused(contest.log(spaced, "--condition", "new"))
    first["entries"][0]["predicted"] = "other"
    assert "same run id" in contest.refused(forged(first))
    assert "same fingerprint" in contest.refused(forged(first | {"run_id": "other"}))


@pytest.mark.slow
def test_no_code_or_setting_of_the_submitters_is_used(contest):
    log = contest.create().log(0.5)
    write("theirs.py", "open('ran', 'w')\nclass Method: pass\n")
    log["config"] |= {"method": "theirs.py:Method", "fst": "theirs.py", "metrics": ["bleu"]}
    log["pipeline"][0]["name"] = "theirs.py:Method"
    contest.submit(forged(log))
    assert contest.standings()["runs"][0]["scores"]["composite"] == log["scores"]["composite"]
    assert not Path("ran").exists()


@pytest.mark.slow
def test_submissions_at_once_are_all_kept_but_for_a_duplicate(contest):
    contest.create()
    logs = [contest.log(kept)["log_path"] for kept in (0.3, 0.6)]
    started = [subprocess.Popen([*MT_EVAL, "submit", p, "--board=board"]) for p in [*logs, logs[0]]]
    assert sorted(process.wait() for process in started) == [0, 0, 2]
    assert len(contest.standings()["runs"]) == len(list(Path("board/submissions").iterdir())) == 2


@pytest.mark.slow
def test_unranked_and_flagged_runs(contest):
    contest.create()
    contest.submit(contest.log(contest.references))
    contest.submit(contest.log([None, *contest.outputs(0.5)[1:]], code=3))
    contest.submit(contest.log(contest.sources[:40] + contest.references[40:]))
    assert "unranked" in contest.submit(contest.log(sentences(60, 7))).stderr
    perfect, failed, copy, noise = contest.standings()["runs"]
    assert [note["code"] for note in perfect["notes"]] == ["same-as-references", "unchecked"]
    assert (failed["errors"], failed["rank_range"]) == (1, [2, 2])
    assert (copy["rank"], copy["unranked"]) == (None, "mostly copies the source")
    assert (noise["rank"], noise["unranked"]) == (None, "not above chance")


@pytest.mark.slow
def test_a_report_of_the_other_tool_is_matched_by_its_sources(contest, cli):
    runs = shared("upstream-runs")
    cli("leaderboard", "board", "--create", "--corpus", runs / "eng-cym-dev-v1.json")
    report = load(runs / "cym-mistral-large_report.json")
    report["entries"].reverse()
    contest.submit(write("theirs.json", report))
    (entry,) = contest.standings()["runs"]
    assert entry["scores"]["chrf_plus_plus"] == pytest.approx(69.8, abs=0.05)
    assert "imported" in [note["code"] for note in entry["notes"]]
