"""The cases, and the perf.data file and expected answer that each one leads to."""
