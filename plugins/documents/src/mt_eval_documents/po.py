"""gettext catalogues. Only empty messages are filled in, and each is flagged fuzzy."""

import gettext
import re
from collections.abc import Iterator
from pathlib import Path

from mt_eval_documents.splicing import Stretch, changed
from mt_eval_formats.po_syntax import Message, charset, field_lines, messages, unquoted
from mt_eval_harness.documents import Passage, Plurals
from mt_eval_harness.errors import InputError
from mt_eval_harness.files import read_text
from mt_eval_harness.language import html_attributes, language_code
from mt_eval_harness.text import counted

_TWO_FORMS = "nplurals=2; plural=(n != 1);"
_RULE = re.compile(r"(?m)^Plural-Forms:\s*nplurals\s*=\s*(\d)\s*;\s*plural\s*=([^;\n]+)")
_DIRECTIVE = re.compile(r"%(?:\([^()]*\)|\d+\$)?[-+#0' ]*[\d*]*(?:\.[\d*]+)?[hlLqjzt]*.?")


class Catalogue:
    def __init__(self, path: Path, encoding: str | None) -> None:
        self._encoding = encoding or charset(path)
        self._text = read_text(path, self._encoding, keep_line_ends=True)
        self._line_end = "\r\n" if "\r\n" in self._text else "\n"
        found = list(messages(path, self._text, self._encoding))
        self._header = next(
            (e for e in found if e.fields.keys() == {"msgid", "msgstr"} and not e.fields["msgid"]),
            None,
        )
        self._about = (
            unquoted(self._header.fields["msgstr"], self._encoding) if self._header else ""
        )
        # The credits are for the translators' own names.
        own = [e for e in found if e.fields["msgid"] not in ("", "translator-credits")]
        self._empty = [entry for entry in own if not any(entry.forms)]
        self._kept = len(own) - len(self._empty)
        self._has_plurals = any("msgid_plural" in entry.fields for entry in self._empty)
        self._is_begun = any("msgid_plural" in own.fields and any(own.forms) for own in found)
        self._path = path
        self._fields: dict[str, str] = {}
        """What the header is to say."""
        self._done: dict[tuple[int, str], str] = {}
        self._knows_rule = False
        self._take_rule(None if _RULE.search(self._about) else _TWO_FORMS)

    def into(self, locale: str, plurals: Plurals | None) -> None:
        """A header's own rule stands if it is for that language, or is already in use."""
        stated = re.search(r"(?m)^Language: *(\S*)", self._about)
        is_own = bool(stated and stated[1] and language_code(stated[1]) == language_code(locale))
        if stated and not (is_own or self._kept):
            self._fields["Language"] = html_attributes(locale, [])["lang"].replace("-", "_")
        if plurals and not (_RULE.search(self._about) and (is_own or self._is_begun)):
            self._take_rule(plurals.gettext)
            self._knows_rule = True

    def _take_rule(self, rule: str | None) -> None:
        if rule and self._has_plurals:
            self._fields["Plural-Forms"] = rule
        self._counts = _counts(self._path, self._header, self._new_header())
        self._wanted = [
            (number, source)
            for number, entry in enumerate(self._empty)
            for source in dict.fromkeys(self._sources(entry))
        ]
        self.passages = [
            Passage(source, f"Line {self._empty[number].line}", "message", may_be_icu=False)
            for number, source in self._wanted
        ]

    def _sources(self, entry: Message) -> list[str]:
        """What is translated for each of its forms."""
        one = unquoted(entry.fields["msgid"], self._encoding)
        if "msgid_plural" not in entry.fields:
            return [one]
        many = unquoted(entry.fields["msgid_plural"], self._encoding)
        # In a form that also serves 21, "One file" would be wrong.
        has_number = _DIRECTIVE.findall(one) == _DIRECTIVE.findall(many) and one.count(
            "{"
        ) == many.count("{")
        return [
            one if 1 in counts and 2 not in counts and (has_number or max(counts) == 1) else many
            for counts in self._counts
        ]

    def put(self, position: int, translation: str) -> None:
        number, source = self._wanted[position]
        # The flag makes a placeholder of "% d", and a fault of a lone %.
        is_printf = {"c-format", "python-format", "php-format"} & {*self._empty[number].flags}
        if is_printf and sorted(_DIRECTIVE.findall(source)) != sorted(
            _DIRECTIVE.findall(translation)
        ):
            raise ValueError("It is flagged as a format string, and its % signs came back changed.")
        self._done[number, source] = translation

    def _filled(self) -> Iterator[tuple[Message, list[str]]]:
        """An entry gets all of its forms, or none."""
        for number, entry in enumerate(self._empty):
            forms = [self._done.get((number, source), "") for source in self._sources(entry)]
            if all(forms):
                yield entry, forms

    def content(self) -> bytes:
        changes: dict[Stretch, str] = {}
        for entry, forms in self._filled():
            is_plural = "msgid_plural" in entry.fields
            names = [f"msgstr[{n}]" if is_plural else "msgstr" for n in range(len(forms))]
            lines = [line for pair in zip(names, forms, strict=True) for line in field_lines(*pair)]
            changes[entry.translation] = self._line_end.join(lines)
            if entry.flags_at is None:
                changes[entry.start or 0, entry.start or 0] = f"#, fuzzy{self._line_end}"
            elif "fuzzy" not in entry.flags:
                changes[entry.flags_at, entry.flags_at] = " fuzzy,"
        header = field_lines("msgstr", about := self._new_header())
        if self._header and about != self._about:
            changes[self._header.translation] = self._line_end.join(header)
        start = "" if self._header else self._line_end.join(['msgid ""', *header, "", ""])
        return (start + changed(self._text, changes)).encode()

    def _new_header(self) -> str:
        about = self._about
        if not re.search(r"(?i)charset=utf-8", about):
            about = _with_field(about, "Content-Type", "text/plain; charset=UTF-8")
        for name, value in self._fields.items():
            about = _with_field(about, name, value)
        return about

    @property
    def notes(self) -> list[str]:
        notes, filled = [], [forms for _, forms in self._filled()]
        if filled:
            notes.append(
                "The new translations are flagged fuzzy, so gettext uses none until a person has "
                "checked it."
            )
        if self._kept:
            notes.append(f"Kept the existing translation of {counted(self._kept, 'message')}.")
        if "Plural-Forms" in self._fields and not self._knows_rule:
            notes.append(
                f"The language's plural rule is not known, so the header now has that of English: "
                f"{_TWO_FORMS} If it has another, put it in the language's profile."
            )
        if any(len(forms) > 2 for forms in filled):
            notes.append("The source has two plural forms, so a speaker must inflect the others.")
        return notes


def _counts(path: Path, header: Message | None, about: str) -> list[list[int]]:
    """For each plural form, the numbers up to 200 that take it."""
    rule = _RULE.search(about)
    try:
        form_of = gettext.c2py(rule[2].strip() if rule else "n != 1")
        forms = [form_of(count) for count in range(201)]
    except (ValueError, ArithmeticError):
        raise InputError(
            f"{path}, line {header.line if header else 1}: the header's Plural-Forms is not a "
            f"rule such as {_TWO_FORMS} Fix it there."
        ) from None
    size = max(int(rule[1]), 1) if rule else 2
    return [[count for count, own in enumerate(forms) if own == form] for form in range(size)]


def _with_field(about: str, name: str, value: str) -> str:
    updated, count = re.subn(rf"(?m)^{name}:.*", f"{name}: {value}", about)
    ended = about + "\n" * (about[-1:] not in ("", "\n"))
    return updated if count else f"{ended}{name}: {value}\n"
