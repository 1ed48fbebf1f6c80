"""Write chosen words out as text, with the case and punctuation of the training targets."""

from collections import Counter
from collections.abc import Iterable, Sequence

import regex

from mt_eval_learned_lexicon.decode import Choice
from mt_eval_learned_lexicon.text import Sentence, is_unspaced

_FIRST_LETTER = regex.compile(r"[\p{L}\p{N}]")


class Surface:
    """The target language's habits of writing, as far as the training pairs show them."""

    def __init__(self, pairs: Sequence[tuple[Sentence, Sentence]]) -> None:
        self._endings = _commonest((s.gaps[-1].strip(), t.gaps[-1].strip()) for s, t in pairs)
        inner = _commonest(p for _, t in pairs for p in zip(t.keys[1:], t.words[1:], strict=True))
        self._spellings = {t.keys[0]: t.words[0].lower() for _, t in pairs} | inner
        seen: Counter[str] = Counter()
        kept: Counter[str] = Counter()
        for s, t in pairs:
            marks = set("".join(s.gaps))
            seen.update(marks)
            kept.update(marks & set("".join(t.gaps)))
        self._dropped = {ord(m): None for m in seen if m != " " and kept[m] < 0.3 * seen[m]}
        capitals = [t.words[0] != t.words[0].lower() for s, t in pairs if not s.words[0].islower()]
        self._capitalise = 2 * sum(capitals) > len(capitals)

    def write(self, source: Sentence, choices: Sequence[Choice]) -> str:
        """Join `choices`, which are in source order, under the source's punctuation."""
        text = ""
        done = 0
        for start, end, phrase in choices:
            gap = next((g for g in source.gaps[done : start + 1] if g.strip()), "")
            text += gap.translate(self._dropped)
            for key in phrase:
                word = (
                    source.words[start]
                    if key == source.keys[start]
                    else self._spellings.get(key, key)
                )
                if not done and self._capitalise and not source.words[0].islower():
                    word = _FIRST_LETTER.sub(lambda m: m[0].title(), word, count=1)
                text += ("" if is_unspaced(word) or gap.endswith(("(", "¿", '"')) else " ") + word
                done = end
        ending = source.gaps[-1].strip()
        return " ".join((text + self._endings.get(ending, ending)).split())


def _commonest(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    return {key: value for (key, value), _ in reversed(Counter(pairs).most_common())}
