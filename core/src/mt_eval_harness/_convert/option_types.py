"""Options and settings: what their types say, and converting command-line text into them."""

import enum
import json
import math
import types
import typing
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from os.path import expanduser
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_args, get_origin

import attrs

from mt_eval_harness import limits
from mt_eval_harness.errors import InputError, choices

if TYPE_CHECKING:
    import cattrs

_TRUTH = {"true": True, "yes": True, "on": True, "1": True}
_TRUTH |= {"false": False, "no": False, "off": False, "0": False}
_NAMES = {bool: "true|false", int: "integer", float: "number", str: "text", Path: "file"}


def fields(cls: Any) -> Sequence["attrs.Attribute[Any]"]:
    """The settable fields of an attrs class, with their types resolved. None has no fields."""
    if cls is None:
        return ()
    if not attrs.has(cls):
        raise InputError(f"{cls.__qualname__} must be an attrs class: put @attrs.frozen on it.")
    return [field for field in attrs.fields(attrs.resolve_types(cls)) if field.init]


def type_name(kind: Any) -> str:
    if _is_union(kind):
        return " or ".join(type_name(part) for part in get_args(kind) if part is not type(None))
    if _is_literal(kind):
        return "|".join(map(str, get_args(kind)))
    if isinstance(kind, enum.EnumType):
        return "|".join(str(member.value) for member in kind.__members__.values())  # type: ignore[var-annotated]
    if _is_list(kind):
        return f"list of {type_name(_item_type(kind))}"
    return "table" if _is_table(kind) else _NAMES.get(kind, "any value")


def default(field: "attrs.Attribute[Any]") -> Any:
    """`attrs.NOTHING` if it has none, or one that depends on other fields."""
    given: Any = field.default
    if hasattr(given, "factory"):
        return attrs.NOTHING if given.takes_self else given.factory()
    return given


def convert(value: Any, kind: Any, what: str) -> Any:
    """The value as that type, or an InputError about `what`."""
    try:
        converted = _converter().structure(value, kind or Any)
    except Exception:
        wanted = type_name(kind)
        raise InputError(f"{what} cannot be {value!r:.200}: expected {wanted}.") from None
    limits.check_nesting(what, converted, limits.OPTION_NESTING)
    return converted


def holds_files(kind: Any) -> bool:
    return kind is Path or any(map(holds_files, get_args(kind)))


def with_files(value: Any, kind: Any, change: Callable[[str], str]) -> Any:
    """A loose value, with `change` applied to each text in it that its type takes for a file."""
    parts = get_args(kind) if _is_union(kind) else (kind,)
    if _is_choice(value, parts):
        return value
    if isinstance(value, str) and Path in parts:
        return value and change(value)
    for part in parts:
        if isinstance(value, list | tuple) and _is_list(part):
            return [with_files(item, _item_type(part), change) for item in value]
        if isinstance(value, str) and _is_list(part) and not value.startswith("["):
            return with_files(value, _item_type(part), change)
        if isinstance(value, Mapping) and _is_table(part):
            return {k: with_files(v, _item_type(part, 1), change) for k, v in value.items()}
        if isinstance(value, Mapping) and isinstance(part, type) and attrs.has(part):
            kinds = {field.alias: field.type for field in fields(part)}
            return {k: with_files(v, kinds.get(k), change) for k, v in value.items()}
    return value


def leaves(value: Any, name: str) -> dict[str, Any]:
    """The single values inside lists and tables, under names such as `NAME.0` and `NAME.key`."""
    if attrs.has(type(value)):
        value = attrs.asdict(value, recurse=False)
    elif isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple):
        value = dict(enumerate(value))
    if not isinstance(value, Mapping):
        return {name: value}
    found: dict[str, Any] = {}
    for key, item in value.items():
        found |= leaves(item, f"{name}.{key}")
    return found


