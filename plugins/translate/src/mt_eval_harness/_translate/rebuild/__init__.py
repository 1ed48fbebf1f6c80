"""From a log back to the pipeline that it measured."""
