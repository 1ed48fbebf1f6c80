"""The sentences of the training text, which come back as they were taught."""

from collections import Counter
from collections.abc import Sequence

from mt_eval_harness.text import one_apostrophe, tidy


class Taught:
    """Of several translations of one source, the commonest is given, or else the first."""

    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self._exact: dict[str, str] = {}
        self._loose: dict[str, str] = {}
        for (source, target), _ in Counter(pairs).most_common():
            if target.strip():
                self._exact.setdefault(tidy(source), target)
                self._loose.setdefault(_loosely(source), target)

    def translation(self, source: str) -> str | None:
        return self._exact.get(tidy(source)) or self._loose.get(_loosely(source))


def _loosely(source: str) -> str:
    """Case and a last full stop say nothing new, but a question mark does."""
    return one_apostrophe(tidy(source)).casefold().removesuffix(".").rstrip()
