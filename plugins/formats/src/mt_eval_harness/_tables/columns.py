"""Which of a table's columns hold the ids, the sources and the translations.

Each side goes to the first of these that settles it: the user's flag, the names `source` and
`reference`, the user's locale, the columns' languages, their other names, and there being no other.
What the cells hold never chooses among columns of words. It can only refuse a choice.
"""

import re
from collections.abc import Sequence
from typing import TypedDict

import attrs

from mt_eval_harness._tables.cells import (
    INTERLINEAR,
    counts_rows,
    is_numbers,
    is_text,
    sample,
    share,
)
from mt_eval_harness._tables.names import (
    ABOUT,
    ID,
    SOURCE,
    SURE_REFERENCE,
    SURE_SOURCE,
    WIDELY_USED,
    given_languages,
    language_of,
    languages_of,
    named,
    split_fields,
)
from mt_eval_harness._tables.table import ReadOptions, Table
from mt_eval_harness.errors import InputError
from mt_eval_harness.language import language_code
from mt_eval_harness.text import main_script, short_list

_UNSAID = "do not say which is the source and which its translation"


class Columns(TypedDict):
    id: str | None
    source: str | None
    targets: list[str]


def id_column(table: Table) -> str | None:
    return next(iter(named(table.columns, ID)), None) if table.named else None


def given(table: Table, fields: str | None, options: ReadOptions, flag: str) -> list[str]:
    """A number counts the columns from 1. Another file than the corpus need not have them."""
    by_name = {name.lower(): name for name in table.columns}
    if table.named and options.is_corpus:
        by_name = {str(n): name for n, name in enumerate(table.columns, 1)} | by_name
    names = [fields] if fields and fields.lower() in by_name else split_fields(fields)
    if missing := [name for name in names if name.lower() not in by_name]:
        if not options.is_corpus:
            return []
        raise InputError(
            f"{table.path} has no field '{missing[0]}'; it has {short_list(table.columns, 12)}. "
            f"Give one of those to {flag}."
        )
    return [by_name[name.lower()] for name in names]


def find(table: Table, options: ReadOptions) -> Columns:
    source = given(table, options.config.source_field, options, "--source-field")[:1]
    targets = given(table, options.config.target_field, options, "--target-field")
    rest = [name for name in table.columns if name not in (*source, *targets)]
    if not table.named:
        return _by_order(table, rest, source, targets)
    if not (source and targets):
        choice = _Choice(table, options, rest, source, targets)
        source, targets = choice.source.columns, choice.target.columns
    id_ = id_column(table)
    id_ = None if id_ in rest and id_ in (*source, *targets) else id_
    return Columns(id=id_, source=next(iter(source), None), targets=targets)


def _by_order(table: Table, rest: list[str], source: list[str], targets: list[str]) -> Columns:
    """The source and then its translation, among any ids, other numbers and Tatoeba's credits."""
    id_, wanted = None, (not source) + (not targets)
    if len(rest) > 1 and counts_rows(table, rest[0]) and is_text(table, rest[1]):
        id_, rest = rest[0], rest[1:]
    if len(rest) > wanted:
        rest = [
            name
            for name in rest
            if not is_numbers(table, name) and share(table, name, "^CC-BY") < 1
        ]
    if wanted and len(rest) != wanted and (rest or not source):
        raise unclear(table, _UNSAID)
    return Columns(id=id_, source=(source or rest)[0], targets=targets or rest[-1:])


@attrs.define
class _Side:
    roles: Sequence[str]
    """The names that its column may have, best first."""
    locale: str | None
    columns: list[str]


