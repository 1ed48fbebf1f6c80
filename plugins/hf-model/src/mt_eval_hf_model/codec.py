"""Text to tokens, in the form that one model expects. It loads no weights."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.errors import InputError
from mt_eval_harness.language import Language, html_attributes
from mt_eval_hf_model import codes, files
from mt_eval_hf_model.prompt import CHAT, PLAIN, T5, Prompt, fill

_UNSET = 1_000_000  # a tokenizer with no limit gives a huge one


class Codec:
    """The fields of `given` win over those stored in the folder, which win over the defaults."""

    def __init__(
        self,
        folder: Path,
        given: Prompt,
        source: Language | None,
        target: Language | None,
        locales: tuple[str | None, str | None] = (None, None),
    ) -> None:
        self.folder = folder
        self.caveats: list[str] = []
        """How the model's language codes may differ from the languages."""
        self._locales = dict(zip(("source", "target"), locales, strict=True))
        self.config, self.tokenizer = _load(folder)
        self.seq2seq = bool(self.config.is_encoder_decoder)
        self.chat = not self.seq2seq and bool(self.tokenizer.chat_template)
        stored = Prompt.read(folder)
        # A model that was never taught to end a translation writes on after it.
        self.ends_at_line = not (self.seq2seq or self.chat or stored)
        chosen = {key: value for key, value in attrs.asdict(given).items() if value}
        self.prompt = attrs.evolve(stored or Prompt(), **chosen)
        self.first_token: int | None = None
        self._prefix = ""
        self._set_codes(source, target)
        self._tags = self._tags_for_template() if self.chat else {}
        self._set_template(source, target)
        added = self.tokenizer.added_tokens_decoder.values()
        special = {*self.tokenizer.all_special_tokens, *(t.content for t in added if t.special)}
        self._special = sorted(special)

    def _set_codes(self, source: Language | None, target: Language | None) -> None:
        tokenizer, prompt = self.tokenizer, self.prompt
        vocabulary = tokenizer.get_vocab() if self.seq2seq else {}
        vocabulary |= getattr(tokenizer, "lang_token_to_id", {})  # M2M-100 keeps them apart
        forced = list(filter(codes.FORCED.fullmatch, vocabulary))
        if forced and hasattr(tokenizer, "src_lang"):
            first = self._choose(forced, prompt.source_code, source, "source")
            second = self._choose(forced, prompt.target_code, target, "target")
            tokenizer.src_lang, tokenizer.tgt_lang = codes.bare(first), codes.bare(second)
            self.first_token = vocabulary[second]
            self.prompt = attrs.evolve(prompt, source_code=first, target_code=second)
        elif prefixes := list(filter(codes.PREFIXED.fullmatch, vocabulary)):
            code = self._choose(prefixes, prompt.target_code, target, "target")
            self._prefix, self.prompt = f"{code} ", attrs.evolve(prompt, target_code=code)
        elif prompt.source_code or prompt.target_code:
            raise InputError("The model has no language codes: drop source_code and target_code.")

    def _choose(self, tokens: list[str], given: str, language: Language | None, side: str) -> str:
        token, caveat = codes.choose(tokens, given, language, side, self._locales[side])
        self.caveats += [caveat] if caveat else []
        return token

    def _set_template(self, source: Language | None, target: Language | None) -> None:
        if self.seq2seq:
            is_t5 = self.config.model_type.endswith("t5") and not self._prefix
            default = T5 if is_t5 else "{source}"
        else:
            default = "{source}" if self._tags else CHAT if self.chat else PLAIN
        template = self.prompt.template or default
        if "{source}" not in template:
            raise InputError(f"The prompt {template!r} needs {{source}} where the text goes.")
        for side, language in (("source", source), ("target", target)):
            if language:
                template = fill(template, {f"{side}_language": language.name})
            elif f"{{{side}_language}}" in template:
                raise InputError(f"The prompt names the {side} language: give --{side}-locale.")
        self.prompt = attrs.evolve(self.prompt, template=template)

    @property
    def positions(self) -> int:
        """The most tokens that it has positions for; T5's relative ones do not run out."""
        return getattr(self.config.get_text_config(), "max_position_embeddings", None) or _UNSET

    @property
    def longest_input(self) -> int:
        if not self.seq2seq and self.positions < _UNSET:
            return self.positions - 1
        return int(min(self.positions, self.tokenizer.model_max_length))

    def text(self, source: str, hints: Iterable[str] = ()) -> str:
        values = {"source": source, "hints": "".join(f"{hint}\n\n" for hint in hints)}
        text = self._prefix + fill(self.prompt.template, values)
        return self._in_template(text, self._tags) if self.chat else text

    def _tags_for_template(self) -> dict[str, str]:
        """TranslateGemma's template takes no prompt, but a text and its languages' codes."""
        tags = {
            f"{side}_lang_code": html_attributes(locale, [])["lang"]
            for side, locale in self._locales.items()
        }
        for given in {}, tags:
            try:
                self._in_template("a", given)
            except Exception as error:  # a template raises what it likes
                reason = str(error)
            else:
                return given
        raise InputError(
            f"The model's chat template takes neither a prompt nor the languages "
            f"{' and '.join(tags.values())} ({reason}). Check the locales, or choose another model."
        )

    def _in_template(self, text: str, tags: Mapping[str, str]) -> str:
        content = [{"type": "text", **tags, "text": text}] if tags else text
        return str(
            self.tokenizer.apply_chat_template(
                [{"role": "user", "content": content}],
                tokenize=False,
                add_generation_prompt=True,
                enable_thinking=False,
                # Some templates give today's date, which would change the output by the day.
                date_string="26 Jul 2024",
            )
        )

    def encode(self, source: str, hints: Iterable[str] = ()) -> list[int]:
        """Raises ValueError for text that the model cannot be given whole."""
        hints = list(hints) if "{hints}" in self.prompt.template else []
        for token in self._special:
            if any(token in text for text in (source, *hints)):
                raise ValueError(f"the text holds {token}, which the model reads as a control sign")
        ids = self.tokenizer(self.text(source, hints), add_special_tokens=not self.chat).input_ids
        if not 0 < len(ids) <= self.longest_input:
            raise ValueError(
                f"the source and prompt are {len(ids)} tokens, and the model takes 1 to "
                f"{self.longest_input}"
            )
        return list(ids)

    def encode_target(self, text: str) -> list[int]:
        """What the model should write after `encode`'s tokens, for training."""
        if self.seq2seq:
            return list(self.tokenizer(text_target=text).input_ids)
        ids = self.tokenizer(text if self.chat else f" {text}", add_special_tokens=False).input_ids
        return [*ids, self.tokenizer.eos_token_id]

    def unknown(self, letters: Iterable[str], side: str) -> list[str]:
        """Those that the tokenizer has no token for."""
        key, unknown = "text_target" if side == "target" else "text", self.tokenizer.unk_token_id
        return [
            letter
            for letter in sorted(set(letters))
            if not letter.isspace()
            and unknown in self.tokenizer(**{key: letter}, add_special_tokens=False).input_ids
        ]


def _load(folder: Path) -> tuple[Any, Any]:
    from transformers import AutoConfig, AutoTokenizer

    try:
        config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
        tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except Exception as error:  # each file format's reader has errors of its own
        raise InputError(
            f"Cannot read the config or tokenizer in {folder}: {files.reason(error)}. Check that "
            "the files are whole. Code that comes with a model is never run."
        ) from error
    names = tokenizer.vocab_files_names.values()
    # Without its files, transformers makes up a tokenizer that knows no word.
    if names and not any((folder / name).exists() for name in (*names, "tokenizer.json")):
        raise InputError(f"{folder} has no tokenizer. Save it there with save_pretrained.")
    if any(name.endswith("MaskedLM") for name in config.architectures or ()):
        raise InputError(
            f"{folder} cannot write text. Give a sequence-to-sequence or causal model."
        )
    return config, tokenizer
