"""gettext catalogues."""

import codecs
import re
from pathlib import Path

from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_bytes, read_text
from mt_eval_harness.tables import Row, Table
from mt_eval_harness.text import counted

# polib ends a line at each of these, so they wait in a private-use plane while it parses.
_HIDE = {ord(sign): 0x10FF00 + n for n, sign in enumerate("\x0b\x0c\x1c\x1d\x1e\x85\u2028\u2029")}
_SHOW = {hidden: sign for sign, hidden in _HIDE.items()}


class Po:
    """gettext catalogues, less their fuzzy and obsolete messages."""

    suffixes = (".po", ".pot")

    def read(self, path: Path, config: RunConfig) -> Table:
        import polib

        text = read_text(path, config.encoding or _charset(path))
        _check_quotes(path, text)
        try:
            catalogue = polib.pofile(text.translate(_HIDE) + "\n", encoding="utf-8")
        except (OSError, ValueError) as error:
            raise InputError(f"{path} is not a sound PO file: {error}. Fix it there.") from None
        rows, skipped = [], 0
        for entry in (entry for entry in catalogue if not entry.obsolete):
            forms = [text for _, text in sorted(entry.msgstr_plural.items())] or [entry.msgstr]
            sources = [entry.msgid, entry.msgid_plural] if entry.msgid_plural else [entry.msgid]
            if entry.fuzzy or len(forms) != len(sources):
                skipped += 1
                continue
            for source, reference in zip(sources, forms, strict=True):
                cells = {"source": source, "reference": reference, "context": entry.msgctxt or ""}
                shown = {name: cell.translate(_SHOW) for name, cell in cells.items()}
                rows.append(Row(f"line {entry.linenum}", shown))
        why = "are fuzzy, or have plural forms that do not pair with the source's two"
        note = f"{path.name}: left out {counted(skipped, 'message')} that {why}."
        about = {
            "source_language": catalogue.metadata.get("X-Source-Language"),
            "target_language": catalogue.metadata.get("Language"),
        }
        return Table(path, ["source", "reference"], rows, about, [note] if skipped else [])


def _charset(path: Path) -> str | None:
    """The one that its header declares. A template has only the word CHARSET there."""
    declared = re.search(rb"charset=([\w-]*\d[\w-]*)", read_bytes(path)[:5000])
    try:
        return codecs.lookup(declared[1].decode()).name if declared else None
    except LookupError:
        return None


def _check_quotes(path: Path, text: str) -> None:
    """polib would take a line that is cut short."""
    for number, line in enumerate(text.split("\n"), 1):
        has_text = line.lstrip().startswith(("msg", '"'))
        if has_text and not re.fullmatch(r'[^"]*"(?:[^"\\]|\\.)*+"\s*', line):
            raise InputError(f"{path}, line {number}: a quote is missing or stray. Fix it there.")
