"""Parameters that a server refuses, and what is sent in their place."""

import re
from collections.abc import Collection
from typing import Any
from urllib.parse import urlsplit

Changes = dict[str, str | None]
"""By the name of each refused parameter: the name that it was sent under, or None."""

_RENAMED = {"max_tokens": "max_completion_tokens", "reasoning": "reasoning_effort"}
_NAMES = "max_tokens|reasoning_effort|reasoning|temperature|seed|provider|plugins|session_id"
_REFUSAL = re.compile(
    r"unsupported|not support|unknown[ _](param|name|field|arg|key)|unrecogni[sz]ed|unexpected|"
    r"not permitted|extra_forbidden|not allowed|is deprecated"
)
_NO_SYSTEM = re.compile(
    r"(developer|system) (instruction|role|message|prompt)s? (is |are )?not (enabled|supported)|"
    r"not support\W+(the )?system\b"
)
# A name counts only where it is written as one: "Provider returned error" names none, and nor
# does a key of JSON.
_NAMED = re.compile(
    rf"""['"`]({_NAMES})\\*['"`](?!: ?[^a-z ])|(?:supplied|parameters?|field): ((?:\w+, )*\w+)|"""
    rf"\b(?!provider)({_NAMES}) is (?:not supported|unsupported)"
)


def refused_in(error: str) -> tuple[str, ...]:
    """`error` is in lower case."""
    if _NO_SYSTEM.search(error):
        return ("system",)
    if not _REFUSAL.search(error):
        return ()
    named = (
        name for match in _NAMED.finditer(error) for name in match[match.lastindex or 0].split(", ")
    )
    return tuple(dict.fromkeys(name for name in named if re.fullmatch(_NAMES, name)))


def not_taken(url: str, listed: Collection[str] | None, is_routed: bool) -> set[str]:
    """What is known beforehand, since most servers ignore such a parameter without a word."""
    settings = {"temperature", "seed", "reasoning", "reasoning_effort"}
    if listed is not None:
        return settings - {*listed}
    if urlsplit(url).hostname == "api.anthropic.com":
        return settings - {"temperature"}
    return set() if is_routed else {"reasoning"}


def adapt(body: dict[str, Any], refused: Collection[str]) -> tuple[dict[str, Any], Changes]:
    sent, changes = {}, Changes()
    for name, value in body.items():
        if name not in refused:
            sent[name] = value
        elif (other := _RENAMED.get(name)) and other not in refused:
            sent[other] = value["effort"] if name == "reasoning" else value
            changes[name] = other
        else:
            changes[name] = None
    if "system" in refused:
        system, user = body["messages"]
        sent["messages"] = [user | {"content": f"{system['content']}\n\n{user['content']}"}]
        changes["system"] = "user"
    return sent, changes
