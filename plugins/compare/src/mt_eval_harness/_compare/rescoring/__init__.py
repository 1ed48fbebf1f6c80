"""Scoring a log again, from the text that it holds."""
