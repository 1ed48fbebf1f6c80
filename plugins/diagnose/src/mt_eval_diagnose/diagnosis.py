"""A run's findings: each kind of fault, with the points of chrF++ that it costs."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from mt_eval_diagnose.alignment import Alignment
from mt_eval_diagnose.faults import RIGHT_WORDS, classify
from mt_eval_diagnose.tokens import Tokenizer
from mt_eval_diagnose.vocabulary import Vocabulary, words_of
from mt_eval_harness.comparison import what_was_seen
from mt_eval_harness.context import open_context
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_toml
from mt_eval_harness.installation import offered
from mt_eval_harness.language import Spelling
from mt_eval_harness.logs import LogEntry, RunLog, typed
from mt_eval_harness.metrics import Segment
from mt_eval_harness.text import visible

__all__ = ["diagnose"]

_MOST_WORDS = 20

Gain = tuple[float, list[int]]
"""The points that a run would gain, and the positions of its entries by their own gain."""


def diagnose(log: Mapping[str, Any] | RunLog) -> dict[str, Any]:
    """What `mt-eval diagnose --json` prints. A log with no references raises InputError.

    Each kind of fault is mended alone, and the run is scored again. The gains overlap a little, so
    they are scaled to add up to the points that the run lacks.
    """
    log = typed(log)
    if not any(entry.references for entry in log.entries):
        raise InputError(f"{log.name} has no references, so nothing shows where it is wrong.")
    spelling, prepare = _as_scored(log)
    segments = [
        Segment(e.source, tuple(e.references), "" if e.error else e.predicted).respelt(prepare)
        for e in log.entries
    ]
    tokenize, scorer, notes = Tokenizer(spelling), _Scorer(segments), []
    alignments = [
        Alignment(*map(tokenize, (s.source, s.predicted, scorer.closest(s)))) for s in segments
    ]
    try:
        pairs, folds = what_was_seen(log)
    except InputError as error:
        pairs, folds = (), ()
        notes.append(f"Its training text was not counted. {error}")
    known = Vocabulary(alignments, pairs, folds, tokenize)
    classify(alignments, log.entries, known)
    findings = _findings(alignments, log.entries, known, scorer)
    return {
        "run_id": log.run_id,
        "corpus": log.corpus.id,
        "entries": len(log.entries),
        "metric": "chrf_plus_plus",
        "score": scorer.score,
        "findings": findings,
        "counted_in": "training" if known.is_trained else "references",
        "by_frequency": known.accuracy(alignments),
        "most_missed": _listed(known.in_references - known.in_outputs),
        "most_overused": _listed(known.in_outputs - known.in_references),
        "notes": notes,
    }


def _as_scored(log: RunLog) -> tuple[Spelling, Callable[[str], str]]:
    """What cost the run nothing is no fault."""
    config = log.config
    context = open_context(
        log.to_corpus(), normalize=config.normalize, conventions=config.conventions
    )
    spelling = context.target.spelling if context.target else Spelling()
    conventions = context.conventions

    def prepare(text: str) -> str:
        text = visible(text) if config.normalize else text
        return " ".join(spelling.compared(text, config.fold_spelling, conventions).split())

    return spelling, prepare


class _Scorer:
    def __init__(self, segments: Sequence[Segment]) -> None:
        self._metric, self.segments = offered("metrics")["chrf_plus_plus"](), segments
        self._rows = self._metric.rows(segments)
        self.score = float(self._metric.score(self._rows.sum(axis=0)))

    def closest(self, segment: Segment) -> str:
        if len(segment.references) == 1:
            return segment.references[0]
        alone = [Segment("", (text,), segment.predicted) for text in segment.references]
        return segment.references[int(self._metric.score(self._metric.rows(alone).T).argmax())]

    def gain(self, outputs: Mapping[int, str]) -> Gain:
        places = [n for n, text in outputs.items() if text != self.segments[n].predicted]
        if not places:
            return 0, []
        mended = [Segment("", self.segments[n].references, outputs[n]) for n in places]
        old, new, score = self._rows[places], self._metric.rows(mended), self._metric.score
        whole = score(self._rows.sum(axis=0) - old.sum(axis=0) + new.sum(axis=0)) - self.score
        each = dict(zip(places, score(new.T) - score(old.T), strict=True))
        return float(whole), sorted(places, key=each.__getitem__, reverse=True)


def _findings(
    alignments: Sequence[Alignment], entries: Sequence[LogEntry], known: Vocabulary, scorer: _Scorer
) -> list[dict[str, Any]]:
    kinds, gains = read_toml(Path(__file__).with_name("findings.toml")), {}
    codes = [{link.code for link in own.links} for own in alignments]
    for code in kinds:
        if code == "word-order":
            found = _order(alignments, scorer.segments)
        else:
            faulty = (n for n, own in enumerate(codes) if code in own)
            found = scorer.gain({n: alignments[n].mended(code) for n in faulty})
        if found[0] > 1e-9:
            gains[code] = found
    total = sum(gain for gain, _ in gains.values())
    return [
        {
            "code": code,
            **kinds[code],
            "share": gain / total,
            "points": (100 - scorer.score) * gain / total,
            "entries": [entries[n].id for n in places],
            "words": _listed(_words(code, places, alignments, entries, known)),
        }
        for code, (gain, places) in sorted(gains.items(), key=lambda item: -item[1][0])
    ]


def _order(alignments: Sequence[Alignment], segments: Sequence[Segment]) -> Gain:
    """Of the right words alone, since a wrong one has no right place."""
    orders = [own.in_both_orders(RIGHT_WORDS) for own in alignments]
    given = [Segment("", s.references, own[0]) for s, own in zip(segments, orders, strict=True)]
    return _Scorer(given).gain({n: own[1] for n, own in enumerate(orders)})


def _words(
    code: str,
    places: Sequence[int],
    alignments: Sequence[Alignment],
    entries: Sequence[LogEntry],
    known: Vocabulary,
) -> Counter[str]:
    """What shows the fault best. An arrow leads from what was given to what was wanted."""
    found = Counter[str]()
    for position in places:
        own = alignments[position]
        if code == "unseen-words":
            found.update(w for w in words_of(own.source) if known.is_unseen(position, w))
        elif code == "wrong-features":
            wrong = entries[position].details["morphological_accuracy"]
            found.update(f"{given or '∅'} → {wanted or '∅'}" for wanted, given, *_ in wrong)
        else:
            for link in (link for link in own.links if link.code == code):
                given = "" if link.given is None else own.given[link.given].bare
                wanted = "" if link.wanted is None else own.wanted[link.wanted].bare
                found[_shown(code, given, wanted)] += 1
    del found[""]
    return found


def _shown(code: str, given: str, wanted: str) -> str:
    if code in ("endings", "spelling", "case"):
        return f"{given} → {wanted}"
    if code in ("rare-words", "missed-words"):
        return wanted.lower()
    return given.lower() if code in ("untranslated", "overused-words", "rejected-words") else ""


def _listed(words: Counter[str]) -> list[dict[str, Any]]:
    return [{"word": word, "count": times} for word, times in words.most_common(_MOST_WORDS)]
