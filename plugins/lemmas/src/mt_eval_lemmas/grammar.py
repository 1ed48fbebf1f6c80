"""The dictionary forms and the function words of one language."""

from functools import cache, lru_cache
from importlib import metadata
from pathlib import Path

from mt_eval_harness.files import read_toml
from mt_eval_harness.language import Language

__all__ = ["Grammar"]

# Where the library has another code, or a close standard of the same language.
_LIBRARY_CODES = {"nor": "nb", "hrv": "hbs", "srp": "hbs", "bos": "hbs", "zsm": "ms", "swh": "sw"}
_JOINS_COMPOUNDS = {"da", "de", "et", "fi", "hu", "is", "lb", "nb", "nl", "nn", "se", "sv"}
_LONGEST_WORD = 60


class Grammar:
    """For a language that the library lacks, it knows no word."""

    def __init__(self, language: Language | None) -> None:
        from iso639 import Lang, is_language
        from simplemma.strategies import DictionaryLookupStrategy
        from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

        code = language.code if language else ""
        code = _LIBRARY_CODES.get(code) or (Lang(code).pt1 if is_language(code) else "") or code
        self._code = code if code in SUPPORTED_LANGUAGES else None
        self._look_up = DictionaryLookupStrategy().get_lemma
        self._function_words = frozenset(_function_words().get(code, "").split())
        self.joins_compounds = code in _JOINS_COMPOUNDS
        """Whether it writes a compound as one word."""
        self.signature = self._code and f"simplemma:{metadata.version('simplemma')}:{self._code}"
        self.lemma = lru_cache(100_000)(self._lemma)

    def _lemma(self, word: str) -> str | None:
        """Of a word in lower case, in lower case. None if the word is not known."""
        if self._code is None or len(word) > _LONGEST_WORD or not word[:1].isalpha():
            return None
        found = self._look_up(word, self._code)
        return found.casefold() if found else None

    def is_function_word(self, word: str) -> bool:
        return word in self._function_words


@cache
def _function_words() -> dict[str, str]:
    return read_toml(Path(__file__).with_name("function_words.toml"))
