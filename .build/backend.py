"""Build backend of the root project.

An editable install depends on editable builds of core and of each plugin, so they stay
separate distributions. A wheel has no checkout to point at, so it carries them instead.
"""

import os
import shutil
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import chdir
from pathlib import Path
from typing import Any

from hatchling import build as hatch
from hatchling.build import build_sdist, build_wheel  # noqa: F401
from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface

# pip skips a local wheel whose version is installed but always reinstalls a directory,
# so each editable wheel sits in a tiny project that hands it over.
SHIM = {
    "pyproject.toml": (
        '[build-system]\nrequires = []\nbuild-backend = "shim"\nbackend-path = ["."]\n'
    ),
    "shim.py": (
        "import glob, shutil\n"
        "def build_wheel(wheel_directory, *args, **kwargs):\n"
        "    (wheel,) = glob.glob('*.whl')\n"
        "    shutil.copy(wheel, wheel_directory)\n"
        "    return wheel\n"
    ),
}


def members(root: str | Path) -> Iterator[tuple[Path, dict[str, Any]]]:
    """The folder and `[project]` table of core, then of each plugin."""
    root = Path(root)
    for path in [root / "core/pyproject.toml", *sorted(root.glob("plugins/*/pyproject.toml"))]:
        yield path.parent, tomllib.loads(path.read_text("utf-8"))["project"]


def third_party(needs: Iterable[str]) -> list[str]:
    return sorted({need for need in needs if not need.startswith("mt-eval-")})


def build_editable(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    root, references = Path.cwd(), []
    for folder, project in members(root):
        out = root / "build/editable" / project["name"]
        shutil.rmtree(out, ignore_errors=True)
        with chdir(folder):
            hatch.build_editable(str(out))
        for name, text in SHIM.items():
            (out / name).write_text(text)
        references.append(f"{project['name']} @ {out.as_uri()}")
    os.environ["MT_EVAL_MEMBERS"] = "\n".join(references)
    return hatch.build_editable(wheel_directory)


class Metadata(MetadataHookInterface):
    def update(self, metadata: dict[str, Any]) -> None:
        projects = [project for _, project in members(self.root)]
        extras: dict[str, list[str]] = {}
        for project in projects:
            for extra, needs in project.get("optional-dependencies", {}).items():
                extras[extra] = third_party([*extras.get(extra, []), *needs])
        metadata["optional-dependencies"] = extras
        if references := os.environ.get("MT_EVAL_MEMBERS"):
            metadata["dependencies"] = references.splitlines()
            return
        metadata["dependencies"] = third_party(n for p in projects for n in p["dependencies"])
        metadata["scripts"] = projects[0]["scripts"]
        points = [project.get("entry-points", {}).get("mt_eval", {}) for project in projects]
        metadata["entry-points"] = {"mt_eval": {k: v for p in points for k, v in p.items()}}


class Files(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "standard":
            for folder, _ in members(self.root):
                for package in (folder / "src").iterdir():
                    build_data["force_include"][str(package)] = package.name
