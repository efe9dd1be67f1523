"""Turns a failing recording into a small one without private data that fails in the same way."""
