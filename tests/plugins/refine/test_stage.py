import pytest

from llm_server import COST, MODELS, completion, error, good, segments
from mt_eval_harness import testing
from mt_eval_refine.revisions import fault
from mt_eval_refine.stage import Refine
from support import warning

DRAFT, BETTER = "los perro duerme", "el perro duerme"


def says(*texts):
    return [lambda body, text=text: completion([{"id": "1", "text": text}]) for text in texts]


def refined(llm, *flags, **more):
    log = llm("--with=refine", *flags, sources=["The dog sleeps"], **more)
    return log, log["entries"][0]["predicted"], log["entries"][0]["metadata"]["refine"]


def test_conforms():
    testing.check_stage(Refine)


def test_each_step_has_its_model_and_is_paid_for(llm, server):
    server.script = says(DRAFT, BETTER, BETTER)
    steps = [("refine", MODELS[1]), ("verify", MODELS[0])]
    log, text, record = refined(
        llm, "-m", MODELS[2], *(f"--set=refine.{s}_model={m}" for s, m in steps)
    )
    assert (text, record["before"]) == (BETTER, DRAFT)
    assert [body["model"] for body in server.bodies] == MODELS[::-1]
    assert set(segments(server.bodies[2])[0]["drafts"]) == {DRAFT, BETTER}
    assert log["totals"]["cost_usd"] == pytest.approx(3 * COST)


@pytest.mark.parametrize("verdict", [DRAFT, "un perro duerme", "The second one."])
def test_an_unverified_revision_is_dropped(llm, server, verdict):
    server.script = says(DRAFT, BETTER, verdict)
    _, text, record = refined(llm, "--set=refine.rounds=3")
    assert (text, len(server.bodies)) == (DRAFT, 3)
    assert [r["outcome"] for r in record["rounds"]] == ["dropped"]
    assert "before" not in record


def test_rounds_end_when_nothing_changes(llm, server):
    server.script = says(DRAFT, BETTER, BETTER, BETTER)
    _, _, record = refined(llm, "--set=refine.rounds=5")
    assert [r["outcome"] for r in record["rounds"]] == ["kept", "unchanged"]


def test_a_plain_fault_costs_no_verification(llm, server):
    server.script = says(DRAFT, f"{BETTER} " * 4)
    assert (refined(llm)[1], len(server.bodies)) == (DRAFT, 2)


@pytest.mark.parametrize("step", ["refine", "verify"])
def test_a_misspelt_model_is_reported(llm, server, step):
    replies = says(DRAFT, BETTER)
    server.default = lambda body: (
        error(400, "no such model") if "typo" in body["model"] else (replies or [good]).pop(0)(body)
    )
    log, text, _ = refined(llm, f"--set=refine.{step}_model=acme/typo", code=1)
    assert text == DRAFT
    assert f"{step} step with acme/typo" in warning(log, "refine-failed")


@pytest.mark.parametrize(
    ("revision", "reason"),
    [
        (" ", "it is empty"),
        ("we saw 1,200 geese", "it copies the source"),
        ("vimos muchos gansos", "it loses a number"),
        ("vimos 1200 gansos " * 4, "its length changes too much"),
        ("vimos 1 200 gansos", None),
        ("vimos ١٢٠٠ gansos", None),
    ],
)
def test_checks_without_a_model(revision, reason):
    assert fault("We saw 1,200 geese.", "Vemos 1.200 gansos.", revision) == reason
