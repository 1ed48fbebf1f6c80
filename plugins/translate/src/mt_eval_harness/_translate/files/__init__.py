"""Translating a file of lines or a document with a rebuilt pipeline."""
