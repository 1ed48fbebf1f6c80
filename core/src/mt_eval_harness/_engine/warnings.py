"""Collecting a run's warnings."""

from mt_eval_harness._base.json_values import to_json_value
from mt_eval_harness._engine.secrets import Secrets
from mt_eval_harness._log.model import RunWarning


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
