"""A CLDF dictionary, whose headwords and senses are in two tables."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import attrs

from mt_eval_formats import languages
from mt_eval_formats.lexicons import Sense, table_of_senses
from mt_eval_harness._terms import terms_of
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_json, read_start
from mt_eval_harness.sharing import stricter
from mt_eval_harness.tables import Table, read_table
from mt_eval_harness.text import counted, match_key, short_list

_USUAL_FILES = {"EntryTable": "entries.csv", "SenseTable": "senses.csv"}
_USUAL_COLUMNS = {"id": "ID", "headword": "Headword", "partOfSpeech": "Part_Of_Speech"}
_USUAL_COLUMNS |= {"languageReference": "Language_ID", "entryReference": "Entry_ID"}
_USUAL_COLUMNS |= {"description": "Description", "gloss": "Gloss"}
_MARK = b"cldf.clld.org"
_A_COLUMN = re.compile(rb"headword|entry[_ ]?id", re.IGNORECASE)


@attrs.frozen
class _Part:
    path: Path
    names: dict[str, str]
    """Of its columns, by what CLDF calls them."""

    def rows(self, config: RunConfig, *needed: str) -> Iterator[tuple[str, dict[str, str]]]:
        table = read_table(self.path, list(self.names.values()), encoding=config.encoding)
        spelt = {_bare(column): column for column in table.columns}
        columns = {key: spelt.get(_bare(name), "") for key, name in self.names.items()}
        if missing := [self.names[key] for key in needed if not columns[key]]:
            raise InputError(
                f"{self.path} has no column {missing[0]}. Export the dictionary again."
            )
        for place, cells in table.rows:
            yield place, {key: str(cells.get(name) or "").strip() for key, name in columns.items()}


def _bare(name: str) -> str:
    return match_key(name.replace("_", " "))


def dictionary_at(path: Path, config: RunConfig) -> Table | None:
    """From its folder, its metadata or either table. None for anything else."""
    folder = next((own for own in (path / "cldf", path) if own.is_dir()), path.parent)
    is_table = path.suffix.lower() == ".csv" and _A_COLUMN.search(read_start(path, 2000))
    candidates = [path] if path.suffix.lower() == ".json" else sorted(folder.glob("*metadata.json"))
    described = [own for own in candidates if _MARK in read_start(own, 100_000)]
    parts, licence = _parts(folder, next(iter(described), None))
    paths = [part.path for part in parts]
    is_named = path.is_dir() or path in described or (path in paths and (is_table or described))
    if not is_named or not (described or all(map(Path.is_file, paths))):
        return None
    if absent := [own.name for own in paths if not own.is_file()]:
        raise InputError(
            f"{path} is CLDF, but no whole dictionary: there is no {absent[0]}. Give a dataset "
            "with an EntryTable and a SenseTable."
        )
    table = _joined(path, *parts, config)
    sharing = stricter(*(terms_of(own).sharing for own in paths))
    return attrs.evolve(table, about={**table.about, "license": licence, "sharing": sharing})


def _parts(folder: Path, metadata: Path | None) -> tuple[tuple[_Part, _Part], str | None]:
    """And the dataset's licence."""
    about = read_json(metadata) if metadata else {}
    found = {kind: _Part(folder / name, _USUAL_COLUMNS) for kind, name in _USUAL_FILES.items()}
    try:
        for table in about.get("tables", ()):
            columns = table.get("tableSchema", {}).get("columns", ())
            names = {own.get("propertyUrl", "").rpartition("#")[2]: own["name"] for own in columns}
            kind = table.get("dc:conformsTo", "").rpartition("#")[2]
            own = {key: names.get(key, usual) for key, usual in _USUAL_COLUMNS.items()}
            found[kind] = _Part(folder / Path(table["url"]).name, own)
    except (AttributeError, KeyError, TypeError):
        raise InputError(f"{metadata} does not describe its tables as CLDF does.") from None
    licence = about.get("dc:license")
    return (found["EntryTable"], found["SenseTable"]), licence if isinstance(licence, str) else None


def _joined(path: Path, entries: _Part, senses: _Part, config: RunConfig) -> Table:
    notes: list[str] = []
    headwords = {row["id"]: row for _, row in entries.rows(config, "id", "headword")}
    tags = {name: _tag(row["languageReference"]) for name, row in headwords.items()}
    commonest = Counter(filter(None, tags.values())).most_common()
    own = languages.choose(path, [tag for tag, _ in commonest], config, notes)
    # CLDF does not say what language the senses are in.
    gloss = config.gloss_language or "und"
    found, strays = [], []
    for place, row in senses.rows(config, "entryReference", "description"):
        if not (entry := headwords.get(row["entryReference"])):
            strays.append(place)
        elif tags[entry["id"]] in (own, ""):
            glosses = defaultdict(list, {gloss: [row["description"], row["gloss"]]})
            meaning = defaultdict(list, {gloss: [row["description"]]})
            found.append(Sense(place, entry["headword"], entry["partOfSpeech"], glosses, meaning))
    if strays:
        notes.append(
            f"{senses.path.name}: left out {counted(len(strays), 'sense')} whose entry is not in "
            f"{entries.path.name}: {short_list(strays)}."
        )
    return table_of_senses(path, found, own, gloss, config, notes)


def _tag(language_id: str) -> str:
    return unicodedata.normalize("NFKC", language_id).lower().rstrip(".")
