"""`mt-eval serve`: a log's pipeline behind champollion's HTTP contract."""
