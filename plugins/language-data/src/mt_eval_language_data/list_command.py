"""The ``mt-eval list corpora`` command."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import click

from mt_eval_harness.installation import described
from mt_eval_harness.language import language_code, language_name
from mt_eval_harness.terminal import echo, echo_json, table, warn, wrapped
from mt_eval_harness.text import counted

Row = dict[str, Any]
_MOST_NAMED = 4  # of a collection, in the list of all


@click.command()
@click.option("--language", metavar="CODE", help="Only those in this language, by code or name.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def corpora(language: str | None, as_json: bool) -> None:
    """The corpora that --corpus takes by name.

    \b
    Example:
      mt-eval list corpora --language aym
    """
    rows: list[Row] = [
        about
        | {key: getattr(own, key, None) for key in ("languages", "seen_by_llms", "fetch_command")}
        for about, own in described("corpora")
    ]
    for row in (row for row in rows if row["description"].startswith("ERROR")):
        warn(row["description"].removeprefix("ERROR: "))
    if language:
        wanted = _wanted(language, {own for row in rows for own in row["languages"] or ()})
        rows = [row for row in rows if wanted.intersection(row["languages"] or ())]
        rows.sort(key=lambda row: (row["languages"][-1] not in wanted, row["name"]))
    if as_json:
        echo_json(rows)
    elif language and not rows:
        echo(f"No named corpus is in {language_name(language)}. --corpus also takes your own file.")
    else:
        echo(_of_a_language(rows) if language else _by_collection(rows))


def _wanted(language: str, locales: set[str]) -> set[str]:
    """With its varieties and its macrolanguage, since collections differ in which code they use."""
    from iso639 import Lang, is_language

    codes = {code := language_code(language)}
    if is_language(code):
        codes |= {own.pt3 for own in (Lang(code).macro(), *Lang(code).individuals()) if own}
    name = _name(language)
    return {own for own in locales if language_code(own) in codes or _name(own).endswith(name)}


def _name(locale: str) -> str:
    return f" {language_name(locale)}".casefold().removesuffix(" languages")


def _of_a_language(rows: Sequence[Row]) -> str:
    cells = [
        [row["name"], " → ".join(map(language_name, row["languages"])), _seen(row)] for row in rows
    ]
    how = "Give a name to --corpus, and add --reverse to translate the other way."
    if any(row["fetch_command"] for row in rows):
        how = f"`mt-eval data get NAME` shows a corpus's terms, and downloads it. {how}"
    return f"{table(cells, ['Corpus', 'Languages', 'Seen by LLMs'])}\n\n{wrapped(how, '', '')}"


def _by_collection(rows: Sequence[Row]) -> str:
    collections = defaultdict(list)
    for row in rows:
        collections[row["name"].partition("-")[0]].append(row)
    lines: list[str] = []
    for name, own in sorted(collections.items()):
        if len(own) <= _MOST_NAMED:
            for row in own:
                about = f"{row['description']} Seen by LLMs: {_seen(row)}."
                lines += f"{row['name']}  ({row['distribution']})", wrapped(about, "    ", "    ")
            continue
        targets = {code[:3] for row in own for code in (row["languages"] or ())[-1:]}
        about = (
            f"{len(own)} sets into {counted(len(targets), 'language')}, such as {own[0]['name']}. "
            f"Seen by LLMs: {_seen(own[0])}."
        )
        lines += f"{name}-…  ({own[0]['distribution']})", wrapped(about, "    ", "    ")
    return "\n".join([*lines, "", "For those in one language, add --language CODE."])


def _seen(row: Row) -> str:
    return str(row["seen_by_llms"] or "not known")
