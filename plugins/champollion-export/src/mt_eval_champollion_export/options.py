"""The exporter's options."""

from typing import Literal

import attrs

from mt_eval_harness.options import option


@attrs.frozen
class Settings:
    name: str | None = option(None, "the plugin's name, such as crk-v1", flag="--name")
    type: Literal["llm", "llm-coached", "api", "external"] = option(
        "api",
        "the kind of plugin; api and external run the pipeline that was measured, "
        "while llm and llm-coached use champollion's own prompt",
        flag="--type",
    )
    locales: str | None = option(
        None,
        "the app's codes for the target language, with commas between them; by "
        "default the run's code",
        flag="--locales",
    )
    endpoint: str | None = option(
        None,
        "the URL that an api plugin posts to; by default that of `mt-eval serve`",
        flag="--endpoint",
    )
    manifest: Literal["legacy", "method/1"] = option(
        "legacy",
        "the manifest's form; older versions of champollion accept only legacy",
        flag="--manifest",
    )
    force: bool = option(False, "replace an earlier export of that name", flag="--force")
    method: str | None = option(
        None,
        "your method as FILE.py:CLASS, if its file has moved or it was run from Python",
        flag="--method",
    )
    trust: bool = option(
        False, "run the code that the log names, to try the pipeline", flag="--trust"
    )
    version: str = option("1.0.0", "the plugin's version")
    commercial_ready: bool = option(
        False, "declare that you have cleared every licence for commercial use"
    )
