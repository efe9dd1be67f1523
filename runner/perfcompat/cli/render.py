"""perfcompat render: show saved results again, and write their Markdown and HTML pages."""

import argparse
from pathlib import Path

from perfcompat.cli import options
from perfcompat.results.matrix import load_results
from perfcompat.support.errors import EXIT_OK
from perfcompat.views.pages import write_pages
from perfcompat.views.terminal import print_matrix


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "results", type=Path, metavar="RESULTS", help="a results file, or its directory"
    )
    parser.add_argument(
        "--all-rows", action="store_true", help="also print the rows that every reader reads"
    )
    options.add_out_option(parser)


def run(arguments: argparse.Namespace) -> int:
    results = load_results(arguments.results)
    write_pages(results, arguments.out)
    print_matrix(
        results,
        [f"Written to {arguments.out}: matrix.html and compatibility.md."],
        every_row=arguments.all_rows,
    )
    return EXIT_OK
