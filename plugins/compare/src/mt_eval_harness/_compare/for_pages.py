"""Parts of a comparison, as pages and documents take them."""

import re
from collections.abc import Iterable, Mapping
from typing import Any


def tests_by_place(pairs: Iterable[Mapping[str, Any]], place: Mapping[str, int]) -> dict[str, Any]:
    """For a page's script, under "a b metric", with each run as its `place` on the page.

    A test is its delta, interval and adjusted p, whether it is significant, and the entries needed.
    """
    return {
        f"{place[test['a']]} {place[test['b']]} {test['metric']}": [
            *(round(value, 5) for value in (test["delta"], *test["interval"], test["p_adjusted"])),
            test["significant"],
            test["entries_needed"],
        ]
        for test in pairs
    }


def markdown_cell(text: str) -> str:
    """Users' text, with anything escaped that Markdown would take for markup."""
    return re.sub(r"([\\`*_|<>&]|\](?=\())", r"\\\1", text)
