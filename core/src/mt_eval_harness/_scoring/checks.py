"""Warnings about outputs whose scores could mislead."""

from collections import Counter
from collections.abc import Sequence

from mt_eval_harness._log.model import Checks, LogEntry
from mt_eval_harness._scoring.metric_set import MetricSet
from mt_eval_harness._scoring.source_use import source_use
from mt_eval_harness._strings.mismatch import is_damaged
from mt_eval_harness.files import hash_value
from mt_eval_harness.text import SCRIPTS, counted, main_script, short_list

Entries = Sequence[LogEntry]

_USUAL_LENGTH = (0.6, 1.4)  # the output's length over the references'
_NOTABLE = 0.1  # of the entries
_SAMPLE = 500


def check_outputs(
    entries: Entries, analyser_users: Sequence[str], is_decided: bool, metrics: MetricSet
) -> Checks:
    """Give the warnings, and return the figures behind them."""
    done = [entry for entry in entries if not entry.error]
    said = [entry for entry in done if entry.predicted.strip()]
    if not any(entry.references for entry in entries):
        said = []  # the checks below need something to compare with
    use = source_use(entries, metrics.seen)
    length = _length_ratio(said)
    found = {
        "errors": _errors(entries),
        "empty-output": _empty(done),
        "copied-source": _copies(use.copied),
        "added-source": use.added,
        "repeated-output": _repeats(said),
        "looping-output": _loops(said),
        "length": _odd_length(length),
        "wrong-script": _wrong_script(said),
        "placeholders": _placeholders(done),
        "shared-analyser": _shared_analyser(analyser_users, is_decided),
    }
    for code, message in found.items():
        if message:
            metrics.warnings.add(code, message)
    outputs = hash_value([entry.predicted for entry in entries])[:16]
    return Checks(use.copied, length, source_words=use.words, outputs=outputs)


def _errors(entries: Entries) -> str | None:
    failed = [entry for entry in entries if entry.error]
    if not failed:
        return None
    commonest, _ = Counter(str(entry.error) for entry in failed).most_common(1)[0]
    return (
        f"{len(failed):,} of {counted(len(entries), 'entry')} failed, and scored as empty "
        f"(id {short_list([entry.id for entry in failed], 3)}). Most often: {commonest[:300]}"
    )


def _empty(entries: Entries) -> str | None:
    ids = [entry.id for entry in entries if not entry.predicted.strip()]
    return f"Empty output for {counted(len(ids), 'entry')} (id {short_list(ids)})." if ids else None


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


def _placeholders(entries: Entries) -> str | None:
    ids = [e.id for e in entries if is_damaged(e.source, e.predicted, e.references)]
    if not ids:
        return None
    return (
        f"The output loses or changes its source's placeholders, tags or URLs in "
        f"{counted(len(ids), 'entry')} (id {short_list(ids, 3)}), which the scores hardly show. "
        "`serve` and `translate` protect them. In a run, the stage `rules` does so if its file "
        'has kinds = ["placeholders", "urls"] under [protect].'
    )


def _shared_analyser(users: Sequence[str], is_decided: bool) -> str | None:
    if not users:
        return None
    return (
        f"{' and '.join(users)} used the analyser that also scores this run, so FST acceptance is "
        f"no independent evidence.{'' if is_decided else ' Go by chrF++.'}"
    )
