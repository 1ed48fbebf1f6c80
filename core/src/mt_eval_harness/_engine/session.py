"""What all the runs of one command have in common."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import attrs

from mt_eval_harness._base.json_values import to_json_value
from mt_eval_harness._engine.secrets import Secrets
from mt_eval_harness._plugins.registry import Registry
from mt_eval_harness.files import expanded, relative

T = TypeVar("T")


@attrs.frozen
class Session:
    registry: Registry = attrs.Factory(Registry)
    shared: dict[str, Any] = attrs.Factory(dict)
    """The components' own, as `Context.shared`."""
    secrets: Secrets = attrs.Factory(Secrets)
    folder: Path = attrs.Factory(Path.cwd)
    """Where the command began. A component may change the working folder."""
    _made: dict[object, Any] = attrs.field(factory=dict, init=False)

    def once(self, key: object, make: Callable[[], T]) -> T:
        made: dict[object, T] = self._made
        if key not in made:
            made[key] = make()
        return made[key]

    def path(self, given: str | Path) -> Path:
        """Where a path that the user gave leads."""
        path = expanded(given)
        with contextlib.suppress(OSError):
            if Path.cwd() == self.folder:
                return path
        return self.folder / path

    def relative(self, given: str | Path) -> str:
        """The path as a log records it."""
        return relative(self.folder / expanded(given), self.folder)

    def storable(self, value: Any) -> Any:
        """The value as a log may hold it: JSON, with no key and no absolute path."""
        return self.secrets.scrub(to_json_value(value, self.relative))
