"""MT Eval Arena's core. Modules whose names start with an underscore are private."""

__version__ = "0.3.0+arena"
