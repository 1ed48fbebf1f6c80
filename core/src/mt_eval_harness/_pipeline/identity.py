"""The files behind a method or a stage: its code, and what that code opens by itself."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from mt_eval_harness._pipeline.inputs import Inputs
from mt_eval_harness._pipeline.session import Session
from mt_eval_harness._plugins import loading
from mt_eval_harness._plugins.registry import Component
from mt_eval_harness.code import Reads, content_hash, is_installed

_OF_THE_SYSTEM = ("/proc/", "/sys/", "/dev/", "/etc/", "/usr/lib", "/usr/share/")
_NO_INPUT = re.compile(
    r"(^|/)\.[^./]|(^|[\W_])(api)?(key|token|secret|credential)s?(\.\w+)?$", re.I
)


class Identity:
    def __init__(self, component: Component, inputs: Inputs) -> None:
        self._name, self._inputs = component.name, inputs
        code = loading.code_of(component)
        self.reaches_further = code.reaches_further
        # The version of a class from no package is already the hash of its own file.
        self.code = code.hash(
            None if component.distribution else loading.file_of(component.factory)
        )
        self.reads = None if component.is_bundled else Reads(set(component.reads.read))
        self._own_code = () if component.is_bundled else code.files
        self._is_plugin = bool(component.distribution)
        self._seen: set[str] = set()
        self._hashes = {path: content_hash(path) for path in self._own_code}
        self._of_options: dict[Path, str] = {}

    def files(self) -> dict[str, str]:
        """Each one's hash, by its path. What the code also writes is output, and is left out."""
        self._take_in()
        return {
            self._inputs.session.relative(path): own[:16]
            for path, own in sorted(self._hashes.items())
            if not (self._is_written(path) or (self._is_plugin and path in self._own_code))
        }

    def add(self, files: Mapping[str, str]) -> None:
        """Those that an earlier run read for the outputs that this one takes over."""
        for name in files if self.reads else ():
            path = (self._inputs.session.folder / name).resolve()
            if path.exists():
                self._hashes.setdefault(path, content_hash(path))

    def changed(self) -> Path | None:
        """A file that is no longer as it was when the run first met it."""
        self._take_in()
        known = (self._hashes | self._of_options).items()
        others = (path for path, was in known if content_hash(path) != was)
        return next((path for path in others if not self._is_written(path)), None)

    def _is_written(self, path: Path) -> bool:
        written = self.reads.written if self.reads else ()
        return any(Path(name).resolve().is_relative_to(path) for name in written)

    def _take_in(self) -> None:
        session, config = self._inputs.session, self._inputs.config
        for file in set(self._option_files()) - self._of_options.keys():
            self._of_options[file] = content_hash(file)
        cache = (session.folder / session.path(config.cache_dir)).resolve()
        for name in self.reads.read - self._seen if self.reads else ():
            self._seen.add(name)
            if path := _input(name, session):
                is_covered = any(map(path.is_relative_to, [cache, *self._of_options]))
                if not is_covered and path not in self._hashes:
                    self._hashes[path] = content_hash(path)

    def _option_files(self) -> Iterator[Path]:
        for resource in self._inputs.ledger.resources:
            if resource.path and resource.role.startswith(f"{self._name}."):
                yield (self._inputs.session.folder / resource.path).resolve()


def _input(name: str, session: Session) -> Path | None:
    """None for what belongs to Python or the system, and for what is hidden or may hold a key."""
    if is_installed(name) or name.startswith(_OF_THE_SYSTEM):
        return None
    path = Path(name)
    if path.parent.name == "__pycache__":
        path = path.parent.with_name(f"{path.name.partition('.')[0]}.py")
    is_ours = any(part.startswith("mt_eval_") for part in path.parts) and path.suffix == ".py"
    if is_ours or _NO_INPUT.search(session.relative(path)) or not path.is_file():
        return None
    return path.resolve()


def are_unchanged(files: Mapping[str, str], folder: Path) -> bool:
    return all(content_hash(folder / name).startswith(own) for name, own in files.items())
