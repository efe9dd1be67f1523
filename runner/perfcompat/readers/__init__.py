"""The programs under test: how each is described, found, run and understood."""