class _Choice:
    """The two sides of a table with a header. A flag may have settled one."""

    def __init__(
        self,
        table: Table,
        options: ReadOptions,
        rest: list[str],
        source: list[str],
        targets: list[str],
    ) -> None:
        self._table, self._options, config = table, options, options.config
        self._has_flag = bool(source or targets)
        self.source = _Side(SOURCE, config.source_locale, source)
        self.target = _Side(options.targets, config.target_locale, targets)
        id_ = None if "ind" in given_languages(config) else id_column(table)  # Indonesian
        self._free = [
            n for n in rest if n != id_ and not named([n], ABOUT) and not is_numbers(table, n)
        ]
        if len(self._free) < len(self._open):  # a corpus may be of numbers
            self._free = [n for n in rest if n != id_ and not named([n], ABOUT)]
        tags = languages_of([n for n in self._free if len(n) > 3 or sample(table, n)], config)
        self._languages = {name: tag.language for name, tag in tags.items()}
        # A well-known language that is not the user's leans to the side that has no locale.
        leaning = bool(config.source_locale) - bool(config.target_locale)
        self._free.sort(key=lambda name: leaning * (self._languages.get(name) in WIDELY_USED))
        worded = list(self._free)
        self._keep_to_usual_names()
        self._by_locales()
        is_by_language = len(self._open) == 2 and bool(self._languages)
        self._by_languages()
        self._by_names()
        self._by_what_is_left()
        self._check_cells(worded)
        self._report(rest, is_by_language)

    @property
    def _open(self) -> list[_Side]:
        return [side for side in (self.source, self.target) if not side.columns]

    def _take(self, side: _Side, names: list[str]) -> None:
        names = _of_one_variety(self._table, names, side.locale)
        side.columns = names if side is self.target else names[:1]
        self._free = [name for name in self._free if name not in side.columns]

    def _fitting(self, side: _Side, names: list[str]) -> list[str]:
        """A column "Nahuatl" may well be the user's azz, but "French" is not."""
        return [n for n in names if not (side.locale and self._languages.get(n) in WIDELY_USED)]

    def _in_language(self, code: str) -> list[str]:
        return [name for name in self._free if self._languages.get(name) == code]

    def _keep_to_usual_names(self) -> None:
        """`source` and `reference`, as we name them, unless a locale names another column."""
        source, references = named(self._free, ["source"]), named(self._free, ["reference"])
        others = {code for name, code in self._languages.items() if name not in references}
        is_overruled = self._has_flag or others & given_languages(self._options.config)
        if source and references and not is_overruled:
            self._free = [*source, *references]
            self._languages = {n: own for n, own in self._languages.items() if n in self._free}

    def _by_locales(self) -> None:
        """`id`, `no` and `mt` are languages only if nothing else is named as that side."""
        for side in (side for side in self._open if side.locale):
            code = language_code(str(side.locale))
            spelt = [name for name in self._free if name.isalpha() and language_code(name) == code]
            has_role = named(self._free, side.roles)
            self._take(side, self._in_language(code) or ([] if has_role else spelt))
        if not self._has_flag:
            taken = {self._languages.get(n) for n in (*self.source.columns, *self.target.columns)}
            self._free = [n for n in self._free if self._languages.get(n, "") not in taken]

    def _by_languages(self) -> None:
        """Where as many languages are left as sides, and no names are surer."""
        codes = dict.fromkeys(self._languages[n] for n in self._free if n in self._languages)
        has_target = self.target.columns or named(self._free, self.target.roles)
        has_names = named(self._free, SURE_REFERENCE) or (
            has_target and named(self._free, SURE_SOURCE)
        )
        if len(codes) == len(self._open) and not (has_names or self._has_flag):
            for side, code in zip(self._open, codes, strict=True):
                self._take(side, self._fitting(side, self._in_language(code)))

    def _by_names(self) -> None:
        """A language is a rival too: in a spreadsheet, "Source" may be where a sentence is from."""
        for side in reversed(self._open):
            rivals = [found for role in side.roles if (found := named(self._free, [role]))]
            if len(self._open) == 1:
                languages = self._fitting(side, [n for n in self._free if n in self._languages])
                rivals += [[n] for n in languages if not named([n], (*SOURCE, *self.target.roles))]
            rivals = [own for own in rivals if sample(self._table, own[0])] or rivals[:1]
            if len(rivals) > 1:
                raise unclear(self._table, "could be read in two ways")
            self._take(side, rivals[0] if rivals else [])

    def _by_what_is_left(self) -> None:
        """A corpus whose header says nothing at all needs a flag even so."""
        if self._free and (wanted := len(self._open)):
            left = [n for n in self._free if sample(self._table, n) or len(self._free) == wanted]
            is_told = self._options.config.header or self._has_flag or self._languages
            if len(left) != wanted or (self._options.is_corpus and not is_told):
                raise unclear(self._table, _UNSAID)
            for side, name in zip(self._open, left, strict=True):
                self._take(side, [name])

    def _check_cells(self, worded: list[str]) -> None:
        """A name can mislead: "Source" may hold citations, and "Gloss" an analysis."""
        table, chosen = self._table, [*self.source.columns, *self.target.columns]
        others = [name for name in worded if name not in chosen and is_text(table, name)]
        id_ = id_column(table)
        if id_ and not self.target.columns and share(table, id_, " ") > 0.5:
            raise unclear(table, f"have sentences under {id_}")
        for name in chosen if not self._has_flag else ():
            variety = (
                0.5 if named([name], ["source"]) and not named(chosen, SURE_REFERENCE) else 0.2
            )
            has_rival = others or (name in self.target.columns and self.target.columns[1:])
            if has_rival and sample(table, name) and not is_text(table, name, variety):
                raise unclear(table, f"have labels or citations under {name}, and not text")
            is_gloss = "gloss" in name.lower() and not self._options.has_remarks
            if is_gloss and (others or share(table, name, INTERLINEAR) >= 0.5):
                raise unclear(table, f"have {name}, which may be word by word")

    def _report(self, rest: list[str], is_by_language: bool) -> None:
        """The user hears of a likely column that was passed over, an assumed order, or a merger."""
        table, source, targets = self._table, self.source.columns, self.target.columns
        texts = [] if self._options.has_remarks else [n for n in self._free if is_text(table, n)]
        unread = [name for name in rest if name not in (*source, *targets) and sample(table, name)]
        likely = [name for name in unread if named([name], (*SOURCE, *self.target.roles))]
        if is_by_language:  # a third column of text may be a further translation
            likely += [name for name in texts if name not in (*likely, *self._languages)]
        if named(source, ["source"]) and not named(targets, SURE_REFERENCE):
            likely += [name for name in texts if name not in likely]
        is_assumed = is_by_language and targets and not named(targets, self.target.roles)
        is_merged = len(targets) > 1 and "(" in "".join(targets)
        if likely or is_assumed or is_merged:
            table.notes.append(
                f"{table.path.name}: read {short_list(source)} as the source"
                + (f" and {short_list(targets)} as its translation" if targets else "")
                + (f", and not {short_list(likely)}" if likely else "")
                + ". For other columns, or the other way round, give --source-field and "
                "--target-field."
            )


def _of_one_variety(table: Table, names: list[str], locale: str | None) -> list[str]:
    """Columns in several scripts, or for several regions, are not versions of one text."""
    filled = [name for name in names if len(names) > 1 and sample(table, name)]
    marks = {name: set(tag.subtags if (tag := language_of(name)) else ()) for name in filled}
    wanted = set(re.split("[-_]", (locale or "").lower())[1:])
    most = max((len(own & wanted) for own in marks.values()), default=0)
    found = [name for name in marks if len(marks[name] & wanted) == most]
    scripts = {re.sub("Hira|Kana", "Hani", main_script(sample(table, n)) or "") for n in found}
    if len(scripts) > 1 or any(marks[name] != marks[found[0]] for name in found):
        raise unclear(table, f"have {short_list(found)} in different scripts or varieties")
    return names if len(found) == len(marks) else found


def unclear(table: Table, problem: str) -> InputError:
    first = table.rows[0].cells
    shown = (
        table.columns if table.named else [f"{n}: {first.get(n, '')!s:.20}" for n in table.columns]
    )
    return InputError(
        f"{table.path}: its columns ({short_list(shown, 12)}) {problem}. Give --source-field and "
        "--target-field, each a name or a number; or name them source and reference."
    )
