"""perfcompat matrix: run every case against every reader, and show the scorecards."""

import argparse
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from perfcompat import programs
from perfcompat.cli import options
from perfcompat.corpus.cases import Case, cases_from, select_cases
from perfcompat.explaining.diagnosis import with_diagnoses
from perfcompat.readers import registry
from perfcompat.readers.perf.probes import PROBES
from perfcompat.readers.reading import Reader
from perfcompat.results.sharing import save_results
from perfcompat.support.errors import EXIT_OK, PerfcompatError
from perfcompat.support.inputs import is_stream, rereadable
from perfcompat.support.outputs import spare_inputs
from perfcompat.support.text import series_of
from perfcompat.views.pages import PAGES, write_pages
from perfcompat.views.terminal import print_matrix

DETAILS = """\
Run every case against every reader, and show the scorecards.
"""

# This release began to skip unknown records. It has to be built, so its model often stands in.
FIRST_TO_SKIP = "6.16"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--reader",
        action="append",
        default=[],
        metavar="R",
        help=f"{options.READER_HELP} (every fetched perf)",
    )
    parser.add_argument(
        "--parsers", action="store_true", help="add the other parsers that have been fetched"
    )
    parser.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="RECORDING",
        help="send this recording through each encoding, in place of the cases",
    )
    parser.add_argument(
        "--command",
        action="append",
        default=[],
        metavar="NAME",
        help=f"only this probe ({', '.join(PROBES)}), or this command of the scenarios",
    )
    options.add_grid_options(parser)
    options.add_case_options(parser)
    options.add_engine_options(parser)
    options.add_out_option(parser)


def _choose_readers(arguments: argparse.Namespace) -> list[Reader]:
    parsers = registry.fetched_parsers() if arguments.parsers else []
    if arguments.reader:
        named = registry.resolve_all(arguments.reader)
        names = {reader.info.name for reader in named}
        return registry.with_models(
            [*named, *(reader for reader in parsers if reader.info.name not in names)]
        )
    perfs = registry.default_perfs()
    # Without the fetched releases, only models can show how perf has changed over time.
    checked = list(programs.checked_models().values()) if len(perfs) < 2 else []
    if not checked and FIRST_TO_SKIP not in {series_of(perf.info.release) for perf in perfs}:
        checked = [FIRST_TO_SKIP]
    return registry.with_models([*perfs, *parsers], [*checked, *registry.EXTRA_MODELS])


def _check_commands(names: Sequence[str], cases: Sequence[Case]) -> None:
    known = {*PROBES, *(n for case in cases if case.scenario for n in case.scenario.cell_commands)}
    if unknown := set(names) - known:
        raise PerfcompatError(
            f"--command: expected one of {', '.join(PROBES)}, or a command that 'perfcompat cases' "
            f"lists; got '{min(unknown)}'"
        )


def run(arguments: argparse.Namespace) -> int:
    if arguments.source and not (is_stream(arguments.source) or arguments.source.exists()):
        raise PerfcompatError(f"--from {arguments.source}: no such file or directory")
    readers = _choose_readers(arguments)
    with ExitStack() as stack:
        if arguments.source:
            source = stack.enter_context(rereadable(arguments.source))
            cases = select_cases(cases_from(source), arguments.case)
        else:
            cases = options.chosen_cases(arguments)
        _check_commands(arguments.command, cases)
        spare_inputs(
            [arguments.out / name for name in ("results.json", *PAGES)],
            options.inputs_of(arguments, cases, readers),
        )
        engine = stack.enter_context(options.open_engine(arguments))
        files = engine.prepare_all(cases)
        results = engine.run_matrix(files, readers, arguments.command, partial=bool(arguments.case))
        results = with_diagnoses(results, engine, files, readers)
    write_pages(save_results(results, arguments.out / "results.json"), arguments.out)
    notes = [f"Saved in {arguments.out}: results.json, matrix.html and compatibility.md."]
    if not results.real_readers:
        notes.append(
            "No real reader ran: every column is a model's prediction."
            + ("" if arguments.reader else " 'perfcompat readers fetch' gets real ones.")
        )
    print_matrix(results, notes, full=arguments.full, every_row=arguments.all_rows)
    return EXIT_OK
