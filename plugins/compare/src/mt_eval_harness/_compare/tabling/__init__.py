"""The table of systems by corpora."""
