"""The child process that holds a transducer, since hfst aborts or hangs on bad input.

It writes one line of JSON about the transducer, then one for each request that it reads.
"""

import contextlib
import faulthandler
import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mt_eval_fst_gate import formats
from mt_eval_fst_gate.graph import Optimised, splitter
from mt_eval_fst_gate.runtime import import_hfst, open_lookup
from mt_eval_fst_gate.search import Search
from mt_eval_fst_gate.walk import sample, shortest, walk
from mt_eval_harness.errors import InputError

_LOAD_SECONDS = 600
_RUNTIME_SECONDS = 3
_WALK_SECONDS = 60


def _allow(seconds: int) -> None:
    """End this process in so long, even if it is stuck in C or its parent has gone."""
    faulthandler.dump_traceback_later(seconds, exit=True)


def answers(path: Path, stem: Path, careful: bool) -> Iterator[dict[str, Any]]:
    _allow(_LOAD_SECONDS)
    source, speller = formats.load(path, stem)
    graph = Optimised(source) if isinstance(source, Path) else source
    fast = (
        open_lookup(source) if isinstance(source, Path) and import_hfst() and not careful else None
    )
    split = splitter(graph.inputs).findall
    # A loop that many words meet shows here, before anything is translated.
    samples = {word: walk(graph, split(word)) for word in sample(graph)}
    yield {
        "inputs": sorted(graph.inputs),
        "outputs": sorted(graph.outputs),
        "speller": speller,
        "rewrites": any(text != word for word, texts in samples.items() for text in texts),
    }
    search = Search(graph)
    for request in map(json.loads, sys.stdin):
        found: list[object] = []
        for word, limit in request.get("near", ()):
            _allow(_WALK_SECONDS)
            found.append(search.near(word, limit))
        for word in request.get("look_up", ()):
            _allow(_RUNTIME_SECONDS)
            if (texts := fast(word) if fast else None) is None:
                _allow(_WALK_SECONDS)
                texts = walk(graph, split(word))
            found.append(shortest(set(texts)))
        yield {"found": found}


def main() -> None:
    with contextlib.suppress(ImportError):
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with os.fdopen(os.dup(1), "w", buffering=1) as pipe:
        os.dup2(2, 1)  # hfst prints
        try:
            for answer in answers(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3] == "careful"):
                faulthandler.cancel_dump_traceback_later()
                pipe.write(json.dumps(answer) + "\n")
        except InputError as error:
            pipe.write(json.dumps({"error": str(error)}) + "\n")
        except OSError as error:
            pipe.write(json.dumps({"error": f"{error}. Check that place."}) + "\n")


if __name__ == "__main__":
    main()
