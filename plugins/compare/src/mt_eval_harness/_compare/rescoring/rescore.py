"""Scoring a log again, from the text that it holds."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import attrs

from mt_eval_harness._corpora.load import recognised
from mt_eval_harness._log.model import Facts, Resource, RunLog
from mt_eval_harness._log.sources import is_local, locate, located, settings_of, working_folder
from mt_eval_harness._pipeline.inputs import Inputs
from mt_eval_harness._pipeline.session import Session, Warnings
from mt_eval_harness._plugins.loading import programs, with_paths
from mt_eval_harness._scoring.build_log import build_log, stored_config
from mt_eval_harness._scoring.matrix import MetricTraits
from mt_eval_harness._scoring.metric_set import MetricSet
from mt_eval_harness._scoring.scorer import segment_of
from mt_eval_harness.composite import WEIGHTS
from mt_eval_harness.config import RunConfig
from mt_eval_harness.conventions import Convention
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import relative
from mt_eval_harness.metrics import tokenizers_in, unversioned
from mt_eval_harness.text import UNSPACED_CLASS, pattern

_FILES = ("fst", "dictionary")

Options = Mapping[str, Mapping[str, Any]]


def rescore(
    session: Session, log: RunLog, trusted: bool = False, offline: bool = False, **changes: Any
) -> RunLog:
    """The log with every score worked out afresh. `changes` are RunConfig fields.

    `trusted` lets a metric run a program that the log names. A metric that finds its own input is
    left to `live`, unless the changes give it options.
    """
    given, live = changes.get("options", {}), live_metrics(session)
    untouched = live.keys() | (_with_programs(session, log) if offline else set())
    chosen = [k for k in changes.get("metrics", log.config.metrics) or () if k not in untouched]
    # Whoever gives a metric an option wants its score, though the composite must stay as it was.
    wanted = [k for k in given if k in live or (k not in WEIGHTS and "metrics" not in changes)]
    if wanted or chosen or (offline and changes.get("metrics", log.config.metrics)):
        changes["metrics"] = list(dict.fromkeys([*(chosen or ["default"]), *wanted]))
    inputs = scoring_inputs(session, log, trusted, changes, offline)
    for warning in log.warnings:
        if warning.code not in log.scoring.warnings:
            inputs.warnings.add(warning.code, warning.message)
    if not log.is_intact:
        inputs.warnings.add(
            "edited",
            "The log was changed after it was written. These scores are for the text it holds now, "
            "which may not be the method's or the corpus's.",
        )
    expected = [key for key in (*log.scoring.metrics, *log.missing) if key != "composite"]
    metrics = MetricSet(inputs, expected, is_local(log), offline=offline)
    used = stored_config(inputs.config, metrics.options, session)
    files: dict[str, Any] = {
        role: changes[role] and relative(changes[role], working_folder(log))
        for role in changes.keys() & _FILES
    }
    config = attrs.evolve(
        log.config,
        metrics=used.metrics,
        fold_spelling=used.fold_spelling,
        conventions=used.conventions,
        encoding=used.encoding,
        options={
            **log.config.options,
            **with_files(session, used.options, lambda path: relative(path, working_folder(log))),
        },
        **files,
    )
    facts = {field.name: getattr(log, field.name) for field in attrs.fields(Facts)}
    facts |= {
        "config": config,
        "resources": _resources(log, inputs, metrics.warnings, changes, offline),
    }
    facts["corpus"] = attrs.evolve(log.corpus, conventions=list(inputs.corpus.conventions))
    report = build_log(Facts(**facts), log.entries, metrics, log.before, again=True)
    return attrs.evolve(report, log_path=log.log_path, is_intact=log.is_intact)


def live_metrics(session: Session) -> dict[str, MetricTraits]:
    """Those that find their own input, which goes on changing after a run, as ratings do."""
    traits = {m.name: MetricTraits.of(m.name, m.factory) for m in session.registry.all("metrics")}
    return {key: own for key, own in traits.items() if own.find}


def conventions_of(session: Session, log: RunLog) -> tuple[Convention, ...]:
    """Those of its corpus, which may have been declared since the run."""
    return recognised(log.to_corpus(), session.registry).conventions


def scoring_inputs(
    session: Session, log: RunLog, trusted: bool, changes: Mapping[str, Any], offline: bool = False
) -> Inputs:
    """For the log's metrics. A file that is gone is done without, and so is a program `offline`."""
    own = changes.get("options", {})
    for name in own:
        session.registry.get("metrics", name)
    if not (trusted or offline):
        _refuse_programs(session, log, own, changes.get("metrics") or ["default"])
    gone = dict.fromkeys(role for role in _FILES if _is_gone(log, role))
    stored = with_files(session, log.config.options, lambda path: located(log, path))
    stored = {**stored, **{k: {**own, **stored.get(k, {})} for k, own in _tokenizers(log).items()}}
    options = {name: {**stored.get(name, {}), **own.get(name, {})} for name in (*stored, *own)}
    unwanted = live_metrics(session).keys() - own.keys()
    unwanted |= _with_programs(session, log) if offline else set()
    kept = {name: given for name, given in options.items() if name not in unwanted}
    config = RunConfig(**{**settings_of(log), **gone, **changes, "options": kept})
    corpus = attrs.evolve(log.to_corpus(), conventions=conventions_of(session, log))
    return Inputs(session, config, corpus, pins={r.role: r.pin for r in log.resources})


