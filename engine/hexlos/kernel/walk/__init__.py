"""The walk of one line: the whole rule, on a map that may change."""
