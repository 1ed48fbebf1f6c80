"""Another tool's log as one of our own, by way of the importer that recognises it."""

from datetime import UTC
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness._convert.json_values import amount, to_json_value
from mt_eval_harness._corpora.selection import with_scripts
from mt_eval_harness._log.convert import to_dict
from mt_eval_harness._log.model import (
    CorpusRecord,
    Facts,
    Layer,
    LogEntry,
    Origin,
    Result,
    RunLog,
    Totals,
)
from mt_eval_harness._log.store import integrity
from mt_eval_harness._pipeline.guard import read_usage
from mt_eval_harness._pipeline.inputs import Inputs
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._scoring.build_log import build_log, stored_config
from mt_eval_harness._scoring.metric_set import MetricSet
from mt_eval_harness._terms import terms_of
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError, describe
from mt_eval_harness.protocols import ImportedRun
from mt_eval_harness.sharing import strictest
from mt_eval_harness.text import nfc


def import_log(document: Any, path: Path) -> dict[str, Any]:
    """Sealed, and scored with the default metrics."""
    session, notes = Session(), []
    for importer in session.registry.all("importers"):
        try:
            if importer.factory.recognises(document):
                log = to_dict(_log(session, importer.factory.convert(document, path), path))
                return log | {"integrity": integrity(log)}
        except InputError:
            raise
        except Exception as error:
            notes.append(f"The importer {importer.name} failed on it: {describe(error)}.")
    if plugin := session.registry.lacking("importers", "harness-import"):
        notes.append(str(session.registry.needs(plugin, "A log of mt-eval-harness")))
    raise InputError(
        " ".join([f"{path} is not a run log. Give a file that `mt-eval run` wrote.", *notes])
    )


def _log(session: Session, run: ImportedRun, path: Path) -> RunLog:
    stated = terms_of(path, {"sharing": run.corpus.sharing, "license": run.corpus.license}, ())
    sharing = strictest([stated.sharing, "no-training"])
    corpus = attrs.evolve(with_scripts(run.corpus), license=stated.license, sharing=sharing)
    config = RunConfig(**run.settings, output_dir=path.parent)
    inputs = Inputs(session, config, corpus)
    tool = f"{run.tool} {run.version}" if run.version else run.tool
    inputs.warnings.add(
        "imported", f"Imported from {tool} and scored afresh, so its figures may differ."
    )
    for code, message in run.warnings:
        inputs.warnings.add(code, message)
    metrics = MetricSet(inputs)
    layer = Layer(
        name="imported",
        distribution=run.tool,
        version="unknown",  # not every file of a run says, and all must have one fingerprint
        options=session.storable(run.options),
        outside_fingerprint=[],
        fingerprint=session.storable(run.fingerprint),
        details={},
    )
    used = read_usage(run.usage)
    facts = Facts(
        run_id=run.run_id,
        created=run.created.astimezone(UTC).isoformat(timespec="seconds"),
        status="complete" if run.is_complete else "partial",
        condition=run.condition,
        model=config.model,
        imported=Origin(run.tool, run.version),
        corpus=CorpusRecord.of(corpus),
        config=stored_config(config, metrics.options, session),
        pipeline=[layer],
        resources=inputs.ledger.resources,
        cannot_rebuild=f"The run was imported from {tool}, so there is no method to run again.",
        totals=Totals(**attrs.asdict(used)),
    )
    entries = []
    for index, (entry, given) in enumerate(zip(corpus.entries, run.results, strict=True)):
        error = session.storable(str(given["error"])) if given.get("error") else None
        predicted = "" if error else nfc(to_json_value(given["predicted"]))
        usage = read_usage(given.get("usage"))
        result = Result(entry.id, predicted, error, amount(given.get("latency_s")), usage)
        entries.append(LogEntry.of(index, entry, result))
    return build_log(facts, entries, metrics)
