"""The fast look-up, by hfst. It answers None for a word that it may get wrong."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mt_eval_fst_gate.graph import EPSILON, FLAG

Lookup = Callable[[str], list[str] | None]

# Past these limits an answer may be incomplete, so it is thrown away and `walk` gives the whole.
_MOST_PATHS = 1000
_LONGEST = 2000
_SECONDS = 0.25


def import_hfst() -> Any:
    try:
        import hfst
    except ImportError:
        return None
    return hfst


def _whole(look_up: Callable[[], Any], seconds: float = _SECONDS / 2) -> list[str] | None:
    start = time.perf_counter()
    texts = [text for text, _ in look_up()]
    slow = time.perf_counter() - start > seconds
    if slow or len(texts) >= _MOST_PATHS or any(len(text) > _LONGEST for text in texts):
        return None
    return [FLAG.sub("", text).replace(EPSILON, "") for text in texts]


def open_lookup(path: Path) -> Lookup:
    transducer = import_hfst().HfstInputStream(str(path)).read()

    def look_up(word: str) -> list[str] | None:
        # Its time limit makes it six times slower. Its path limit leaves no sign, as equal
        # analyses are merged afterwards, but so many paths cannot be found in a millisecond.
        quick = _whole(lambda: transducer.lookup(word, max_number=2 * _MOST_PATHS), 0.001)
        if quick is None:
            return _whole(lambda: transducer.lookup(word, time_cutoff=_SECONDS))
        return quick

    return look_up
