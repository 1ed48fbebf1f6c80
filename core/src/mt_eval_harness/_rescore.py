"""Scoring a log again, from the text that it holds."""

from collections.abc import Collection, Mapping
from typing import Any

from mt_eval_harness import _trust
from mt_eval_harness._fingerprint import fingerprint
from mt_eval_harness._registry import Registry
from mt_eval_harness._resources import Resource
from mt_eval_harness._scoring.scorer import Scorer
from mt_eval_harness._setting import Setting
from mt_eval_harness._stored_config import (
    READING_FIELDS,
    locate,
    pipeline_resources,
    relocated,
    stored_config,
    working_folder,
)
from mt_eval_harness.config import RunConfig
from mt_eval_harness.corpus import Corpus, Entry
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import relative
from mt_eval_harness.logs import is_intact
from mt_eval_harness.sharing import terms_of

_RESOURCES = ("fst", "dictionary")
_SETTINGS = ("normalize", "fold_spelling", "metrics", *READING_FIELDS)


def corpus_of(log: Mapping[str, Any]) -> Corpus:
    about = log["corpus"]
    return Corpus(
        id=about["id"],
        entries=tuple(
            Entry(e["id"], e["source"], tuple(e["references"]), e["extra"]) for e in log["entries"]
        ),
        source_locale=about["source_locale"],
        target_locale=about["target_locale"],
        source_script=about.get("source_script"),
        target_script=about.get("target_script"),
        sharing=about["sharing"],
    )


def rescore(
    log: Mapping[str, Any], registry: Registry, trust: bool = False, **changes: Any
) -> dict[str, Any]:
    """A report: the log with every score worked out afresh. `changes` are RunConfig fields.

    `trust` lets a metric run a program that the log names.
    """
    stored = log["config"]
    setting, gone = scoring_setting(log, registry, trust, changes)
    setting.warnings += [w for w in log["warnings"] if w["code"] not in log["scoring"]["warnings"]]
    if not is_intact(log):
        setting.warn(
            "edited",
            "The log was changed after it was written. These scores are for the text it holds now, "
            "which may not be the method's or the corpus's.",
        )
    expected = [key for key in (*log["scoring"]["metrics"], *log["missing"]) if key != "composite"]
    scorer = Scorer(setting, expected)
    before = len(setting.warnings)
    resources = _merged_resources(log, setting, gone, given=changes.keys())
    codes = {warning["code"] for warning in setting.warnings[before:]}
    entries = [dict(entry) for entry in log["entries"]]
    report = {
        **log,
        **scorer.score(entries, log["before"]),
        "entries": entries,
        "resources": resources,
    }
    used = stored_config(setting)
    report["config"] = stored | {
        name: used[name] for name in ("metrics", "fold_spelling", "encoding")
    }
    for role in changes.keys() & _RESOURCES:
        report["config"][role] = relative(changes[role], working_folder(log))
    report["config"]["options"] = stored["options"] | used["options"]
    report["scoring"] |= {
        "again": True,
        "warnings": sorted({*report["scoring"]["warnings"], *codes}),
    }
    report["warnings"] = setting.warnings
    return report | {"fingerprint": fingerprint(report)}


def scoring_setting(
    log: Mapping[str, Any], registry: Registry, trust: bool, changes: Mapping[str, Any]
) -> tuple[Setting, list[str]]:
    """The log's settings that bear on scoring, and the roles whose files are gone."""
    stored, metrics = log["config"], registry.names("metrics")
    settings = {name: stored[name] for name in _SETTINGS if name in stored}
    named = [role for role in _RESOURCES if stored.get(role) and role not in changes]
    settings |= {role: locate(log, stored[role]) for role in named}
    options = {
        name: relocated(log, given) for name, given in stored["options"].items() if name in metrics
    }
    if not trust:
        _refuse_programs(log, registry, options, changes.get("options", {}))
    for name, given in changes.get("options", {}).items():
        options.setdefault(registry.get("metrics", name).name, {}).update(given)
    config = RunConfig(**{**settings, **changes, "options": options})
    setting = Setting(config, corpus_of(log), registry)
    setting.destinations = {layer["name"]: [] for layer in log["pipeline"]}  # it has run
    setting.log_is_local = _is_local(log)
    return setting, [role for role in named if settings[role] is None]


def _is_local(log: Mapping[str, Any]) -> bool:
    """Whether a file behind the log's text was local-only, or has been marked so since."""
    config, used = log["config"], pipeline_resources(log)
    names = [
        config.get("corpus_path"),
        config.get("source_file"),
        *config.get("reference_files", ()),
    ]
    files = [locate(log, name) for name in (*names, *(r["path"] for r in used)) if name]
    terms = [r.get("sharing") for r in used] + [terms_of(f, {}).sharing for f in files if f]
    return "local-only" in terms


def _refuse_programs(
    log: Mapping[str, Any], registry: Registry, stored: Mapping[str, Any], own: Mapping[str, Any]
) -> None:
    for metric in registry.all("metrics"):
        given = own.get(metric.name, {})
        from_log = {k: v for k, v in stored.get(metric.name, {}).items() if k not in given}
        if what := next(_trust.programs(metric, from_log), None):
            raise InputError(
                f"{log.get('log_path', 'The log')} {what}. If you trust that, score it with "
                "`mt-eval test --trust`."
            )


def _merged_resources(
    log: Mapping[str, Any], setting: Setting, gone: list[str], given: Collection[str]
) -> list[dict[str, Any]]:
    """What the pipeline used then, and what the metrics use now, checked against the log."""
    now = {record["role"]: record for record in setting.resources.records()}
    kept = []
    for old in log["resources"]:
        role, name = old["role"], old["name"]
        users = [user for user in old["used_by"] if user in setting.destinations]
        new = now.get(role)
        if new and new["hash"] == old["hash"]:
            for user in users:
                setting.resources.add(Resource(**new), user)
            new |= {key: old.get(key) or new[key] for key in ("license", "sharing")}
            new["used_by"] = users + new["used_by"]
            continue
        kept += [old | {"used_by": users}] if users else []
        if new and role not in given and role in _RESOURCES:
            raise InputError(
                f"{new['name']} is not the {name} that this run was scored with: its hash differs. "
                f"Give the old file with --{role} FILE, or name the new one there to score with it."
            )
        if new:
            setting.warn(
                "resource-changed",
                f"Scored with {new['name']}, which differs from the run's {name}.",
            )
        elif role in _RESOURCES and users != old["used_by"] and (role in gone or not old["path"]):
            message = (
                f"{name} was not used again, so scores may differ. Give it with --{role} FILE."
            )
            setting.warn("resource-missing", message)
    for record in now.values():
        record["path"] = record["path"] and relative(record["path"], working_folder(log))
    return kept + list(now.values())
