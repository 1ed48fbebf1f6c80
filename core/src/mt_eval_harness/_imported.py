"""The run logs and reports of the other `mt-eval` (mt-eval-harness), as logs of our own.

Only named fields are taken, so its scores, paths and keys stay behind.
"""

import contextlib
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path, PureWindowsPath
from typing import Any

import attrs
from iso639 import Lang
from iso639.exceptions import DeprecatedLanguageValue, InvalidLanguageValue

from mt_eval_harness import _typed
from mt_eval_harness._fingerprint import fingerprint
from mt_eval_harness._guard import amount
from mt_eval_harness._messages import count, some
from mt_eval_harness._registry import Registry
from mt_eval_harness._scoring.scorer import Scorer
from mt_eval_harness._setting import Setting
from mt_eval_harness._stored_config import stored_config
from mt_eval_harness.config import RunConfig
from mt_eval_harness.corpus import Corpus, Entry
from mt_eval_harness.errors import InputError
from mt_eval_harness.language import iso_language
from mt_eval_harness.sharing import strictest, terms_of
from mt_eval_harness.text import main_script, nfc

Json = Mapping[str, Any]

_TOOL, _METHOD = "mt-eval-harness", "imported"
_OPTIONS = ("prompt_version", "max_tokens", "tools_enabled", "fst_retries")
_USAGE = ("prompt_tokens", "completion_tokens", "cost_usd")
_NOT_LOGGED = ("entries", "notes", "train")
_SECRET_NAME = re.compile(r"(key|token|secret|password|authorization)$", re.IGNORECASE)
_PLACE = re.compile(r"""\w+://[^\s'"]+|(?<![\w/])(?:[A-Za-z]:|~)?[\\/][^\s'"]+|\bsk-[\w-]{8,}""")


def convert(theirs: Json, path: Path) -> dict[str, Any]:
    """All of a log but its `format` and `integrity`, scored with the default metrics."""
    key = "results" if "results" in theirs or "harness_version" in theirs else "entries"
    for name, kind in (("run_id", str), ("config", dict), (key, list)):
        if not isinstance(theirs.get(name), kind) or not theirs[name]:
            raise _damaged(path, name)
    given, version = theirs["config"], _text(theirs, "harness_version")
    in_file = _entries(theirs[key], given, path, key)
    scored = any(entry["references"] for entry in in_file)
    entries, left_out = [], []
    for entry in in_file:
        if entry["source"] and (entry["references"] or not scored):
            entries.append(entry)
            entry["index"] = len(entries) - 1
        else:
            left_out.append(entry["id"])
    if not entries:
        raise _damaged(path, f"{key}[0].source")
    corpus = _corpus(theirs, entries, path)
    config = RunConfig(
        corpus_path=_file_name(_text(given, "corpus_path", "source_file")),
        model=_label(_text(given, "_model_id", "model")),
        temperature=amount(given.get("_effective_temperature", given.get("temperature"))) or 0.0,
        batch_size=max(1, int(amount(given.get("batch_size")) or 1)),
        output_dir=path.parent,
    )
    setting = Setting(config, corpus, Registry())
    setting.destinations = {_METHOD: []}  # it has run, and sends nothing more
    tool = f"{_TOOL} {version}" if version else _TOOL
    setting.warn("imported", f"Imported from {tool} and scored afresh, so its figures may differ.")
    if left_out:
        what = f"{count(len(left_out), 'entry')} with an empty source or reference"
        setting.warn("empty-reference", f"Left out {what}: id {some(left_out, 20)}.")
    summary = _block(theirs, "overall") or theirs
    stated = amount(summary.get("total_entries")) or 0
    if partial := stated > len(in_file):
        message = f"The run had {stated:,} entries, but the file holds only {len(in_file):,}."
        setting.warn("partial", f"{message} These scores leave the others out.")
    for entry in entries:
        entry["error"] = setting.secrets.scrub(entry["error"])
    scores = Scorer(setting).score(entries, ())
    method = _text(given, "run_name", "mt_method") or _file_name(_text(given, "method_path"))
    about = attrs.asdict(corpus, filter=lambda field, _: field.name not in _NOT_LOGGED)
    log = {
        "run_id": _typed.plain(theirs["run_id"]),
        "created": _created(theirs, path).isoformat(timespec="seconds"),
        "status": "partial" if partial else "complete",
        "condition": _label(method or _text(given, "prompt_version")) or _METHOD,
        "model": config.model,
        "imported": {"tool": _TOOL, "version": version},
        "corpus": about | {"hash": corpus.content_hash(), "entry_count": len(entries)},
        "config": stored_config(setting),
        "pipeline": [_layer(given)],
        "resources": setting.resources.records(),
        "cannot_rebuild": f"The run was imported from {tool}, so there is no method to run again.",
        "fingerprint": None,
        **scores,
        "warnings": setting.warnings,
        "totals": _totals(in_file, summary),
        "entries": entries,
    }
    return log | {"fingerprint": fingerprint(log)}


