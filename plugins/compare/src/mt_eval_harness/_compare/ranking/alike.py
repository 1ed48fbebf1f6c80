"""Scoring runs alike, where they were scored with other files or settings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._compare.rescoring.live import rescore_offline
from mt_eval_harness._compare.rescoring.rescore import with_files
from mt_eval_harness._log.model import Head, LogEntry, RunLog
from mt_eval_harness._log.sources import locate, located
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness.text import nfc

_READING = ("encoding", "sheet", "delimiter", "header", "gloss_language")


class Basis:
    """The settings of the run that was scored last, with any analyser and dictionary of theirs."""

    def __init__(self, session: Session, runs: Sequence[Head], asked: Sequence[str]) -> None:
        self._session = session
        self._runs = runs = sorted(runs, key=lambda run: run.scoring.at, reverse=True)
        last = runs[0]
        self._is_normal = any(run.config.normalize for run in runs)
        self._changes: dict[str, Any] = {"fst": None, "dictionary": None}
        self._changes |= {k: getattr(last.config, k) for k in ("fold_spelling", "conventions")}
        for run in reversed(runs):
            if run.config.fst and (file := locate(run, run.config.fst)):
                self._changes["fst"] = file
            if run.config.dictionary and (file := locate(run, run.config.dictionary)):
                self._changes |= {key: getattr(run.config, key) for key in _READING}
                self._changes["dictionary"] = file
        shared = [key for key in last.scoring.metrics if all(key in r.signatures for r in runs)]
        known = session.registry.names("metrics")
        self._changes["metrics"] = ["default", *(k for k in (*shared, *asked) if k in known)]
        self._options = with_files(
            session, last.config.options, lambda path: str(Path(located(last, path)).absolute())
        )

    @property
    def note(self) -> str:
        files = [file.name for key in ("fst", "dictionary") if (file := self._changes[key])]
        how = f", with {' and '.join(files)}" if files else ""
        return f"These runs were scored differently, so they were all scored again alike{how}."

    def score(self, log: RunLog) -> RunLog:
        last = self._runs[0]
        named = next((run.corpus for run in self._runs if run.corpus.target_locale), last.corpus)
        corpus = attrs.evolve(
            log.corpus, target_locale=named.target_locale, conventions=last.corpus.conventions
        )
        metrics = self._session.registry.names("metrics")
        options = {name: own for name, own in log.config.options.items() if name not in metrics}
        config = attrs.evolve(
            log.config, options={**options, **self._options}, normalize=self._is_normal
        )
        is_raw = self._is_normal and not log.config.normalize
        like_last = attrs.evolve(
            log,
            corpus=corpus,
            config=config,
            signatures=log.signatures | {k: last.signatures.get(k, "") for k in ("bleu", "ter")},
            entries=list(map(_normalised, log.entries)) if is_raw else log.entries,
        )
        report = rescore_offline(self._session, like_last, **self._changes)
        return attrs.evolve(report, fingerprint=log.fingerprint)


def _normalised(entry: LogEntry) -> LogEntry:
    source, predicted, *references = map(nfc, (entry.source, entry.predicted, *entry.references))
    return attrs.evolve(entry, source=source, predicted=predicted, references=references)
