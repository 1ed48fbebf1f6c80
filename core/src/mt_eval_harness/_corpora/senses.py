"""A dictionary's cell as the words that can stand in a sentence."""

import re

_REMARK = re.compile(r"[(\[（][^()\[\]（）]*[)\]）]")
_COMMA = re.compile(r"(?<!\d),|,(?!\d)|[，、،]| / ")
_NUMBER = re.compile(r"(?:^|(?<=\s))\d[.)]\s")
# The word before a verb's dictionary form, in the languages that dictionaries are most often in.
_INFINITIVE = re.compile(r"(?i)(?:to|å|att) (?!(?:the|an?|and|my|your) )(.+)")
_MOST_WORDS = 3  # in an item of a list; a comma between longer parts belongs to a phrase


def senses(text: str) -> list[str]:
    """`hat, cap`, `bannock; bread`, `book (written)` and `to eat`. A sentence stays whole."""
    if text.isalpha() or (text.endswith((".", "?", "!", "。")) and not _NUMBER.match(text)):
        return [text]
    for _ in range(2):  # one may stand in another
        text = _REMARK.sub("", text)
    if _NUMBER.match(text) and len(_NUMBER.findall(text)) > 1:
        text = _NUMBER.sub(";", text)
    found = []
    for part in re.split("[;|；؛]", text):
        items = _COMMA.split(part)
        for item in items if all(len(item.split()) <= _MOST_WORDS for item in items) else [part]:
            sense = " ".join(item.split())
            found += [sense, *(verb.groups() if (verb := _INFINITIVE.fullmatch(sense)) else ())]
    return list(filter(None, found))
