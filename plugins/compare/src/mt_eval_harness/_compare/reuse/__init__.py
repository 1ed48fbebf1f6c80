"""Taking over the outputs of an earlier run that a new one would only repeat."""
