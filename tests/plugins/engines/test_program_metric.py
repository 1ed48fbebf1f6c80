import json
import shlex
import sys
from pathlib import Path

import pytest

from support import sentences, spoilt, warning, write

SCRIPT = """
import json, sys
open("ran", "a").write("x")
for line in sys.stdin:
    entry = json.loads(line)
    score = float(entry["predicted"] == entry["reference"] == entry["references"][0])
    print(%s)
"""
REFERENCES = sentences(40)


def program(prints="score", name="metric.py"):
    write(name, SCRIPT % prints)
    return "--metrics=default,program", f"--set=program.run={shlex.join([sys.executable, name])}"


@pytest.mark.parametrize("prints", ["score", "json.dumps({'score': score, 'signature': 'v1'})"])
def test_it_is_the_mean_of_the_programs_scores(score, prints):
    log = score(["a", "é\nb", None, "x"], ["a", "é\nb", "c", "d"], *program(prints), code=3)
    assert [entry["scores"]["program"] for entry in log["entries"]] == [1, 1, 0, 0]
    assert (log["scores"]["program"], Path("ran").read_text()) == (0.5, "x")
    assert ("program:v1|" in log["signatures"]["program"]) == ("v1" in prints)


@pytest.mark.parametrize(
    ("prints", "said"),
    [
        ("'nan'", "line 1"),
        ("NaN", "exited with 1"),
        ("'1\\n1'", "wrote 2 lines for 1"),
        ("'true'", "line 1"),
    ],
)
def test_a_bad_answer_is_no_score_and_costs_no_other(score, prints, said):
    log = score(["a"], ["a"], *program(prints))
    assert (log["scores"]["program"], log["scores"]["chrf"]) == (None, 100)
    assert said in warning(log, "metric-failed")


@pytest.mark.slow
def test_a_logs_program_runs_only_on_trust(cli, score):
    logs = [
        score(REFERENCES, REFERENCES, *program(), "--conventions=no-hyphens")["log_path"],
        score(spoilt(REFERENCES, 0.5), REFERENCES, *program())["log_path"],
    ]
    Path("ran").unlink()
    assert "--trust" in cli("test", logs[0], code=2).stderr
    result = json.loads(cli("compare", *logs, "--metrics=program", "--json").stdout)
    assert result["runs"][0]["scores"]["program"] == 1 and result["winner"]
    cli("dashboard", *logs)
    cli("table", *logs, "--metric=program")
    assert not Path("ran").exists()
    cli("test", logs[0], "--trust")
    assert Path("ran").exists()


@pytest.mark.slow
def test_two_programs_are_never_ranked_as_one_metric(cli, score):
    score(REFERENCES, REFERENCES, *program())
    score(spoilt(REFERENCES, 0.1), REFERENCES, *program("score + 5", "other.py"))
    cli("compare", "eval/logs", "--metrics=program", code=2)
    assert "program" not in json.loads(cli("compare", "eval/logs", "--json").stdout)["metrics"]


def test_local_only_text_reaches_it_only_on_the_users_word(score):
    log = score(["a"], ["a"], *program(), "--sharing=local-only")
    assert "--vouch-local" in warning(log, "metric-missing") and not Path("ran").exists()
    assert (
        score(["a"], ["a"], *program(), "--sharing=local-only", "--vouch-local")["scores"][
            "program"
        ]
        == 1
    )
