"""From a file's JSON or TOML to attrs classes, by cattrs, with errors that name the key."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

import attrs
import cattrs
from cattrs.cols import list_structure_factory
from cattrs.gen import make_dict_structure_fn
from cattrs.strategies import configure_union_passthrough

from mt_eval_harness.errors import InputError, choices

T = TypeVar("T")
Hook = Callable[[Any, Any], Any]


def structure(data: Any, cls: type[T], where: str | Path, advice: str, strict: bool) -> T:
    try:
        return _converter(strict).structure(data, cls)
    except Exception as error:
        problem, _, place = cattrs.transform_error(error, "", _explain)[0].rpartition(" @")
        if strict:  # people who write a file count from 1
            place = re.sub(r"\[(\d+)\]\.?", lambda at: f", number {int(at[1]) + 1}, ", place)
        place = place.strip(" .")
        raise InputError(f"{where}: {place or 'the file'} {problem} {advice}") from None


class _Misfit(ValueError):
    """Its message goes on from the name of the key."""


def _explain(error: BaseException, kind: Any) -> str:
    if isinstance(error, cattrs.ForbiddenExtraKeysError):
        key = min(error.extra_fields)
        return f"has an unknown key '{key}'. {choices(key, attrs.fields_dict(error.cl))}"
    if isinstance(error, KeyError):
        return "is missing."
    return str(error) if isinstance(error, _Misfit) else "is of the wrong type."


def _only(kinds: tuple[type, ...], name: str, then: Hook | None = None) -> Hook:
    """By itself cattrs would make 1 a text, "no" true, and a text a list of its letters."""

    def hook(value: Any, kind: Any) -> Any:
        if type(value) not in kinds or (type(value) is float and not math.isfinite(value)):
            raise _Misfit(f"must be {name}.")
        if type(value) is str and not value.isascii():
            value.encode()  # half of a surrogate pair could not be written again
        return then(value, kind) if then else value

    return hook


def _is(*origins: Any) -> Callable[[Any], bool]:
    return lambda kind: get_origin(kind) in origins


def _list_name(kind: Any, strict: bool) -> str:
    (item,) = get_args(kind)
    if strict and attrs.has(item):
        return "a list of tables, each headed with double brackets"
    return 'a list of texts, such as ["a", "b"]' if item is str else "a list"


def _choice(value: Any, kind: Any) -> Any:
    if value not in get_args(kind):
        raise _Misfit(f"cannot be {value!r:.60}. {choices(str(value), get_args(kind))}")
    return value


@cache
def _converter(strict: bool) -> cattrs.Converter:
    converter = cattrs.Converter()
    configure_union_passthrough(str | bool | int | float | None, converter)
    converter.register_structure_hook(str, _only((str,), "text"))
    converter.register_structure_hook(float, _only((int, float), "a number"))
    converter.register_structure_hook(int, _only((int,), "a whole number"))
    converter.register_structure_hook(bool, _only((bool,), "true or false"))
    converter.register_structure_hook_func(_is(Literal), _choice)
    converter.register_structure_hook_factory(
        _is(list, Sequence),
        lambda kind: _only(
            (list, tuple), _list_name(kind, strict), list_structure_factory(kind, converter)
        ),
    )
    converter.register_structure_hook_factory(
        _is(dict, Mapping),
        lambda kind: _only(
            (dict,),
            "a table",
            None if kind == dict[Any, Any] else converter.gen_structure_mapping(kind),
        ),
    )
    converter.register_structure_hook_factory(
        attrs.has,
        lambda cls: _only(
            (dict,),
            "a table",
            make_dict_structure_fn(cls, converter, _cattrs_forbid_extra_keys=strict),
        ),
    )
    return converter
