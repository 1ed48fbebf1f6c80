"""A coaching file: what the model should know about the target language."""

import unicodedata
from pathlib import Path
from typing import Self

import attrs

from mt_eval_harness.context import Context
from mt_eval_harness.corpus import Entry
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_json, read_text, structure
from mt_eval_harness.text import UNSPACED, main_script, nfc, tidy

_KEYS = "grammar_rules, dictionary and style_notes"
_ABOUT = ("description", "sharing", "license", "licence", "transmission")


@attrs.frozen
class _File:
    grammar_rules: list[str] = attrs.Factory(list)
    dictionary: dict[str, str] = attrs.Factory(dict)
    style_notes: str = ""


@attrs.frozen
class Coaching:
    text: str = ""
    """Goes into every request."""
    terms: tuple[tuple[str, str], ...] = ()
    """Each source term in lower case, and the line that is sent where it occurs."""

    @classmethod
    def read(cls, path: Path, context: Context) -> Self:
        """Terms that leak the evaluation set are dropped; text that does is refused."""
        text = read_text(path, context.config.encoding).strip()
        if path.suffix.lower() != ".json" and not text.startswith("{"):
            coaching = cls(nfc(text))
        else:
            coaching = cls._from_json(path, context)
        if not text:
            raise InputError(f"{path} is empty. Give text, or JSON with {_KEYS}.")
        context.check_text(coaching.text, path)
        return coaching

    @classmethod
    def _from_json(cls, path: Path, context: Context) -> Self:
        data = read_json(path)
        file = structure(data, _File, path, f"Give a JSON object with {_KEYS}.")
        rules, notes, dictionary = file.grammar_rules, file.style_notes, file.dictionary
        for key in sorted(data.keys() - {*attrs.fields_dict(_File), *_ABOUT}):
            context.warn("coaching", f"'{key}' in {path.name} is ignored. The keys are {_KEYS}.")
        parts = ["Grammar rules:\n" + "\n".join(f"- {rule}" for rule in rules)] if rules else []
        parts += [f"Style:\n{notes}"] if notes.strip() else []
        pairs = [
            Entry(source, source, (target,))
            for source, target in dictionary.items()
            if source.strip()
        ]
        if not parts and not pairs:
            raise InputError(f"{path} holds no coaching. The keys are {_KEYS}.")
        kept = context.without_leaks(pairs, path, glossary=True)
        terms = [(_folded(p.source), nfc(f"{p.source} = {p.references[0]}")) for p in kept]
        return cls(nfc("\n\n".join(parts)), tuple(terms))

    def terms_in(self, source: str) -> list[str]:
        text = _folded(source) if self.terms else ""
        return [line for term, line in self.terms if term in text and _stands_alone(term, text)]


def _folded(text: str) -> str:
    return tidy(text.casefold()).replace("’", "'")


def _stands_alone(term: str, text: str) -> bool:
    def in_word(character: str) -> bool:
        return bool(character) and unicodedata.category(character)[0] in "LMN"

    starts = (at for at in range(len(text)) if text.startswith(term, at))
    return main_script([term]) in UNSPACED or any(
        not in_word(text[at - 1 : at]) and not in_word(text[at + len(term) :][:1]) for at in starts
    )
