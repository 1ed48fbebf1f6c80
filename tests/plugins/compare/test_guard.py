"""`compare --fail-if-worse-than`."""

import json

import pytest

from support import sentences, spoilt

REFERENCES = sentences(60)
ACCEPTED = spoilt(REFERENCES, 0.3)


@pytest.fixture
def guard(cli, score):
    baseline = score(ACCEPTED, REFERENCES, "-o", "accepted")["log_path"]

    def check(outputs, *flags, code, run_flags=(), run_code=0):
        log = score(outputs, REFERENCES, *run_flags, code=run_code)
        return cli("compare", log["log_path"], "--fail-if-worse-than", baseline, *flags, code=code)

    return check


@pytest.mark.slow
def test_only_a_significant_loss_fails(guard):
    assert guard(spoilt(REFERENCES, 0.6), code=1).stdout.startswith("Worse: Lead")
    assert guard(REFERENCES, code=0).stdout.startswith("Better")
    assert "0 sentences changed" in guard(ACCEPTED, code=0).stdout
    slip = guard([REFERENCES[0], "zzz", *ACCEPTED[2:]], "--json", code=0)
    changed = json.loads(slip.stdout)["changed"]
    assert (changed[0]["id"], changed[0]["before"], changed[0]["now"]) == (1, ACCEPTED[1], "zzz")
    assert {own["id"] for own in changed} <= {0, 1}


@pytest.mark.slow
def test_a_metric_of_which_less_is_better(guard):
    guard(spoilt(REFERENCES, 0.6), "--metrics=ter", code=1, run_flags=["--metrics=default,ter"])
    guard(REFERENCES, "--metrics=ter", code=0, run_flags=["--metrics=default,ter"])


def test_a_run_that_did_not_do_the_work_fails(guard):
    assert "not translated" in guard(REFERENCES, code=1, run_flags=["--ids=0,1"]).stdout
    guard([None] * 50 + REFERENCES[50:], code=1, run_code=3)
