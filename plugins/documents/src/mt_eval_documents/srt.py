"""SubRip subtitles. The words of a cue are replaced where they stand."""

import re
from collections.abc import Iterator
from pathlib import Path

from mt_eval_documents.splicing import Stretch, changed, has_words
from mt_eval_harness.documents import Passage
from mt_eval_harness.errors import InputError

_TIME = r"\d{1,3}:\d\d?:\d\d?(?:[,.]\d{1,3})?"
_TIMES = re.compile(rf"\s*{_TIME}\s*-->\s*{_TIME}(?:\s.*)?")
_NUMBER = re.compile(r"[\s\ufeff]*\d+\s*")
_SPEAKER = re.compile(r"\s*(?:<[^<>]*>|\{\\[^{}]*\})*\s*[-–—]")
_LEAD = re.compile(r"\s*(?:\{\\[^{}]*\})*(?:[-–—]\s*)?")
"""A cue's position on the screen, and the dash before a speaker's words."""
_CODE = r"\\[Nnh](?![^{}]*\})"
"""A line break or a hard space, as some players take them."""
_LINE_END = re.compile(r"\r*\n|\r")


class Subtitles:
    notes = ("Each cue was translated alone, even where a sentence runs on into the next.",)

    def __init__(self, path: Path, text: str) -> None:
        self._text = text
        self._stretches: list[Stretch] = []
        self._changes: dict[Stretch, str] = {}
        self.passages: list[Passage] = []
        for line, start, end in _speeches(path, text):
            if has_words(words := _LINE_END.sub("\n", text[start:end])):
                self._stretches.append((start, end))
                self.passages.append(
                    Passage(_tagged(words), f"Line {line}", "prose", may_be_icu=False)
                )

    def put(self, position: int, translation: str) -> None:
        if "-->" in translation:
            raise ValueError("It holds '-->', which players take for a cue's times.")
        if translation != self.passages[position].text:
            start, end = stretch = self._stretches[position]
            line_end = _LINE_END.search(self._text, start, end)
            codes = re.findall(_CODE, self._text[start:end])
            for number, code in enumerate(codes, 1):
                translation = translation.replace(f"<break{number}/>", code)
            lines = filter(str.strip, _LINE_END.split(translation))  # a blank one would end the cue
            self._changes[stretch] = (line_end[0] if line_end else " ").join(lines)

    def content(self) -> str:
        return changed(self._text, self._changes)


def _tagged(text: str) -> str:
    first, *rest = re.split(_CODE, text)
    return first + "".join(f"<break{number}/>{part}" for number, part in enumerate(rest, 1))


def _speeches(path: Path, text: str) -> Iterator[tuple[int, int, int]]:
    """The line and the place of each speaker's words in each cue."""
    lines = list(re.finditer(r"([^\r\n]*)(?:\r*\n|\r|\Z)", text))
    speech: tuple[int, int, int] | None = None
    in_cue = False
    for number, (line, after) in enumerate(zip(lines, [*lines[1:], lines[-1]], strict=True), 1):
        own, is_times = line[1], bool(_TIMES.fullmatch(line[1]))
        is_number = bool(_NUMBER.fullmatch(own)) and ("-->" in after[1] or not in_cue)
        if speech and (is_times or is_number or not own.strip() or _SPEAKER.match(own)):
            yield speech
            speech = None
        if is_times or not own.strip():
            in_cue = is_times
        elif is_number:
            continue
        elif not in_cue or "-->" in own:
            raise InputError(
                f"{path}, line {number}: a cue needs its number, and then its times as in "
                "00:00:01,000 --> 00:00:02,500, and has no blank line inside. Fix it there."
            )
        else:
            start = line.start() + len(own) - len(_LEAD.sub("", own, count=1))
            speech = (*(speech[:2] if speech else (number, start)), line.end(1))
