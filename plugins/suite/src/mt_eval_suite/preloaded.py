"""Imported once by the process from which each cell's is forked."""

from pathlib import Path

from mt_eval_harness.runner import ConfigReader
from mt_eval_suite import cluster, running  # noqa: F401

ConfigReader(Path())  # loads the plugins
