"""`mt-eval try`: from a team's files to its best recipe."""
