"""The run logs and reports of the other `mt-eval` (mt-eval-harness)."""

from mt_eval_harness.hooks import hookimpl
from mt_eval_harness.protocols import Importer


@hookimpl
def mt_eval_importers() -> dict[str, Importer]:
    from mt_eval_harness_import.importer import HarnessImporter

    return {"harness-import": HarnessImporter()}
