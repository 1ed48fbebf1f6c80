"""Systems by corpora. The logs are opened one at a time, so a large table needs little memory."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._engine.session import Session
from mt_eval_harness._jobs.reading import open_log
from mt_eval_harness._jobs.tabling import layout
from mt_eval_harness._jobs.tabling.cells import Cell, fill, label_of, measure
from mt_eval_harness._log.convert import from_dict
from mt_eval_harness._log.heads import Head, head_of, read_head
from mt_eval_harness._log.model import RunLog
from mt_eval_harness._stats.matrix import RowMatrix
from mt_eval_harness._stats.means import Means
from mt_eval_harness.errors import InputError
from mt_eval_harness.text import short_list

Source = Mapping[str, Any] | str | Path
Column = dict[str, Cell]
"""By system."""

_MIXED = "mixes versions of its code"
_MOST_RANKED = 200  # systems; every pair of them is tested


def table(
    session: Session,
    logs: Iterable[Source],
    metric: str,
    corpora: Iterable[str] = (),
    systems: Iterable[str] = (),
) -> dict[str, Any]:
    """docs/reference/suites.md describes the result."""
    notes: list[str] = []
    sources = list(logs)
    heads, reopen = _heads(sources, notes)
    about = label_of(heads, metric)
    placed = [pair for pair in zip(heads, layout.columns(heads, notes), strict=True) if pair[1]]
    whole_logs = [source for source in sources if isinstance(source, Mapping)]
    names = layout.rows([h for h, _ in placed], [str(c) for _, c in placed], whole_logs)
    runs: dict[str, dict[str, list[Head]]] = {corpus: {} for corpus in corpora}
    for (head, corpus), system in zip(placed, names, strict=True):
        runs.setdefault(str(corpus), {}).setdefault(system, []).append(head)
    columns = {corpus: fill(runs[corpus], metric, notes) for corpus in sorted(runs)}
    everyone = sorted({*systems, *names})
    figures = None
    while figures is None:  # a second time, if a log turned out to be unusable
        figures = _figures(columns, everyone, metric, reopen, session, notes)
    rows = [_row(system, columns, figures.get(system, {})) for system in everyone]
    sign = -1 if about.higher_is_better else 1
    rows.sort(key=lambda row: (row["mean"] is None, sign * (row["mean"] or 0)))
    return {
        "metric": metric,
        **attrs.asdict(about),
        "corpora": list(columns),
        "systems": rows,
        "notes": list(dict.fromkeys([*notes, *_row_notes(columns, rows)])),
    }


def _heads(
    sources: Sequence[Source], notes: list[str]
) -> tuple[list[Head], Callable[[Head], RunLog]]:
    """With the way from a head to its whole log. Among several, any other file is skipped."""
    heads = []
    source_of: dict[int, Source] = {}
    for source in sources:
        if isinstance(source, Mapping):
            head = head_of(source)
        else:
            try:
                head = read_head(Path(source)) or head_of(open_log(Path(source)).stored)
            except InputError as error:
                if len(sources) == 1 or not Path(source).exists():
                    raise
                notes.append(f"Skipped: {error}")
                continue
        heads.append(head)
        source_of[id(head)] = source
    if sources and not heads:
        raise InputError("None of those files is a run log. Give files that `mt-eval run` wrote.")

    def reopen(head: Head) -> RunLog:
        source = source_of[id(head)]
        return from_dict(source) if isinstance(source, Mapping) else open_log(Path(source))

    return heads, reopen


def _figures(
    columns: Mapping[str, Column],
    systems: Sequence[str],
    metric: str,
    reopen: Callable[[Head], RunLog],
    session: Session,
    notes: list[str],
) -> dict[str, dict[str, Any]] | None:
    """The mean, interval and rank of each system that has no gap."""
    whole = [s for s in systems if all(s in own and not own[s].gap for own in columns.values())]
    is_ranked = len(whole) <= _MOST_RANKED
    means, is_sound = Means(metric, len(columns), is_ranked), True
    bases: set[tuple[str, ...]] = set()
    all_bases: set[tuple[str, ...]] = set()
    hashes = sorted({cell.head.corpus.hash for own in columns.values() for cell in own.values()})
    for column in columns.values():
        matrices = {}
        for system, cell in column.items():
            try:
                if not cell.gap:
                    matrices[system] = measure(cell, reopen(cell.head), metric, session)
            except InputError as error:
                cell.gap, cell.score, is_sound = str(error).rstrip("."), None, False
        own = [matrices[system] for system in whole if system in matrices]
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
    return dict(zip(whole, means.figures(), strict=True)) if len(bases) == 1 else {}


def _basis(matrix: RowMatrix, metric: str) -> tuple[str, ...]:
    return tuple(matrix.lead_metrics if metric == "lead" else matrix.metrics)


def _row(system: str, columns: Mapping[str, Column], figures: Mapping[str, Any]) -> dict[str, Any]:
    cells = {corpus: own[system] for corpus, own in columns.items() if system in own}
    marked = defaultdict(list)
    for corpus, cell in cells.items():
        for mark in cell.marks:
            marked[mark].append(corpus)
    versions = {
        (layer.name, layer.version)
        for cell in cells.values()
        for layer in (() if cell.gap or cell.head.config.hypotheses else cell.head.pipeline)
    }
    if len(versions) > len(dict(versions)):
        marked[_MIXED] = list(columns)
    return {
        "name": system,
        "scores": {corpus: cells[corpus].score if corpus in cells else None for corpus in columns},
        **{key: figures.get(key) for key in ("mean", "interval", "rank")},
        "marks": [
            mark if len(where) == len(columns) else f"{mark} ({short_list(where, 3)})"
            for mark, where in marked.items()
        ],
        "run_ids": {corpus: cell.head.run_id for corpus, cell in cells.items()},
    }


def _row_notes(columns: Mapping[str, Column], rows: Sequence[Mapping[str, Any]]) -> Iterable[str]:
    for row in rows:
        if _MIXED in row["marks"]:
            yield (
                f"{row['name']} was run with different versions of its code on different corpora, "
                "so its row mixes the scores of those versions. Run it again on all of them."
            )
        reasons = defaultdict(list)
        for corpus, own in columns.items():
            if row["scores"][corpus] is None:
                cell = own.get(row["name"])
                reasons[cell.gap if cell else "it has no run"].append(corpus)
        for reason, where in reasons.items():
            yield f"{row['name']} has a gap, and so no mean. On {short_list(where, 3)}, {reason}."
