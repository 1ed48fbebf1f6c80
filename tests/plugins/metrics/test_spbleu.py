import io

import pytest
from sacrebleu.metrics import BLEU

from support import sentences, spoilt, write


@pytest.mark.slow
def test_it_is_sacrebleus_figure(score, monkeypatch, tmp_path):
    """With a small model in the place of FLORES-200's."""
    sentencepiece = pytest.importorskip("sentencepiece", reason="needs the extra spbleu")
    references, model = sentences(80), io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(references), model_writer=model, vocab_size=60, minloglevel=2
    )
    write("models/flores200sacrebleuspm", model.getvalue())
    for module in ("utils", "tokenizers.tokenizer_spm"):
        monkeypatch.setattr(f"sacrebleu.{module}.SACREBLEU_DIR", str(tmp_path))
    outputs = spoilt(references, 0.3)
    log = score(outputs, references, "--metrics=spbleu")
    wanted = BLEU(tokenize="flores200").corpus_score(outputs, [references]).score
    assert log["scores"]["spbleu"] == pytest.approx(wanted)
    assert "tok:flores200" in log["signatures"]["spbleu"] and "|spm:" in log["signatures"]["spbleu"]
