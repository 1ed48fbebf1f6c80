"""From a suite file to its cells: one run for each corpus, system and point of a sweep."""

import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

import attrs

from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError, choices
from mt_eval_harness.files import hash_value, read_toml
from mt_eval_harness.runner import ConfigReader, Settings

Table = dict[str, Any]

MOST_CELLS = 10_000
CAP = "max_cost"
"""The option behind --max-cost, in each method that takes it."""
_LONGEST_VALUE = 60  # characters in a label


@attrs.frozen
class Cell:
    corpus: str
    system: str
    config: RunConfig
    is_under_cap: bool = False
    """Whether the suite as a whole has a spending cap."""

    @property
    def name(self) -> str:
        return f"{self.system} on {self.corpus}" if self.corpus else self.system

    @property
    def capped(self) -> list[str]:
        """The components that have a spending cap."""
        return [name for name, given in self.config.options.items() if given.get(CAP) is not None]


@attrs.frozen
class _System:
    name: str
    settings: Table
    sweep: dict[str, list[Any]]
    common_keys: Collection[str]
    """Those of the sweep that are from the top of the file."""
    corpora: Sequence[str]

    @property
    def size(self) -> int:
        return len(self.corpora) * math.prod(map(len, self.sweep.values()))


def read_suite(file: Path, output_dir: Path | None, max_cost: float | None) -> list[Cell]:
    """Corpus by corpus. The two flags win over the file."""
    reader, top = ConfigReader(file), read_toml(file)
    parts = {key: top.pop(key, None) for key in ("corpora", "systems", "sweep")}
    reader.read(top, str(file), parts)  # so that a misspelt [systems] is named as such
    corpora, systems = (_tables(parts[key], key, file) for key in ("corpora", "systems"))
    sweep = _sweep(parts["sweep"] or {}, f"{file}: sweep")
    found = [_system(name, table, sweep, corpora, file) for name, table in systems.items()]
    if (size := sum(system.size for system in found)) > MOST_CELLS:
        raise InputError(
            f"{file} has {size:,} cells, and the limit is {MOST_CELLS:,}. Sweep fewer values, or "
            "split it into several files."
        )
    cells = [
        cell
        for corpus, table in corpora.items()
        for cell in _on_corpus(reader, file, top, corpus, table, found, max_cost)
    ]
    _check_whole(reader, file, cells)
    has_cap = max_cost is not None or any(key.replace("-", "_") == CAP for key in top)
    return [attrs.evolve(_with_flags(c, output_dir, max_cost), is_under_cap=has_cap) for c in cells]


def _tables(given: Any, key: str, file: Path) -> dict[str, Table]:
    if isinstance(given, list) and all(isinstance(name, str) for name in given):
        given = {name: {} for name in given}
    if not (given and isinstance(given, dict)):
        raise InputError(f"{file} names no {key}. Give each a table, [{key}.NAME].")
    for name, table in given.items():
        if not (isinstance(table, dict) and name.strip()):
            raise InputError(
                f"{file}: {key}.{name} must be a table of settings, with a name: [{key}.NAME]."
            )
    return given


def _system(
    name: str, table: Table, sweep: dict[str, list[Any]], corpora: Mapping[str, Table], file: Path
) -> _System:
    where, settings = f"{file}, [systems.{name}]", dict(table)
    own = _sweep(settings.pop("sweep", {}), f"{where}: sweep")
    chosen = settings.pop("corpora", list(corpora))
    if not (chosen and isinstance(chosen, list)):
        raise InputError(f"{where}: corpora must be a list of the names of corpora in this file.")
    for corpus in map(str, chosen):
        if corpus not in corpora:
            advice = choices(corpus, corpora)
            raise InputError(f"{where}: corpora: this file has no corpus '{corpus}'. {advice}")
    common = {key: values for key, values in sweep.items() if key not in settings}
    return _System(
        name, settings, common | own, common.keys() - own, [*dict.fromkeys(map(str, chosen))]
    )


def _sweep(given: Any, where: str, prefix: str = "") -> dict[str, list[Any]]:
    """TOML reads few-shot.k without quotation marks as a table in a table."""
    if not isinstance(given, dict):
        raise InputError(f'{where} must be a table, such as {{ "few-shot.k" = [5, 50] }}.')
    found: dict[str, list[Any]] = {}
    for key, values in given.items():
        if isinstance(values, dict):
            found |= _sweep(values, where, "" if key == "options" else f"{prefix}{key}.")
        elif values and isinstance(values, list):
            found[prefix + key] = values
        else:
            raise InputError(f"{where}: {prefix}{key} must be a list of values, such as [5, 50].")
    return found


