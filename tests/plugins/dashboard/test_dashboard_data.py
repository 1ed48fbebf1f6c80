import json
import shlex
from pathlib import Path

import pytest

from mt_eval_dashboard.command import Html
from mt_eval_harness.language import html_attributes, language_name
from mt_eval_harness.logs import read_log
from support import as_of_first_release, load, reseal, sentences, shared, write, write_corpus

REFERENCES = sentences(30)
HALVES = [text[: len(text) // 2] for text in REFERENCES]
UNRELATED = sentences(30, seed=1)


def names(group):
    return [run["name"] for run in group["runs"]]


def test_the_page_is_kept_from_git_and_other_files_are_skipped(cli, score):
    score(HALVES, REFERENCES)
    write("eval/logs/notes.json", {"a": 1})
    result = cli("dashboard", "eval/logs/*.json")
    assert Path(result.stdout.strip()) == Path("eval/dashboard.html")
    assert "notes.json is not a run log" in result.stderr
    assert "--no-text" in result.stderr
    assert "/dashboard.html" in Path("eval/.gitignore").read_text()


def test_it_never_overwrites_a_log(cli, score):
    path = score(HALVES, REFERENCES)["log_path"]
    assert "is no dashboard" in cli("dashboard", path, "-o", path, code=2).stderr
    assert load(path)["entries"]


@pytest.mark.slow
def test_runs_are_ranked_together_as_compare_would(score, data, compare):
    logs = [
        score(HALVES, REFERENCES, "--condition=half"),
        score(REFERENCES, REFERENCES, "--condition=all"),
        score(HALVES, REFERENCES, "--condition=fewer", "--metrics=chrf_plus_plus"),
        score(HALVES, UNRELATED, "--condition=elsewhere"),
    ]
    together, elsewhere = data(logs)["groups"]
    assert (names(together), names(elsewhere)) == (["all", "half", "fewer"], ["elsewhere"])
    assert " ".join([together["answer"], *together["caveats"]]) == compare(*logs[:3])["verdict"]
    assert [run["ranks"] for run in together["runs"]] == [[1, 1], [2, 3], [2, 3]]
    assert [run["composite"]["metrics"] for run in together["runs"]] == [3, 3, 3]
    assert "no run is above chance" in elsewhere["answer"]


@pytest.mark.slow
def test_trials_and_partial_runs_stand_apart(score, data):
    logs = [
        score(own, REFERENCES, "--ids=0,1", f"--condition={own[0]}")
        for own in (HALVES, REFERENCES, UNRELATED)
    ]
    logs += [score(HALVES, REFERENCES, f"--condition={name}") for name in ("a", "b", "stopped")]
    reseal(logs[-1] | {"status": "partial"})
    groups = data(logs)["groups"]
    assert [(len(g["runs"]), g["size"]) for g in groups] == [(2, 30), (3, 2), (1, 30)]
    assert groups[0]["notes"] == ["Set aside stopped, a partial run."]
    folded = score(HALVES, REFERENCES, "--fold-spelling", "--condition=folded")
    assert list(map(names, data([*logs[3:5], folded])["groups"])) == [["a", "b", "folded"]]


def test_a_lead_on_one_entry_is_no_win(score, data):
    logs = [score(HALVES, REFERENCES), score([REFERENCES[0], *HALVES[1:]], REFERENCES)]
    (group,) = data(logs)["groups"]
    assert group["answer"].startswith("No clear winner")
    assert [run["ranks"] for run in group["runs"]] == [[1, 2], [1, 2]]


@pytest.mark.slow
def test_an_old_log_shows_its_references_words_if_the_analyser_is_at_hand(score, data, analyser):
    log = score(["katan blorp", "mira"], ["kata zap", "kata mira"], "--fst", analyser)
    new = data([log])["groups"][0]
    old = data([as_of_first_release(log)])["groups"][0]
    assert (old["entries"], old["words"]) == (new["entries"], new["words"])
    assert ["zap", "rejected", []] in old["words"]
    Path(analyser).unlink()
    assert [word for word, *_ in data([log])["groups"][0]["words"]] == ["katan", "blorp", "mira"]


def test_an_edited_score_gains_nothing(score, data):
    honest, edited = score(REFERENCES, REFERENCES), score(UNRELATED, REFERENCES)
    true = edited["scores"]["composite"]
    edited["scores"]["composite"], edited["chance"]["above_chance"] = 1.0, True
    edited["totals"]["cost_usd"] = 0
    for entry, other in zip(edited["entries"], honest["entries"], strict=True):
        entry |= {"rows": other["rows"], "scores": other["scores"]}
    write(edited["log_path"], edited)
    (group,) = data([edited, honest])["groups"]
    last = group["runs"][1]
    assert last["composite"]["value"] == pytest.approx(true)
    assert (last["edited"], last["cannot_win"], last["cost"]) == (True, "not above chance", None)
    assert max(outputs[1][1][0] for *_, outputs in group["entries"]) < 0.5


@pytest.mark.slow
def test_an_edited_reference_leaves_the_other_runs_ranked(score, data):
    logs = [score(outputs, REFERENCES) for outputs in (REFERENCES, HALVES, UNRELATED)]
    logs[2]["entries"][0]["references"] = UNRELATED[:1]
    write(logs[2]["log_path"], logs[2])
    groups = data(logs)["groups"]
    assert [[run["edited"] for run in g["runs"]] for g in groups] == [[False, False], [True]]


def test_the_command_repeats_the_run(priced, run, data):
    corpus = write_corpus(REFERENCES, name="it's a $corpus.json")
    flags = "--ids=1,2,5", "--no-normalize", "--temperature=0.5", "--metrics=default,ter"
    log = priced(corpus, "a; `b`", HALVES, 0.5, *flags)
    command = shlex.split(data([log])["groups"][0]["runs"][0]["recipe"]["command"])
    assert command[:2] == ["mt-eval", "run"]
    again = run(*command[2:])
    assert (again["fingerprint"], again["config"]) == (log["fingerprint"], log["config"])


@pytest.mark.slow
def test_no_text_leaves_out_everything_that_comes_from_the_corpus(run, data, analyser):
    entries = [
        {"id": f"SECRET{n}", "source": "SECRET source", "reference": "kata SECRET mira"}
        | dict.fromkeys(["domain", "difficulty", "provenance"], f"SECRET {n % 2}")
        for n in range(6)
    ]
    corpus = write("dev.json", {"entries": entries})
    flags = "--method=copy-source", "--fst", analyser, "--ids=SECRET1,SECRET2"
    log = read_log(run("--corpus", corpus, *flags)["log_path"])
    log["warnings"].append({"code": "errors", "message": "It failed on SECRET."})
    log["config"]["options"] = {"method": {"terms": ["SECRET"], "tries": 2}}
    log["entries"][0] |= {"error": "SECRET", "metadata": {"stage": "SECRET"}}
    log["details"]["morphological_accuracy"]["features"] = [{"wanted": "SECRET", "count": 1}]
    log["pipeline"][0]["details"] = {"seen": "SECRET"}
    unbuildable = log | {"run_id": "other", "cannot_rebuild": "SECRET", "log_path": "other.json"}
    logs = [log, unbuildable]
    for each in logs:
        reseal(each)
    assert "SECRET" in json.dumps(data(logs))
    first = data(logs, "--no-text")["groups"][0]["runs"][0]
    assert "secret" not in Path("eval/dashboard.html").read_text("utf-8").lower()
    assert [part["label"] for part in first["breakdowns"]["domain"]] == ["Group 1", "Group 2"]
    assert "Some entries failed, and score as empty." in first["warnings"]
    assert "method.tries=2" in first["recipe"]["command"]


@pytest.mark.parametrize("text", [True, False])
def test_the_exporter_writes_the_page_in_a_folder(score, text):
    log = read_log(score(HALVES, REFERENCES)["log_path"])
    (path,) = Html(Html.Options(text=text)).export([log], Path("site/runs"))
    assert path == Path("site/runs/dashboard.html")
    assert (REFERENCES[0] in path.read_text("utf-8")) is text


@pytest.mark.slow
def test_two_analysed_runs_of_2000_sami_entries_fit_in_2_mb(score, data):
    lines = shared("nob-sme/train.tsv").read_text("utf-8").splitlines()[:2000]
    sources, references = zip(*(line.split("\t")[:2] for line in lines), strict=True)
    fst = shared("nob-sme/sme-nob.automorf-untrimmed.hfst.xz")
    flags = "--fst", fst, "--metrics=chrf_plus_plus,fst_acceptance_rate"
    logs = [
        score([text[cut:] for text in references], references, *flags, sources=sources)
        for cut in (0, 1)
    ]
    (group,) = data(logs)["groups"]
    assert sum(bool(analyses) for *_, analyses in group["words"]) > 3000
    assert Path("eval/dashboard.html").stat().st_size < 2_000_000


def test_a_language_has_its_usual_name():
    assert [language_name(code) for code in ("liv", "el", "xx-y")] == [
        "Livonian",
        "Modern Greek",
        "xx-y",
    ]
    assert html_attributes("sw", ["habari"]) == {"lang": "sw", "dir": "ltr"}
