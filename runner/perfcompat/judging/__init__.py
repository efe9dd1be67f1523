"""Verdicts: on one reading, on a reader against its baseline, and between two readers."""
