"""Keeping placeholders, tags and URLs from a method. `rebuilding.Translator` does so by itself."""

from mt_eval_harness._translate.strings.mask import Protected, Span, protect

__all__ = ["Protected", "Span", "protect"]
