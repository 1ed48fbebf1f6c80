"""gettext catalogues."""

import codecs
import re
from pathlib import Path

from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_bytes, read_lines
from mt_eval_harness.limits import check_count
from mt_eval_harness.tables import Row, Table
from mt_eval_harness.text import counted

# polib ends a line at each of these, so they wait in a private-use plane while it parses.
_HIDE = {ord(sign): 0x10FF00 + n for n, sign in enumerate("\x0b\x0c\x1c\x1d\x1e\x85\u2028\u2029")}
_SHOW = {hidden: sign for sign, hidden in _HIDE.items()}
_STRING = re.compile(r'([^"]*"(?:[^"\\]|\\.)*+")\s*(?:#.*)?')
_ESCAPE = re.compile(r"((?:\\[0-7]{1,3}|\\x[0-9a-fA-F]{1,2})+)|\\.")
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
        import polib

        encoding, is_first = config.encoding or _charset(path), config.reading_rules == 1
        written = read_lines(path, encoding)
        check_count(path, sum("msgid " in line for line in written))
        lines = enumerate(written, 1)
        text = "\n".join(line if is_first else _plain(path, n, line, encoding) for n, line in lines)
        try:
            catalogue = polib.pofile(text.translate(_HIDE) + "\n", encoding="utf-8")
        except (OSError, ValueError) as error:
            raise InputError(f"{path} is not a sound PO file: {error}. Fix it there.") from None
        rows, skipped = [], 0
        for entry in (entry for entry in catalogue if not entry.obsolete):
            forms = [text for _, text in sorted(entry.msgstr_plural.items())] or [entry.msgstr]
            sources = [entry.msgid, entry.msgid_plural] if entry.msgid_plural else [entry.msgid]
            is_credit = not is_first and (entry.msgctxt or entry.msgid) in _CREDITS
            if (entry.fuzzy and not config.hypotheses) or is_credit or len(forms) != len(sources):
                skipped += 1
                continue
            for source, reference in zip(sources, forms, strict=True):
                cells = {"source": source, "reference": reference, "context": entry.msgctxt or ""}
                shown = {name: cell.translate(_SHOW) for name, cell in cells.items()}
                rows.append(Row(f"line {entry.linenum}", shown))
        why = "fuzzy, translators' credits, or with plurals that do not pair with the source's two"
        notes = [f"{path.name}: left out {counted(skipped, 'message')}: {why}."] if skipped else []
        keys = [row.cells["source"] for row in rows if _KEY.fullmatch(row.cells["source"][:200])]
        if len(keys) > len(rows) / 2:
            notes.append(
                f"{path.name}: its msgids look like keys ({keys[0]:.40}), and not like text to "
                "translate. Export a file that has the source language's text, such as XLIFF."
            )
        about = {
            "source_language": catalogue.metadata.get("X-Source-Language"),
            "target_language": catalogue.metadata.get("Language"),
        }
        return Table(path, ["source", "reference"], rows, about, notes)


def _charset(path: Path) -> str | None:
    """The one that its header declares. A template has only the word CHARSET there."""
    declared = re.search(rb"charset=([\w-]*\d[\w-]*)", read_bytes(path, unpack=True)[:5000])
    try:
        return codecs.lookup(declared[1].decode()).name if declared else None
    except LookupError:
        return None


def _plain(path: Path, number: int, line: str, encoding: str | None) -> str:
    """polib would take a line that is cut short, and misread a comment or a byte's escape in it."""
    import polib

    def unescaped(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        codes = found[1].split("\\")[1:]
        data = bytes(int(code[1:], 16) if code[0] == "x" else int(code, 8) for code in codes)
        return str(polib.escape(data.decode(encoding or "utf-8")))

    if not line.lstrip().startswith(("msg", '"')):
        return line
    if not (string := _STRING.fullmatch(line)):
        raise InputError(f"{path}, line {number}: a quote is missing or stray. Fix it there.")
    try:
        return _ESCAPE.sub(unescaped, string[1])
    except ValueError:
        raise InputError(
            f"{path}, line {number}: an escape such as \\344 is no {encoding or 'UTF-8'} text. "
            "Write the letter itself there."
        ) from None
