"""The sharing terms that a file has: inside it, beside it, around it, or from its past."""

import glob
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

import attrs

from mt_eval_harness import limits
from mt_eval_harness._plugins.registry import kept_registry
from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError, choices
from mt_eval_harness.files import read_json, read_start, read_toml, suffix_of, unpacked, user_folder
from mt_eval_harness.sharing import stricter

SIDECAR = ".terms.json"

_DESCRIBING = (".json", ".jsonl", ".ndjson", ".toml")
_MARK = re.compile(rb"""(?i:sharing|transmission)["']?\s{,99}[:=]\s{,99}["']local-only""")


@attrs.frozen
class SharingTerms:
    sharing: Sharing | None = None
    license: str | None = None
    why: str | None = None
    """Where they come from, if nothing on the file says so."""
    is_withheld: bool = False
    """Whether they come only from entries that a speaker keeps from being shared."""


Rows = Iterable[Sequence[str]]


def terms_of(
    path: Path,
    inside: Mapping[str, Any] | None = None,
    rows: Rows | None = None,
    given: Sharing | None = None,
    encoding: str | None = None,
) -> SharingTerms:
    """Those that are stated; or local-only, if its text was ever marked so on this machine.

    `rows` are that text, if the caller has read it. `given` is the user's --sharing.
    """
    stated = stated_terms(path, inside)
    if known := marked_text(is_to_add="local-only" in (stated.sharing, given)):
        stated = known.terms_with_past(path, stated, rows, given, encoding)
    return stated


def sidecar_of(path: Path) -> Path:
    return path.with_name(path.name + SIDECAR)


def memory_file() -> Path:
    return user_folder() / "terms" / "local-only.sqlite"


def marked_text(is_to_add: bool = False) -> Any:
    """The helper that remembers local-only text, or None if there is nothing for it to do.

    Once anything is remembered, nothing is read without it.
    """
    if memory_file().exists() or (is_to_add and "marked-text" in kept_registry().names("helpers")):
        return kept_registry().helper("marked-text", f"Heeding the terms in {memory_file()}")
    return None


def stated_terms(path: Path, inside: Mapping[str, Any] | None = None) -> SharingTerms:
    """What a file says of itself, and what any `FILE.*.json` beside it says. The strictest wins.

    Whoever has parsed the file gives what it says as `inside`.
    """
    statements = [(path, _inside(path) if inside is None else inside)]
    real = Path(os.path.realpath(path))
    # Terms that were given to a file still hold once it is gzipped.
    places = dict.fromkeys([path, unpacked(path), *([real] if path.is_symlink() else [])])
    sidecars = [s for p in places for s in sorted(p.parent.glob(f"{glob.escape(p.name)}.*.json"))]
    # One that cannot be read stops the run: it may be the one that says "local-only".
    statements += [(sidecar, read_json(sidecar)) for sidecar in sidecars]
    sharings, license_ = [], None
    for file, statement in statements:
        if not isinstance(statement, Mapping):
            continue
        if (sharing := statement.get("sharing")) is not None:
            if sharing not in get_args(Sharing):
                advice = choices("", get_args(Sharing))
                raise InputError(f"{file}: sharing cannot be {sharing!r}. {advice}")
            sharings.append(sharing)
        license_ = license_ or statement.get("license") or statement.get("licence")
    folders = {*path.absolute().parents, *real.parents}
    around = [Path(f"{folder}{SIDECAR}") for folder in folders if folder.name]
    within = [f for f in path.rglob("*") if suffix_of(f) in _DESCRIBING] if path.is_dir() else []
    if any(map(has_local_mark, [path, *sidecars, *around, *within])):
        sharings.append("local-only")
    return SharingTerms(stricter(*sharings), str(license_) if license_ else None)


def has_local_mark(path: Path) -> bool:
    """Looked for in the bytes, so that no encoding, syntax error or place in the file loses it.

    The mark is ASCII, which UTF-16 only pads with zeros.
    """
    data = read_start(path, limits.FILE_BYTES).replace(b"\0", b"")
    return b"local-only" in data and bool(_MARK.search(data))


def _inside(path: Path) -> Any:
    try:
        if suffix_of(path) == ".json":
            return read_json(path)
        return read_toml(path) if suffix_of(path) == ".toml" else None
    except InputError:
        return None  # whoever reads the file for its content reports this
