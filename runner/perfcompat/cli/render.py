"""perfcompat render: print saved results, and write them as Markdown and HTML pages."""

import argparse
from pathlib import Path

from perfcompat.cli import options
from perfcompat.results.sharing import shareable
from perfcompat.results.stored import load_results
from perfcompat.support.errors import EXIT_OK
from perfcompat.support.locations import MATRIX
from perfcompat.support.outputs import spare_inputs
from perfcompat.views.pages import PAGES, write_pages
from perfcompat.views.terminal import print_matrix

DETAILS = """\
Print the summary of saved results, and write them as matrix.html and
compatibility.md. No reader is run. Without RESULTS, this shows the results
that come with perfcompat.

    perfcompat render --out /tmp/pages

matrix.html is a single file that works offline, in any browser from 2023 or
later. Whatever you select on it is kept in the URL after the '#', so you can
share a link such as matrix.html#view=cells&reader=perf-6.12&rule=no-crash:

  view        answers (the default), scorecards, cells, faults or glossary
  written-by, read-by, kind
              whether one release reads another's recording; kind is file,
              pipe, stored, z, threads, stat or inject
  cell        opens the details, as in cell=perf-6.12+real-7.3-z+file
With view=cells, the grid of tests (the first six can be repeated):
  reader, rule, outcome, command, case, fault
              only these tests; rule can also be any or none
  model       tests whose model agrees, disagrees, is erratic, not-modelled
              or unconfirmed
  search      rows with all these words in their description, outcome,
              messages or erratum title. A record type or feature, such as
              PERF_RECORD_COMPRESSED2, finds the files that contain it.
  compare, with
              tests in which the second reader differs from the first
  change      of those, only the worse, better or different ones
With view=faults:
  reader, search, fault, reach (such as everyday), change (new or fixed) and
  sort (newest, place or id)
With view=glossary:
  term        the entry to show

A release can be written as 6.12, 6.12.117, v6.12 or perf-6.12. The page says
so if it has a different point release, or lacks something that a link names.

Exit status: 0 on success, 2 if the results cannot be read or the pages cannot
be written.
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results",
        type=Path,
        nargs="?",
        default=MATRIX,
        metavar="RESULTS",
        help="a results.json, or its directory (default: the results that come with perfcompat)",
    )
    options.add_grid_options(parser)
    options.add_out_option(parser)


def run(arguments: argparse.Namespace) -> int:
    results = load_results(arguments.results)
    spare_inputs([arguments.out / name for name in PAGES], options.inputs_of(arguments))
    write_pages(shareable(results), arguments.out)
    day = f" (results of {results.date})" if results.date else ""
    print_matrix(
        results,
        [f"Written to {arguments.out}: matrix.html and compatibility.md{day}."],
        None if arguments.results == MATRIX else arguments.results,
        full=arguments.full,
        every_row=arguments.all_rows,
    )
    return EXIT_OK
