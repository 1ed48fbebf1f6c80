"""Between the typed log and the dict that files and public functions hold."""

from collections.abc import Mapping
from typing import Any

import attrs
import cattrs
from cattrs.gen import make_dict_unstructure_fn, override

from mt_eval_harness._base.json_values import to_json_value, valid_text
from mt_eval_harness._log.model import Json, RunLog, Scored, Scores, Usage
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import structure

_LAST_KEYS = ("fingerprint", *list(attrs.fields_dict(Scored))[:-1], "warnings", "totals", "entries")
_OMIT = override(omit=True)
_AS_WRITTEN = "Use the log as it was written."

_converter = cattrs.Converter()
_converter.register_unstructure_hook(str, valid_text)
_converter.register_unstructure_hook_func(lambda kind: kind == Json, lambda value: value)
_converter.register_unstructure_hook(Usage, Usage.reported)
_converter.register_unstructure_hook_func(lambda kind: kind == int | str, to_json_value)
_converter.register_unstructure_hook(
    RunLog, make_dict_unstructure_fn(RunLog, _converter, stored=_OMIT, is_sealed=_OMIT)
)


def unstructure(value: object) -> Any:
    return _converter.unstructure(value)


def from_dict(data: Mapping[str, Any], is_sealed: bool = False) -> RunLog:
    where = f"{data.get('log_path', 'The log')} is damaged"
    log = structure({**data, "stored": {}, "is_sealed": is_sealed}, RunLog, where, _AS_WRITTEN)
    if not (log.entries and log.pipeline):
        raise InputError(f"{where}: it has no entries, or no pipeline. {_AS_WRITTEN}")
    return attrs.evolve(log, stored=data, status=status_of(log.status, log.scores))


def status_of(status: str, scores: Scores) -> str:
    """A run that reached its end is not complete if every entry failed."""
    return "failed" if status == "complete" and scores["errors"] == scores["total"] else status


def to_dict(log: RunLog) -> dict[str, Any]:
    """Not yet sealed. Keys that a later release gave the log or its entries are carried over."""
    data: dict[str, Any] = unstructure(log)
    for key in _LAST_KEYS:
        data[key] = data.pop(key)
    if log.imported:
        del data["corpus"]["source_hash"]  # it holds only a part of its corpus
    else:
        del data["imported"]
    if log.stored:
        entries = zip(log.stored["entries"], data["entries"], strict=True)
        data = {**log.stored, **data, "entries": [old | new for old, new in entries]}
        data.pop("log_path", None)
    return data
