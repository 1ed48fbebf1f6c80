"""Corpora as data: NAME.toml says what a collection is, and NAME.tsv has a row for each corpus."""

import csv
import io
import re
import tomllib
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import Literal

import attrs

from mt_eval_harness.config import Sharing
from mt_eval_harness.corpus import Corpus, NamedCorpus
from mt_eval_harness.errors import InputError, choices
from mt_eval_harness.files import read_text, read_toml, structure, user_folder
from mt_eval_language_data.benchmark import Exposure
from mt_eval_language_data.listed import LineFiles, Listed, TableFile
from mt_eval_language_data.offer import offer

__all__ = ["corpora_in"]

_OURS = Path(__file__).with_name("named-corpora")
_NEEDED = ("name", "source_language", "target_language", "source", "source_sha256")
_COLUMNS = (
    *_NEEDED,
    "reference",
    "reference_sha256",
    "source_field",
    "target_field",
    "train",
    "dictionary",
)


@attrs.frozen(kw_only=True)
class _Collection:
    format: Literal["mt-eval-corpora/1"] = "mt-eval-corpora/1"
    title: str
    address: str
    license: str
    credit: str
    version: str = "1"
    sharing: Sharing = "no-training"
    seen_by_llms: Exposure = None
    terms: list[str] = attrs.Factory(list)
    advice: str = ""
    verbatim: bool = False
    every_row: dict[str, str] = attrs.Factory(dict)


def corpora_in(folder: Path) -> dict[str, NamedCorpus]:
    """The corpora of that folder's catalogues, as the hook `mt_eval_corpora` returns them.

    A catalogue that cannot be read stands under its file's name, with the error.
    """
    found: dict[str, NamedCorpus] = {}
    for path in sorted(folder.glob("*.toml")):
        try:
            found |= _named(path, *map(_state, (path, path.with_suffix(".tsv"))))
        except InputError as error:
            found[path.stem] = NamedCorpus(f"ERROR: {error}", partial(_refuse, error))
    return found


def offered() -> dict[str, NamedCorpus]:
    """The user's, the project's and ours. No other may take the name of one of ours."""
    folders = (user_folder() / _OURS.name, Path(_OURS.name), _OURS)
    return {name: own for folder in folders for name, own in corpora_in(folder).items()}


def _refuse(error: InputError) -> Corpus:
    raise error


def _state(path: Path) -> tuple[Path, int]:
    return path.absolute(), path.stat().st_mtime_ns if path.exists() else 0


@lru_cache(maxsize=32)
def _named(path: Path, *states: object) -> dict[str, NamedCorpus]:
    """Every command asks for them, and some several times."""
    table = path.with_suffix(".tsv")
    if path.parent == _OURS:  # the tests check these, which spares each command two imports
        about = _Collection(**tomllib.loads(path.read_text("utf-8")))
        text = table.read_text("utf-8")
    else:
        about, text = structure(read_toml(path), _Collection, path, strict=True), read_text(table)
    return {row["name"]: offer(_listed(row, about)) for row in _rows(table, text, about)}


def _rows(table: Path, text: str, about: _Collection) -> Iterator[dict[str, str]]:
    reader = csv.DictReader(io.StringIO(text, newline=None), delimiter="\t")
    reader.fieldnames = [name.strip().lower() for name in reader.fieldnames or ()]
    for name in filter(None, (*reader.fieldnames, *about.every_row)):
        if name not in _COLUMNS:
            raise InputError(
                f"{table} cannot have a column '{name[:40]}'. Put tabs between its cells, and its "
                f"header first. {choices(name, _COLUMNS)}"
            )
    names = set()
    for cells in reader:
        own = {key: text.strip() for key, text in cells.items() if key and text and text.strip()}
        if not own:
            continue
        row, place = about.every_row | own, f"{table}, line {reader.line_num}"
        rest = ("reference_sha256",) if "reference" in row else ("source_field", "target_field")
        if lacking := [key for key in (*_NEEDED, *rest) if key not in row]:
            raise InputError(f"{place}: give its {lacking[0]}.")
        if row["name"] in names or not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", row["name"]):
            raise InputError(f"{place}: give it a name of its own, in a–z, digits and hyphens.")
        names.add(row["name"])
        yield row


def _listed(row: dict[str, str], about: _Collection) -> Listed:
    sides = [side for side in ("source", "reference") if side in row]
    fields = row.get("source_field", ""), row.get("target_field", "")
    kind = LineFiles if "reference" in row else partial(TableFile, fields=fields)
    return kind(
        id=row["name"],
        version=about.version,
        description=f"{about.title}, {row['source_language']} to {row['target_language']}: "
        f"mt-eval data get {row['name']}",
        source_language=row["source_language"],
        target_language=row["target_language"],
        license=about.license,
        sharing=about.sharing,
        credit=about.credit,
        terms=(f"Credit: {about.credit}.", *(about.terms or [f"Its licence is {about.license}."])),
        base_url=about.address,
        files={row[side]: row[f"{side}_sha256"].lower() for side in sides},
        seen_by_llms=about.seen_by_llms,
        advice=about.advice,
        train=row.get("train"),
        dictionary=row.get("dictionary"),
        verbatim=about.verbatim,
    )
