"""The table of examples in a CLDF dataset."""

import contextlib
import csv
from pathlib import Path

import attrs

from mt_eval_formats import languages
from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_lines
from mt_eval_harness.tables import Row, Table
from mt_eval_harness.text import counted, short_list

JUDGEMENT = "grammaticality_judgement"


class Cldf:
    """CLDF examples: `Primary_Text` and `Translated_Text`, and none of the analysis."""

    suffixes = ()

    def recognise(self, table: Table, config: RunConfig) -> Table:
        names = {name.lower(): name for name in table.columns}
        has_flags = names.keys() & {
            str(config.source_field).lower(),
            str(config.target_field).lower(),
        }
        if has_flags or not names.keys() >= {"primary_text", "translated_text"}:
            return table

        def cell(row: Row, name: str) -> str:
            return str(row.cells.get(names.get(name, "")) or "").strip()

        path, notes = table.path, list(table.notes)
        tags = list(filter(None, dict.fromkeys(cell(row, "language_id") for row in table.rows)))
        own = [*languages.matching(tags, config.target_locale)]
        own += languages.matching(tags, config.source_locale)
        if len(tags) > 1 and not own:
            raise InputError(
                f"{path} has examples in the languages {short_list(tags, 12)}. Give one of those "
                "to --target-locale, or to --source-locale to translate from it."
            )
        rows = [row for row in table.rows if len(tags) < 2 or cell(row, "language_id") == own[0]]
        if starred := sum(bool(cell(row, JUDGEMENT)) for row in rows):
            notes.append(
                f"{path.name}: left out {counted(starred, 'example')} judged ungrammatical."
            )
            rows = [row for row in rows if not cell(row, JUDGEMENT)]
        metas = list(filter(None, dict.fromkeys(cell(row, "meta_language_id") for row in rows)))
        gloss = languages.gloss_language(path, metas, config, notes)
        rows = [row for row in rows if cell(row, "meta_language_id") in (gloss, "")]
        pairs = [(r.place, cell(r, "primary_text"), cell(r, "translated_text")) for r in rows]
        # Its languages' ids are the dataset's own, so they do not become the run's locales.
        found = languages.turned(path, pairs, next(iter(own), ""), gloss or "en", config, notes)
        if found.about["either_way"]:
            notes.append(
                f"{path.name}: read Translated_Text as the source and Primary_Text as its "
                "translation. For the other way round, give --source-field Primary_Text and "
                "--target-field Translated_Text."
            )
        is_into = found.about["either_way"] or found.about["target_language"] in own
        name = _name_of(path, next(iter(own or tags), "")) if is_into else None
        about = {"target_language_name": name}
        if "id" not in names:
            return attrs.evolve(found, about=about)
        with_ids = [
            Row(new.place, {"id": cell(old, "id"), **new.cells})
            for old, new in zip(rows, found.rows, strict=True)
        ]
        return Table(path, ["id", *found.columns], with_ids, about, notes)


def _name_of(examples: Path, language_id: str) -> str | None:
    """As the dataset's own table of languages has it."""
    with contextlib.suppress(InputError, csv.Error):
        for row in csv.DictReader(read_lines(examples.with_name("languages.csv"))):
            if row.get("ID") == language_id:
                return row.get("Name")
    return None
