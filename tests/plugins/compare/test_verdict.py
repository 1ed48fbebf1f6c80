"""The lead, and the one verdict that every command shows."""

import json
from pathlib import Path

import pytest

from mt_eval_harness.composite import headline
from support import analyser_of, as_of_first_release, codes, sentences, spoilt, write, write_corpus

R, SOURCES = sentences(80), sentences(80, seed=5)
WORDS = " ".join(R).split()


@pytest.fixture
def scored(score):
    return lambda name, outputs, *flags: score(
        outputs, R, f"--condition={name}", "--target-locale=qaa", *flags, sources=SOURCES
    )


@pytest.fixture
def rivals(scored):
    """One run keeps more of the right words. The other fills its gaps with valid ones."""
    fst = "--fst", analyser_of(WORDS)
    return scored("honest", spoilt(R, 0.4), *fst), scored("valid", spoilt(R, 0.5, 0, WORDS), *fst)


def leads(result):
    return [run["scores"]["lead"] for run in result["runs"]]


@pytest.mark.slow
def test_the_lead_names_the_winner_and_says_why_the_composite_differs(rivals, compare):
    honest, valid = rivals
    assert valid["scores"]["composite"] > honest["scores"]["composite"]
    result = compare(valid, honest)
    assert (result["ranked_by"], result["winner"]) == ("lead", honest["run_id"])
    assert result["order"] == [honest["run_id"], valid["run_id"]]
    assert leads(result) == pytest.approx(
        [log["scores"]["composite"] - log["chance"]["composite"] for log in (valid, honest)]
    )
    (test,) = (pair for pair in result["pairs"] if pair["metric"] == "lead")
    assert test["interval"][0] < test["delta"] < test["interval"][1] < 0
    assert "valid has a higher composite than honest" in result["verdict"]

    old = compare(valid, honest, flags=["--metrics=composite"])
    assert (old["ranked_by"], old["order"]) == ("composite", result["order"][::-1])
    assert "By the lead over chance, honest would come first" in old["verdict"]


@pytest.mark.slow
def test_every_command_gives_the_same_verdict(rivals, compare, cli, run):
    verdict = compare(*rivals)["verdict"]
    cli(
        "leaderboard", "board", "--create", "--corpus=dev.json", "--fst=words.att", "--sharing=open"
    )
    for log in rivals:
        cli("submit", log["log_path"], "--board=board")
    standings = json.loads(cli("leaderboard", "board", "--json").stdout)
    assert (standings["verdict"], standings["winner"]) == (verdict, rivals[0]["run_id"])
    trial = "--corpus=dev.json", "--target-locale=qaa", "--ids=0,1,2,3"
    run(*trial, "--hypotheses", write("all.txt", "\n".join(R)))
    flags = "--name=v1", "--type=api", "--endpoint=http://localhost/translate"
    assert rivals[0]["log_path"] in cli("export", "--report=eval/logs/*.json", *flags).stderr
    page = Path(cli("dashboard", "eval/logs/*.json").stdout.strip()).read_text("utf-8")
    assert all(sentence in page for sentence in compare(*rivals)["caveats"])
    for text in (
        cli("compare", "eval/logs/*.json").stdout,
        cli("leaderboard", "board").stdout,
        Path("v1/README.md").read_text("utf-8"),
    ):
        assert verdict in " ".join(text.split())


@pytest.mark.slow
def test_new_logs_need_no_analyser_and_old_ones_are_worked_out_from_their_text(rivals, compare):
    new = compare(*rivals)
    Path("words.att").rename("away")
    assert compare(*rivals) == new
    Path("away").rename("words.att")
    mixed = as_of_first_release(rivals[0]), rivals[1]
    assert compare(*mixed) == new

    Path("words.att").unlink()
    result = compare(*mixed)
    assert (result["ranked_by"], result["winner"]) == ("lead", rivals[0]["run_id"])
    assert "words.att, is not at hand" in result["verdict"]


def without_analyser(scored, logs):
    outputs = [[entry["predicted"] for entry in log["entries"]] for log in logs]
    both = [scored("x", own, "--metrics=chrf_plus_plus,exact_match_rate") for own in outputs]
    return [log["chance"]["lead"] for log in both]


@pytest.mark.slow
def test_another_file_in_the_analysers_place_is_not_used(rivals, compare, scored):
    analyser_of(WORDS[:-40])
    result = compare(*map(as_of_first_release, rivals))
    assert leads(result) == pytest.approx(without_analyser(scored, rivals))


