"""Tell which source words are names and numbers, to be carried over as they are."""

from collections.abc import Sequence

import regex

from mt_eval_learned_lexicon.align import Side
from mt_eval_learned_lexicon.lexicon import Lexicon
from mt_eval_learned_lexicon.text import Sentence, is_capitalised, is_number

STEM = 4  # a name may take an ending in the target
KEPT_AS_IS = 0.4
LOOKS_KNOWN = 0.5
_OPENS_SENTENCE = regex.compile(r"[\p{Sentence_Terminal}¿¡:\"“«]")


def capitals_mark_names(pairs: Sequence[tuple[Sentence, Sentence]], side: Side) -> bool:
    """German, for one, capitalises every noun. Without evidence, capitals are trusted."""
    once = {key for key, count in zip(side.vocabulary, side.counts, strict=True) if count == 1}
    kept = [
        any(other.startswith(key[:STEM]) for other in target.keys[:200])
        for source, target in pairs
        for word, key in zip(source.words[1:], source.keys[1:], strict=True)
        if key in once and is_capitalised(word)
    ]
    return sum(kept) + 5 > 0.3 * len(kept)


class Names:
    """Judges by capitals, as far as the training pairs show that capitals mark names."""

    def __init__(self, lexicon: Lexicon, trust_capitals: bool) -> None:
        self._lexicon, self._trust_capitals = lexicon, trust_capitals

    def find(self, sentence: Sentence) -> list[bool]:
        """For each word, whether to copy it."""
        capital = [word != word.lower() for word in sentence.words]
        telling = self._trust_capitals and not (all(capital) and len(capital) > 3)
        copied = []
        for i, key in enumerate(sentence.keys):
            count = self._lexicon.count(key)
            if is_number(key) or (not count and any(map(str.isdigit, key))):
                copied.append(True)
            elif not capital[i]:
                copied.append(False)
            elif count:
                translations = self._lexicon.translations(key)
                same = sum(rate for word, rate in translations if word[:STEM] == key[:STEM])
                copied.append(same > KEPT_AS_IS * sum(rate for _, rate in translations))
            else:
                opens = i == 0 or _OPENS_SENTENCE.search(sentence.gaps[i]) is not None
                copied.append((telling and not opens) or self._lexicon.likeness(key) < LOOKS_KNOWN)
        return copied
