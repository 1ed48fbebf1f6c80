"""Loading the weights, and generating. Everything here blocks."""

from collections.abc import Sequence
from typing import Any

import attrs
import torch
import transformers

from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.files import hash_value
from mt_eval_hf_model import files
from mt_eval_hf_model.codec import Codec


@attrs.frozen
class Job:
    ids: tuple[int, ...]
    lines: int
    """How many the source has."""


@attrs.frozen
class Output:
    text: str
    tokens: int
    ended: bool
    has_unknown: bool


def choose_device(wanted: str = "auto") -> str:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    usable = [name for name, there in present.items() if there] + ["cpu"]
    if wanted not in ("auto", *usable):
        raise InputError(f"torch finds no {wanted} device. Choose {' or '.join(usable)}.")
    return usable[0] if wanted == "auto" else wanted


def load(codec: Codec, device: str) -> Any:
    """The model, in single precision on a CPU and as it was saved on a GPU."""
    kind = "AutoModelForSeq2SeqLM" if codec.seq2seq else "AutoModelForCausalLM"
    try:
        model, report = getattr(transformers, kind).from_pretrained(
            codec.folder,
            trust_remote_code=False,
            use_safetensors=files.has_safetensors(codec.folder),
            weights_only=True,
            dtype=torch.float32 if device == "cpu" else "auto",
            output_loading_info=True,
        )
        model = model.to(device).eval()
    except Exception as error:  # each file format's reader has errors of its own
        raise InputError(
            f"Cannot load the weights in {codec.folder}: {files.reason(error)}. Check that they "
            "are whole, and of a sequence-to-sequence or causal model."
        ) from error
    if missing := sorted(report["missing_keys"]):
        raise InputError(
            f"{codec.folder} lacks {len(missing)} of the model's weights, such as {missing[0]}, "
            "which would be random. Save the whole model again."
        )
    return model


class Engine:
    def __init__(self, codec: Codec, device: str, most_tokens: int, seed: int) -> None:
        self._codec, self._most_tokens, self._seed = codec, most_tokens, seed
        self.model = load(codec, device)
        own, tokenizer = self.model.generation_config, codec.tokenizer
        ends = own.eos_token_id if isinstance(own.eos_token_id, list) else [own.eos_token_id]
        self._ends = [end for end in (*ends, tokenizer.eos_token_id) if end is not None]
        self._pad = next(i for i in (tokenizer.pad_token_id, *self._ends, 0) if i is not None)
        start, first = own.decoder_start_token_id, codec.first_token
        if first is None:
            first = own.forced_bos_token_id
        elif codec.config.model_type == "mbart" and codec.encode_target("")[-1] == first:
            start, first = first, None  # the first mBART starts from the code itself
        # The model's other defaults go: a forced end hides a cut, and penalties see the padding.
        self.model.generation_config = transformers.GenerationConfig(
            bos_token_id=own.bos_token_id,
            eos_token_id=self._ends or None,
            pad_token_id=self._pad,
            decoder_start_token_id=start,
            forced_bos_token_id=first,
            bad_words_ids=own.bad_words_ids,
            suppress_tokens=own.suppress_tokens,
        )

    def generate(self, jobs: Sequence[Job], temperature: float) -> dict[Job, Output]:
        # Jobs with less room go apart, so that a long source cuts no neighbour short.
        groups: dict[int, list[Job]] = {}
        for job in dict.fromkeys(jobs):
            room = self._codec.positions - (1 if self._codec.seq2seq else len(job.ids))
            groups.setdefault(min(room, self._most_tokens), []).append(job)
        outputs: dict[Job, Output] = {}
        for room, group in groups.items():
            try:
                outputs.update(zip(group, self._batch(group, room, temperature), strict=True))
            except torch.OutOfMemoryError as error:
                raise StopRun("The GPU ran out of memory. Give a smaller --batch-size.") from error
        return outputs

    def _batch(self, jobs: list[Job], room: int, temperature: float) -> list[Output]:
        codec, device = self._codec, self.model.device
        width = max(len(job.ids) for job in jobs)
        start = 1 if codec.seq2seq else width

        def padded(row: Sequence[int], filler: int) -> list[int]:
            padding = [filler] * (width - len(row))
            return [*row, *padding] if codec.seq2seq else [*padding, *row]

        stopped_at: dict[int, int] = {}

        def at_line_end(ids: Any, *_: Any, **__: Any) -> Any:
            for row, job in enumerate(jobs):
                if row not in stopped_at and self._text(ids[row, start:]).count("\n") >= job.lines:
                    stopped_at[row] = ids.shape[1]
            return torch.tensor([row in stopped_at for row in range(len(jobs))], device=device)

        rows = self.model.generate(
            input_ids=torch.tensor([padded(job.ids, self._pad) for job in jobs], device=device),
            attention_mask=torch.tensor([padded([1] * len(j.ids), 0) for j in jobs], device=device),
            max_new_tokens=room,
            logits_processor=[self._sampler(jobs, temperature)] if temperature else [],
            stopping_criteria=[at_line_end] if codec.ends_at_line else [],
        ).tolist()
        return [
            self._output(job, rows[row][start : stopped_at.get(row)], row in stopped_at)
            for row, job in enumerate(jobs)
        ]

    def _sampler(self, jobs: list[Job], temperature: float) -> Any:
        """Gumbel noise turns the greedy choice into a sample, from a stream for each entry."""
        seeds = [int(hash_value([self._seed, job.ids])[:15], 16) for job in jobs]
        streams = [torch.Generator().manual_seed(seed) for seed in seeds]

        def sample(_: Any, scores: Any) -> Any:
            draws = [torch.rand(scores.shape[1], generator=s, dtype=torch.float64) for s in streams]
            noise = -(-torch.stack(draws).log()).log()
            return scores + temperature * noise.float().to(scores.device)

        return sample

    def _output(self, job: Job, ids: list[int], at_line_end: bool) -> Output:
        end = next((place for place, token in enumerate(ids) if token in self._ends), None)
        written = ids[:end]
        text = self._text([token for token in written if token != self._codec.first_token])
        if self._codec.ends_at_line:
            text = "\n".join(text.split("\n")[: job.lines])
        return Output(
            text.strip(),
            tokens=len(written) if end is None else len(written) + 1,
            ended=at_line_end or end is not None,
            has_unknown=self._codec.tokenizer.unk_token_id in written,
        )

    def _text(self, ids: Any) -> str:
        # The clean-up would join an apostrophe, which may be a letter, to the word before it.
        text: str = self._codec.tokenizer.decode(
            ids, skip_special_tokens=True, clean_up_tokenization_spaces=False
        )
        return text.lstrip()
