"""Scores, intervals and tests from metrics' rows. Nothing here sees any text."""
