"""Against a real Ollama, with a context of 400 tokens. Its small model says nothing of quality."""

import os
import socket
import subprocess
import time

import pytest

from support import call, need, warning, write, write_corpus

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("ollama")]


@pytest.fixture(scope="module")
def ollama(tmp_path_factory):
    program, model = os.environ.get("MT_EVAL_OLLAMA"), os.environ.get("MT_EVAL_LLAMA_MODEL")
    need(program and model, "Ollama and a model (see .ci/llama)")
    home = tmp_path_factory.mktemp("ollama")
    with socket.create_server(("127.0.0.1", 0)) as probe:
        address = f"127.0.0.1:{probe.getsockname()[1]}"
    own = {"HOST": address, "CONTEXT_LENGTH": "400", "NO_CLOUD": "1"}
    env = {"HOME": str(home)} | {f"OLLAMA_{name}": value for name, value in own.items()}
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([program, "serve"], env=env, **quiet) as process:
        try:
            while call(program, "list", env=env, ok=False).returncode:
                assert process.poll() is None, "ollama did not start"
                time.sleep(0.1)
            recipe = write(home / "Modelfile", f"FROM {model}\nPARAMETER num_thread 1")
            call(program, "create", "smol", "-f", recipe, env=env)
            yield f"http://{address}/v1"
        finally:
            process.terminate()


@pytest.fixture
def flags(ollama):
    corpus = write_corpus(["x"], ["The dog"], source_language="en", target_language="es")
    return "--corpus", corpus, "--base-url", ollama, "-msmol", "--set=llm-openrouter.max_tokens=40"


def test_a_prompt_that_fits_is_answered(run, flags):
    log = run(*flags, code=(0, 3))
    (entry,) = log["entries"]
    assert entry["predicted"] or "cut off at its token limit" in entry["error"]  # it may ramble
    assert log["pipeline"][0]["details"]["context_tokens"] == 400


def test_a_prompt_that_is_only_just_cut_is_noticed(run, flags):
    log = run(*flags, "--coaching-file", write("c.txt", "Be brief. " * 95), code=1)
    assert "context of 400 tokens" in warning(log, "partial")
    assert log["entries"][0]["predicted"] == ""
