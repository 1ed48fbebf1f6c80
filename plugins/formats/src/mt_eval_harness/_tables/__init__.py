"""Users' files, as tables and then as corpora, dictionaries and outputs."""
