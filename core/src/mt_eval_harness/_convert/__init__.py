"""Converting bytes, JSON and options, with errors that name the place."""
