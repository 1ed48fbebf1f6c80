"""The runs in a folder, from the heads of their logs."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from mt_eval_harness._compare.ranking import names
from mt_eval_harness._compare.rescoring.current import as_they_stand
from mt_eval_harness._compare.rescoring.rescore import live_metrics
from mt_eval_harness._compare.tabling.cells import label_of
from mt_eval_harness._log.model import Head, MetricLabel
from mt_eval_harness._log.opening import open_file
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._tables.log_heads import heads_in


def listed(folder: Path, metric: str) -> tuple[list[dict[str, Any]], MetricLabel]:
    """Newest first, each run once and as it was last scored. Ratings are read as they are now."""
    by_age = sorted(heads_in(folder), key=_age)
    heads = list({head.run_id: head for head in by_age}.values())[::-1]
    if metric in live_metrics(session := Session()):
        heads = [*as_they_stand(session, [open_file(Path(head.name)).log for head in heads])]
    on_corpus = defaultdict(list)
    for head in heads:
        on_corpus[head.corpus.hash, head.config.corpus_name].append(head)
    corpora = names.corpus_names([own[0] for own in on_corpus.values()])
    rows = {}
    for corpus, own in zip(corpora, on_corpus.values(), strict=True):
        settings = list(map(names.chosen_settings, own))
        labels = names.with_settings([head.condition for head in own], settings)
        for head, name in zip(own, labels, strict=True):
            rows[head.run_id] = _row(head, name, corpus, metric)
    return [rows[head.run_id] for head in heads], label_of(heads, metric, ["composite"])


def _age(head: Head) -> tuple[str, str, bool]:
    """report.json only repeats another file, whose name says more."""
    return head.created, head.scoring.at, Path(head.log_path or "").name != "report.json"


def _row(head: Head, name: str, corpus: str, metric: str) -> dict[str, Any]:
    has_errors = head.status == "complete" and head.scores["errors"]
    total, score = head.scores["total"], head.scores.get(metric)
    marks = [w.code for w in head.warnings if w.code in ("cross-validated", "leak", "edited")]
    return {
        "date": head.created,
        "name": name,
        "corpus": corpus,
        "model": head.model,
        "score": score if isinstance(score, int | float) else None,
        "status": "errors" if has_errors else head.status,
        "marks": list(dict.fromkeys(marks)) + ["subset"] * (total != head.corpus.entry_count),
        "path": head.log_path,
    }
