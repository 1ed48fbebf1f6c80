"""spBLEU: BLEU over the pieces of FLORES-200's SentencePiece model, which sacrebleu fetches."""

from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mt_eval_harness._metrics.bleu import Bleu
from mt_eval_harness.errors import InputError, describe
from mt_eval_harness.files import hash_file
from mt_eval_harness.installation import install_command
from mt_eval_harness.metrics import Details, Segment


class SpBleu(Bleu):
    """BLEU over FLORES-200's word pieces, 0 to 100. Only on request."""

    label = "spBLEU"
    explanation = "BLEU over pieces of words, from 0 to 100, as FLORES-200 reports it."
    opt_in = True
    Options = None  # type: ignore[assignment]

    def __init__(self) -> None:
        from sacrebleu.metrics import BLEU
        from sacrebleu.tokenizers.tokenizer_spm import SPM_MODELS
        from sacrebleu.utils import SACREBLEU_DIR

        if not find_spec("sentencepiece"):
            command = install_command("mt_eval_harness", "spbleu")
            raise InputError(f"spbleu needs sentencepiece. Run:\n  {command}")
        self._tokenize, address = "flores200", SPM_MODELS["flores200"]["url"]
        model = Path(SACREBLEU_DIR, "models", address.rpartition("/")[2])
        try:
            self._metric = BLEU(tokenize=self._tokenize)
        except (OSError, RuntimeError, SystemExit) as error:
            raise InputError(
                f"spbleu cannot get its tokenizer ({describe(error)}). Save {address} as {model}."
            ) from None
        self._hash = hash_file(model)[:12]

    def _sacrebleu(self, segments: Sequence[Segment]) -> Any:
        return self._metric

    def signature(self, segments: Sequence[Segment]) -> str:
        """The model comes through a link that may lead anywhere, so its hash is part of it."""
        return f"{super().signature(segments)}|spm:{self._hash}"

    def details(self, segments: Sequence[Segment]) -> Details:
        return Details()