def _entries(rows: list[Any], config: Json, path: Path, key: str) -> list[dict[str, Any]]:
    secrets = [v for k, v in config.items() if _SECRET_NAME.search(k) and isinstance(v, str) and v]
    entries = []
    for position, row in enumerate(rows):
        if not isinstance(row, dict):
            raise _damaged(path, f"{key}[{position}]")
        for name in ("source", "expected", *(() if row.get("error") else ("predicted",))):
            if name not in row or not isinstance(row[name], str | None):
                raise _damaged(path, f"{key}[{position}].{name}")
        error = None
        if row.get("error") or row["predicted"] is None:
            error = _typed.plain(str(row.get("error") or "no output was recorded"))
            for secret in secrets:
                error = error.replace(secret, "[redacted]")
            error = _PLACE.sub("[redacted]", error)
        used = {**_block(row, "usage"), "cost_usd": row.get("cost_usd")}
        entries.append(
            {
                "id": _scalar(row.get("id")),
                "index": position,
                "source": _clean(row["source"]),
                "references": list(filter(None, [_clean(row["expected"])])),
                "predicted": "" if error else _clean(row["predicted"]),
                "error": error,
                "latency_s": amount(row.get("latency_s")),
                # A zero may stand for a price or a count that it did not know.
                "usage": {name: n for name in _USAGE if (n := amount(used.get(name)))},
                "metadata": {},
                "extra": {
                    name: value
                    for name in ("difficulty", "domain", "segment")
                    if (value := _scalar(row.get(name))) is not None
                },
            }
        )
    ids = {str(entry["id"]) for entry in entries if isinstance(entry["id"], int | str)}
    return entries if len(ids) == len(entries) else [e | {"id": e["index"]} for e in entries]


def _totals(entries: list[dict[str, Any]], summary: Json) -> dict[str, Any]:
    """A total is known only if every answered entry has its part of it."""
    totals: dict[str, Any] = {"requests": None}
    for name in _USAGE:
        parts = [e["usage"].get(name) for e in entries if name in e["usage"] or not e["error"]]
        totals[name] = amount(sum(parts)) if parts and all(parts) else None
    if summary.get("total_cost_usd", 0) is None:
        totals["cost_usd"] = None
    return totals | {"spent_usd": None, "replayed": 0}


def _corpus(theirs: Json, entries: list[dict[str, Any]], path: Path) -> Corpus:
    config, provenance = theirs["config"], _block(theirs, "provenance")
    terms = terms_of(path, _block(provenance, "dataset_meta"))
    policies = [_block(part, "transmission_policy") for part in (config, provenance)]
    # A restriction that we cannot read is taken to be the strictest.
    local = any(
        (policy.get("restricted") and policy.get("mode") != "no-train")
        or "local" in (_text(policy, "mode") or "")
        for policy in policies
    )
    file = _file_name(_text(config, "corpus_path", "source_file"))
    return Corpus(
        id=_label(_text(config, "dataset_id")) or Path(file or "unnamed").stem,
        entries=tuple(
            Entry(e["id"], e["source"], tuple(e["references"]), e["extra"]) for e in entries
        ),
        source_locale=_locale(config, "source"),
        target_locale=_locale(config, "target"),
        source_script=main_script(entry["source"] for entry in entries[:500]),
        target_script=main_script(text for entry in entries[:500] for text in entry["references"]),
        license=_typed.plain(terms.license),
        sharing=strictest([terms.sharing, "local-only" if local else "no-training"]),
    )


def _locale(config: Json, side: str) -> str | None:
    name = _text(config, f"{side}_lang")
    if (code := _text(config, f"{side}_code", f"{side}_lang_code")) or not name:
        return code
    for form in (name, name.partition("(")[0].strip()):
        # As a name first: Ga and Mon are also the codes of Irish and Mongolian.
        with contextlib.suppress(InvalidLanguageValue, DeprecatedLanguageValue):
            if code := Lang(name=form).pt3:
                return code
        if found := iso_language(form):
            return found.code
    return name


def _layer(config: Json) -> dict[str, Any]:
    options = {name: _scalar(config.get(name)) for name in _OPTIONS}
    return {
        "kind": "method",
        "name": _METHOD,
        "distribution": _TOOL,
        "version": "unknown",  # a report does not say, and must match its log's fingerprint
        "options": {k: _label(v) if isinstance(v, str) else v for k, v in options.items()},
        "outside_fingerprint": [],
        "sends_to": None,
        "fingerprint": {"config_hash": _text(config, "_config_hash")},
        "details": {},
    }


def _created(theirs: Json, path: Path) -> datetime:
    """When it says the run began, or else the time in its id, or else the file's."""
    in_id = re.search(r"(\d{8})_(\d{6})", theirs["run_id"])
    for text in (_text(theirs, "timestamp_start"), in_id and f"{in_id[1]}T{in_id[2]}"):
        with contextlib.suppress(ValueError, OverflowError):
            time = datetime.fromisoformat(text or "")
            return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)


def _block(parent: Json, key: str) -> Json:
    return block if isinstance(block := parent.get(key), dict) else {}


def _text(parent: Json, *keys: str) -> str | None:
    values = (parent.get(key) for key in keys)
    return next((_clean(v) for v in values if isinstance(v, str) and v.strip()), None)


def _scalar(value: Any) -> Any:
    return _typed.plain(value) if isinstance(value, str | int | float) and value != "" else None


def _clean(text: str | None) -> str:
    return nfc(_typed.plain(text or "")).strip()


def _file_name(path: str | None) -> str | None:
    """Whichever system's path it is."""
    return PureWindowsPath(path or "").name.partition("?")[0] or None


def _label(text: str | None) -> str | None:
    """A local model, for one, may be named by its path."""
    return _file_name(text) if text and _PLACE.match(text) else text


def _damaged(path: Path, place: str) -> InputError:
    return InputError(
        f"{path} is from {_TOOL}, but damaged: {place} is missing, empty or of the wrong type. "
        "Use the file as it was written."
    )
