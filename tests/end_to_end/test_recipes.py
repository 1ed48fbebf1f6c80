"""Stages stacked on each other: offline on real text, over HTTP, and on a real model."""

import json
import shutil

import pytest

from llm_server import completion, segments
from mt_eval_harness.comparison import compare
from mt_eval_language_data.axolotl import elotl_file
from support import ROOT, SAMPLE, codes, shared, write, write_corpus

pytestmark = pytest.mark.slow

SET = "--set=llm-openrouter."
RULES = '[protect]\nkinds = ["numbers"]'


def test_the_dictionary_helps_and_the_gate_does_no_harm_on_northern_sami(run):
    folder = shared("nob-sme")
    flags = [
        *("--corpus", folder / "dev.tsv", "--train", folder / "train.tsv", "--target-locale=sme"),
        *("--dictionary", folder / "dictionary.tsv", "--fst", next(folder.glob("*.hfst.xz"))),
        *("--method=learned-lexicon", "--metrics=chrf_plus_plus,fst_acceptance_rate"),
    ]
    bare = run(*flags)
    boosted = run(*flags, "--with=dictionary-boost")
    gated = run(*flags, "--with=dictionary-boost", "--with=fst-gate")
    boost, gate = (
        {p["metric"]: p for p in compare(logs)["pairs"]}
        for logs in ([boosted, bare], [gated, boosted])
    )
    assert boost["chrf_plus_plus"]["delta"] >= 2
    assert boost["chrf_plus_plus"]["significant"]
    assert gate["fst_acceptance_rate"]["delta"] >= 0
    assert gate["chrf_plus_plus"]["delta"] >= 0
    assert gated["before"]["fst-gate"]["chrf_plus_plus"] == pytest.approx(
        boosted["scores"]["chrf_plus_plus"]
    )
    assert "shared-analyser" in codes(gated)


def test_every_stage_stacks_around_the_llm_and_every_retry_is_paid_for(run, server):
    def answer(body):
        """Misspells until it is told; keeps the marker that stands for the protected number."""
        items = []
        for segment in segments(body):
            word = (
                "taol"
                if "feedback" in segment or "taol" in str(segment.get("drafts", "")).split()
                else "taoll"
            )
            items.append({"id": segment["id"], "text": f"{segment['source'].split()[0]} {word}"})
        return completion(items)

    server.default = answer
    shutil.copy(elotl_file("nahuatl/data/azz.mor.att"), "azz.att")
    log = run(
        *(
            "--corpus",
            write_corpus(["12 taol"], ["12 maíz"], source_language="es", target_language="azz"),
        ),
        *("--train", write("train.tsv", "source\treference\nel maíz crece\tmochiua taol\n")),
        *("--dictionary", write("d.csv", "source,target\nmaíz,taol\n")),
        *("--rules", write("rules.toml", RULES), "--base-url", server.url),
        *(
            f"--with={name}"
            for name in ("few-shot", "dictionary-boost", "refine", "fst-gate", "rules")
        ),
    )
    (entry,) = log["entries"]
    assert entry["predicted"] == "12 taol"
    assert {"few-shot", "dictionary-boost", "refine", "fst-gate", "rules"} <= set(entry["metadata"])
    sent = {key for body in server.bodies for segment in segments(body) for key in segment}
    assert {"examples", "terms", "drafts", "feedback", "instructions"} <= sent
    assert log["totals"]["requests"] == len(server.bodies) > 2
    assert log["totals"]["cost_usd"] == pytest.approx(server.billed) == entry["usage"]["cost_usd"]


@pytest.mark.xdist_group("llama")
def test_a_stacked_pipeline_runs_on_a_real_model(run, llama, monkeypatch):
    monkeypatch.setenv("LLAMA_KEY", "local-test-key")
    log = run(
        *("--corpus", SAMPLE, "--ids=0,4", "--base-url", llama, SET + "api_key_env=LLAMA_KEY"),
        *(
            SET + "max_tokens=80",
            SET + "retries=1",
            "--coaching-file",
            ROOT / "examples/coaching.json",
        ),
        *(
            "--train",
            write("train.tsv", "source\treference\nThe river is cold.\tEl río está frío.\n"),
        ),
        *("--dictionary", write("d.json", json.dumps({"river": "río", "school": "escuela"}))),
        *("--with=few-shot", "--with=dictionary-boost", "--with=refine"),
        code=(0, 3),
    )
    done = [entry for entry in log["entries"] if not entry["error"]]
    assert done
    assert {"few-shot", "dictionary-boost", "refine"} <= set(done[0]["metadata"])
    assert log["totals"]["requests"] >= 2
    assert log["totals"]["prompt_tokens"] == sum(
        e["usage"]["prompt_tokens"] for e in log["entries"]
    )
