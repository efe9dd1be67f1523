"""The options that several commands share, and the helpers that act on them."""

import argparse
import itertools
import os
from collections.abc import Iterable
from pathlib import Path

from perfcompat.corpus.cases import Case, load_cases_and_scenarios, select_cases, without_recording
from perfcompat.readers.reading import Reader
from perfcompat.results.matrix import Cell
from perfcompat.run.engine import Engine
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.files import link_target, write_whole
from perfcompat.support.locations import DEFAULT_OUT
from perfcompat.support.text import count

READER_HELP = (
    "a reader: the name of a fetched one (perf-6.12, samply), 'perf' for the one on PATH, the path "
    "of a perf binary (which takes precedence over a name), a Linux commit to build (git:HEAD~2, "
    "git:../linux@v6.16, or git:. for the working tree), a TOML file that describes a reader, or "
    "a model of a release (model:6.16, model:5.10,-zstd)"
)
# The argparse destinations that can name an input file, which no output may overwrite.
INPUT_OPTIONS = ("reader", "others", "before", "after", "cases", "results", "source", "sources")


def _positive(text: str) -> float:
    try:
        if 0 < float(text) < 1e9:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"expected a number above 0, got '{text}'")


def add_case_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--case",
        action="append",
        default=[],
        metavar="GLOB",
        help="use only the cases whose id matches GLOB, such as 'unknown-*'; can be repeated "
        "(default: all)",
    )
    add_cases_option(parser)


def add_cases_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cases",
        type=Path,
        metavar="PATH",
        help="take the cases from this TOML file or directory (default: the built-in cases)",
    )


def add_engine_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--jobs",
        "-j",
        type=_positive,
        metavar="N",
        help="how many commands to run in parallel (default: the number of CPUs plus 4)",
    )
    add_timeout_option(parser)


def add_timeout_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--timeout",
        type=_positive,
        metavar="SECONDS",
        help="count a reader as hung if one command takes longer than this (default: the reader's "
        "own limit, usually 20 seconds and more for large files)",
    )


def add_record_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--no-record",
        action="store_true",
        help="test only how perf reads files, and skip the tests in which it records",
    )


def add_out_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--out",
        type=Path,
        default=DEFAULT_OUT,
        metavar="DIR",
        help=f"the directory to write the results to (default: {DEFAULT_OUT})",
    )


def add_grid_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--full",
        action="store_true",
        help="print every fault, every table and the grid of cases, not just one screen",
    )
    parser.add_argument(
        "--all-rows",
        action="store_true",
        help="like --full, but the grid also has the cases that every reader reads completely",
    )


def chosen_cases(arguments: argparse.Namespace) -> list[Case]:
    cases = select_cases(load_cases_and_scenarios(arguments.cases), arguments.case)
    return without_recording(cases) if getattr(arguments, "no_record", False) else cases


def inputs_of(
    arguments: argparse.Namespace, cases: Iterable[Case] = (), readers: Iterable[Reader] = ()
) -> list[Path]:
    """The files that a command reads: those that its options name, and those they refer to."""
    named: list[str | Path | None] = [reader.path for reader in readers]
    for option in INPUT_OPTIONS:
        value = getattr(arguments, option, None)
        named += value if isinstance(value, list) else [value]
    for case in cases:
        named += [case.recording, case.text.path if case.text else None]
    paths = [Path(name) for name in dict.fromkeys(named) if name and os.path.exists(name)]
    # A directory stands for its results, or for its case files.
    inside = ([path / "results.json", *path.glob("*.toml")] for path in paths if path.is_dir())
    return [*paths, *filter(Path.exists, itertools.chain(*inside))]


def open_engine(arguments: argparse.Namespace) -> Engine:
    """Makes the output directory first, so that a bad one fails before the run and not after."""
    if out := getattr(arguments, "out", None):
        link_target(out)
        out.mkdir(parents=True, exist_ok=True)
        if out == DEFAULT_OUT:
            # It is made inside a Linux clone, and may hold recordings that describe this machine.
            write_whole(out / ".gitignore", "*\n")
    return Engine(int(arguments.jobs or 0), arguments.timeout)


def require_every_cell_ran(cells: Iterable[Cell]) -> None:
    if missed := [cell for cell in cells if cell.outcome == "not-run" and not cell.gap]:
        raise PerfcompatError(
            f"the run is partial: {missed[0].reader} did not run {count(len(missed), 'test')}, "
            f"such as '{missed[0].key}' (case, delivery and command): {missed[0].cause}"
        )
