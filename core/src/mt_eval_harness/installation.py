"""What is installed, and advice that fits the way in which it was."""

import os
import shlex
import subprocess
import sys
from importlib.util import find_spec
from typing import Any

import importlib_metadata

from mt_eval_harness._plugins.registry import Registry, kept_registry

__all__ = ["described", "install_command", "offered"]


def offered(kind: str) -> dict[str, Any]:
    """What the plugins offer through the hook for that kind, such as "stages", by name."""
    return {component.name: component.factory for component in kept_registry().all(kind)}


def described(kind: str) -> list[tuple[dict[str, Any], Any]]:
    """The same as they are now, each after what `mt-eval list` says of it."""
    return [(component.about(), component.factory) for component in Registry([kind]).all(kind)]


def install_command(package: str, wanted: str) -> str:
    """The shell command that installs a plugin's extra, or one library that the plugin needs.

    `package` is the plugin's import name. The command names the libraries themselves and this very
    Python, so it works from any folder, with no checkout, and asks no index for the plugin.
    """
    if find_spec("pip"):
        words = [sys.executable, "-m", "pip", "install"]
    else:  # uv makes its environments without pip
        words = ["uv", "pip", "install", "--python", sys.executable]
    words += _requirements(package, wanted) or [wanted]
    if os.name == "nt":
        # cmd takes the < and > of a version's bounds for redirections unless they are in quotes.
        return " ".join(f'"{w}"' if {*"<>"} & {*w} else subprocess.list2cmdline([w]) for w in words)
    return shlex.join(words)


def _requirements(package: str, wanted: str) -> list[str]:
    from packaging.requirements import Requirement

    found = []
    for point in importlib_metadata.entry_points(group="mt_eval"):
        if point.module.partition(".")[0] != package or point.dist is None:
            continue
        for need in map(Requirement, point.dist.requires or ()):
            in_extra = (
                need.marker is not None
                and need.marker.evaluate({"extra": wanted})
                and not need.marker.evaluate({"extra": ""})
            )
            if in_extra or need.name == wanted:
                need.marker = None
                found.append(str(need))
    return list(dict.fromkeys(found))
