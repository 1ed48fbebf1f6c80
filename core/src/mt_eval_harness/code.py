"""Telling one version of some Python code from another, with no version number."""

from pathlib import Path

from mt_eval_harness._plugins.code import content_hash, with_imports

__all__ = ["content_hash", "imported_files"]


def imported_files(script: Path, folder: Path | None = None) -> list[Path]:
    """The local modules that a file imports, directly or not. Installed libraries are left out.

    They are looked for in `folder` first, which by default is the file's own.
    """
    found = with_imports([script], [folder or script.parent])
    return sorted(set(found.files) - {script.resolve()})
