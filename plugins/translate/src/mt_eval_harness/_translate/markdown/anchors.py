"""Keeping links to headings alive once the headings are translated."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

from mt_eval_harness._translate.markdown.blocks import Block
from mt_eval_harness.text import spliced

_LINK = re.compile(r"""(?:\]\(\s*<?|\]:[ \t]*<?|href=["'])[\w./-]*#([^\s()<>"']+)""")
_OWN_ID = re.compile(r"\{:? ?#[^{}]*\}\s*$")
_UNSEEN = re.compile(r"<[^<>]*>|(?<=\])\([^()]*\)")

Change = tuple[int, int, str]


def anchors(
    headings: Sequence[Block], changes: Sequence[Change], text: str, page: str
) -> Iterator[Change]:
    """An anchor with its old name, for each heading that the page links to.

    Renderers make names from a heading in different ways, above all outside ASCII, so a link
    could not be rewritten to suit them all.
    """
    linked: dict[str, dict[str, None]] = defaultdict(dict)
    for name in map(unquote, _LINK.findall(page)):
        linked[_letters(name)][name] = None
    seen: Counter[str] = Counter()
    for heading in headings:
        start, end = heading.place(0), heading.place(len(heading.text))
        inside = changes[bisect_left(changes, (start,)) : bisect_left(changes, (end,))]
        new = spliced(text[start:end], ((a - start, b - start, own) for a, b, own in inside))
        key = _letters(_UNSEEN.sub("", heading.text))
        names = linked[key + str(seen[key] or "")]  # a second one of that name is numbered
        seen[key] += 1
        if new.casefold() != text[start:end].casefold() and not _OWN_ID.search(heading.text):
            safe = (name for name in names if re.fullmatch(r"[\w.:-]+", name))
            yield start, start, "".join(f'<a id="{name}"></a>' for name in safe)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.casefold())))
