"""The compatibility matrix and conformance suite for perf.data.

The runner makes a file from a case, runs a reader on it, and compares what the reader printed with
what the file holds. The result is one cell of the matrix. `matrix`, `diff`, `gate` and the pytest
plugin all make cells in this way. `diff` and `gate` then compare the cells of two builds, and a
baseline is the stored cells of one build.

The packages are layers. Each imports only from those listed before it, and a test checks that.

    support       errors, files, processes, text, and the loader of TOML and JSON files
    comparing     compares the lines that a reader printed with the expected lines
    results       the results file and the six rules; removes private values before saving
    programs      calls the C programs
    converting    converts one recording, and checks the output
    truth         works out what a reader should print, such as each sample's thread name
    corpus        the cases and scenarios, with the file and the expected answer of each
    readers       runs perf, other parsers and the models; fetches and builds them
    writing       the ways in which perf is made to record, and the checks of those recordings
    judging       the outcome of a cell, the errata, and the changes between two builds
    run           plans the cells, and runs them in parallel
    explaining    what `explain` prints, and the conversions that it tries
    reducing      shrinks a failing recording, and replaces its private values
    views         shows results in the terminal, as Markdown and HTML, and as JUnit and TAP
    plugin, cli   the pytest plugin, and one module for each subcommand
"""
