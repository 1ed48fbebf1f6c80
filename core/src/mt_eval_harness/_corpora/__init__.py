"""From a file or a name to the entries that a run covers, and which text gives them away."""
