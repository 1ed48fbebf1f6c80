"""`mt-eval data check`: faults in a corpus's content."""
