"""From configs to run logs."""
