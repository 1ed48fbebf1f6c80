"""From logs to the differences between their runs."""
