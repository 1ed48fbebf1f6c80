"""A language's code as libraries and clients know it."""

from functools import cache

from mt_eval_harness.language import html_attributes


@cache
def short_code(locale: str | None) -> str:
    """Its two letters, if it has those: "es", and not "spa"."""
    return html_attributes(locale, [])["lang"].partition("-")[0]