def _on_corpus(
    reader: ConfigReader,
    file: Path,
    top: Table,
    corpus: str,
    table: Table,
    systems: Sequence[_System],
    max_cost: float | None,
) -> Iterator[Cell]:
    def layer(given: Table, where: str, own_label: str = "", *other_keys: str) -> Settings:
        settings = reader.read(_for(corpus, given), where, other_keys)
        for key, place in (("condition", "systems"), ("corpus_name", "corpora")):
            if key in settings and key != own_label:
                raise InputError(f"{where}: {key} is a label, and belongs under [{place}.NAME].")
        if given is not top and CAP in settings:
            raise InputError(f"{where}: max-cost covers all the cells. Put it at the file's top.")
        return settings

    common = [
        reader.read({} if max_cost is None else {CAP: max_cost}, "--max-cost"),
        layer(top, str(file)),
        layer(table, f"{file}, [corpora.{corpus}]", "corpus_name"),
    ]
    if not any("corpus_path" in own or "source_file" in own for own in common):
        common.insert(0, reader.read({"corpus": corpus}, str(file)))
    for system in (system for system in systems if corpus in system.corpora):
        where = f"{file}, [systems.{system.name}]"
        settings = layer(system.settings, where, "condition", "sweep", "corpora")
        # Where the pipeline itself is swept, an option need not fit each of its points.
        is_loose = system.sweep.keys() & {"with", "method"}
        sweep = dict(system.sweep)
        for key in () if is_loose else system.common_keys:
            tries = [Settings(), *(layer({key: value}, f"{file}: sweep") for value in sweep[key])]
            plain, *swept = (reader.configs([*common, settings, own], []) for own in tries)
            if all(configs == plain for configs in swept):  # it is for another component
                del sweep[key]
        for values in product(*sweep.values()):
            point = dict(zip(sweep, values, strict=True))
            own = [settings, layer(point, f"{where}: sweep")]
            try:
                config, *others = reader.configs(
                    *([common + own, []] if is_loose else [common, own])
                )
            except InputError as error:
                raise InputError(f"{where}: {error}") from None
            if others:
                raise InputError(
                    f"{where} has several models or files of outputs. Give one, or list them in "
                    'a sweep, as in sweep = { model = ["a", "b"] }.'
                )
            label = _label(config.condition or system.name, point)
            name = config.corpus_name or corpus
            yield Cell(name, label, attrs.evolve(config, condition=label, corpus_name=name))


def _for(corpus: str, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _for(corpus, item) for key, item in value.items()}
    if isinstance(value, list):
        return [_for(corpus, item) for item in value]
    return value.replace("{corpus}", corpus) if isinstance(value, str) else value


def _label(name: str, point: Table) -> str:
    """Such as "llm k=5"."""
    ends = [key.rpartition(".")[2] for key in point]
    keys = [end if ends.count(end) == 1 else key for key, end in zip(point, ends, strict=True)]
    return " ".join([name, *map("{}={}".format, keys, map(_value, point.values()))])


def _value(value: Any) -> str:
    if isinstance(value, list):
        return "+".join(map(_value, value)) or "none"
    text = str(value).lower() if isinstance(value, bool) else str(value)
    return text if len(text) <= _LONGEST_VALUE and text.isprintable() else hash_value(text)[:6]


def _check_whole(reader: ConfigReader, file: Path, cells: Sequence[Cell]) -> None:
    for name, advice in reader.unused.items():
        if name != CAP:
            advice = advice or "Drop them, or add it to a system."
            raise InputError(f"{file} has settings for '{name}', which no system uses. {advice}")
    ((name, times),) = Counter(cell.name for cell in cells).most_common(1)
    if times > 1:
        raise InputError(
            f"{file} has {name} {times} times. Drop the name or the value that repeats."
        )


def _with_flags(cell: Cell, output_dir: Path | None, max_cost: float | None) -> Cell:
    options = dict(cell.config.options)
    if max_cost is not None:
        options |= {name: {**options[name], CAP: max_cost} for name in cell.capped}
    folder = output_dir or cell.config.output_dir
    return attrs.evolve(cell, config=attrs.evolve(cell.config, options=options, output_dir=folder))
