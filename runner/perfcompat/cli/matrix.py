"""perfcompat matrix: run every case through every reader, and report each reader's faults."""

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
Run every test case through every reader, and report each reader's faults.

    perfcompat matrix                         # all the fetched perf releases
    perfcompat matrix --reader mytool.toml --case 'unknown-*'

The summary says which readers skip unknown records, lists the worst faults
of the newest perf, and counts each reader's faults. It takes at most 48
lines; --full prints everything. For your own parser, every failing case is
always listed, with the section of the format's specification to read.

The directory --out gets results.json, matrix.html and compatibility.md. They
are meant to be shared, so details of this machine are left out:
  - A path in your directories or in TMPDIR is cut to its last component.
  - The values in a reader's 'env' table are not saved. If the reader prints
    one of 8 characters or more, it is replaced by the variable's name.
  - For your own recordings, the file name and the names of wrong fields are
    saved, but not their values. Paths and the host name are removed from
    the reader's messages.
  - Of a machine that 'diff' or 'gate' records on, only the PMU names are
    saved. Other values become digests that are keyed with the boot id.
The terminal does show these values and paths. So do the commands in the
JUnit and TAP reports of 'gate', which are for use on the same machine.

If a real reader fails on a file, perfcompat looks for a cause and a fix, as
'perfcompat explain' does. 'perfcompat show CASE' and the HTML page show them.
The cause comes from the model of that perf release, so other parsers have
none. The fix is a 'perfcompat convert' command, and is only given if the
reader then read the whole converted file. This covers perf script, perf
report, perf stat report and a parser's own command, but not hangs or very
large recordings. In results.json, each entry of 'diagnoses' has a reader,
case and delivery and, where known, cause, fix, losses or no_fix (the reason).

Exit status: 0 if the run finished, whatever it found; 2 if it could not be
done. To fail on faults, use 'perfcompat gate'.
"""

# This release changed how perf treats unknown records, so the summary should include it. It has to
# be built from source, so its model is shown instead if the user has not fetched it.
FIRST_TO_SKIP = "6.16"


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--reader",
        action="append",
        default=[],
        metavar="R",
        help=f"{options.READER_HELP}; can be repeated (default: every fetched perf release, and "
        "the perf on PATH if it is of another release)",
    )
    parser.add_argument(
        "--parsers", action="store_true", help="also run the fetched parsers other than perf"
    )
    parser.add_argument(
        "--from",
        dest="source",
        type=Path,
        metavar="RECORDING",
        help="instead of the built-in cases, test with this recording, rewritten in each encoding "
        "of the format; TMPDIR needs room for 12 copies",
    )
    parser.add_argument(
        "--command",
        action="append",
        default=[],
        metavar="NAME",
        help=f"run only this command: one of {', '.join(PROBES)}, or a scenario's command as "
        "'perfcompat cases' lists it; can be repeated (default: all)",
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
            "No real reader ran, so all these results are predicted by models of perf."
            + ("" if arguments.reader else " 'perfcompat readers fetch' downloads real perfs.")
        )
    print_matrix(results, notes, arguments.out, full=arguments.full, every_row=arguments.all_rows)
    return EXIT_OK
