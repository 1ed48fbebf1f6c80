"""Reasoning that a server leaves in a reply's content, in the forms that open models write."""

import re

_TAGS = {
    r"<(?:think(?:ing)?|thought|reasoning|seed:think)>": (
        r"</(?:think(?:ing)?|thought|reasoning|seed:think)>"
    ),
    r"\[THINK\]": r"\[/THINK\]",
    "◁think▷": "◁/think▷",
    r"<\|START_THINKING\|>": r"<\|END_THINKING\|>",
    r"<\|channel>thought": r"<channel\|>",
    # gpt-oss, and the same with its special tokens stripped
    r"(?:<\|start\|>assistant)?<\|channel\|>(?:analysis|commentary)": (
        r"<\|channel\|>\s*final\b[^\n]{,40}?<\|message\|>"
    ),
    r"analysis(?=[A-Z][a-z])": r"assistantfinal",
}
_OPENING = "|".join(_TAGS)
OPENS = re.compile(rf"\s*(?:{_OPENING})")
CLOSES = re.compile("|".join(_TAGS.values()))
_UNCLOSED = re.compile(rf"[^{{]*(?:{_OPENING})")
_ANSWER_MARKS = re.compile(r"<\|(?:START_RESPONSE|END_RESPONSE|return|end)\|>")


class CutOff(Exception):
    """The reply ended inside its reasoning or a code fence."""


def without_reasoning(content: str) -> str:
    while closing := CLOSES.search(content):
        content = content[closing.end() :]
        if not OPENS.match(content):
            return _ANSWER_MARKS.sub("", content)
    if _UNCLOSED.match(content):
        raise CutOff
    return _ANSWER_MARKS.sub("", content)
