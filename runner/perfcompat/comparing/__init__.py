"""Compares a reader's output, as a table of samples or as a dump, with the expected values."""
