"""Methods that need no code: programs on this machine, and hosted translation services."""

from typing import Any

from mt_eval_harness.hooks import hookimpl


@hookimpl
def mt_eval_methods() -> dict[str, Any]:
    from mt_eval_engines.apertium import Apertium
    from mt_eval_engines.command import Command
    from mt_eval_engines.deepl import DeepL
    from mt_eval_engines.google import Google
    from mt_eval_engines.libretranslate import LibreTranslate
    from mt_eval_engines.microsoft import Microsoft

    engines = Command, Apertium, Google, Microsoft, DeepL, LibreTranslate
    return {engine.name: engine for engine in engines}


@hookimpl
def mt_eval_metrics() -> dict[str, Any]:
    from mt_eval_engines.metric import ProgramMetric

    return {"program": ProgramMetric}
