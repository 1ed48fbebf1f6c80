"""Translations that people approved, and how they come back in a text."""
