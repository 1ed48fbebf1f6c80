"""What a training script needs, so that a model is taught in the form that it is run in."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mt_eval_harness.language import Language
from mt_eval_hf_model import files
from mt_eval_hf_model.codec import Codec
from mt_eval_hf_model.prompt import Prompt

__all__ = ["Training"]


class Training:
    """A model's name or folder, and (source, target) pairs. Keywords are hf-model's options."""

    def __init__(
        self,
        model: str,
        pairs: Sequence[tuple[str, str]],
        source: Language | None,
        target: Language | None,
        *,
        prompt: str = "",
        source_code: str = "",
        target_code: str = "",
    ) -> None:
        files.require_extra()
        given = Prompt(
            template=prompt,
            source_code=source_code,
            target_code=target_code,
            languages=f"{source.code}-{target.code}" if source and target else "",
            letters="".join(sorted({sign for _, text in pairs for sign in text})),
        )
        self._pairs, self._codec = pairs, Codec(files.locate(model), given, source, target)
        self.padding: int = self._codec.tokenizer.pad_token_id or 0
        """The token that fills up a short input."""
        self.unwritable = self._codec.unknown(given.letters, "target")
        """The targets' letters that the tokenizer lacks."""

    def examples(self, longest: int) -> list[tuple[list[int], list[int]]]:
        """Inputs and labels of the pairs that fit. -100 marks what is not learnt."""
        codec, found = self._codec, []
        for source, target in self._pairs:
            try:
                given, wanted = codec.encode(source), codec.encode_target(target)
            except ValueError:
                continue
            if not codec.seq2seq:
                given, wanted = given + wanted, [-100] * len(given) + wanted
            if max(len(given), len(wanted)) <= min(longest, codec.positions):
                found.append((given, wanted))
        return found

    def load(self) -> Any:
        """The model, in single precision and ready to train, on the best device here."""
        from mt_eval_hf_model.engine import choose_device, load

        return load(self._codec, choose_device()).float().train()

    def save(self, model: Any, folder: Path) -> None:
        """Write all that `--method hf-model -m FOLDER` reads."""
        model.save_pretrained(folder)
        self._codec.tokenizer.save_pretrained(folder)
        self._codec.prompt.save(folder)
