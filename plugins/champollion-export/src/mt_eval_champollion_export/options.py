"""The exporter's options."""

from typing import Literal

import attrs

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