def _tokenizers(log: RunLog) -> Options:
    """Those that the log was scored with, wherever a later release might choose others."""
    used = tokenizers_in(log.signatures)
    is_spaced = not pattern(f"[{UNSPACED_CLASS}]").search(
        "".join(text for entry in log.entries for text in entry.references)
    )
    return {} if is_spaced and used.get("bleu", {}).get("tokenize", "13a") == "13a" else used


def with_files(session: Session, options: Options, change: Callable[[str], str]) -> Options:
    """The metrics' own among these options, with `change` applied to each path in them."""
    metrics = (metric for metric in session.registry.all("metrics") if metric.name in options)
    return {metric.name: with_paths(metric, options[metric.name], change) for metric in metrics}


def _is_gone(log: RunLog, role: str) -> bool:
    path = getattr(log.config, role)
    return bool(path) and locate(log, path) is None


def _with_programs(session: Session, log: RunLog) -> set[str]:
    metrics = session.registry.all("metrics")
    return {m.name for m in metrics if any(programs(m, log.config.options.get(m.name, {})))}


def _refuse_programs(
    session: Session, log: RunLog, own: Mapping[str, Any], asked: Sequence[str]
) -> None:
    for metric in session.registry.all("metrics"):
        if not {metric.name, "default", "composite"} & set(asked):
            continue
        stored, given = log.config.options.get(metric.name, {}), own.get(metric.name, {})
        from_log = {key: value for key, value in stored.items() if key not in given}
        if what := next(programs(metric, from_log), None):
            raise InputError(
                f"{log.name} {what}. If you trust that, score it with `mt-eval test --trust`."
            )


def _resources(
    log: RunLog, inputs: Inputs, warnings: Warnings, changes: Mapping[str, Any], is_unasked: bool
) -> list[Resource]:
    """What the pipeline used then, and what the metrics use now, checked against the log."""
    now = {
        role: attrs.evolve(new, path=new.path and relative(new.path, working_folder(log)))
        for role, new in inputs.ledger.by_role.items()
    }
    names, kept = {layer.name for layer in log.pipeline}, []
    for old in log.resources:
        role, new = old.role, now.get(old.role)
        users = [user for user in old.used_by if user in names]
        if new and new.hash == old.hash:
            now[role] = attrs.evolve(
                new,
                license=old.license or new.license,
                sharing=old.sharing or new.sharing,
                used_by=users + new.used_by,
            )
            continue
        if users:
            kept.append(attrs.evolve(old, used_by=users))
        if new and role in _FILES and role not in changes and not is_unasked:
            raise InputError(
                f"{new.name} is not the {old.name} that this run was scored with: its hash "
                f"differs. Give the old file with --{role} FILE, or name the new one there to "
                "score with it."
            )
        if new:
            message = f"Scored with {new.name}, which differs from the run's {old.name}."
            warnings.add("resource-changed", message)
        elif role in _FILES and users != old.used_by and (not old.path or _is_gone(log, role)):
            message = f"{old.name} was not used again, so scores may differ."
            warnings.add("resource-missing", f"{message} Give it with --{role} FILE.")
    return kept + list(now.values())


def rebuilt(session: Session, log: RunLog, key: str, readers: Sequence[RunLog]) -> MetricSet | None:
    """With the signature that the log has for it, but for versions; None if that cannot be had.

    `readers` are the runs whose text it will be given.
    """
    try:
        inputs = scoring_inputs(session, log, False, {"metrics": [key]})
        metrics = MetricSet(inputs, (), any(map(is_local, readers)), offline=True)
        signature = metrics.signature(key, list(map(segment_of, log.entries)))
    except Exception:  # a missing file, or a plugin's code; `mt-eval test` gives the reason
        return None
    return metrics if unversioned(signature) == unversioned(log.signatures[key]) else None
