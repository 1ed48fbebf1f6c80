"""Warnings about outputs whose scores could mislead."""

from collections import Counter
from collections.abc import Sequence

from mt_eval_harness._log.model import LogEntry
from mt_eval_harness._metrics.source_use import source_use
from mt_eval_harness._scoring.scorer import ScoredOutputs
from mt_eval_harness.text import SCRIPTS, counted, main_script, short_list

Entries = Sequence[LogEntry]

_USUAL_LENGTH = (0.6, 1.4)  # the output's length over the references'
_NOTABLE = 0.1  # of the entries
_SAMPLE = 500


def check_outputs(outputs: ScoredOutputs) -> None:
    entries, metrics = outputs.entries, outputs.metrics
    said = [entry for entry in entries if not entry.error and entry.predicted.strip()]
    if not any(entry.references for entry in entries):
        said = []  # the checks below need something to compare with
    use = source_use(entries, metrics.seen)
    length = _length_ratio(said)
    found = {
        "copied-source": _copies(use.copied),
        "added-source": use.added,
        "repeated-output": _repeats(said),
        "looping-output": _loops(said),
        "length": _odd_length(length),
        "wrong-script": _wrong_script(said),
    }
    for code, message in found.items():
        if message:
            metrics.warnings.add(code, message)
    outputs.figures |= {
        "copied_source": use.copied,
        "length_ratio": length,
        "source_words": use.words,
    }


def _copies(share: float) -> str | None:
    return f"{share:.0%} of the outputs copy the source." if share >= _NOTABLE else None


def _repeats(entries: Entries) -> str | None:
    outputs = Counter(entry.predicted for entry in entries)
    pairs = {(e.predicted, e.references[0]) for e in entries if e.predicted not in e.references}
    repeats = len(pairs) - len({output for output, _ in pairs})
    if repeats < max(2, _NOTABLE * len(entries)):
        return None
    text, times = outputs.most_common(1)[0]
    return (
        f"{repeats / len(entries):.0%} of the outputs repeat one given for another sentence; "
        f'"{text[:60]}" stands {times:,} times.'
    )


def _loops(entries: Entries) -> str | None:
    def loops(text: str) -> bool:
        words = text.split()
        return len(words) >= 4 and len(set(words)) <= len(words) / 3

    ids = [e.id for e in entries if loops(e.predicted) and not loops(e.references[0])]
    if not ids or len(ids) < _NOTABLE / 2 * len(entries):
        return None
    where = f"{counted(len(ids), 'entry')} (id {short_list(ids, 3)})"
    return f"The output loops over a few words in {where}."


def _length_ratio(entries: Entries) -> float | None:
    given = wanted = 0
    for entry in entries:
        length = len(entry.predicted)
        given += length
        wanted += min(map(len, entry.references), key=lambda n: abs(n - length), default=length)
    return given / wanted if wanted else None


def _odd_length(ratio: float | None) -> str | None:
    if ratio is None or _USUAL_LENGTH[0] <= ratio <= _USUAL_LENGTH[1]:
        return None
    why = "chrF++ rewards extra words" if ratio > 1 else "content may be left out"
    return f"The output's length is {ratio:.2f} times the references': {why}."


def _wrong_script(entries: Entries) -> str | None:
    sample = entries[:: len(entries) // _SAMPLE + 1]
    wrong: Counter[tuple[str, str]] = Counter()
    for entry in sample:
        given, wanted = main_script([entry.predicted]), main_script(entry.references)
        if given and wanted and given != wanted and not {given, wanted} <= {"Hani", "Hira", "Kana"}:
            wrong[given, wanted] += 1
    if not wrong or wrong.total() < _NOTABLE * len(sample):
        return None
    given, wanted = wrong.most_common(1)[0][0]
    return (
        f"{wrong.total() / len(sample):.0%} of the outputs are in the wrong script: "
        f"{SCRIPTS[given]}, where the references use {SCRIPTS[wanted]}."
    )


def check_analyser(outputs: ScoredOutputs) -> None:
    if users := outputs.analyser_users:
        is_decided = outputs.matrix and any(own.decides for own in outputs.matrix.metrics.values())
        outputs.metrics.warnings.add(
            "shared-analyser",
            f"{' and '.join(users)} used the analyser that also scores this run, so FST acceptance "
            f"is no independent evidence.{'' if is_decided else ' Go by chrF++.'}",
        )


def check_exposure(outputs: ScoredOutputs) -> None:
    """A run that names a model or counts tokens is taken for an LLM's."""
    inputs = outputs.metrics.inputs
    if not (inputs.config.model or any(entry.usage.prompt_tokens for entry in outputs.entries)):
        return
    name = inputs.corpus.id.removesuffix("-reversed")
    offers = (own.factory for own in inputs.session.registry.all("corpora") if own.name == name)
    if any(getattr(offer, "seen_by_llms", None) == "probably" for offer in offers):
        outputs.metrics.warnings.add(
            "seen-by-llms",
            f"LLMs have probably seen {name} in training, so a model may score higher on it than "
            "on new text.",
        )
