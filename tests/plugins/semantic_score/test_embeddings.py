"""The opt-in basis, with the real model. The sentences are model-written."""

import sys
from importlib.util import find_spec

import pytest

from mt_eval_harness import testing
from mt_eval_semantic_score.metric import SemanticScore
from support import need, write, write_corpus

pytestmark = pytest.mark.slow

BASIS = "--set=semantic_score.basis=embeddings"


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        (["--target-locale", "crk"], "not trained on Plains Cree"),
        ([], "--target-locale"),
        (["--target-locale", "es-MX"], "'transformers<"),
    ],
)
def test_refusals_give_the_reason(cli, monkeypatch, flags, reason):
    monkeypatch.setitem(sys.modules, "torch", None)
    files = "--corpus", write_corpus(["hola"]), "--hypotheses", write("out.txt", "hola\n")
    assert reason in " ".join(cli("run", *files, BASIS, *flags, code=2).stderr.split())


def test_the_model_sees_a_paraphrase_but_is_not_fooled_by_a_copy(score):
    need(find_spec("torch") and find_spec("transformers"), "the extra `embeddings`")
    source, reference = "The doctor bought 2 cars.", "El médico compró 2 coches."
    outputs = {
        "same": reference,
        "paraphrase": "El doctor adquirió 2 automóviles.",
        "number": "El médico compró 7 coches.",
        "unrelated": "Mañana lloverá en las montañas.",
        "padded": f"{reference} " * 60,
        "copy": source,
        "empty": "",
    }
    size = len(outputs)
    texts = list(outputs.values()), [reference] * size
    log = score(*texts, BASIS, "--target-locale", "spa", sources=[source] * size)
    found = {n: e["scores"]["semantic_score"] for n, e in zip(outputs, log["entries"], strict=True)}
    assert found["same"] == 1 > found["paraphrase"] > 0.8 > 0.5 > found["number"]
    assert max(found["unrelated"], found["padded"]) < 0.2
    assert found["copy"] == found["empty"] == 0
    assert "MiniLM-L12-v2@" in log["signatures"]["semantic_score"]
    testing.check_metric(SemanticScore, {"basis": "embeddings"})
