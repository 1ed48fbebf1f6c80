"""MT Eval Arena's core. Modules whose names start with an underscore are private."""

__version__ = "0.2.0+arena"
