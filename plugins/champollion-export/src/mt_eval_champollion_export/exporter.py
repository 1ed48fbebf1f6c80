"""The exporter and its options."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import attrs

from mt_eval_harness.context import Context
from mt_eval_harness.options import option


@attrs.frozen
class Settings:
    name: str | None = option(None, "the plugin's name, such as crk-v1", flag="--name")
    type: Literal["llm", "llm-coached", "api", "external"] = option(
        "api", "only api and external run the measured pipeline itself", flag="--type"
    )
    locales: str | None = option(
        None, "the app's target codes, with commas; by default the run's", flag="--locales"
    )
    endpoint: str | None = option(
        None, "for api: the URL to post to; by default that of `mt-eval serve`", flag="--endpoint"
    )
    manifest: Literal["legacy", "method/1"] = option(
        "legacy", "only legacy installs on every version", flag="--manifest"
    )
    force: bool = option(False, "replace an earlier export of that name", flag="--force")
    method: str | None = option(
        None, "FILE.py:CLASS, if it has moved or was run as an object", flag="--method"
    )
    trust: bool = option(
        False, "run the code that the log names, to try the pipeline", flag="--trust"
    )
    version: str = option("1.0.0", "the plugin's version")
    commercial_ready: bool = option(False, "you have cleared every licence for commercial use")


class Champollion:
    """A plugin folder for the champollion CLI. Of several runs, the winner is exported."""

    default = True
    Options = Settings

    def __init__(self, options: Settings, context: Context) -> None:
        self._options, self._context = options, context

    def export(self, logs: Sequence[Mapping[str, Any]], destination: Path) -> list[Path]:
        from mt_eval_champollion_export import external, folder, manifests, readme
        from mt_eval_champollion_export.plan import make_plan

        plan = make_plan(logs, self._options, self._warn)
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
