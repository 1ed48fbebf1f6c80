"""Languages: their codes, and what a profile knows of one."""

import glob
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from itertools import islice, product
from pathlib import Path

import attrs

from mt_eval_harness.config import Sharing
from mt_eval_harness.conventions import conformed
from mt_eval_harness.files import expanded, hash_value, read_toml
from mt_eval_harness.text import SCRIPTS, main_script, nfc

__all__ = [
    "Language",
    "Spelling",
    "html_attributes",
    "iso_language",
    "language_code",
    "language_name",
]

_APOSTROPHES = ("'", "’", "ʼ", "ꞌ")  # one sign, typed in four ways
_MOST_FORMS = 32
_SAMPLE = 200  # texts enough to tell the script


@attrs.frozen(kw_only=True, slots=False)
class Spelling:
    """Ways of writing the same word. In any language, the forms of the apostrophe are one."""

    replace: Mapping[str, str] = attrs.field(factory=dict, hash=False)
    """Each variant, in lower case, and the standard that it stands for."""
    analyser_may_want: Mapping[str, str] = attrs.field(factory=dict, hash=False)
    """A standard letter, and what some analysers write for some of its occurrences."""
    joiner: str = ""
    """Joins the parts of a word that some writers set apart with spaces."""
    letters: str = ""
    """Signs that are letters here, even at the edge of a word."""
    transliterate: Callable[[str], str] | None = None
    """From another script into the standard one."""

    @cached_property
    def _table(self) -> tuple[dict[str, str], re.Pattern[str]]:
        table = dict.fromkeys(_APOSTROPHES[1:], "'")
        for variant, standard in self.replace.items():
            table |= {nfc(variant.title()): nfc(standard.title()), nfc(variant): nfc(standard)}
        longest_first = sorted(table, key=len, reverse=True)
        return table, re.compile("|".join(map(re.escape, longest_first)))

    def standard(self, text: str) -> str:
        """The text in the standard script and letters, with its case and spacing kept."""
        table, variants = self._table
        text = nfc(self.transliterate(text) if self.transliterate else text)
        return variants.sub(lambda found: table[found[0]], text) if variants.search(text) else text

    def fold(self, text: str) -> str:
        """The same for all spellings of a text. Length and tone marks are never stripped."""
        text = self.standard(text)
        return re.sub(rf"(?<=\w){re.escape(self.joiner)}(?=\w)", " ", text) if self.joiner else text

    def compared(self, text: str, folds: bool, conventions: Sequence[str]) -> str:
        text = self.fold(text) if folds else text
        return conformed(text, conventions, self.letters) if conventions else text

    def forms(self, word: str) -> list[str]:
        """The spellings to try in an analyser: as written first, and at most a few dozen."""
        return list(dict.fromkeys([nfc(word), *islice(self._forms(word), _MOST_FORMS)]))

    def _forms(self, word: str) -> Iterator[str]:
        standard, wants = self.standard(word), self.analyser_may_want
        for letters in product(*([c, wants[c]] if c in wants else [c] for c in standard)):
            form = "".join(letters)
            yield from (form.replace("'", sign) for sign in _APOSTROPHES[: 4 if "'" in form else 1])

    @property
    def signature(self) -> str:
        converter = getattr(self.transliterate, "__name__", None)
        rules = [dict(self.replace), dict(self.analyser_may_want), self.joiner, self.letters]
        return hash_value([*rules, converter])[:8]


@attrs.frozen(kw_only=True)
class Language:
    """`code` is ISO 639-3 and `script` ISO 15924."""

    code: str
    name: str
    own_name: str | None = attrs.field(default=None, eq=False)
    """What the corpus calls it."""
    script: str | None = None
    spelling: Spelling = attrs.field(factory=Spelling)
    fst: tuple[str, ...] = ()
    """Glob patterns for where its analyser may be, best first."""
    fst_license: str | None = None
    fst_sharing: Sharing | None = None
    fst_advice: str | None = None
    """How to get the analyser, in a few words."""

    @property
    def description(self) -> str:
        script = f", in the {SCRIPTS.get(self.script, self.script)} script" if self.script else ""
        found = self.find_fst()
        analyser = found.name if found else self.fst_advice or "none"
        return f"{self.name}{script}. Analyser: {analyser}."

    def find_fst(self) -> Path | None:
        for pattern in self.fst:
            if matches := glob.glob(str(expanded(pattern)), recursive=True):  # noqa: PTH207
                return Path(min(matches))
        return None


def language_code(locale: str) -> str:
    """The one code for a language: `en`, `eng`, `en-US` and `English` all give `eng`."""
    primary = re.split("[-_]", locale.strip())[0]
    found = iso_language(locale) or iso_language(primary)
    return found.code if found else (primary if 1 < len(primary) < 4 else locale.strip()).lower()


def language_name(locale: str) -> str:
    """For a page or a table. Prompts keep ISO's own name, on which stored answers depend."""
    language = iso_language(code := language_code(locale))
    if language is None or language.code != code:
        return locale
    usual: dict[str, str] = read_toml(Path(__file__).with_name("usual_names.toml"))
    return usual.get(code) or re.sub(r" \(.*\d.*\)", "", language.name)


def html_attributes(locale: str | None, texts: Sequence[str]) -> dict[str, str]:
    """Its `lang` and `dir` on a page. The text decides the script, as many languages have two."""
    from iso639 import Lang, is_language

    sample = texts[:_SAMPLE]
    ways = Counter(map(unicodedata.bidirectional, "".join(sample)))
    code = language_code(locale) if locale else "und"
    tag = code if re.fullmatch("[a-z]{2,3}", code) else "und"
    if is_language(code):
        tag = Lang(code).pt1 or tag
    script = main_script(sample)
    subtags = [s for s in re.split("[-_]", locale or "")[1:] if re.fullmatch(r"[A-Z]{2}|\d{3}", s)]
    # Chinese and Japanese share a script, and only the language chooses the right glyphs.
    written = [] if script in (None, "Latn") or tag in ("zh", "ja", "ko") else [str(script)]
    return {
        "lang": "-".join([tag, *written, *subtags]),
        "dir": "rtl" if ways["R"] + ways["AL"] > ways["L"] else "ltr",
    }


def script_subtag(locale: str) -> str | None:
    """The `Cans` of `crk-Cans`."""
    subtags = re.split("[-_]", locale)[1:]
    return next((tag.title() for tag in subtags if tag.title() in SCRIPTS), None)


@cache
def iso_language(text: str) -> Language | None:
    """The ISO 639 language with that code or English name."""
    from iso639 import Lang
    from iso639.exceptions import DeprecatedLanguageValue, InvalidLanguageValue

    text = text.strip()
    for form in (text.lower(), text, text.title()):
        try:
            found = Lang(form)
        except DeprecatedLanguageValue as old:
            successor = iso_language(old.change_to) if old.change_to else None
            return successor or Language(code=old.id, name=old.name)
        except InvalidLanguageValue:
            continue
        name = re.sub(r" \((macro|individual )language\)", "", found.name)
        return Language(code=found.pt3 or found.pt5 or found.pt2t, name=name)
    return None
