"""Giving each difference between an output and its reference one kind of fault."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import groupby, zip_longest
from statistics import linear_regression, pvariance

from mt_eval_diagnose.alignment import Alignment
from mt_eval_diagnose.near_words import link_near_words
from mt_eval_diagnose.vocabulary import Vocabulary, words_of
from mt_eval_harness.logs import LogEntry

RIGHT_WORDS = (None, "punctuation", "case", "spelling", "endings", "wrong-features")
_FORMS = {"text": None, "bare": "punctuation", "word": "case"}
_NOTABLE = 0.15  # of a reference's length
_OVERUSED = 1.5
_UNEXPLAINED = ("rare-words", "missed-words", "overused-words", "cut-short")


def classify(
    alignments: Sequence[Alignment], entries: Sequence[LogEntry], known: Vocabulary
) -> None:
    """From the surest match to the least sure."""
    for position, (own, entry) in enumerate(zip(alignments, entries, strict=True)):
        if not words_of(own.given) and words_of(own.wanted):
            own.link_alone(own.free_given, own.free_wanted, "empty")
        for form, code in _FORMS.items():
            own.link_equal(form, code)
        signs = (
            [n for n, t in side.items() if not t.bare] for side in (own.free_given, own.free_wanted)
        )
        own.link_alone(next(signs), next(signs), "punctuation")
        _link_features(own, entry)
        own.link_equal("outline", "spelling")
        _link_copy(own, position, known)
    link_near_words(alignments)
    overused = {
        word
        for word, times in known.in_outputs.items()
        if times >= _OVERUSED * known.in_references[word] + max(5, len(entries) / 50)
    }
    for position, (own, entry) in enumerate(zip(alignments, entries, strict=True)):
        _link_length(own)
        _link_the_rest(own, position, known, _rejected(entry), overused)
    _blame_unseen_words(alignments, known)


def _link_features(own: Alignment, entry: LogEntry) -> None:
    wrong = entry.details.get("morphological_accuracy") or ()
    if pairs := {(given.lower(), wanted.lower()) for _, _, wanted, given in wrong}:
        own.link_alike(lambda given, wanted: (given.word, wanted.word) in pairs, "wrong-features")


def _rejected(entry: LogEntry) -> set[str]:
    words = entry.details.get("fst_acceptance_rate") or ()
    return {word.lower() for word, verdict, _ in words if verdict in ("rejected", "relaxed")}


def _link_copy(own: Alignment, position: int, known: Vocabulary) -> None:
    """An output that is the source over again has nothing nearly right, and no fault of length."""
    source = set(words_of(own.source))
    is_all = own.free_given and all(token.word in source for token in own.free_given.values())
    if is_all and len(own.free_given) > len(own.given) / 2:
        is_unseen = all(known.is_unseen(position, token.word) for token in own.free_given.values())
        own.link_alone(
            own.free_given, own.free_wanted, "unseen-words" if is_unseen else "untranslated"
        )


def _link_length(own: Alignment) -> None:
    """A stretch that is lacking or over. Single words here and there are missed or overused."""
    given, wanted = (sum(len(t.text) for t in side) for side in (own.given, own.wanted))
    over = len(own.free_given) - len(own.free_wanted)
    if over < 0 and given < (1 - _NOTABLE) * wanted:
        runs = _runs(own.free_wanted)
        at_end = runs[-1] if runs[-1][-1] == len(own.wanted) - 1 else []
        lacking = max([at_end, *(run for run in runs if len(run) > 3)], key=len)[over:]
        if len(lacking) >= _NOTABLE * len(own.wanted):
            own.link_alone((), lacking, "cut-short")
    elif over > 1 and given > (1 + _NOTABLE) * wanted:
        runs = sorted(_runs(own.free_given), key=len)
        own.link_alone([place for run in runs for place in run][-over:], (), "padded")


def _runs(places: Collection[int]) -> list[list[int]]:
    runs = groupby(enumerate(sorted(places)), lambda pair: pair[1] - pair[0])
    return [[place for _, place in run] for _, run in runs]


def _link_the_rest(
    own: Alignment, position: int, known: Vocabulary, rejected: set[str], overused: set[str]
) -> None:
    """In order, each wrong word with a missing one. A wrong word that says why names the fault."""
    source = set(words_of(own.source))

    def of_given(word: str) -> str | None:
        if word in source and not known.is_native(word):
            return "unseen-words" if known.is_unseen(position, word) else "untranslated"
        if word in rejected and word not in known.in_references:
            return "rejected-words"
        return "overused-words" if word in overused else None

    for given, wanted in zip_longest(sorted(own.free_given), sorted(own.free_wanted)):
        code = None if given is None else of_given(own.given[given].word)
        if not code and wanted is not None:
            is_rare = known.is_rare(position, own.wanted[wanted].word)
            code = "rare-words" if is_rare else "missed-words"
        own.link(given, wanted, code or "overused-words")


def _blame_unseen_words(alignments: Sequence[Alignment], known: Vocabulary) -> None:
    """Entries with more unseen source words may miss more words. Those misses are theirs.

    Only words that were seen about equally often are compared, or rare words would take the blame.
    """
    shares = [
        sum(known.is_unseen(n, word) for word in words_of(own.source)) / (len(own.source) or 1)
        for n, own in enumerate(alignments)
    ]
    buckets = defaultdict(list)
    for position in sorted(range(len(shares)), key=shares.__getitem__, reverse=True):
        own = alignments[position]
        for link in own.links:
            if link.wanted is not None:
                bucket = known.bucket(position, own.wanted[link.wanted].word)
                buckets[bucket].append((shares[position], link))
    for words in buckets.values():
        missed = [link for _, link in words if link.code in _UNEXPLAINED]
        due = _due_to([share for share, _ in words], [own.code in _UNEXPLAINED for _, own in words])
        for link in missed[:due]:
            link.code = "unseen-words"


def _due_to(shares: Sequence[float], misses: Sequence[bool]) -> int:
    """How many misses a straight line puts down to the shares, less what luck could give."""
    if len(set(shares)) < 2:
        return 0
    slope = linear_regression(shares, misses).slope
    error = (pvariance(list(map(float, misses))) / pvariance(shares) / len(shares)) ** 0.5
    return max(0, int((slope - 2 * error) * sum(shares)))