@pytest.mark.slow
@pytest.mark.parametrize(
    "metrics", ["default", "chrf_plus_plus,exact_match_rate,morphological_accuracy"]
)
def test_an_analyser_that_fits_poorly_decides_nothing(scored, compare, metrics):
    flags = "--fst", analyser_of(WORDS[:60]), f"--metrics={metrics}"
    logs = [scored("a", spoilt(R, 0.3), *flags), scored("b", spoilt(R, 0.6, 0, WORDS[:60]), *flags)]
    for result in (compare(*logs), compare(*map(as_of_first_release, logs))):
        assert leads(result) == pytest.approx(without_analyser(scored, logs))
        assert "under half of the references' words, so its metrics decide" in result["verdict"]


def test_an_analyser_that_fits_poorly_does_not_lift_a_run_above_chance(scored):
    outputs = spoilt(R, 0.945)
    plain = scored("a", outputs, "--metrics=chrf_plus_plus,exact_match_rate")
    poor = scored("a", outputs, "--fst", analyser_of(WORDS[:5]))
    assert plain["chance"]["lead"] < 0.02 < poor["chance"]["lead"]
    for key in ("above_chance", "p_value"):
        assert poor["chance"][key] == plain["chance"][key]
    assert poor["chance"]["above_chance"] is False


@pytest.mark.slow
def test_the_lead_is_over_all_the_entries_of_a_large_corpus(score, compare):
    references = sentences(1300)
    logs = [
        score(own, references, "--metrics=chrf_plus_plus") for own in (references, ["pa"] * 1300)
    ]
    assert all(entry["chance_rows"] for entry in logs[0]["entries"])
    assert leads(compare(*logs)) == pytest.approx([logs[0]["chance"]["lead"], 0], abs=1e-12)


@pytest.mark.slow
def test_a_clear_but_small_difference_points_to_speakers(scored, compare):
    base = spoilt(R, 0.3)
    close = [text[:-1] if n % 2 else text for n, text in enumerate(base)]
    first = scored("a", base)
    result = compare(first, scored("b", close))
    assert result["winner"] == first["run_id"]
    assert "under 2 chrF++ points from b" in result["verdict"]
    assert "speakers" in result["verdict"]
    assert compare(first, scored("b", spoilt(R, 0.6)))["caveats"] == []


@pytest.mark.slow
@pytest.mark.parametrize("is_old", [False, True])
def test_a_run_that_adds_the_source_is_never_the_winner(score, compare, cli, is_old):
    sources = [f"{r.split()[0]} {r.split()[1]} {s}" for r, s in zip(R, SOURCES, strict=True)]
    poor = spoilt(R, 0.85, 0, WORDS)
    logs = [
        score(own, R, f"--condition={name}", "--target-locale=qaa", sources=sources)
        for name, own in {
            "added": list(map(" ".join, zip(poor, sources, strict=True))),
            "poor": poor,
        }.items()
    ]
    assert ["added-source" in codes(log) for log in logs] == [True, False]
    result = compare(*(map(as_of_first_release, logs) if is_old else logs))
    assert leads(result)[0] > leads(result)[1]
    assert result["winner"] is None
    assert result["verdict"].startswith("No winner: added scores highest, but it adds the source")
    assert any("beside a translation" in note for note in result["notes"])
    assert compare(*logs, flags=["--metrics=chrf"])["winner"] is None
    flags = "--name=v1", "--type=api", "--endpoint=http://localhost/translate"
    assert "poor is exported" in cli("export", "--report=eval/logs/*.json", *flags).stderr


def test_a_run_that_ties_by_adding_the_source_comes_second(score, compare):
    sources = [f"{r.split()[0]} {s}" for r, s in zip(R, SOURCES, strict=True)]
    base = spoilt(R, 0.5)
    added = [f"{base[n]} {sources[n]}" for n in range(20)] + R[20:27] + base[27:]
    logs = [
        score(own, R, f"--condition={n}", sources=sources) for n, own in enumerate([added, base])
    ]
    result = compare(*logs)
    assert leads(result)[0] > leads(result)[1]
    assert (result["winner"], result["order"][0]) == (None, logs[1]["run_id"])
    assert "cannot win: 0" in result["verdict"]


