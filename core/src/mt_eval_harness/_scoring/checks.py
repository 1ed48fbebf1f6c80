"""Warnings about outputs whose scores could mislead."""

from collections import Counter
from collections.abc import Sequence
from string import punctuation

from rapidfuzz import fuzz

from mt_eval_harness._engine.warnings import Warnings
from mt_eval_harness._log.model import Checks, LogEntry
from mt_eval_harness.text import SCRIPTS, counted, main_script, short_list

Entries = Sequence[LogEntry]

_USUAL_LENGTH = (0.6, 1.4)  # the output's length over the references'
_NOTABLE = 0.1  # of the entries
_SAMPLE = 500
# A share of the source's words that the references lack, and beside it a share of their length.
_ADDED = ((0.4, 0.7), (0.8, 0.2))
_FEWEST_LETTERS = 10  # a word or two may be a loan


def check_outputs(entries: Entries, analyser_users: Sequence[str], warnings: Warnings) -> Checks:
    """Give the warnings, and return the figures behind them."""
    done = [entry for entry in entries if not entry.error]
    said = [entry for entry in done if entry.predicted.strip()]
    if not any(entry.references for entry in entries):
        said = []  # the checks below need something to compare with
    copied = copied_share(entries)
    length = _length_ratio(said)
    found = {
        "errors": _errors(entries),
        "empty-output": _empty(done),
        "copied-source": _copies(copied),
        "added-source": added_source(entries),
        "repeated-output": _repeats(said),
        "looping-output": _loops(said),
        "length": _odd_length(length),
        "wrong-script": _wrong_script(said),
        "shared-analyser": _shared_analyser(analyser_users),
    }
    for code, message in found.items():
        if message:
            warnings.add(code, message)
    return Checks(copied, length)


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


def copied_share(entries: Entries) -> float:
    return sum(_is_copy(entry) for entry in entries if _has_text(entry)) / len(entries)


def _has_text(entry: LogEntry) -> bool:
    return bool(entry.references and not entry.error and entry.predicted.strip())


def _copies(share: float) -> str | None:
    return f"{share:.0%} of the outputs copy the source." if share >= _NOTABLE else None


def _is_copy(entry: LogEntry) -> bool:
    """Nearly the source, where no reference is: a name may be its own translation."""
    source = entry.source.lower()

    def like_source(text: str) -> bool:
        return bool(fuzz.ratio(source, text.lower(), score_cutoff=85))

    return like_source(entry.predicted) and not any(map(like_source, entry.references))


def added_source(entries: Entries) -> str | None:
    """Where the languages share names and loans, adding the source can raise a poor run's lead."""
    share = sum(_adds_source(entry) for entry in entries if _has_text(entry)) / len(entries)
    if share < 2 * _NOTABLE:
        return None
    return (
        f"{share:.0%} of the outputs hold their source beside a translation. That earns points "
        "for shared names and loans, so this run cannot be the winner."
    )


def _adds_source(entry: LogEntry) -> bool:
    """Words that are merely left untranslated stand in place of a translation, not beside one."""
    source, references = entry.source.casefold().split(), " ".join(entry.references).casefold()
    words = (word.strip(punctuation) for word in source)
    foreign = [word for word in words if len(word) > 2 and word not in references]
    if (letters := sum(map(len, foreign))) < _FEWEST_LETTERS:
        return False
    rest = "".join(entry.predicted.casefold().split())
    carried = sum(len(word) for word in foreign if word in rest) / letters
    if carried < _ADDED[0][0]:
        return False
    for word in sorted(source, key=len, reverse=True):
        rest = rest.replace(word, "", 1)
    own = len(rest) / max(1, min(len("".join(text.split())) for text in entry.references))
    return any(carried >= least and own >= beside for least, beside in _ADDED)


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


def _shared_analyser(users: Sequence[str]) -> str | None:
    if not users:
        return None
    return (
        f"{' and '.join(users)} used the analyser that also scores this run, so FST acceptance is "
        "no independent evidence. Go by chrF++."
    )
