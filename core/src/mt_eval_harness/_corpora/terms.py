"""The sharing terms that a file has: inside it, beside it, or on a folder around it."""

import glob
import json
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

import attrs

from mt_eval_harness import limits
from mt_eval_harness._base.messages import choices
from mt_eval_harness.config import Sharing
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_json, read_start, read_toml, suffix_of, unpacked, write_text
from mt_eval_harness.sharing import stricter

SIDECAR = ".terms.json"

_DESCRIBING = (".json", ".jsonl", ".ndjson", ".toml")
_MARK = re.compile(rb"""(?i:sharing|transmission)["']?\s{,99}[:=]\s{,99}["']local-only""")


@attrs.frozen
class SharingTerms:
    sharing: Sharing | None = None
    license: str | None = None


def terms_of(path: Path, inside: Mapping[str, Any] | None = None) -> SharingTerms:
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


def check_can_mark(path: Path, sharing: Sharing | None) -> None:
    if not path.exists() or not path.name:
        raise InputError(f"There is no file {path}. Check the path.")
    stated = terms_of(path).sharing
    if sharing and stricter(stated, sharing) != sharing:
        raise InputError(
            f"{path} is marked {stated}, and this command never loosens terms. If the text's "
            f"owners agree, change the mark by hand, in the file or in {path.name}{SIDECAR}."
        )


def mark(path: Path, terms: SharingTerms) -> Path:
    """Write the terms that are given into the file's sidecar, and return that."""
    sidecar = path.with_name(path.name + SIDECAR)
    earlier = read_json(sidecar) if sidecar.exists() else {}
    if not isinstance(earlier, dict):
        raise InputError(f"{sidecar} does not hold terms. Move it away.")
    given = {key: value for key, value in attrs.asdict(terms).items() if value}
    write_text(sidecar, json.dumps(earlier | given, indent=2) + "\n")
    return sidecar
