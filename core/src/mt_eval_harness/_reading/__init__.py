"""Users' files, as rows and then as corpora."""
