"""The fingerprint: a hash of all that decides a run's scores, and of nothing else."""

from collections.abc import Mapping
from typing import Any

from mt_eval_harness.files import hash_value
from mt_eval_harness.language import language_code


def fingerprint(log: Mapping[str, Any]) -> dict[str, Any]:
    """Worked out from the rest of the log alone, so that anyone can check it."""
    corpus, config = log["corpus"], log["config"]
    chosen = [entry["index"] for entry in log["entries"]]
    own = log["pipeline"][0]["fingerprint"]
    components = {
        "corpus": corpus["hash"],
        "ids": "all" if len(chosen) == corpus["entry_count"] else hash_value(chosen),
        "source_locale": corpus["source_locale"] and language_code(corpus["source_locale"]),
        "target_locale": corpus["target_locale"] and language_code(corpus["target_locale"]),
        "normalize": config["normalize"],
        "spelling": {"rules": log["scoring"]["spelling"], "folded": config["fold_spelling"]},
        "model": log["model"],
        "sampling": {"temperature": config["temperature"], "batch_size": config["batch_size"]},
        "prompt": own.get("prompt") if isinstance(own, dict) else None,
        "pipeline": [layer_fingerprint(layer) for layer in log["pipeline"]],
        "resources": sorted(map(list, {(r["role"], r["hash"]) for r in log["resources"]})),
    }
    return {"hash": hash_value(components), "components": components}


def layer_fingerprint(layer: Mapping[str, Any]) -> dict[str, Any]:
    options = {k: v for k, v in layer["options"].items() if k not in layer["outside_fingerprint"]}
    return {key: layer[key] for key in ("name", "version", "fingerprint")} | {"options": options}
