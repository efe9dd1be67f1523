"""The compatibility matrix and conformance suite for perf.data."""
