"""For plugins that add commands."""

from mt_eval_harness._translate.cli.pipeline_command import pipeline_command

__all__ = ["pipeline_command"]
