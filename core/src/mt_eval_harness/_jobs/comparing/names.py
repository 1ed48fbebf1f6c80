"""Short names for runs, which show what differs between them."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from mt_eval_harness._base.messages import full_name

Log = Mapping[str, Any]

_SHORT = 20  # characters
_PIECE = re.compile(r"[^._/-]+(?:(?<=\d)\.\d+)*[._/-]*|[._/-]+")  # a version stays whole
_FOLDER = re.compile(r"^(?:[.~/\\]|\w:|.*[/\\].*[/\\]).*?(?=[^/\\]+$)")
_MOST_SETTINGS = 2


def run_names(logs: Sequence[Log]) -> list[str]:
    """Only `condition` and `model` are needed. A label that all the runs share is left out."""
    labels = _shortened([log["condition"] for log in logs])
    models = [log["model"] and _FOLDER.sub("", log["model"]) for log in logs]
    by_model = len(set(labels)) == 1 and len(set(models)) > 1
    names = [
        model if model and by_model else full_name(label, model)
        for label, model in zip(labels, models, strict=True)
    ]
    namesakes: dict[str, list[Log]] = {}
    for name, log in zip(names, logs, strict=True):
        namesakes.setdefault(name, []).append(log)
    return distinct(
        [name + _apart(log, namesakes[name]) for name, log in zip(names, logs, strict=True)]
    )


def distinct(names: list[str]) -> list[str]:
    return [
        f"{name} #{names[: n + 1].count(name)}" if names.count(name) > 1 else name
        for n, name in enumerate(names)
    ]


def _shortened(labels: list[str]) -> list[str]:
    """Long names of files lose the start and the end that they share."""
    pieces = {
        label: _PIECE.findall(label)
        for label in labels
        if len(label) > _SHORT and not re.search(r"[\s+]", label)
    }
    for end in (-1, 0) if len(pieces) > 1 else ():
        while len({own[end] for own in pieces.values()}) == 1:
            rest = {label: own[:-1] if end else own[1:] for label, own in pieces.items()}
            if not all(any(map(str.isalpha, "".join(own))) for own in rest.values()):
                break
            pieces = rest
    return ["".join(pieces[label]).rstrip("._/-") if label in pieces else label for label in labels]


def _apart(log: Log, namesakes: Sequence[Log]) -> str:
    """Only numbers and switches, since a name is shown where the corpus's text may not be."""
    own, all_ = _numbers(log), list(map(_numbers, namesakes))
    keys = [key for key in own if any(other.get(key) != own[key] for other in all_)]
    return "".join(f" {key.rpartition('.')[2]}={own[key]}" for key in keys[:_MOST_SETTINGS])


def _numbers(log: Log) -> dict[str, Any]:
    parts = log.get("fingerprint", {}).get("components", {})
    settings = dict(parts.get("sampling", {}))
    for layer in parts.get("pipeline", ()):
        settings |= {f"{layer['name']}.{key}": value for key, value in layer["options"].items()}
    return {key: value for key, value in settings.items() if isinstance(value, int | float)}
