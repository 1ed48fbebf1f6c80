"""Write chosen words out as text, with the case and punctuation of the training targets."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Self, TypeVar

import attrs
import regex

from mt_eval_learned_lexicon.decode import Choice
from mt_eval_learned_lexicon.text import Sentence, capitalise, is_capitalised, is_unspaced

K = TypeVar("K")
V = TypeVar("V")

# Signs such as % belong to the number or name beside them, so no habit of the target drops them.
_MARK = regex.compile(r"[\p{P}--[%#@&/\-]]", regex.V1)
_ENDS_SENTENCE = regex.compile(r"\p{Sentence_Terminal}")
_EMPTY_PAIR = regex.compile(r'\p{Ps}\p{Pe}|\p{Pi}\p{Pf}|""')
_STRAY_PAUSE = regex.compile(r"[,;:] *(?=[,;:.?!])| (?=[,;:. ])")


@attrs.frozen
class Surface:
    """The target language's habits of writing, as far as the training pairs show them."""

    spellings: dict[str, str]
    marks: dict[str, str]
    is_unpunctuated: bool
    space: str
    capitals: tuple[bool, bool]
    """Whether a sentence opens with one, where its source does not open in lower case, and does."""

    @classmethod
    def learn(cls, pairs: Sequence[tuple[Sentence, Sentence]]) -> Self:
        targets = [target for _, target in pairs]
        marks = _commonest(pair for s, t in pairs for pair in _counterparts(s, t))
        gaps = Counter(gap for t in targets for gap in t.gaps[1:-1] if " " not in gap or gap == " ")
        capitals = _commonest((_opens_lower(s), t.words[0] != t.words[0].lower()) for s, t in pairs)
        return cls(
            spellings=_commonest(pair for t in targets for pair in _spellings(t)),
            marks=marks,
            is_unpunctuated=not any(_marks(t) for t in targets) and bool(marks),
            space=max(gaps, key=gaps.__getitem__, default=" "),
            capitals=(capitals.get(False, False), capitals.get(True, False)),
        )

    def write(
        self, source: Sentence, clauses: Sequence[Sequence[Choice]], hinted: Mapping[str, str]
    ) -> str:
        """Join the clauses, which are in source order, with the source's punctuation between.

        `hinted` has the spellings that hints gave, for words that training lacks.
        """
        if not clauses:
            return ""
        capitals = self.capitals[_opens_lower(source)]
        parts: list[str] = []
        done = 0
        for clause in clauses:
            first = min(choice.start for choice in clause)
            gap, opener = self._punctuation(source.gaps[done : first + 1]), source.words[first]
            for start, _, phrase in clause:
                copied = phrase == (source.keys[start],)
                for key in phrase:
                    known = self.spellings.get(key) or hinted.get(key, key)
                    word = source.words[start] if copied else known
                    opens = not parts or (_ENDS_SENTENCE.search(gap) and is_capitalised(opener))
                    if capitals and opens:
                        word = capitalise(word)
                    if parts:
                        parts.append(self._between(parts[-1], gap, word, source.words[start]))
                    else:
                        parts.append(gap.lstrip(",;:.?! "))
                    parts.append(word)
                    gap = ""
            done = max(choice.end for choice in clause)
        return "".join(parts) + self._punctuation(source.gaps[done:]).rstrip()

    def _punctuation(self, gaps: Sequence[str]) -> str:
        """Translate the marks in `gaps`, which come together where words went untranslated."""
        text = _EMPTY_PAIR.sub("", "".join(gap for gap in gaps if gap != " "))
        text = _MARK.sub(lambda m: self.marks.get(m[0], "" if self.is_unpunctuated else m[0]), text)
        return _STRAY_PAUSE.sub("", text)

    def _between(self, before: str, gap: str, after: str, source_word: str) -> str:
        if not self.space and (is_unspaced(before) or is_unspaced(after)):
            return gap.strip()
        if not gap.strip():
            return self.space or " "
        return gap + " " if is_unspaced(source_word) and " " not in gap else gap


def _opens_lower(sentence: Sentence) -> bool:
    return sentence.words[0].islower()


def _spellings(target: Sentence) -> Iterable[tuple[str, str]]:
    """Keys and words, without the capitals that come of opening a sentence or of a heading."""
    for i, (word, key, gap) in enumerate(zip(*target, strict=False)):
        opens = (i == 0 or (gap != " " and _ENDS_SENTENCE.search(gap))) and is_capitalised(word)
        yield key, word.lower() if opens or (word.isupper() and len(word) > 4) else word


def _marks(sentence: Sentence) -> list[str]:
    return _marks_in("".join(sentence.gaps).replace(" ", ""))


@lru_cache(10_000)
def _marks_in(text: str) -> list[str]:
    return sorted(set(_MARK.findall(text)))


def _counterparts(source: Sentence, target: Sentence) -> Iterable[tuple[str, str]]:
    """Each source mark with itself if the target kept it, else with any new mark or nothing."""
    old, new = _marks(source), _marks(target)
    added = [mark for mark in new if mark not in old]
    for mark in old:
        # Keeping counts double, since translators merge and split clauses all the time.
        for counterpart in [mark, mark] if mark in new else added or [""]:
            yield mark, counterpart


def _commonest(pairs: Iterable[tuple[K, V]]) -> dict[K, V]:
    return {key: value for (key, value), _ in reversed(Counter(pairs).most_common())}