@pytest.mark.slow
def test_a_run_does_not_win_by_putting_the_source_in_place_of_outputs(score, compare, cli):
    sources = [f"{r.split()[0]} {r.split()[1]} {s}" for r, s in zip(R, SOURCES, strict=True)]
    poor = spoilt(R, 0.9, 0, WORDS)
    poor, copying, better = (
        score(own, R, f"--condition={name}", "--target-locale=qaa", sources=sources)
        for name, own in {
            "poor": poor,
            "copying": sources[:36] + poor[36:],
            "better": sources[:36] + R[36:],
        }.items()
    )
    result = compare(poor, copying)
    assert result["runs"][1]["ranks"]["lead"] == [1, 1]
    assert result["winner"] is None
    assert "it is only poor with more words left as in the source" in result["verdict"]
    flags = "--name=v1", "--type=api", "--endpoint=http://localhost/translate"
    exported = cli("export", "--report", poor["log_path"], copying["log_path"], *flags)
    assert "poor is exported" in exported.stderr
    assert compare(poor, better)["winner"] == better["run_id"]


def test_restoring_names_can_win(score, compare):
    sources = [f"{r.split()[0]} {s}" for r, s in zip(R, SOURCES, strict=True)]
    lost, kept = (score(o, R, sources=sources) for o in ([r.partition(" ")[2] for r in R], R))
    assert compare(lost, kept)["winner"] == kept["run_id"]


def test_untranslated_words_and_loans_are_not_taken_for_an_added_source(score):
    halves = [" ".join(r.split()[::2] + s.split()[1::2]) for r, s in zip(R, SOURCES, strict=True)]
    assert "added-source" not in codes(score(halves, R, sources=SOURCES))
    words = sorted(set(WORDS))[:40]
    assert "added-source" not in codes(
        score([f"{w}-ta" for w in words], words[::-1], sources=words)
    )


@pytest.mark.slow
def test_no_run_wins_by_copying_or_by_chance(score, compare):
    sources = [f"{r.split()[0]} {s}" for r, s in zip(R, SOURCES, strict=True)]
    copy, noise, other = (score(own, R, sources=sources) for own in (sources, ["pa"] * 80, R[::-1]))
    result = compare(noise, copy)
    assert (result["order"][0], result["winner"]) == (copy["run_id"], None)
    assert "mostly copies the source" in result["verdict"]
    assert compare(noise, other)["verdict"].startswith("No winner: no run is above chance")


@pytest.mark.slow
def test_a_metric_that_decides_ranks_the_runs_if_all_have_it(install, scored, compare):
    install(
        "short",
        """
        class Short:
            decides = opt_in = True
            rows = lambda self, segments: [[-len(s.predicted), 1] for s in segments]
            score = staticmethod(lambda totals: totals[0] / totals[1])

        @hook
        def mt_eval_metrics():
            return {"short": Short}
        """,
    )
    long, short = (scored("x", own, "--metrics=default,short") for own in (R, spoilt(R, 0.5)))
    result = compare(long, short)
    assert (result["ranked_by"], result["winner"]) == ("short", short["run_id"])
    assert compare(long, short, scored("y", R))["ranked_by"] == "lead"


@pytest.mark.slow
def test_a_tier_with_metrics_switched_off_is_marked_everywhere(scored, cli):
    mark, off = "with metrics switched off", "--metrics=chrf_plus_plus"
    assert "off" not in headline(scored("all", R, "--metrics=composite", "-o=other"))
    logs = [scored("a", spoilt(R, 0.2), off), as_of_first_release(scored("b", spoilt(R, 0.6), off))]
    cli(
        "export",
        "--report",
        logs[1]["log_path"],
        "--name=v1",
        "--type=api",
        "--endpoint=http://localhost/",
    )
    cli("leaderboard", "board", "--create", "--corpus", write_corpus(R, SOURCES), off)
    for text in (
        cli("submit", logs[1]["log_path"], "--board=board").stdout,
        cli("leaderboard", "board").stdout,
        Path("board/site/index.html").read_text("utf-8"),
        Path(cli("dashboard", logs[1]["log_path"]).stdout.strip()).read_text("utf-8"),
        Path("v1/README.md").read_text("utf-8"),
    ):
        assert mark in text
    for style in ("text", "markdown", "latex"):
        assert cli("compare", "eval/logs/*.json", f"--format={style}").stdout.count(mark) == 2
