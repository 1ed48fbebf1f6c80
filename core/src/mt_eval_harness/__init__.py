"""MT Eval Arena's core. Modules whose names start with an underscore are private."""

__version__ = "0.1.0+arena"
