"""The method `hf-model`."""

from typing import Any

from mt_eval_harness.hooks import hookimpl


@hookimpl
def mt_eval_methods() -> dict[str, Any]:
    from mt_eval_hf_model.method import HfModel

    return {"hf-model": HfModel}