def structure(cls: Any, values: Mapping[str, Any], owner: str) -> Any:
    """An instance of `cls` from loose values. Unknown keys and bad values are refused."""
    known = {field.alias or field.name: field for field in fields(cls)}
    if unknown := sorted(values.keys() - known.keys()):
        advice = choices(unknown[0], known) if known else "It has no options."
        raise InputError(f"{owner} has no option '{unknown[0]}'. {advice}")
    for key, field in known.items():
        if field.default is attrs.NOTHING and key not in values:
            how = field.metadata.get("flag") or f"--set {owner}.{key}=VALUE"
            raise InputError(f"{owner} needs the option '{key}': give {how}.")
    typed = {k: convert(v, known[k].type, f"{owner}.{k}") for k, v in values.items()}
    try:
        return None if cls is None else cls(**typed)
    except (ValueError, TypeError) as error:
        raise InputError(f"Bad option for {owner}: {error.args[0]}.") from None


def _is_union(kind: Any) -> bool:
    return get_origin(kind) in (typing.Union, types.UnionType)


def _is_literal(kind: Any) -> bool:
    return get_origin(kind) is Literal


def _is_choice(value: Any, kinds: Sequence[Any]) -> bool:
    return isinstance(value, str) and any(_is_literal(k) and value in get_args(k) for k in kinds)


def _is_list(kind: Any) -> bool:
    return (get_origin(kind) or kind) in (list, tuple, set, frozenset, Sequence)


def _is_table(kind: Any) -> bool:
    return (get_origin(kind) or kind) in (dict, Mapping)


def _item_type(kind: Any, position: int = 0) -> Any:
    return get_args(kind)[position] if get_args(kind) else Any


def _only(value: Any, *kinds: type) -> Any:
    if isinstance(value, bool) or not isinstance(value, kinds):
        raise TypeError
    return value


def _number(value: Any, _: Any) -> float:
    if not math.isfinite(number := float(_only(value, str, int, float))):
        raise ValueError
    return number


def _union(value: Any, kind: Any) -> Any:
    parts = get_args(kind)
    if type(None) in parts and (value is None or value == ""):
        return None
    if _is_choice(value, parts) or (type(value) in parts and isinstance(value, str | int)):
        return value
    for part in parts:
        try:
            return _converter().structure(value, part)
        except Exception:
            continue
    raise ValueError


def _list(value: Any, kind: Any) -> Any:
    # Text is one item unless it is a JSON list: prompts and paths contain commas.
    if isinstance(value, str):
        value = json.loads(value) if value.startswith("[") else [value]
    items = _only(value, list, tuple, set, frozenset, range)
    container = get_origin(kind) or kind
    converted = [_converter().structure(item, _item_type(kind)) for item in items]
    return (tuple if container is Sequence else container)(converted)


def _table(value: Any, kind: Any) -> dict[str, Any]:
    table = _only(json.loads(value) if isinstance(value, str) else value, Mapping)
    return {k: _converter().structure(v, _item_type(kind, 1)) for k, v in table.items()}


@cache
def _converter() -> "cattrs.BaseConverter":
    import cattrs

    # By default cattrs makes "false" true, "crk" a list of letters and 2.9 a 2.
    converter = cattrs.BaseConverter(detailed_validation=False)
    hooks: dict[Any, Callable[[Any, Any], Any]] = {
        bool: lambda value, _: _TRUTH[str(value).lower()],
        int: lambda value, _: int(_only(value, str, int)),
        float: _number,
        str: lambda value, _: str(_only(value, str, Path)),
        Path: lambda value, _: Path(expanduser(_only(value or None, str, Path))),  # noqa: PTH111
    }
    for kind, hook in hooks.items():
        converter.register_structure_hook(kind, hook)
    converter.register_structure_hook_func(_is_union, _union)
    converter.register_structure_hook_func(_is_list, _list)
    converter.register_structure_hook_func(_is_table, _table)
    converter.register_structure_hook_func(
        _is_literal,
        lambda value, kind: {str(choice): choice for choice in get_args(kind)}[str(value)],
    )
    return converter
