"""Scoring a log again, from the text that it holds."""

import copy
from collections.abc import Mapping
from typing import Any

from mt_eval_harness._fingerprint import fingerprint
from mt_eval_harness._registry import Registry
from mt_eval_harness._scoring.scorer import Scorer
from mt_eval_harness._setting import Setting
from mt_eval_harness._stored_config import stored_config
from mt_eval_harness.config import RunConfig
from mt_eval_harness.corpus import Corpus, Entry
from mt_eval_harness.logs import is_intact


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


def rescore(log: Mapping[str, Any], registry: Registry, **changes: Any) -> dict[str, Any]:
    """A report: the log with every score worked out afresh. `changes` are RunConfig fields."""
    report = copy.deepcopy(dict(log))
    stored = log["config"]
    metrics = registry.names("metrics")
    options = {name: dict(given) for name, given in stored["options"].items() if name in metrics}
    for name, given in changes.pop("options", {}).items():
        options.setdefault(registry.get("metrics", name).name, {}).update(given)
    settings = {"normalize": stored["normalize"], "metrics": stored.get("metrics")} | changes
    setting = Setting(RunConfig(**settings, options=options), corpus_of(log), registry)
    setting.warnings += [w for w in log["warnings"] if w["code"] not in log["scoring"]["warnings"]]
    if not is_intact(log):
        setting.warn(
            "edited",
            "The log was changed after it was written. These scores are for the text it holds now, "
            "which may not be the method's or the corpus's.",
        )
    expected = [key for key in (*log["scoring"]["metrics"], *log["missing"]) if key != "composite"]
    report |= Scorer(setting, expected).score(report["entries"])
    used = stored_config(setting)
    report["config"]["metrics"] = used["metrics"]
    report["config"]["options"] |= used["options"]
    report["scoring"]["again"] = True
    report["warnings"] = setting.warnings
    return report | {"fingerprint": fingerprint(report)}
