"""Running every check on a corpus, and putting the result into words."""

from collections.abc import Iterator, Sequence

import attrs

from mt_eval_harness import terminal
from mt_eval_harness.context import Context
from mt_eval_harness.corpus import Corpus, Entry
from mt_eval_harness.errors import Unavailable
from mt_eval_harness.language import Spelling
from mt_eval_harness.text import counted
from mt_eval_language_data.check.conventions import undeclared
from mt_eval_language_data.check.encoding import garbled
from mt_eval_language_data.check.entries import duplicates, empty, overlap
from mt_eval_language_data.check.finding import Finding, reference
from mt_eval_language_data.check.marks import invisible, split_apostrophes
from mt_eval_language_data.check.measures import Coverage, coverage, smallest_difference
from mt_eval_language_data.check.rows import check_rows
from mt_eval_language_data.check.spelling import mixed_spelling

_SHOWN = 6


@attrs.frozen(kw_only=True)
class Report:
    """`--json` prints these fields. `not_checked` gives a reason for each check left out."""

    corpus: str
    entries: int
    notes: tuple[str, ...]
    findings: tuple[Finding, ...]
    training_pairs: int | None
    coverage: Coverage | None
    smallest_chrf_difference: float | None
    not_checked: dict[str, str] = attrs.field(hash=False)


def examine(corpus: Corpus, context: Context, train: Sequence[Entry] | None) -> Report:
    entries = corpus.entries
    has_references = any(map(reference, entries))
    findings = [
        *empty(entries, has_references),
        *garbled(entries),
        *invisible(entries),
        *split_apostrophes(entries),
        *check_rows(entries),
        *duplicates(entries),
        *overlap(entries, train or ()),
    ]
    not_checked = {"overlap": "give --train FILE"} if train is None else {}
    covered = None
    if has_references:
        spelling = context.target.spelling if context.target else Spelling()
        findings += [*mixed_spelling(entries, spelling), *undeclared(corpus, spelling)]
        try:
            covered, low = coverage(entries, context.analyser())
            findings += low
        except Unavailable as reason:
            not_checked["analyser coverage"] = str(reason).rstrip(".")
    else:
        not_checked["references"] = "there are none, so a run will be unscored"
    return Report(
        corpus=corpus.id,
        entries=len(entries),
        notes=corpus.notes,
        findings=tuple(findings),
        training_pairs=None if train is None else len(train),
        coverage=covered,
        smallest_chrf_difference=smallest_difference(entries),
        not_checked=not_checked,
    )


def lines(report: Report) -> Iterator[str]:
    count = len(report.findings)
    verdict = counted(count, "finding") if count else "no problems found"
    yield f"{report.corpus}: {counted(report.entries, 'entry')}, {verdict}"
    yield from (terminal.wrapped(note, "", "  ") for note in report.notes)
    yield ""
    for finding in report.findings:
        ids = ", ".join(map(str, finding.ids[:_SHOWN])) + (
            ", …" if len(finding.ids) > _SHOWN else ""
        )
        yield terminal.wrapped(
            f"{finding.problem}. {counted(len(finding.ids), 'entry')}: {ids}", "", "  "
        )
        yield f"  {finding.example}"
        yield terminal.wrapped(finding.advice, "  ", "  ")
    if count:
        yield ""
    yield from (terminal.wrapped(text, "", "  ") for text in _summary(report))


def _summary(report: Report) -> Iterator[str]:
    if report.training_pairs is not None:
        yield f"Training data: {report.training_pairs:,} pairs were compared."
    if covered := report.coverage:
        rejected = ", ".join(f"{word} ({times})" for word, times, _ in covered.rejected[:_SHOWN])
        yield (
            f"Analyser: accepts {covered.share:.1%} of {covered.words:,} reference words in "
            f"{counted(covered.entries, 'entry')}."
            + (f" Most rejected: {rejected}." if rejected else "")
        )
    if (gap := report.smallest_chrf_difference) == 100:
        yield "Size: too small to show any difference between two systems."
    elif gap is not None:
        yield (
            f"Size: two systems must differ by about {gap:g} chrF++ to be told apart (p < 0.05). "
            "Estimated from length; mt-eval compare tests real runs."
        )
    yield from (f"Not checked: {what} ({why})." for what, why in report.not_checked.items())
    if any(len(finding.ids) > _SHOWN for finding in report.findings):
        yield "--json lists every id."
