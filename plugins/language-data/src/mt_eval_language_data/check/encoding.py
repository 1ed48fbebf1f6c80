"""Text that was damaged by being saved or opened in the wrong encoding."""

import re
from collections.abc import Callable, Iterator, Sequence

from mt_eval_harness.corpus import Entry
from mt_eval_language_data.check.finding import Finding, found, quote

# What each byte looks like in Windows-1252 or Latin-1.
_BYTES = {chr(n): n for n in range(128, 256)} | {
    bytes([n]).decode("cp1252", "ignore") or chr(n): n for n in range(128, 160)
}
_TAIL = "[" + "".join(sign for sign, byte in _BYTES.items() if byte < 0xC0) + "]"
_MISREAD = re.compile(f"[Â-ß]{_TAIL}|[à-ï]{_TAIL}{{2}}|ð{_TAIL}{{3}}")
# These follow accented letters in sound text: the Sami "ášši" is also valid as misread UTF-8.
_INNOCENT = frozenset("šžœŠŽŒŸ‘’“”«»‹›…–—´·®™\xa0\xad")
_MAC_MISREAD = re.compile(r"‚Ä[ôòúùìî¶]|√[°†¢§•©®™´≠¨ÆØ≥≤¥∂∏∫πªº±ß£µ¶]|[^\W\d_][ƒ≈][°Åçìë´†æ]")
_LOST = re.compile("[\ufffd\0-\x08\x0e-\x1b\x80-\x84\x86-\x9f]")
_QUESTION = re.compile(r"(?<=[^\W\d_])\?+(?=[^\W\d_])|(?<!\S)\?+(?=[^\W\d_])|(?<!\S)\?{3,} \?{2}")
_ADDRESS = re.compile(r"(?<!\S)\S*(?:://|www\.|=)\S*")


def garbled(entries: Sequence[Entry]) -> Iterator[Finding]:
    yield from _search(
        entries,
        lambda text: _misread(text) or _MAC_MISREAD.search(text) or _LOST.search(text),
        "garbled",
        "Letters are garbled by a wrong encoding",
        "Export the original again as UTF-8, or retype these words.",
    )
    yield from _search(
        entries,
        _question_mark,
        "question-mark",
        'A "?" stands inside a word',
        "If letters were lost, export the original again as UTF-8. A glottal stop is safer as ʔ.",
    )


def _search(
    entries: Sequence[Entry],
    test: Callable[[str], re.Match[str] | None],
    code: str,
    problem: str,
    advice: str,
) -> Iterator[Finding]:
    hits = [(e, m) for e in entries for text in (e.source, *e.references) if (m := test(text))]
    if hits:
        match = hits[0][1]
        example = quote(match.string[max(0, match.start() - 20) :], 60)
        yield from found(code, problem, [entry for entry, _ in hits], advice, example)


def _misread(text: str) -> re.Match[str] | None:
    """The first run of signs that is one UTF-8 letter, read a byte at a time."""
    for match in _MISREAD.finditer(text):
        try:
            bytes(_BYTES[sign] for sign in match[0]).decode()
        except UnicodeDecodeError:
            continue
        lead, before = match[0][0], text[: match.start()][-1:]
        if (
            not _INNOCENT.issuperset(match[0][1:])
            or (lead.isupper() and before.islower())
            or (lead in "ÂÃ" and not before.isupper())
        ):
            return match
    return None


def _question_mark(text: str) -> re.Match[str] | None:
    if "?" not in text or "¿" in text:
        return None
    for match in _QUESTION.finditer(_ADDRESS.sub("", text)):
        after = match.string[match.end()]
        # Before a capital, or in a script with no case, only a space is missing.
        if after.islower() or after == "?" or (after.isupper() and text.isupper()):
            return match
    return None
