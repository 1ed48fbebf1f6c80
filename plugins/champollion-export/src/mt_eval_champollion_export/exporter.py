"""The exporter."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mt_eval_champollion_export.options import Settings
from mt_eval_harness.context import Context


class Champollion:
    """A plugin folder for the champollion CLI. Of several runs, the winner is exported."""

    default = True
    keeps_terms = True
    Options = Settings

    def __init__(self, options: Settings, context: Context) -> None:
        self._options, self._context = options, context

    def export(self, logs: Sequence[Mapping[str, Any]], destination: Path) -> list[Path]:
        from mt_eval_champollion_export import external, folder, manifests, readme
        from mt_eval_champollion_export.plan import make_plan
        from mt_eval_harness.logs import typed

        plan = make_plan(list(map(typed, logs)), self._options, self._warn, self._tell)
        files: dict[str, object] = {
            "method.json": manifests.manifest(plan),
            "README.md": readme.readme(plan),
        }
        if plan.coaching:
            files |= {f"coaching/{code}.json": plan.coaching.document for code in plan.locales}
        if plan.options.type == "external":
            files |= external.files(plan)
        paths = folder.write(destination / plan.name, files, self._options.force)
        if plan.options.type == "external":
            external.remember(plan, self._warn)
        for note in plan.notes:
            self._warn(note)
        return paths

    def _warn(self, message: str) -> None:
        self._context.warn("export", message)

    def _tell(self, message: str) -> None:
        self._context.warn("notice", message)
