"""Against a real llama.cpp server. Its small model tests the protocol, not quality."""

import pytest

from support import SAMPLE, warning, write_corpus

SET = "--set=llm-openrouter."
pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("llama")]


@pytest.fixture
def flags(llama, monkeypatch):
    monkeypatch.setenv("LLAMA_KEY", "local-test-key")
    return (
        "--base-url",
        llama,
        SET + "api_key_env=LLAMA_KEY",
        SET + "max_tokens=60",
        SET + "retries=1",
    )


@pytest.mark.parametrize("mode", ["json", "plain"])
def test_real_replies_are_scored_and_replayed(run, flags, mode):
    command = "--corpus", SAMPLE, "--ids=0,4", SET + f"format={mode}", *flags
    log = run(*command, code=(0, 3))
    done = [entry for entry in log["entries"] if not entry["error"]]
    assert done
    assert all(entry["predicted"].strip() for entry in done)
    assert log["model"].endswith(".gguf")
    assert (log["totals"]["completion_tokens"] > 0, log["totals"]["cost_usd"]) == (True, None)
    assert run(*command, code=(0, 3))["totals"]["replayed"] == len(done)


def test_an_unchanged_server_is_known_by_its_test_answer(run, flags):
    command = "--corpus", SAMPLE, "--ids=0", SET + "format=plain", *flags
    first, second = (run(*command, code=(0, 3)) for _ in range(2))
    assert first["pipeline"][0]["fingerprint"]["test_answer"]
    assert first["fingerprint"] == second["fingerprint"]


def test_a_wrong_key_stops_the_run(run, flags, monkeypatch):
    monkeypatch.setenv("LLAMA_KEY", "wrong")
    assert "refused the key" in warning(run("--corpus", SAMPLE, *flags, code=1), "partial")


def test_a_full_context_is_a_counted_error(run, flags):
    corpus = write_corpus(["x"], ["word " * 6000], source_language="en", target_language="es")
    assert "context" in run("--corpus", corpus, *flags, code=3)["entries"][0]["error"]
