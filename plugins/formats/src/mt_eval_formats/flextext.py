"""Interlinear texts, as FieldWorks, ELAN and SayMore export them."""

import re
from collections import Counter
from pathlib import Path
from xml.etree.ElementTree import Element

from mt_eval_formats import languages, markup
from mt_eval_harness.config import RunConfig
from mt_eval_harness.tables import Table

_OPENING = "([{¿¡«“‘„‹"


class Flextext:
    """FLExText: each phrase with its free translation."""

    suffixes = ()

    def claims(self, path: Path, start: bytes) -> bool:
        return markup.root_of(start) == "document" and "<interlinear-text" in markup.opening(start)

    def read(self, path: Path, config: RunConfig) -> Table:
        # Some versions of FieldWorks call a phrase `word`.
        phrases = [phrase for group in markup.parse(path).iter("phrases") for phrase in group]
        notes: list[str] = []
        own = languages.choose(path, _tags(phrases, "words/word/item", "txt"), config, notes)
        own = own or languages.choose(path, _tags(phrases, "item", "txt"), config, notes)
        gloss = languages.gloss_language(path, _tags(phrases, "item", "gls"), config, notes)
        pairs = [
            (
                f"phrase {n}",
                _item(phrase, "txt", own) or _of_words(phrase, own),
                _item(phrase, "gls", gloss),
            )
            for n, phrase in enumerate(phrases, 1)
        ]
        return languages.turned(path, pairs, own, gloss, config, notes)


def _tags(phrases: list[Element], where: str, kind: str) -> list[str]:
    items = (item for phrase in phrases for item in phrase.findall(f"{where}[@type='{kind}']"))
    counts = Counter(item.get("lang", "") for item in items if markup.text_of(item))
    return [tag for tag, _ in counts.most_common()]


def _item(element: Element, kind: str, tag: str) -> str:
    items = element.findall(f"item[@type='{kind}']")
    return markup.text_of(next((item for item in items if item.get("lang", "") == tag), None))


def _of_words(phrase: Element, tag: str) -> str:
    """The file does not say where the spaces were, so signs join the word that they belong to."""
    text, is_joined = "", True
    for word in phrase.findall("words/word"):
        sign = markup.text_of(word.find("item[@type='punct']"))
        # A name or a loanword may be in another writing system than the rest.
        piece = sign or _item(word, "txt", tag) or markup.text_of(word.find("item[@type='txt']"))
        is_sign = bool(sign) and not re.search(r"\w|^[-–—]+$", sign)
        opens = is_sign and (sign[0] in _OPENING or (sign == '"' and text.count('"') % 2 == 0))
        text += piece if is_joined or (is_sign and not opens) or not piece else f" {piece}"
        is_joined = opens or (is_joined and not piece)
    return text
