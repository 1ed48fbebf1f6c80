"""Systems by corpora. The logs are opened one at a time, so a large table needs little memory."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._compare.ranking.verdict import NOT_ABOVE_CHANCE
from mt_eval_harness._compare.rescoring.live import find
from mt_eval_harness._compare.rescoring.rescore import live_metrics
from mt_eval_harness._compare.statistics.means import Means
from mt_eval_harness._compare.statistics.traits import lead_metrics
from mt_eval_harness._compare.tabling import layout
from mt_eval_harness._compare.tabling.cells import Cell, Measuring, fill, label_of
from mt_eval_harness._compare.tabling.replaced import current
from mt_eval_harness._log.convert import head_of, typed
from mt_eval_harness._log.model import Head, MetricLabel, RunLog
from mt_eval_harness._log.opening import open_file
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._scoring.matrix import RowMatrix
from mt_eval_harness._tables.log_heads import read_head
from mt_eval_harness.composite import own_metrics
from mt_eval_harness.errors import InputError
from mt_eval_harness.logs import Log
from mt_eval_harness.text import counted, short_list

Source = RunLog | Path
Column = dict[str, Cell]
"""By system."""

_MOST_RANKED = 200  # systems; every pair of them is tested


def table(
    logs: Iterable[Log | str | Path],
    metric: str | None = None,
    *,
    corpora: Iterable[str] = (),
    systems: Iterable[str] = (),
    per_corpus: bool = False,
) -> dict[str, Any]:
    """Systems by corpora, as `mt-eval table --json` prints it, from logs or their paths.

    The metric is the speakers' if they rated every run, or the first that they all chose in place
    of the composite, or else chrF++. `per_corpus` adds each cell's interval and rank.
    `corpora` and `systems` name columns and rows that must be there even if no log fills them.
    """
    notes: list[str] = []
    session = Session()
    sources = [Path(own) if isinstance(own, str | Path) else typed(own) for own in logs]
    heads, reopen = _heads(sources, notes)
    if len(kept := current(heads)) < len(heads):
        notes.append(
            f"Left out {counted(len(heads) - len(kept), 'log')} that a suite has replaced."
        )
        heads = kept
    placed = [pair for pair in zip(heads, layout.columns(heads, notes), strict=True) if pair[1]]
    whole_logs = [source for source in sources if isinstance(source, RunLog)]
    names = layout.rows([h for h, _ in placed], [str(c) for _, c in placed], whole_logs)
    runs: dict[str, dict[str, list[Head]]] = {corpus: {} for corpus in corpora}
    for (head, corpus), system in zip(placed, names, strict=True):
        runs.setdefault(str(corpus), {}).setdefault(system, []).append(head)
    everyone, live = sorted({*systems, *names}), live_metrics(session)

    def by(key: str) -> tuple[dict[str, Any], bool]:
        """The table, and whether every finished run has a score in it."""
        own = live.get(key)
        about = (
            MetricLabel(own.label, own.scale, own.higher_is_better) if own else label_of(heads, key)
        )
        said = list(notes)
        columns = {corpus: fill(runs[corpus], key, said) for corpus in sorted(runs)}
        cells = [cell for column in columns.values() for cell in column.values() if not cell.gap]
        measuring = Measuring(session, reopen, key, metric is None, said, per_corpus)
        rows = _rows(columns, everyone, measuring, 1 if about.higher_is_better else -1)
        said = list(dict.fromkeys([*said, *_row_notes(columns, rows)]))
        result = {"metric": key, **attrs.asdict(about), "corpora": list(columns)}
        signatures = sorted({cell.signature for cell in cells if cell.signature and not cell.gap})
        result |= {"systems": rows, "signatures": signatures, "notes": said}
        return result, not any(cell.gap for cell in cells)

    for key in () if metric else _deciding(session, heads):
        result, is_whole = by(key)
        if is_whole:
            return result
        if any(score is not None for row in result["systems"] for score in row["scores"].values()):
            notes.append(f"Only some runs have the {result['label']} score: see --metric {key}.")
    firsts = {next(iter(own_metrics(head)), "chrf_plus_plus") for head in heads}
    return by(metric or (firsts.pop() if len(firsts) == 1 else "chrf_plus_plus"))[0]


def cells_of(logs: Iterable[Log]) -> list[tuple[str, str, RunLog]]:
    """The corpus, the system and the log of each cell of their table. They need no scores."""
    runs = list(map(typed, logs))
    heads = current(runs)
    placed = [(c, head) for c, head in zip(layout.columns(heads, []), heads, strict=True) if c]
    names = layout.rows([head for _, head in placed], [corpus for corpus, _ in placed], runs)
    found: dict[str, dict[str, list[Head]]] = defaultdict(lambda: defaultdict(list))
    for (corpus, head), system in zip(placed, names, strict=True):
        found[corpus][system].append(head)
    by_id = {id(log): log for log in runs}
    return [
        (corpus, system, by_id[id(cell.head)])
        for corpus in sorted(found)
        for system, cell in fill(found[corpus], "", []).items()
    ]


def _deciding(session: Session, heads: Sequence[Head]) -> list[str]:
    """The live metrics that decide, and that some of the runs may have."""
    had = {key for head in heads for key in head.signatures}
    had |= {key for found in find(session, heads) for key in found.options}
    return [key for key, traits in live_metrics(session).items() if traits.decides and key in had]


def _rows(
    columns: Mapping[str, Column], systems: Sequence[str], measuring: Measuring, sign: int
) -> list[dict[str, Any]]:
    """Best first, and then those that have no rank."""
    figures = None
    while figures is None:  # a second time, if a log turned out to be unusable
        figures = _figures(columns, systems, measuring)
    rows = [_row(system, columns, figures.get(system, {})) for system in systems]
    rows.sort(key=lambda row: (row["mean"] is None, not row["rank"], -sign * (row["mean"] or 0)))
    return rows


def _barred(columns: Mapping[str, Column], systems: Sequence[str]) -> set[str]:
    """A trick on any corpus bars a system. Being at chance on only some of them does not."""
    reasons = {s: {column[s].barred for column in columns.values()} for s in systems}
    return {s for s, own in reasons.items() if None not in own or own - {None, NOT_ABOVE_CHANCE}}


def _heads(
    sources: Sequence[Source], notes: list[str]
) -> tuple[list[Head], Callable[[Head], RunLog]]:
    """With the way from a head to its whole log. Among several, any other file is skipped."""
    heads = []
    source_of: dict[int, Source] = {}
    for source in sources:
        if isinstance(source, RunLog):
            head: Head = source
        else:
            try:
                head = read_head(source) or head_of(open_file(source).document)
            except InputError as error:
                if len(sources) == 1 or not source.exists():
                    raise
                notes.append(f"Skipped: {error}")
                continue
        heads.append(head)
        source_of[id(head)] = source
    if sources and not heads:
        raise InputError("None of those files is a run log. Give files that `mt-eval run` wrote.")

    def reopen(head: Head) -> RunLog:
        source = source_of[id(head)]
        return source if isinstance(source, RunLog) else open_file(source).log

    return heads, reopen


def _figures(
    columns: Mapping[str, Column], systems: Sequence[str], measuring: Measuring
) -> dict[str, dict[str, Any]] | None:
    """The mean, interval and rank of each system that has no gap."""
    metric, notes = measuring.metric, measuring.notes
    whole = [s for s in systems if all(s in own and not own[s].gap for own in columns.values())]
    is_ranked = len(whole) <= _MOST_RANKED
    means, is_sound = Means(metric, len(columns), is_ranked), True
    bases: set[tuple[str, ...]] = set()
    all_bases: set[tuple[str, ...]] = set()
    hashes = sorted({cell.head.corpus.hash for own in columns.values() for cell in own.values()})
    for column in columns.values():
        matrices = measuring.column(column)
        if measuring.per_corpus:
            _rank_cells(column, matrices, metric)
        own = [matrices[system] for system in whole if system in matrices]
        is_sound &= len(own) == len(whole)
        bases |= {_basis(matrix, metric) for matrix in own}
        all_bases |= {_basis(matrix, metric) for matrix in matrices.values()}
        if own and is_sound and len(bases) == 1:
            means.add(own, hashes.index(column[whole[0]].head.corpus.hash))
    if not is_sound:
        return None
    if len(all_bases) > 1:
        so = ", averaged or ranked" if len(bases) > 1 else ""
        notes.append(
            f"The {metric}s are over different metrics, so they cannot be compared{so}. Choose "
            "one --metric that all the runs have."
        )
    if not is_ranked:
        notes.append(f"There are more than {_MOST_RANKED} systems, so no ranks were worked out.")
    if len(bases) != 1:
        return {}
    barred = _barred(columns, whole)
    return dict(zip(whole, means.figures([s in barred for s in whole]), strict=True))


def _rank_cells(column: Column, matrices: Mapping[str, RowMatrix], metric: str) -> None:
    """Just as `compare` would on that corpus."""
    if len({_basis(matrix, metric) for matrix in matrices.values()}) == 1:
        means = Means(metric, 1, len(matrices) <= _MOST_RANKED)
        means.add(list(matrices.values()), 0)
        cells = [column[system] for system in matrices]
        for cell, own in zip(cells, means.figures([bool(c.barred) for c in cells]), strict=True):
            cell.figures = {"interval": own["interval"], "rank": own["rank"]}


def _basis(matrix: RowMatrix, metric: str) -> tuple[str, ...]:
    return tuple(lead_metrics(matrix) if metric == "lead" else matrix.metrics)


def _row(system: str, columns: Mapping[str, Column], figures: Mapping[str, Any]) -> dict[str, Any]:
    cells = {corpus: own[system] for corpus, own in columns.items() if system in own}
    marked = defaultdict(list)
    for corpus, cell in cells.items():
        for mark in cell.marks:
            marked[mark].append(corpus)
    return {
        "name": system,
        "scores": {corpus: cells[corpus].score if corpus in cells else None for corpus in columns},
        **{key: figures.get(key) for key in ("mean", "interval", "rank")},
        "marks": [
            mark if len(where) == len(columns) else f"{mark} ({short_list(where, 3)})"
            for mark, where in marked.items()
        ],
        "cells": {corpus: cell.figures for corpus, cell in cells.items() if cell.figures},
        "run_ids": {corpus: cell.head.run_id for corpus, cell in cells.items()},
    }


def _row_notes(columns: Mapping[str, Column], rows: Sequence[Mapping[str, Any]]) -> Iterable[str]:
    for row in rows:
        reasons = defaultdict(list)
        for corpus, own in columns.items():
            if row["scores"][corpus] is None:
                cell = own.get(row["name"])
                reasons[cell.gap if cell else "it has no run"].append(corpus)
        for reason, where in reasons.items():
            yield f"{row['name']} has a gap, and so no mean. On {short_list(where, 3)}, {reason}."
