"""References that write the same letter in more than one way."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from mt_eval_harness.corpus import Entry
from mt_eval_harness.language import Spelling
from mt_eval_harness.text import APOSTROPHES, SCRIPTS, UNSPACED, main_script, nfc, pattern, words
from mt_eval_language_data.check.finding import Finding, found, quote

Texts = Sequence[tuple[Entry, str]]

# Signs that are typed for one another, though some languages use both.
_RIVALS = (
    ("\u0304", "\u0302"),  # macron, circumflex
    ("\u0304", "\u0308"),  # macron, diaeresis
    ("\u0326", "\u0327"),  # comma below, cedilla
    ("\u0331", "\u0332"),  # macron below, low line
    ("ə", "ǝ"),
    ("đ", "ð"),
    ("ɛ", "ε"),
    ("ɣ", "γ"),
    ("ł", "ɫ"),
)
# Only letters that cannot be told apart: θ, χ and λ are real letters of Latin orthographies.
_LOOK_ALIKE = (
    r"[аеорсухіјѕАВЕКМНОРСТХІοΑΒΕΗΙΚΜΝΟΡΤ](?:(?<=\p{Latin}.)|(?=\p{Latin}))"
    r"|[aeopcyxABEKMHOPCTX](?:(?<=\p{Cyrillic}.)|(?=\p{Cyrillic}))"
)
_ONE_FORM = "Choose one form: scores count the other as a wrong letter."
_FOLD = "Choose one form, or score with --fold-spelling."


def mixed_spelling(entries: Sequence[Entry], spelling: Spelling) -> Iterator[Finding]:
    written = [(entry, text) for entry in entries for text in entry.references if text.strip()]
    texts = [(entry, nfc(text)) for entry, text in written]
    lower = [(entry, text.lower()) for entry, text in texts]
    by_profile = list(_by_profile(lower, spelling))
    yield from by_profile
    explained = {entry_id for finding in by_profile for entry_id in finding.ids}
    yield from (f for f in _rival_signs(lower) if not explained.issuperset(f.ids))
    yield from _joiners(lower, spelling.joiner)
    yield from _apostrophes(texts)
    yield from _unicode_forms(written)
    yield from _scripts(texts)


def _having(texts: Texts, sign: str) -> Texts:
    return [(entry, text) for entry, text in texts if sign in text]


def _word(text: str, sign: str) -> str:
    return quote(nfc(next((word for word in text.split() if sign in word), sign)))


def _name(sign: str) -> str:
    return unicodedata.name(sign).lower().removeprefix("combining ")


def _by_profile(texts: Texts, spelling: Spelling) -> Iterator[Finding]:
    """The rarer of the profile's two conventions, if both are used."""
    # A variant that the analyser asks for is a letter in its own right.
    marked = set(spelling.analyser_may_want.values())
    pairs = {nfc(v): nfc(s) for v, s in spelling.replace.items() if v not in marked}
    if not pairs:
        return
    uses = []
    for forms in (pairs.keys(), pairs.values()):
        signs = re.compile("|".join(re.escape(form) for form in forms if form.strip()) or "(?!)")
        uses.append([(e, text, m[0]) for e, text in texts if (m := signs.search(text))])
    rare, usual = sorted(uses, key=len)
    if rare:
        yield from found(
            "spelling",
            "References mix the language's spelling conventions",
            [entry for entry, _, _ in rare],
            _FOLD,
            f"{_word(*rare[0][1:])} has {rare[0][2]}, "
            f"but {_word(*usual[0][1:])} in {usual[0][0].id} has {usual[0][2]}",
        )


