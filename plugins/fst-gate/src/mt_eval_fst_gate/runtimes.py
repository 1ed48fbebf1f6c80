"""The three libraries behind one call. Each answers None for a word that it may get wrong."""

import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

from mt_eval_fst_gate.graph import EPSILON, FLAG, Att, Graph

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


def choose(source: Path | Att, graph: Graph) -> Lookup:
    """The fastest runtime that reads this transducer rightly."""
    if isinstance(source, Path) and import_hfst():
        return _hfst(source)
    # Both fallbacks differ from hfst on negative flags, and pyhfst misses the shortest ones.
    if any(flag.startswith("@N.") or len(flag) <= len("@C.X@") for flag in graph.flags):
        return unsure
    return _pyhfst(source, graph) if isinstance(source, Path) else _kfst(source)


def unsure(word: str) -> None:
    return None


def _whole(look_up: Callable[[], Any], seconds: float = _SECONDS / 2) -> list[str] | None:
    start = time.perf_counter()
    texts = [text for text, _ in look_up()]
    slow = time.perf_counter() - start > seconds
    if slow or len(texts) >= _MOST_PATHS or any(len(text) > _LONGEST for text in texts):
        return None
    return [FLAG.sub("", text).replace(EPSILON, "") for text in texts]


def _hfst(path: Path) -> Lookup:
    transducer = import_hfst().HfstInputStream(str(path)).read()

    def look_up(word: str) -> list[str] | None:
        # Its time limit makes it six times slower. Its path limit leaves no sign, as equal
        # analyses are merged afterwards, but so many paths cannot be found in a millisecond.
        quick = _whole(lambda: transducer.lookup(word, max_number=2 * _MOST_PATHS), 0.001)
        if quick is None:
            return _whole(lambda: transducer.lookup(word, time_cutoff=_SECONDS))
        return quick

    return look_up


def _pyhfst(path: Path, graph: Graph) -> Lookup:
    import pyhfst

    transducer = pyhfst.HfstInputStream(path, cache=False).read()
    # It cuts a word short where the word holds only the start of a longer symbol.
    starts = {symbol[:2] for symbol in graph.inputs if len(symbol) > 2}

    def look_up(word: str) -> list[str] | None:
        if any(start in word for start in starts):
            return None
        return _whole(lambda: transducer.lookup(word, time_cutoff=_SECONDS))

    return look_up


def _kfst(att: Att) -> Lookup:
    import kfst

    def escape(symbol: str) -> str:
        return {EPSILON: "@0@", " ": "@_SPACE_@", "\t": "@_TAB_@"}.get(symbol, symbol)

    lines = [f"{s}\t{t}\t{escape(read)}\t{escape(w)}" for s, read, w, t in att.all_arcs()]
    transducer = kfst.FST.from_att_code("\n".join([*lines, *map(str, att.finals)]))
    # It splits words by its output symbols too, which hfst does not.
    misleading = [symbol for symbol in att.outputs if len(symbol) > 1]

    def look_up(word: str) -> list[str] | None:
        if any(symbol in word for symbol in misleading):
            return None
        paths = transducer.run_fst(transducer.split_to_symbols(word), keep_non_final=False)
        texts = (("".join(s.get_symbol() for s in p[2].output_symbols), 0) for p in paths)
        try:
            return _whole(lambda: islice(texts, _MOST_PATHS))
        except RecursionError:
            return None

    return look_up
