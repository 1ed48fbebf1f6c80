"""The sharing terms that a file has: inside it, beside it, around it, or from its past."""

import glob
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, get_args

import attrs

from mt_eval_harness import limits
from mt_eval_harness._base.messages import choices
from mt_eval_harness._corpora import memory
from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import (
    hash_file,
    read_json,
    read_start,
    read_toml,
    suffix_of,
    unpacked,
)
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


def terms_of(
    path: Path,
    inside: Mapping[str, Any] | None = None,
    rows: memory.Rows = (),
    given: Sharing | None = None,
) -> SharingTerms:
    """Those that are stated; or local-only, if its text was ever marked so on this machine.

    `rows` are that text, and are read only if need be. `given` is the user's --sharing.
    """
    stated, real = stated_terms(path, inside), Path(os.path.realpath(path))
    if "local-only" in (stated.sharing, given):
        is_beside = _has_local_mark(path.with_name(path.name + SIDECAR))
        # A mark inside a file goes wherever the file does.
        if given == "local-only" or is_beside or not _has_local_mark(path):
            kind = memory.BESIDE if is_beside else memory.GIVEN
            memory.remember(real, kind, _hashes(path), rows, anew=given == "local-only")
        return stated
    if memory.is_empty() or not (found := still_marked(memory.recall(_hashes(path), rows), real)):
        return stated
    origin = min(found, key=lambda origin: origin.kind == memory.WITHHELD)
    why = f"it holds text of {origin.path}, which was marked so"
    if is_withheld := origin.kind == memory.WITHHELD:
        why = f"it holds an entry that a speaker in {origin.path} said should not be shared"
    return SharingTerms("local-only", stated.license, why, is_withheld)


def _hashes(path: Path) -> list[str]:
    """A pipe can be read only once, and an empty file is like any other."""
    return [hash_file(path)] if path.is_file() and path.stat().st_size else []


def still_marked(
    origins: Iterable[memory.Origin], holder: Path | None = None
) -> list[memory.Origin]:
    """Less those whose terms file has since been loosened by hand. `holder` has their text."""
    kept = []
    for origin in origins:
        path = Path(origin.path)
        is_loosened = (
            origin.kind == memory.BESIDE
            and path.with_name(path.name + SIDECAR).is_file()
            and stated_terms(path, {}).sharing in ("open", "no-training")
            and (path == holder or _hashes(path) == [origin.hash])
        )
        if is_loosened:
            memory.forget(origin)
        else:
            kept.append(origin)
    return kept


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
    if any(map(_has_local_mark, [path, *sidecars, *around, *within])):
        sharings.append("local-only")
    return SharingTerms(stricter(*sharings), str(license_) if license_ else None)


def _has_local_mark(path: Path) -> bool:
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
