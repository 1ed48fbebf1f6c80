"""The three documents called method.json. None holds a null, which some versions refuse."""

from typing import Any

from mt_eval_champollion_export.plan import Plan
from mt_eval_champollion_export.winner import has_warning
from mt_eval_harness.language import language_code

Json = dict[str, Any]

ENTRY_POINT = "mt_eval_method:MeasuredMethod"
_KINDS = {"api": "service", "external": "python"}


def manifest(plan: Plan) -> Json:
    if plan.options.manifest == "method/1":
        return _present(_method_1(plan))
    return _present(_python(plan) if plan.options.type == "external" else _legacy(plan))


def resources(plan: Plan) -> list[Json]:
    """The benchmark's corpus, each file that the run used, and the model."""
    corpus = plan.log.corpus
    used = [(corpus.id, corpus.license, "benchmark")]
    used += [(r.name, r.license, r.role) for r in plan.log.resources]
    used += [(plan.model, None, "model")] if plan.model else []
    return [
        {"name": name, "license": terms or "unknown", "type": role} for name, terms, role in used
    ]


def _legacy(plan: Plan) -> Json:
    config = {
        "model": plan.model,
        "temperature": plan.log.config.temperature,
        "batchSize": plan.batch_size,
    }
    is_api = plan.options.type == "api"
    return {
        "name": plan.name,
        "type": plan.options.type,
        "version": plan.options.version,
        "description": _description(plan),
        "locales": list(plan.locales),
        "endpoint": plan.endpoint if is_api else None,
        "acceptsInstructions": False if is_api else None,
        "config": None if is_api else config,
        "coaching": {"dir": "coaching"} if plan.coaching else None,
        "benchmarks": _benchmarks(plan),
        "provenance": _provenance(plan) | {"commercialReady": plan.options.commercial_ready},
    }


def _python(plan: Plan) -> Json:
    source, target = plan.log.corpus.source_locale, plan.log.corpus.target_locale
    return {
        "name": plan.name,
        "method_id": plan.name,
        "version": plan.options.version,
        "description": _description(plan),
        "entry_point": ENTRY_POINT,
        "supported_pairs": [f"{language_code(source)}>{language_code(target or '')}"]
        if source
        else None,
        "benchmarks": _benchmarks(plan),
        "provenance": _provenance(plan) | {"commercialReady": plan.options.commercial_ready},
    }


def _method_1(plan: Plan) -> Json:
    kind, log = plan.options.type, plan.log
    document: Json = {
        "$schema": "https://champollion.dev/schemas/method/1.json",
        "id": plan.name,
        "name": plan.name,
        "kind": _KINDS.get(kind, kind),
        "version": plan.options.version,
        "description": _description(plan),
        "pairs": [{"target": code} for code in plan.locales],
        "card": {"commercial_ready": plan.options.commercial_ready},
        "provenance": _provenance(plan),
        "x-benchmarks": _benchmarks(plan),
    }
    if (score := log.scores.get("chrf_plus_plus")) is not None:
        interval = log.intervals.get("chrf_plus_plus")
        evidence = {"dataset": log.corpus.id, "metric": "chrF++", "score": score}
        evidence |= {"ci": interval if interval and None not in interval else None}
        document["evidence"] = [_present(evidence) | {"n": len(log.entries)}]
    if kind == "api":
        return document | {"service": {"endpoint": plan.endpoint, "accepts_instructions": False}}
    if kind == "external":
        return document | {"entry_point": ENTRY_POINT}
    return document | {
        "provider": "openrouter",
        "model": plan.model,
        "decode": {"temperature": log.config.temperature, "batch_size": plan.batch_size},
        "coaching": {"dir": "coaching"} if plan.coaching else None,
    }


def _description(plan: Plan) -> str:
    text = "Settings measured by MT Eval Arena under its prompt. Champollion runs its own prompt."
    if plan.options.type in _KINDS:
        text = f"{plan.pipeline}, as measured by MT Eval Arena."
    if has_warning(plan.log, "cross-validated"):
        text += " Its scores are a cross-validated estimate: this model itself was not tested."
    return text


def _benchmarks(plan: Plan) -> Json | None:
    scores = plan.log.scores
    if scores.get("exact_match_rate") is None:
        return None
    figures = {
        "date": plan.log.created.replace("+00:00", "Z"),
        "corpus_size": len(plan.log.entries),
        "exact_match_rate": plan.log.score("exact_match_rate"),
        "model": plan.model or plan.pipeline,
        "harness_version": plan.log.scoring.version,
    }
    for theirs, ours in (("corpus_chrf", "chrf_plus_plus"), ("corpus_bleu", "bleu")):
        # A perfect score can pass 100 by a rounding error, which the schema refuses.
        figures[theirs] = plan.log.score(ours) and min(plan.log.score(ours), 100.0)
    return dict.fromkeys(plan.locales, figures)


def _provenance(plan: Plan) -> Json:
    flags = [] if plan.options.commercial_ready else ["license-unclear"]
    flags += ["cross-validated-estimate"] if has_warning(plan.log, "cross-validated") else []
    return {"resources": resources(plan), "flags": flags}


def _present(document: Json) -> Json:
    return {
        key: _present(value) if isinstance(value, dict) else value
        for key, value in document.items()
        if value is not None
    }
