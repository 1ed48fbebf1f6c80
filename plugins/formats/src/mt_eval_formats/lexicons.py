"""Dictionaries that run from the community's language to the languages of their glosses."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

import attrs

from mt_eval_formats import languages, markup
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_lines
from mt_eval_harness.language import language_code
from mt_eval_harness.limits import check_count
from mt_eval_harness.tables import Row, Table

_GRAMMAR = re.compile(r"\b\d?[A-Z]{2,}\b|^\$|^\d|^\*$")  # such as PL, 3SG and $dem
_RECORDING = re.compile(r"(?i)-Zxxx|-audio")  # a writing system that holds the names of files
_MDF_FIELD = re.compile(r"\\(\S+)\s*(.*)")
_MDF_MEANING = re.compile(r"([gdr])(?:([enr])|_(\w+))")
_MDF_STYLE = re.compile(r"\|f[a-z]\{([^{}]*)\}|\bf[a-z]:")
_MDF_LANGUAGES = {"e": "en", "n": "national", "r": "regional"}


@attrs.frozen
class Sense:
    place: str
    headword: str
    kind: str = ""
    """Its part of speech."""
    glosses: defaultdict[str, list[str]] = attrs.Factory(lambda: defaultdict(list))
    """By language, as are the definitions."""
    definitions: defaultdict[str, list[str]] = attrs.Factory(lambda: defaultdict(list))

    def meanings(self, tag: str) -> list[str]:
        """Its glosses, with `be.quiet` as words. Its definitions too, if no gloss is a word."""
        glosses = list(filter(None, self.glosses[tag]))
        words = [re.sub(r"(?<=\w)[._](?=\w)", " ", g) for g in glosses if not _GRAMMAR.search(g)]
        labels = [g for g in glosses if _GRAMMAR.search(g) and any(map(str.isalpha, g))]
        return [*(words or filter(None, self.definitions[tag])), *labels]


class Lift:
    """LIFT dictionaries, as FieldWorks and WeSay export them."""

    suffixes = ()

    def claims(self, path: Path, start: bytes) -> bool:
        return markup.root_of(start) == "lift"

    def read(self, path: Path, config: RunConfig) -> Table:
        return self.table_of(path, markup.parse(path), config)

    def table_of(self, path: Path, root: Element, config: RunConfig) -> Table:
        entries = [e for e in root.findall("entry") if not e.get("dateDeleted")]
        tags = (form.get("lang", "") for e in entries for form in e.findall("lexical-unit/form"))
        forms = Counter(tag for tag in tags if not _RECORDING.search(tag))
        notes: list[str] = []
        own = languages.choose(path, [tag for tag, _ in forms.most_common()], config, notes)
        senses = [s for n, e in enumerate(entries, 1) for s in _lift_senses(f"entry {n}", e, own)]
        gloss = languages.gloss_language(path, _tags(senses, own), config, notes)
        return table_of_senses(path, senses, own, gloss, config, notes)


class Toolbox:
    """Toolbox and Shoebox dictionaries, with the markers of MDF."""

    suffixes = ()

    def claims(self, path: Path, start: bytes) -> bool:
        text = markup.opening(start)
        return text.lstrip().startswith("\\") and bool(re.search(r"(?:\A|[\r\n])\\lx\s", text))

    def read(self, path: Path, config: RunConfig) -> Table:
        return self.table_of(path, read_lines(path, config.encoding), config)

    def table_of(self, path: Path, lines: list[str], config: RunConfig) -> Table:
        check_count(path, sum(line.lstrip().startswith(("\\lx", "\\se", "\\sn")) for line in lines))
        senses, notes = list(_mdf_senses(lines)), list[str]()
        tags = sorted(_tags(senses, ""), key=lambda tag: tag != "en")
        locales = [language_code(x) for x in (config.source_locale, config.target_locale) if x]
        if len(locales) == 2 and "eng" not in locales and "national" in tags:
            tags.sort(key=lambda tag: tag != "national")  # the file does not say what that is
        gloss = languages.gloss_language(path, tags, config, notes)
        return table_of_senses(path, senses, "", gloss, config, notes)


def _lift_senses(place: str, entry: Element, own: str) -> Iterator[Sense]:
    """The citation form comes first, since the other may be a bare stem."""
    forms = [*entry.findall("citation/form"), *entry.findall("lexical-unit/form")]
    texts = [markup.text_of(form.find("text")) for form in forms if form.get("lang", "") == own]
    for element in (part for part in entry.iter() if part.tag in ("sense", "subsense")):
        kinds = (info.get("value", "") for info in element.findall("grammatical-info"))
        sense = Sense(place, next(filter(None, texts), ""), next(kinds, ""))
        for where, found in (
            ("gloss", sense.glosses),
            ("reversal/form", sense.glosses),
            ("definition/form", sense.definitions),
        ):
            for form in element.findall(where):
                text = markup.text_of(form.find("text"))
                found[form.get("lang", "")].append(_uninverted(text) if "rev" in where else text)
        yield sense


def _uninverted(reversal: str) -> str:
    """An index files "fish scales" under "scales, fish"."""
    entries = (reversed(re.split(r",(?![^(]*\))", own)) for own in reversal.split(";"))
    return "; ".join(" ".join(map(str.strip, parts)).strip() for parts in entries)


def _mdf_fields(lines: list[str]) -> Iterator[tuple[int, str, str]]:
    """The line, marker and text of each. A field goes on until the next marker."""
    starts = [n for n, line in enumerate(lines) if _MDF_FIELD.match(line)]
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        marker, *words = " ".join(lines[start:end])[1:].split()
        yield start + 1, marker, _MDF_STYLE.sub(lambda m: m[1] or "", " ".join(words))


def _mdf_senses(lines: list[str]) -> Iterator[Sense]:
    """Each is given when it starts, and filled in as its fields follow."""
    sense, headword, kind = None, "", ""
    for number, marker, text in _mdf_fields(lines):
        name = marker.partition("_")[0]
        if name in ("lx", "se") or (name == "lc" and text):
            headword = text
        if name in ("lx", "se", "ps"):
            kind = text if name == "ps" else ""
        if name in ("lx", "se", "lc", "sn", "ps") and not (sense and name == "lc" and not text):
            sense = Sense(f"line {number}", headword, kind)
            yield sense
        elif sense and text and (meaning := _MDF_MEANING.fullmatch(marker)):
            field, letter, code = meaning.groups()
            found = sense.definitions if field == "d" else sense.glosses
            parts = map(_uninverted if field == "r" else str.strip, text.split(" ; "))
            found[_MDF_LANGUAGES.get(letter) or code.lower()] += parts


def _tags(senses: list[Sense], own: str) -> list[str]:
    """Commonest first."""
    counts = Counter(
        tag for s in senses for tag in dict.fromkeys([*s.glosses, *s.definitions]) if tag != own
    )
    return [tag for tag, _ in counts.most_common()]


def table_of_senses(
    path: Path, senses: list[Sense], own: str, gloss: str, config: RunConfig, notes: list[str]
) -> Table:
    glossed = [(s, text) for s in senses if s.headword for text in s.meanings(gloss)]
    pairs = [(sense.place, sense.headword, text) for sense, text in glossed]
    if not pairs:
        raise InputError(f"{path} has no headword with a gloss or a definition. Export those too.")
    table = languages.turned(path, pairs, own, gloss, config, notes)
    rows = [
        Row(row.place, {**row.cells, "pos": s.kind, "context": "; ".join(s.definitions[gloss])})
        for row, (s, _) in zip(table.rows, glossed, strict=True)
    ]
    return attrs.evolve(table, columns=[*table.columns, "pos", "context"], rows=rows)
