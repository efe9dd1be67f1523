"""A real perf binary as a reader, with one module for each way of asking it."""
