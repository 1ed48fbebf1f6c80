"""Between the typed log and the dict that files and public functions hold."""

from collections.abc import Mapping
from typing import Any, TypeVar

import attrs
import cattrs
from cattrs.gen import make_dict_unstructure_fn, override

from mt_eval_harness._convert.json_values import to_json_value, valid_text
from mt_eval_harness._log.model import Head, Json, RunLog, Scored, Scores, Usage
from mt_eval_harness._log.store import is_intact
from mt_eval_harness._log.upgrade import upgraded
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import structure

_LAST_KEYS = ("fingerprint", *attrs.fields_dict(Scored), "warnings", "totals", "entries")
H = TypeVar("H", bound=Head)
_OMIT = override(omit=True)
_AS_WRITTEN = "Use the log as it was written."

_converter = cattrs.Converter()
_converter.register_unstructure_hook(str, valid_text)
_converter.register_unstructure_hook_func(lambda kind: kind == Json, lambda value: value)
_converter.register_unstructure_hook(Usage, Usage.reported)
_converter.register_unstructure_hook_func(lambda kind: kind == int | str, to_json_value)
_converter.register_unstructure_hook(
    RunLog, make_dict_unstructure_fn(RunLog, _converter, log_path=_OMIT, is_intact=_OMIT)
)


def unstructure(value: object) -> Any:
    return _converter.unstructure(value)


def typed(log: Mapping[str, Any] | RunLog, is_sealed: bool = False) -> RunLog:
    """`is_sealed` says that the dict's seal is already known to hold."""
    if isinstance(log, RunLog):
        return log
    found = _structured({**log, "is_intact": False}, RunLog)
    if not (found.entries and found.pipeline):
        raise InputError(
            f"{found.name} is damaged: it has no entries, or no pipeline. {_AS_WRITTEN}"
        )
    return attrs.evolve(found, is_intact=is_sealed or is_intact(log))


def head_of(log: Mapping[str, Any] | Head) -> Head:
    return log if isinstance(log, Head) else _structured(log, Head)


def _structured(log: Mapping[str, Any], kind: type[H]) -> H:
    found = structure(
        upgraded(log) | {"log_path": None},  # a file's name need not be Unicode
        kind,
        f"{log.get('log_path', 'The log')} is damaged",
        _AS_WRITTEN,
    )
    return attrs.evolve(
        found, log_path=log.get("log_path"), status=status_of(found.status, found.scores)
    )


def status_of(status: str, scores: Scores) -> str:
    """A run that reached its end is not complete if every entry failed."""
    return "failed" if status == "complete" and scores["errors"] == scores["total"] else status


def to_dict(log: RunLog, document: Mapping[str, Any] | None = None) -> dict[str, Any]:
    """Not yet sealed. Keys that a later release gave the `document` of the log are carried over."""
    data: dict[str, Any] = unstructure(log)
    for key in _LAST_KEYS:
        data[key] = data.pop(key)
    if log.imported:
        del data["corpus"]["source_hash"]  # it holds only a part of its corpus
    else:
        del data["imported"]
    if document:
        entries = zip(document["entries"], data["entries"], strict=True)
        data = {**document, **data, "entries": [old | new for old, new in entries]}
        data.pop("log_path", None)
    return data
