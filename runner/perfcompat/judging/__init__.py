"""Judges one run of a reader, a reader against its baseline, or one reader against another."""
