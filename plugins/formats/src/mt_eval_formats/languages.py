"""Choosing among a file's languages, and turning a glossed text or a lexicon to fit the run."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from mt_eval_harness.config import RunConfig
from mt_eval_harness.errors import InputError
from mt_eval_harness.language import language_code
from mt_eval_harness.tables import Row, Table
from mt_eval_harness.text import short_list

Glossed = tuple[str, str, str]
"""A place in the file, a text in the community's language, and its gloss or translation."""


def matching(tags: Iterable[str], locale: str | None) -> list[str]:
    """The very tag that is wanted, or else those of its language."""
    tags, wanted = list(tags), (locale or "").lower().replace("_", "-")
    exact = [tag for tag in tags if wanted and tag.lower().replace("_", "-") == wanted]
    return exact or [tag for tag in tags if wanted and language_code(tag) == language_code(wanted)]


def unchosen(path: Path, tags: Sequence[str], flag: str) -> InputError:
    return InputError(f"{path} has the languages {short_list(tags, 12)}. Name one with {flag}.")


def choose(path: Path, tags: Sequence[str], config: RunConfig, notes: list[str]) -> str:
    """The one that a locale names, or else the first, which callers make the commonest."""
    by_locale = matching(tags, config.source_locale) or matching(tags, config.target_locale)
    if len(tags := by_locale or tags) > 1:
        notes.append(
            f"{path.name}: read the language {tags[0]}, and not {short_list(tags[1:])}. For "
            "another, give it as the run's locale or, if it is for glosses, as --gloss-language."
        )
    return next(iter(tags), "")


def gloss_language(path: Path, tags: Sequence[str], config: RunConfig, notes: list[str]) -> str:
    if not (config.gloss_language and any(tags)):
        return choose(path, tags, config, notes)
    if found := matching(tags, config.gloss_language):
        return found[0]
    raise InputError(
        f"{path} has no glosses in {config.gloss_language}, but in {short_list(tags, 12)}. Give "
        "one of those to --gloss-language."
    )


def turned(
    path: Path, pairs: Iterable[Glossed], own: str, gloss: str, config: RunConfig, notes: list[str]
) -> Table:
    """Into the community's language, unless the run's locales say that it is from it."""
    source, target = config.source_locale, config.target_locale
    is_into = bool(matching([gloss], source) or matching([own], target))
    is_from = bool(matching([own], source) or matching([gloss], target)) and not is_into
    columns = ["source", "reference"] if is_from else ["reference", "source"]
    rows = [Row(place, dict(zip(columns, texts, strict=True))) for place, *texts in pairs]
    tags = [None if tag == "und" else tag or None for tag in (own, gloss)]
    about = dict(
        zip(("source_language", "target_language"), tags[:: 1 if is_from else -1], strict=True)
    )
    either_way = not (is_into or is_from)
    return Table(path, ["source", "reference"], rows, {**about, "either_way": either_way}, notes)
