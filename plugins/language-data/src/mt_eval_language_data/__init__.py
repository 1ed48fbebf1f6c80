"""Named corpora and language profiles."""

from typing import Any

from mt_eval_harness.hooks import hookimpl
from mt_eval_language_data import axolotl


@hookimpl
def mt_eval_corpora() -> dict[str, Any]:
    return axolotl.CORPORA
