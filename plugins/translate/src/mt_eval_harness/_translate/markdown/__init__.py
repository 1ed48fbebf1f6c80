"""Markdown as passages, for `serve` and for files alike."""
