"""Configs from the tables of a TOML file, for a command that makes many runs."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from mt_eval_harness._base.messages import choices
from mt_eval_harness._jobs.settings import Reader, Settings, configs_of, merged
from mt_eval_harness._plugins.registry import Registry
from mt_eval_harness.config import RunConfig


class ConfigReader:
    """For one file, with the keys that `run --config` takes. Paths start from the file."""

    def __init__(self, file: Path) -> None:
        self._reader = Reader(Registry(), file.parent)
        self._offered: set[str] = set()
        self._used: set[str] = set()

    def read(
        self, table: Mapping[str, Any], where: str, other_keys: Iterable[str] = ()
    ) -> dict[str, Any]:
        """A layer for `configs`. An error starts with `where`, and may suggest an other key."""
        return self._reader.read(table, where, other_keys)

    def configs(
        self, common: Sequence[dict[str, Any]], own: Sequence[dict[str, Any]]
    ) -> list[RunConfig]:
        """One for each model and file of outputs. Later layers win, and `own` follow `common`.

        The options in `common` for components that the run does not have are passed over.
        """
        in_use = self._reader.in_use(reduce(merged, [*common, *own]))
        names = {part.name for part in in_use}
        settings: Settings = {}
        for position, given in enumerate([*common, *own]):
            layer = self._reader.resolved(given, in_use)
            if position < len(common):
                self._offered |= {*given.get("flags", ()), *layer["options"]}
                self._used |= given.get("flags", {}).keys() - layer.pop("flags").keys() | names
                layer["options"] = {k: v for k, v in layer["options"].items() if k in names}
            if "train" in layer and "train" in settings:  # they were the earlier sources' own
                settings.pop("train_reference_file", None)
            settings = merged(settings, layer)
        return configs_of(settings)

    @property
    def unused(self) -> dict[str, str]:
        """The components and flags in `common` layers that no config has taken, with advice."""
        known = self._used | self._reader.installed_names
        return {
            name: "" if name in known else choices(name, known)
            for name in sorted(self._offered - self._used)
        }
