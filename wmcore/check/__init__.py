"""One run: the trials of a set of keys, running them, and the report."""
