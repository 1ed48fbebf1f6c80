"""A coaching file: what the model should know about the target language."""

import unicodedata
from pathlib import Path
from typing import Self

import attrs

from mt_eval_harness.context import Context
from mt_eval_harness.corpus import Entry
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_json, read_text
from mt_eval_harness.text import UNSPACED, main_script, nfc, tidy

_KEYS = "grammar_rules, dictionary and style_notes"
_ABOUT = ("description", "sharing", "license", "licence", "transmission")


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
        if not isinstance(data, dict):
            raise InputError(f"{path}: expected a JSON object with {_KEYS}.")
        rules, notes = data.get("grammar_rules", []), data.get("style_notes", "")
        dictionary = data.get("dictionary", {})
        if not isinstance(rules, list) or not all(isinstance(rule, str) for rule in rules):
            raise InputError(f"{path}: grammar_rules must be a list of texts, one rule each.")
        if not isinstance(notes, str):
            raise InputError(f"{path}: style_notes must be one text.")
        if not isinstance(dictionary, dict) or not all(
            isinstance(v, str) for v in dictionary.values()
        ):
            raise InputError(f'{path}: dictionary must look like {{"source term": "target term"}}.')
        for key in sorted(data.keys() - {"grammar_rules", "dictionary", "style_notes", *_ABOUT}):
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