def _rival_signs(texts: Texts) -> Iterator[Finding]:
    """Signs that spell the same words, yet keep to separate entries as two writers' habits do."""
    split = [(entry, unicodedata.normalize("NFD", text)) for entry, text in texts]
    for signs in _RIVALS:
        rare, usual = sorted(signs, key=lambda sign: sum(sign in text for _, text in split))
        few = _having(split, rare)
        many = _having(split, usual) if few else ()
        if not many or len(_having(few, usual)) > 0.3 * len(few) * len(many) / len(split):
            continue
        known = {word for _, text in many for word in words(text) if usual in word}
        twins = {
            w: e for e, t in few for w in words(t) if rare in w and w.replace(rare, usual) in known
        }
        if twins:
            word = max(twins, key=len)
            yield from found(
                "spelling",
                f"References mix {_name(rare)} with the commoner {_name(usual)}",
                [twins[word], *(entry for entry, _ in few)],
                _ONE_FORM,
                f"{quote(nfc(word))}, elsewhere {quote(nfc(word.replace(rare, usual)))}",
            )


def _joiners(texts: Texts, joiner: str) -> Iterator[Finding]:
    if not joiner:
        return
    joined = {p for _, t in texts for word in words(t) for p in pairwise(word.split(joiner))}
    apart = [(e, p) for e, text in texts for p in pairwise(words(text)) if p in joined]
    if apart:
        parts = apart[0][1]
        yield from found(
            "spelling",
            f'References have a space where others have "{joiner}"',
            [entry for entry, _ in apart],
            _FOLD,
            f"{quote(' '.join(parts))}, elsewhere {quote(joiner.join(parts))}",
        )


def _apostrophes(texts: Texts) -> Iterator[Finding]:
    # At the edge of a word it may be a quotation mark.
    inside = pattern(rf"(?<=[\p{{L}}\p{{M}}])[{APOSTROPHES}](?=\p{{L}})")
    uses = [(entry, text, sign) for entry, text in texts for sign in inside.findall(text)]
    counts = Counter(sign for _, _, sign in uses)
    if len(counts) < 2 or set(counts) == {"ʻ", "ʼ"}:  # two letters, as in Uzbek
        return
    usual = counts.most_common(1)[0][0]
    rare = [use for use in uses if use[2] != usual]
    _, text, sign = rare[0]
    yield from found(
        "apostrophes",
        f"References mix forms of the apostrophe; most are {usual} (U+{ord(usual):04X})",
        [entry for entry, _, _ in rare],
        "Choose one form, unless they are different letters in this language.",
        f"{_word(text, sign)} has U+{ord(sign):04X}",
    )


def _unicode_forms(texts: Texts) -> Iterator[Finding]:
    split = [(entry, text) for entry, text in texts if not unicodedata.is_normalized("NFC", text)]
    if split and any(not unicodedata.is_normalized("NFD", text) for _, text in texts):
        text = split[0][1]
        yield from found(
            "unicode-forms",
            "Accents are stored apart from their letters here, and joined elsewhere",
            [entry for entry, _ in split],
            "Save it in Unicode form NFC. mt-eval joins them as it reads, but other tools may not.",
            quote(next((word for word in text.split() if word != nfc(word)), text)),
        )


def _scripts(texts: Texts) -> Iterator[Finding]:
    foreign = pattern(r"[^\P{L}\p{Latin}\p{Common}]")
    by_script: defaultdict[str | None, list[Entry]] = defaultdict(list)
    disguised = []
    for entry, text in texts:
        if text.isascii() or not foreign.search(text):
            by_script["Latn" if any(map(str.isalpha, text)) else None].append(entry)
            continue
        by_script[main_script([text])].append(entry)
        if match := pattern(_LOOK_ALIKE).search(text):
            word = next(w for w in text.split() if pattern(_LOOK_ALIKE).search(w))
            disguised.append((entry, f"{quote(word)} has {_name(match[0])}"))
    if disguised:
        yield from found(
            "look-alikes",
            "A word has a look-alike letter from another script",
            [entry for entry, _ in disguised],
            "Retype these words: they look right, but match nothing.",
            disguised[0][1],
        )
    scripts = sorted(filter(None, by_script), key=lambda script: -len(by_script[script]))
    # Japanese is written in several at once.
    others = [s for s in scripts[1:] if not {s, scripts[0]} <= UNSPACED]
    if others:
        yield from found(
            "scripts",
            f"The reference is not in {SCRIPTS[scripts[0]]} script, as most are",
            [entry for script in others for entry in by_script[script]],
            "Convert them to one script, or make a corpus for each.",
        )
