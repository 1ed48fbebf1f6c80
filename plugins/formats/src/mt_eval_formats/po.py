"""gettext catalogues."""

import re
from pathlib import Path

from mt_eval_formats.po_syntax import charset, messages, unquoted
from mt_eval_harness.config import RunConfig
from mt_eval_harness.files import read_lines
from mt_eval_harness.limits import check_count
from mt_eval_harness.tables import Row, Table
from mt_eval_harness.text import counted

# A catalogue asks for its translators' names with these, so they have no translation.
_CREDITS = (
    "translator-credits",
    "translator_credits",
    "NAME OF TRANSLATORS",
    "EMAIL OF TRANSLATORS",
)
_KEY = re.compile(
    r"[\w-]+(?:[.:/][\w-]+)+|\w+_\w+|[a-z]+(?:[A-Z][a-z\d]+)+|[a-z]+(?:-[a-z\d]+){2,}"
)


class Po:
    """gettext catalogues, less their obsolete messages and, unless they are outputs, fuzzy ones."""

    suffixes = (".po", ".pot")

    def read(self, path: Path, config: RunConfig) -> Table:
        encoding = config.encoding or charset(path)
        lines = read_lines(path, encoding)
        check_count(path, sum("msgid " in line for line in lines))
        rows, skipped, header = [], 0, ""
        for message in messages(path, "\n".join(lines), encoding):
            fields = {name: unquoted(text, encoding) for name, text in message.fields.items()}
            forms = [text for name, text in fields.items() if name.startswith("msgstr")]
            sources = [fields[name] for name in ("msgid", "msgid_plural") if name in fields]
            context = fields.get("msgctxt", "")
            is_draft = "fuzzy" in message.flags and not config.hypotheses
            if sources == [""] and not header:
                header = forms[0]
            elif is_draft or (context or sources[0]) in _CREDITS or len(forms) != len(sources):
                skipped += 1
            else:
                rows += [
                    Row(f"line {message.line}", {"source": s, "reference": r, "context": context})
                    for s, r in zip(sources, forms, strict=True)
                ]
        stated = dict(re.findall(r"(?m)^([\w-]+):[ \t]*(.*?)\s*$", header))
        why = "fuzzy, translators' credits, or with plurals that do not pair with the source's two"
        notes = [f"{path.name}: left out {counted(skipped, 'message')}: {why}."] if skipped else []
        keys = [row.cells["source"] for row in rows if _KEY.fullmatch(row.cells["source"][:200])]
        if len(keys) > len(rows) / 2:
            notes.append(
                f"{path.name}: its msgids look like keys ({keys[0]:.40}), and not like text to "
                "translate. Export a file that has the source language's text, such as XLIFF."
            )
        about = {
            "source_language": stated.get("X-Source-Language"),
            "target_language": stated.get("Language"),
        }
        return Table(path, ["source", "reference"], rows, about, notes)
