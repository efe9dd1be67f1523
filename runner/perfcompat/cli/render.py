"""perfcompat render: show saved results again, and write their Markdown and HTML pages."""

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
Show saved results again, and write their Markdown and HTML pages.
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results",
        type=Path,
        nargs="?",
        default=MATRIX,
        metavar="RESULTS",
        help="a results file, or its directory (the results that perfcompat ships)",
    )
    options.add_grid_options(parser)
    options.add_out_option(parser)


def run(arguments: argparse.Namespace) -> int:
    results = load_results(arguments.results)
    spare_inputs([arguments.out / name for name in PAGES], options.inputs_of(arguments))
    write_pages(shareable(results), arguments.out)
    day = f" for the run of {results.date}" if results.date else ""
    print_matrix(
        results,
        [f"Written to {arguments.out}{day}: matrix.html and compatibility.md."],
        full=arguments.full,
        every_row=arguments.all_rows,
    )
    return EXIT_OK
