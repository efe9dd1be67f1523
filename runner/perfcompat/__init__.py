"""The compatibility matrix and conformance suite for perf.data.

A case or a recording gives a file and its truth, a reader is run on that file, and the judge turns
what came out into a cell. docs/architecture.md lists the packages, which are layers.
"""
