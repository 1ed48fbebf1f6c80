"""From outputs to scores, intervals and warnings."""
