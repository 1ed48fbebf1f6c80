"""The method: its options, its checks before a run, and each entry's result."""

import random
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, Self, TypeVar

import attrs

from mt_eval_harness.config import RunConfig
from mt_eval_harness.context import Context
from mt_eval_harness.errors import InputError, StopRun
from mt_eval_harness.files import hash_value
from mt_eval_harness.hints import KINDS
from mt_eval_harness.options import option
from mt_eval_hf_model import files, letters
from mt_eval_hf_model.codec import Codec
from mt_eval_hf_model.prompt import Prompt

if TYPE_CHECKING:
    from mt_eval_hf_model.engine import Job, Output

T = TypeVar("T")
Entries = Sequence[dict[str, Any]]


class HfModel:
    """A Hugging Face sequence-to-sequence or causal model on this machine: -m NAME or FOLDER."""

    sends_to = ()
    # Where the prompt has no place for them, the method warns by itself.
    uses_hints = tuple(kind for kind in KINDS if kind != "material")

    @attrs.frozen
    class Options:
        prompt: str = option(
            "",
            "the model's input, with {source} and any of {source_language}, {target_language} and "
            "{hints}; by default the one stored with the model, or one for its kind",
        )
        source_code: str = option("", "the model's own code for the source, such as spa_Latn")
        target_code: str = option("", "the model's own code for the target, such as quy_Latn")
        max_new_tokens: int = option(
            256, "the longest output, in tokens; an output that is cut off is an error", minimum=1
        )
        seed: int | None = option(
            None, "the seed for sampling, at a temperature above 0; by default each run has its own"
        )
        device: Literal["auto", "cuda", "mps", "cpu"] = option(
            "auto",
            "where the model runs; auto takes the first of cuda, mps and cpu that is there",
            fingerprint=False,
        )

    def __init__(self, options: Options, context: Context) -> None:
        files.require_extra()
        if not context.config.model:
            raise InputError("hf-model needs -m NAME or -m FOLDER, such as -m google-t5/t5-small.")
        self._options, self._context, self._name = options, context, context.config.model
        self._is_folder = files.local_folder(self._name) is not None
        self.model = self._name
        self._seed = random.SystemRandom().getrandbits(31) if options.seed is None else options.seed
        pairs = context.training_pairs() if context.config.train else []
        self._letters = "".join({sign for pair in pairs for sign in "".join(pair.references)})
        self._source_letters: set[str] = set()

    def _read(self, weights: bool) -> Codec:
        options, source, target = self._options, self._context.source, self._context.target
        given = Prompt(
            template=options.prompt,
            source_code=options.source_code,
            target_code=options.target_code,
        )
        locales = self._context.config.source_locale, self._context.config.target_locale
        codec = Codec(files.locate(self._name, weights), given, source, target, locales)
        for caveat in codec.caveats:
            self._context.warn("language-code", caveat)
        if problem := letters.target_problem(codec, target, self._letters + codec.prompt.letters):
            self._context.warn("target-letters", problem)
        trained = codec.prompt.languages
        if source and target and trained not in ("", f"{source.code}-{target.code}"):
            self._context.warn(
                "other-languages",
                f"The model was fine-tuned on {trained}; this run is {source.code}-{target.code}.",
            )
        return codec

    def _start(self) -> None:
        from mt_eval_hf_model.engine import Engine, choose_device

        options = self._options
        self._device = choose_device(options.device)
        self._codec = self._read(weights=True)
        if "{hints}" not in self._codec.prompt.template:  # so that `translate` offers it none
            self.uses_hints = ()
        self._engine = Engine(self._codec, self._device, options.max_new_tokens, self._seed)
        self._precision = str(self._engine.model.dtype).removeprefix("torch.")
        self._hashes = files.hashes(self._codec.folder)
        if self._is_folder:
            self.model = f"{self._codec.config.model_type}@{hash_value(self._hashes)[:12]}"

    @cached_property
    def _thread(self) -> Any:
        """One for all the runs of a command, so that one generation runs at a time."""
        from concurrent.futures import ThreadPoolExecutor

        return self._context.shared.setdefault(__name__, ThreadPoolExecutor(1))

    async def _off_loop(self, function: Callable[..., T], *arguments: Any) -> T:
        import asyncio

        return await asyncio.get_running_loop().run_in_executor(self._thread, function, *arguments)

    async def __aenter__(self) -> Self:
        await self._off_loop(self._start)
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._off_loop(delattr, self, "_engine")  # the next run's model needs the memory

    def fingerprint(self) -> dict[str, Any]:
        prompt = self._codec.prompt
        return self._hashes | {
            "prompt": hash_value(prompt.template),
            "codes": [prompt.source_code, prompt.target_code],
            "precision": self._precision,
        }

    async def translate(self, entries: Entries, config: RunConfig) -> list[dict[str, Any]]:
        if config.model not in (None, self._name):
            raise StopRun(
                f"A stage asked for the model {config.model}, but hf-model runs only the one that "
                "-m names. Leave out the stage's own model."
            )
        return await self._off_loop(self._translate, entries, config.temperature)

    def _translate(self, entries: Entries, temperature: float) -> list[dict[str, Any]]:
        from mt_eval_hf_model.engine import Job

        jobs: list[Job | str] = []
        for entry in entries:
            try:
                ids = self._encode(self._codec, entry)
                jobs.append(Job(tuple(ids), entry["source"].strip().count("\n") + 1))
            except ValueError as error:
                jobs.append(str(error))
        outputs = self._engine.generate([job for job in jobs if isinstance(job, Job)], temperature)
        return [
            {"id": entry["id"], "error": job, "usage": {"cost_usd": 0}}
            if isinstance(job, str)
            else {"id": entry["id"]} | self._result(job, outputs[job])
            for entry, job in zip(entries, jobs, strict=True)
        ]

    def _encode(self, codec: Codec, entry: dict[str, Any]) -> list[int]:
        self._source_letters.update(entry["source"])
        hints = _hints(entry)
        if hints and "{hints}" not in codec.prompt.template:
            self._context.warn(
                "hints-ignored",
                "A stage sent hints, but the model's prompt has no {hints}, so the stage may have "
                "had no effect. See the option hf-model.prompt.",
            )
        return codec.encode(entry["source"], hints)

    def _result(self, job: "Job", output: "Output") -> dict[str, Any]:
        usage = {"prompt_tokens": len(job.ids), "completion_tokens": output.tokens, "cost_usd": 0}
        if output.has_unknown:
            self._context.warn(
                "unknown-output",
                "The model wrote unknown tokens, which stand for letters that its tokenizer lacks. "
                "They are missing from the output.",
            )
        if output.ended:
            return {"predicted": output.text, "usage": usage}
        is_option = output.tokens == self._options.max_new_tokens
        limit = "hf-model.max_new_tokens" if is_option else "all that the model has room for"
        return {
            "error": f"the output was cut off at {output.tokens} tokens ({limit})",
            "usage": usage,
            "metadata": {"cut_off": output.text},
        }

    def _warn_of_sources(self, codec: Codec) -> None:
        if missing := codec.unknown(self._source_letters, "source"):
            self._context.warn(
                "source-letters",
                f"The model's tokenizer cannot read {letters.shown(missing)} in the sources, so "
                "it sees unknown tokens there. Choose a model that can.",
            )

    def resume_run(self, results: Entries) -> None:
        self._source_letters.update(letter for result in results for letter in result["source"])

    def run_details(self) -> dict[str, Any]:
        """Also gives the warning that only the whole run can show."""
        self._warn_of_sources(self._codec)
        from importlib.metadata import version

        versions = {name: version(name) for name in ("torch", "transformers")}
        seed = {"seed": self._seed} if self._context.config.temperature else {}
        return {"device": self._device, "prompt": self._codec.prompt.template} | versions | seed

    def preview(self, batches: Sequence[Entries], config: RunConfig) -> dict[str, Any]:
        """Reads the config and the tokenizer, and neither fetches nor loads the weights."""
        from mt_eval_hf_model.engine import choose_device

        codec = self._read(weights=False)
        entries = [entry for batch in batches for entry in batch]
        refused = 0
        for entry in entries:
            try:
                self._encode(codec, entry)
            except ValueError:
                refused += 1
        self._warn_of_sources(codec)
        return {
            "model": self._name,
            "kind": "sequence-to-sequence" if codec.seq2seq else "causal",
            "device": choose_device(self._options.device),
            "unfit_sources": refused,
            "likely_cost_usd": 0,
            "first_prompt": "".join(codec.text(e["source"], _hints(e)) for e in entries[:1]),
        }


def _hints(entry: dict[str, Any]) -> list[str]:
    return list(dict.fromkeys(h.text for h in entry.get("hints", ()) if h.kind != "material"))
