"""The method `llm-openrouter`, and `mt-eval list models`."""

from typing import Any

from mt_eval_harness.hooks import hookimpl
from mt_eval_llm_openrouter.command import list_models


@hookimpl
def mt_eval_methods() -> dict[str, Any]:
    from mt_eval_llm_openrouter.method import LlmOpenRouter

    return {"llm-openrouter": LlmOpenRouter}


@hookimpl
def mt_eval_commands() -> dict[str, Any]:
    return {"list models": list_models}
