"""Tell which source words are names and numbers, to be carried over as they are."""

from collections.abc import Sequence

import regex

from mt_eval_learned_lexicon.lexicon import Lexicon
from mt_eval_learned_lexicon.text import Sentence, is_capitalised, is_number

STEM = 4  # a name may take an ending in the target
KEPT_AS_IS = 0.4
LOOKS_KNOWN = 0.5
_OPENS_SENTENCE = regex.compile(r"[\p{Sentence_Terminal}¿¡:\"“«]")


class Names:
    """Judges by capitals, as far as the training pairs show that capitals mark names."""

    def __init__(self, pairs: Sequence[tuple[Sentence, Sentence]], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        kept = [
            any(other.startswith(key[:STEM]) for other in target.keys[:200])
            for source, target in pairs
            for word, key in zip(source.words[1:], source.keys[1:], strict=True)
            if is_capitalised(word) and lexicon.count(key) == 1
        ]
        # German, for one, capitalises every noun. Without evidence, capitals are trusted.
        self._trust_capitals = sum(kept) + 5 > 0.3 * len(kept)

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
