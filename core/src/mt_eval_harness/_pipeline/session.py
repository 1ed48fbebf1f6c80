"""What all the runs of one command have in common, and how each collects its warnings."""

import contextlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import attrs

from mt_eval_harness._convert.json_values import to_json_value
from mt_eval_harness._log.model import RunWarning
from mt_eval_harness._pipeline.secrets import Secrets
from mt_eval_harness._plugins.registry import Registry
from mt_eval_harness.files import expanded, relative
from mt_eval_harness.language import Language, iso_language, language_code, script_subtag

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


class Warnings:
    """Each once, in the order that they came, and with no key in it."""

    def __init__(self, secrets: Secrets, whole: "Warnings | None" = None) -> None:
        self._secrets = secrets
        self._whole = whole
        self.items: list[RunWarning] = []

    def add(self, code: str, message: str) -> None:
        warning = RunWarning(code, self._secrets.scrub(to_json_value(message)))
        if warning not in (self._whole or self).items:
            self.items.append(warning)
            if self._whole:
                self._whole.items.append(warning)

    def part(self) -> "Warnings":
        """One that adds to these, and has as its own `items` only what was new."""
        return Warnings(self._secrets, self)


def find_language(session: Session, locale: str | None, script: str | None) -> Language | None:
    """In the script that the locale names, or else in `script`, which is the corpus's."""
    if not locale:
        return None
    code = language_code(locale)
    language = _profile(session, code) or iso_language(code) or Language(code=code, name=locale)
    return attrs.evolve(language, script=script_subtag(locale) or script or language.script)


def _profile(session: Session, code: str) -> Language | None:
    for name in session.registry.names("languages"):
        if language_code(name) == code:
            offer = session.registry.get("languages", name).factory
            profile: Language = (
                session.once(("language", name), offer) if callable(offer) else offer
            )
            return profile
    return None
