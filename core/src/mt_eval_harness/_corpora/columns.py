"""Which of a table's columns hold the ids, the sources and the translations.

Columns that hold no text are set aside. Each side then goes to the first of these that settles it:
the user's flag, the user's locale, the columns' languages, their names, and there being no other.
"""

import re

import attrs

from mt_eval_harness._corpora.contents import INTERLINEAR, counts_rows, is_text, sample, share
from mt_eval_harness._corpora.names import (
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
from mt_eval_harness._corpora.table import ReadOptions, Table
from mt_eval_harness.errors import InputError
from mt_eval_harness.language import language_code
from mt_eval_harness.text import main_script, short_list

Names = list[str]

_UNSAID = "do not say which is the source and which its translation"


@attrs.frozen
class Columns:
    id: str | None
    source: str | None
    targets: Names
    languages: tuple[str | None, ...] = (None, None)
    """Where the columns are named after them."""


def id_column(table: Table) -> str | None:
    return next(iter(named(table.columns, ID)), None) if table.named else None


def find(table: Table, options: ReadOptions) -> Columns:
    source = given(table, options.config.source_field, options, "--source-field")[:1]
    targets = given(table, options.config.target_field, options, "--target-field")
    rest = [name for name in table.columns if name not in (*source, *targets)]
    if not table.named:
        return _by_order(table, rest, source, targets)
    if not (source and targets):
        _by_header(table, options, rest, source, targets)
    id_, tags = id_column(table), [side and language_of(side[0]) for side in (source, targets)]
    codes = tuple(tag.language if tag else None for tag in tags)
    id_ = None if id_ in rest and id_ in (*source, *targets) else id_
    return Columns(id_, next(iter(source), None), targets, codes)


def given(table: Table, fields: str | None, options: ReadOptions, flag: str) -> Names:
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


def _by_order(table: Table, rest: Names, source: Names, targets: Names) -> Columns:
    """The source and then its translation, among any ids, other numbers and Tatoeba's credits."""
    id_, wanted = None, (not source) + (not targets)
    if len(rest) > 1 and counts_rows(table, rest[0]) and is_text(table, rest[1]):
        id_, rest = rest[0], rest[1:]
    if len(rest) > wanted:
        rest = [name for name in rest if share(table, name, r"\A\d[\d.,\sE+]*\Z|\ACC-BY") < 1]
    if wanted and len(rest) != wanted and (rest or not source):
        raise _unclear(table, _UNSAID)
    return Columns(id_, (source or rest)[0], targets or rest[-1:])


class _Sides:
    """The source (0) and the translations (1) of a table with a header, as the rules fill them."""

    def __init__(self, table: Table, options: ReadOptions, rest: Names, *sides: Names) -> None:
        self.table, self.options, self.sides, config = table, options, sides, options.config
        self.has_flag = any(sides)
        self.locales = config.source_locale, config.target_locale
        self.roles = SOURCE, options.targets
        self.free = _candidates(table, options, rest, sides)
        tags = languages_of([n for n in self.free if len(n) > 3 or sample(table, n)], config)
        self.languages = {name: tag.language for name, tag in tags.items()}
        # A well-known language that is not the user's leans to the side that has no locale.
        leaning = bool(config.source_locale) - bool(config.target_locale)
        self.free.sort(key=lambda name: leaning * (self.languages.get(name) in WIDELY_USED))

    def open(self) -> list[int]:
        return [side for side, names in enumerate(self.sides) if not names]

    def take(self, side: int, names: Names) -> None:
        names = _of_one_script(self.table, names, self.locales[side])
        self.sides[side].extend(names if side else names[:1])
        self.free = [name for name in self.free if name not in self.sides[side]]

    def fitting(self, side: int, names: Names) -> Names:
        """ "Nahuatl" may well be the user's azz, but "French" is not."""
        return [
            n for n in names if not (self.locales[side] and self.languages.get(n) in WIDELY_USED)
        ]

    def in_language(self, code: str) -> Names:
        return [name for name in self.free if self.languages.get(name) == code]

    def by_locales(self) -> None:
        """`id`, `no` and `mt` are languages only if nothing else is named as that side."""
        for side in (side for side in self.open() if self.locales[side]):
            code = language_code(str(self.locales[side]))
            spelt = [name for name in self.free if name.isalpha() and language_code(name) == code]
            has_role = named(self.free, self.roles[side])
            self.take(side, self.in_language(code) or ([] if has_role else spelt))
        taken = {self.languages.get(name) for names in self.sides for name in names} - {None}
        self.free = [n for n in self.free if self.has_flag or self.languages.get(n) not in taken]

    def by_languages(self) -> None:
        """Where as many languages are left as sides, and no names are surer."""
        order = dict.fromkeys(self.languages[name] for name in self.free if name in self.languages)
        has_target = self.sides[1] or named(self.free, self.roles[1])
        has_names = (has_target and named(self.free, SURE_SOURCE)) or named(
            self.free, SURE_REFERENCE
        )
        if len(order) == len(self.open()) and not (has_names or self.has_flag):
            for side, code in zip(self.open(), order, strict=True):
                self.take(side, self.fitting(side, self.in_language(code)))

    def by_names(self) -> None:
        """A language is a rival too: in a spreadsheet, "Source" may be where a sentence is from."""
        for side in reversed(self.open()):
            rivals = [found for role in self.roles[side] if (found := named(self.free, [role]))]
            others = [n for n in self.free if n in self.languages and self.sides[1 - side]]
            rivals += [
                [name]
                for name in self.fitting(side, others)
                if not named([name], SOURCE + self.roles[1])
            ]
            if (
                len(rivals := [own for own in rivals if sample(self.table, own[0])] or rivals[:1])
                > 1
            ):
                raise _unclear(self.table, "could be read in two ways")
            self.take(side, rivals[0] if rivals else [])

    def by_what_is_left(self) -> None:
        """A corpus whose header says nothing at all needs a flag even so."""
        if self.free and (wanted := len(self.open())):
            left = [n for n in self.free if sample(self.table, n) or len(self.free) == wanted]
            is_told = self.options.config.header or self.has_flag or self.languages
            if len(left) != wanted or (self.options.is_corpus and not is_told):
                raise _unclear(self.table, _UNSAID)
            for side, name in zip(self.open(), left, strict=True):
                self.take(side, [name])


def _by_header(
    table: Table, options: ReadOptions, rest: Names, source: Names, targets: Names
) -> None:
    """Fills in `source` and `targets`."""
    sides = _Sides(table, options, rest, source, targets)
    sides.by_locales()
    is_by_language = len(sides.open()) == 2 and bool(sides.languages)
    sides.by_languages()
    sides.by_names()
    sides.by_what_is_left()
    texts = [] if options.has_remarks else [name for name in sides.free if is_text(table, name)]
    if texts and named(targets, ["gloss"]) and not sides.has_flag:
        raise _unclear(table, f"have both {targets[0]}, which may be word by word, and {texts[0]}")
    # The user hears of a likely column that was passed over, a guessed order, and merged columns.
    unread = [name for name in rest if name not in (*source, *targets) and sample(table, name)]
    likely = [name for name in unread if named([name], SOURCE + options.targets)]
    if is_by_language:  # a third column of text may be a further translation
        likely += [name for name in texts if name not in (*likely, *sides.languages)]
    if named(source, ["source"]) and not named(targets, SURE_REFERENCE):
        likely += [name for name in texts if name not in likely]
    is_guessed = is_by_language and targets and not named(targets, options.targets)
    is_merged = len(targets) > 1 and "(" in "".join(targets)
    if likely or is_guessed or is_merged:
        table.notes.append(
            f"{table.path.name}: read {short_list(source)} as the source"
            + (f" and {short_list(targets)} as its translation" if targets else "")
            + (f", and not {short_list(likely)}" if likely else "")
            + ". For other columns, or the other way round, give --source-field and --target-field."
        )


def _candidates(table: Table, options: ReadOptions, rest: Names, sides: tuple[Names, ...]) -> Names:
    """Labels, numbers and citations are set aside if enough is left, and glosses in any case."""
    id_, is_given = id_column(table), "ind" in given_languages(options.config)
    if id_ and is_text(table, id_) and (is_given or share(table, id_, " ") > 0.5):
        id_ = None  # it may be Indonesian
    free = [name for name in rest if name != id_ and not named([name], ABOUT)]
    glosses = [n for n in free if "gloss" in n.lower() and share(table, n, INTERLINEAR) >= 0.5]
    kept = [name for name in free if name not in glosses or options.has_remarks]
    # Beside no sure name, a "Source" that is half repeats is likely to hold titles.
    cited = [] if named(free, SURE_REFERENCE) else named(free, ["source"])
    texts = [name for name in kept if is_text(table, name, 0.5 if name in cited else 0.2)]
    if not any(sides) and (usual := _usual(table, kept, texts, options)):
        return usual
    is_enough = len(texts) >= sum(not side for side in sides)
    return [name for name in kept if name in texts or not (is_enough and sample(table, name))]


def _usual(table: Table, names: Names, texts: Names, options: ReadOptions) -> Names:
    """`source` and `reference`, as we name them: unless they cite, or a locale names another."""
    usual = named(names, ["source"]), named(names, ["reference"])
    others = [name for name in texts if name not in (*usual[0], *usual[1])]
    tags = languages_of([*others, *usual[0]], options.config)
    labels = sum(
        bool(own and sample(table, own[0])) and set(own).isdisjoint(texts) for own in usual
    )
    is_named = given_languages(options.config) & {tag.language for tag in tags.values()}
    is_doubted = is_named or (labels == 1 and others) or (labels == 2 and tags)
    return [*usual[0], *usual[1]] if all(usual) and not is_doubted else []


def _of_one_script(table: Table, names: Names, locale: str | None) -> Names:
    """Columns in several scripts, or for several regions, are not versions of one text."""
    marks = {}
    for name in (name for name in names if len(names) > 1 and sample(table, name)):
        script, tag = main_script(sample(table, name)) or "", language_of(name)
        marks[name] = {re.sub("Hira|Kana", "Hani", script).lower(), *(tag.subtags if tag else ())}
    wanted = set(re.split("[-_]", (locale or "").lower())[1:])
    most = max((len(own & wanted) for own in marks.values()), default=0)
    found = [name for name in marks if len(marks[name] & wanted) == most]
    if any(marks[name] != marks[found[0]] for name in found):
        raise _unclear(table, f"have {short_list(found)} in different scripts or varieties")
    return names if len(found) == len(marks) else found


def _unclear(table: Table, problem: str) -> InputError:
    first = table.rows[0].cells
    shown = (
        table.columns if table.named else [f"{n}: {first.get(n, '')!s:.20}" for n in table.columns]
    )
    return InputError(
        f"{table.path}: its columns ({short_list(shown, 12)}) {problem}. Give --source-field and "
        "--target-field, each a name or a number; or name them source and reference."
    )
