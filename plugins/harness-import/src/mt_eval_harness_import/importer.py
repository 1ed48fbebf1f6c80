"""Only named fields are taken, so the other tool's scores, paths and keys stay behind."""

import contextlib
import re
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.corpus import Corpus, Entry
from mt_eval_harness.errors import InputError
from mt_eval_harness.language import iso_language
from mt_eval_harness.protocols import ImportedRun
from mt_eval_harness.text import counted, short_list
from mt_eval_harness_import.values import (
    Json,
    amount,
    block,
    clean,
    file_name,
    label,
    redacted,
    scalar,
    text,
)

_TOOL = "mt-eval-harness"
_MARKS = ({"harness_version"}, {"source_log"}, {"run_id", "results"}, {"run_id", "overall"})
_OPTIONS = ("prompt_version", "max_tokens", "tools_enabled", "fst_retries")
_USAGE = ("prompt_tokens", "completion_tokens", "cost_usd")


class HarnessImporter:
    """The run logs and reports of mt-eval-harness."""

    def recognises(self, document: Any) -> bool:
        is_unversioned = isinstance(document, dict) and "format" not in document
        return is_unversioned and any(mark <= document.keys() for mark in _MARKS)

    def convert(self, theirs: Json, path: Path) -> ImportedRun:
        key = "results" if "results" in theirs or "harness_version" in theirs else "entries"
        for name, kind in (("run_id", str), ("config", dict), (key, list)):
            if not isinstance(theirs.get(name), kind) or not theirs[name]:
                raise _damaged(path, name)
        config, summary = theirs["config"], block(theirs, "overall") or theirs
        entries = _entries(theirs[key], path, key)
        results = [_result(row, config) for row in theirs[key]]
        scored = any(entry.references for entry in entries)
        kept = {n: e for n, e in enumerate(entries) if e.source and (e.references or not scored)}
        if not kept:
            raise _damaged(path, f"{key}[0].source")
        warnings = []
        if ids := [entry.id for n, entry in enumerate(entries) if n not in kept]:
            what = f"{counted(len(ids), 'entry')} with an empty source or reference"
            warnings.append(("empty-reference", f"Left out {what}: id {short_list(ids, 20)}."))
        if (stated := amount(summary.get("total_entries"))) > len(entries):
            message = f"The run had {stated:,} entries, but the file holds only {len(entries):,}."
            warnings.append(("partial", f"{message} These scores leave the others out."))
        method = text(config, "run_name", "mt_method") or file_name(text(config, "method_path"))
        options = {name: scalar(config.get(name)) for name in _OPTIONS}
        return ImportedRun(
            tool=_TOOL,
            version=text(theirs, "harness_version"),
            run_id=theirs["run_id"],
            created=_created(theirs, path),
            condition=label(method or text(config, "prompt_version")) or "imported",
            corpus=_corpus(theirs, tuple(kept.values())),
            results=[results[n] for n in kept],
            is_complete=stated <= len(entries),
            settings={
                "corpus_path": file_name(text(config, "corpus_path", "source_file")),
                "model": label(text(config, "_model_id", "model")),
                "temperature": amount(
                    config.get("_effective_temperature", config.get("temperature"))
                ),
                "batch_size": max(1, int(amount(config.get("batch_size")))),
            },
            options={k: label(v) if isinstance(v, str) else v for k, v in options.items()},
            fingerprint={"config_hash": text(config, "_config_hash")},
            usage=_totals(results, summary),
            warnings=warnings,
        )


def _entries(rows: list[Any], path: Path, key: str) -> list[Entry]:
    entries = []
    for position, row in enumerate(rows):
        if not isinstance(row, dict):
            raise _damaged(path, f"{key}[{position}]")
        for name in ("source", "expected", *(() if row.get("error") else ("predicted",))):
            if name not in row or not isinstance(row[name], str | None):
                raise _damaged(path, f"{key}[{position}].{name}")
        fields = {name: scalar(row.get(name)) for name in ("difficulty", "domain", "segment")}
        extra = {name: value for name, value in fields.items() if value is not None}
        references = tuple(filter(None, [clean(row["expected"])]))
        entries.append(Entry(scalar(row.get("id")), clean(row["source"]), references, extra))
    if len({str(entry.id) for entry in entries if type(entry.id) in (int, str)}) == len(entries):
        return entries
    return [attrs.evolve(entry, id=position) for position, entry in enumerate(entries)]


def _result(row: Json, config: Json) -> dict[str, Any]:
    used = {**block(row, "usage"), "cost_usd": row.get("cost_usd")}
    usage = {name: number for name in _USAGE if (number := amount(used.get(name)))}
    result = {"latency_s": row.get("latency_s"), "usage": usage}
    if row.get("error") or row["predicted"] is None:
        return result | {
            "error": redacted(str(row.get("error") or "no output was recorded"), config)
        }
    return result | {"predicted": clean(row["predicted"])}


def _totals(results: list[dict[str, Any]], summary: Json) -> dict[str, float | None]:
    """A total is known only if every answered entry has its part of it."""
    totals = {}
    for name in _USAGE:
        parts = [r["usage"].get(name) for r in results if name in r["usage"] or "error" not in r]
        totals[name] = sum(parts) if parts and all(parts) else None
    if summary.get("total_cost_usd", 0) is None:
        totals["cost_usd"] = None
    return totals


def _corpus(theirs: Json, entries: tuple[Entry, ...]) -> Corpus:
    config, provenance = theirs["config"], block(theirs, "provenance")
    about = block(provenance, "dataset_meta")
    policies = [block(part, "transmission_policy") for part in (config, provenance)]
    # A restriction that we cannot read is taken to be the strictest.
    is_local = any(
        (policy.get("restricted") and policy.get("mode") != "no-train")
        or "local" in (text(policy, "mode") or "")
        for policy in policies
    )
    file = file_name(text(config, "corpus_path", "source_file"))
    return Corpus(
        id=label(text(config, "dataset_id")) or Path(file or "unnamed").stem,
        entries=entries,
        source_locale=_locale(config, "source"),
        target_locale=_locale(config, "target"),
        license=text(about, "license", "licence"),
        sharing="local-only" if is_local else about.get("sharing"),
    )


def _locale(config: Json, side: str) -> str | None:
    from iso639 import Lang
    from iso639.exceptions import DeprecatedLanguageValue, InvalidLanguageValue

    name = text(config, f"{side}_lang")
    if (code := text(config, f"{side}_code", f"{side}_lang_code")) or not name:
        return code
    for form in (name, name.partition("(")[0].strip()):
        # As a name first: Ga and Mon are also the codes of Irish and Mongolian.
        with contextlib.suppress(InvalidLanguageValue, DeprecatedLanguageValue):
            if code := Lang(name=form).pt3:
                return code
        if found := iso_language(form):
            return found.code
    return name


def _created(theirs: Json, path: Path) -> datetime:
    """When it says the run began, or else the time in its id, or else the file's."""
    in_id = re.search(r"(\d{8})_(\d{6})", theirs["run_id"])
    for stated in (text(theirs, "timestamp_start"), in_id and f"{in_id[1]}T{in_id[2]}"):
        with contextlib.suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(stated or "")
            return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)


def _damaged(path: Path, place: str) -> InputError:
    return InputError(
        f"{path} is from {_TOOL}, but damaged: {place} is missing, empty or of the wrong type. "
        "Use the file as it was written."
    )
