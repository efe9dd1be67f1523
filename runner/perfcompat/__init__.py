"""The compatibility matrix and conformance suite for perf.data.

A case leads to a file and its expected answer, a reader is run on that file, and the judge turns
what came out into a cell. All the cells go into one results file, which every view is made from.

Each package imports only from those below it in this list:

    cli, plugin   the perfcompat command, and the pytest plugin
    views         results as terminal text, Markdown, HTML, JUnit XML and TAP
    run           the plan of a run, and the workers that carry it out
    judging       verdicts on readings, baselines, models and differences
    readers       perf and its probes, other parsers, models, and where readers are fetched from
    corpus        the cases, and the file and expected answer of each
    programs      the two C programs and their JSON
    results       the results file, and its terms and rules
    support       helpers that know nothing of perf
"""
