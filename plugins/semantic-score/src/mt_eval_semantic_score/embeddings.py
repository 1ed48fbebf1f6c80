"""Sentence embeddings, for the languages that the model was trained on."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

from mt_eval_harness.errors import InputError
from mt_eval_harness.files import hash_file, hash_value
from mt_eval_harness.installation import install_command
from mt_eval_harness.language import Language, language_code

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# From the model's card, with the individual languages that "zh", "nb" and the like stand for.
_LANGUAGES = (
    "ar bg ca cs da de el en es et fa fi fr gl gu he hi hr hu hy id it ja ka ko ku lt lv mk mn mr "
    "ms my nb nl pl pt ro ru sk sl sq sr sv th tr uk ur vi zh "
    "arb cmn ekk pes lvs khk zsm als kmr nor"
)
_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")
_WINDOW = 128  # tokens: the length that the model was trained on
_BATCH = 32
_LONGEST = 20_000  # characters
_PADDING = 1.5  # an output may be this much longer than its reference at no cost
_WAY_OUT = "Leave out semantic_score.basis to use the default basis."


def check_language(language: Language | None) -> None:
    if language is None:
        raise InputError("The embeddings basis needs to know the language: give --target-locale.")
    if language.code not in map(language_code, _LANGUAGES.split()):
        raise InputError(
            f"{MODEL} was not trained on {language.name} ({language.code}), so its embeddings "
            f"would say nothing about meaning. {_WAY_OUT}"
        )


class Embedder:
    """Downloads the model on first use. No text leaves the machine."""

    def __init__(self) -> None:
        try:
            self._torch, transformers = import_module("torch"), import_module("transformers")
        except ImportError as error:
            raise InputError(
                f"The embeddings basis needs libraries that are installed only on request "
                f"({error}). Run:\n  {install_command(__package__, 'embeddings')}"
            ) from None
        transformers.logging.disable_progress_bar()
        try:
            files = [Path(transformers.utils.cached_file(MODEL, name)) for name in _FILES]
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
            self._model = transformers.AutoModel.from_pretrained(MODEL, use_safetensors=True).eval()
        except OSError as error:
            raise InputError(f"Cannot load {MODEL}: {error}\n{_WAY_OUT}") from None
        self.signature = f"{MODEL}@{hash_value(list(map(hash_file, files)))[:12]}"

    def similarities(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The cosine of each output and reference, less for padding, which a mean cannot see."""
        texts = sorted({text for pair in pairs for text in pair}, key=lambda t: (len(t), t))
        vectors: dict[str, Any] = {}
        for start in range(0, len(texts), _BATCH):
            batch = texts[start : start + _BATCH]
            vectors.update(zip(batch, self._embed(batch), strict=True))
        return [
            min(max(float(vectors[output] @ vectors[reference]), 0), 1)
            * min(_PADDING * len(reference) / max(len(output), 1), 1)
            for output, reference in pairs
        ]

    def _embed(self, texts: list[str]) -> Any:
        """The mean over all of a text's tokens, read a window at a time, at unit length."""
        torch = self._torch
        inputs = self._tokenizer(
            [text[:_LONGEST].encode(errors="replace").decode() for text in texts],
            max_length=_WINDOW,
            truncation=True,
            padding=True,
            return_overflowing_tokens=True,
            return_tensors="pt",
        )
        owners = inputs.pop("overflow_to_sample_mapping")
        sums = torch.zeros(len(texts), self._model.config.hidden_size, dtype=torch.float64)
        with torch.inference_mode():
            for rows in torch.arange(len(owners)).split(_BATCH):
                part = {name: values[rows] for name, values in inputs.items()}
                states = self._model(**part).last_hidden_state * part["attention_mask"][..., None]
                sums = sums.index_add(0, owners[rows], states.sum(1).double())
        return torch.nn.functional.normalize(sums)
