"""perfcompat show: tell of one erratum or case, or print a test or a report for upstream."""

import argparse
import difflib
import sys
from collections.abc import Sequence
from pathlib import Path

from perfcompat.cli import options
from perfcompat.corpus.cases import Case, load_cases_and_scenarios
from perfcompat.explaining.diagnosis import with_diagnoses
from perfcompat.judging.errata import Erratum, load_errata
from perfcompat.judging.faults import Fault, faults_and_deliberate, newest_perf
from perfcompat.readers import registry
from perfcompat.results.matrix import ReaderInfo, Results
from perfcompat.results.stored import load_results
from perfcompat.support.errors import EXIT_OK, PerfcompatError
from perfcompat.support.locations import MATRIX
from perfcompat.support.text import listed, say
from perfcompat.views.case_report import faults_in_case, format_case
from perfcompat.views.case_test import case_test, sample_commands
from perfcompat.views.fault_text import fault_lines, report
from perfcompat.views.reproduce import Commands
from perfcompat.views.shell_test import erratum_test
from perfcompat.views.tables import terminal_width

DETAILS = """\
Tell of one erratum or case, or print a test or a report for upstream.
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name",
        metavar="ERRATUM|CASE",
        help="an id, as 'perfcompat render --full' and 'perfcompat cases' list them",
    )
    parser.add_argument(
        "--reader",
        action="append",
        default=[],
        metavar="R",
        help=f"run the case with {options.READER_HELP}; with --results, the name of a column",
    )
    parser.add_argument(
        "--results",
        type=Path,
        metavar="FILE",
        help="take the cells from saved results (without --reader, those that perfcompat ships)",
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--full", action="store_true", help="print every run of the case")
    form.add_argument(
        "--shell-test",
        action="store_true",
        help="print a script for tools/perf/tests/shell that needs no perfcompat",
    )
    form.add_argument(
        "--report",
        action="store_true",
        help="print the erratum as a mail for linux-perf-users; nothing is sent",
    )
    options.add_cases_option(parser)
    options.add_engine_options(parser)


def _no_such_name(name: str, cases: Sequence[str]) -> PerfcompatError:
    close = difflib.get_close_matches(name, [*cases, *(each.id for each in load_errata())], 1)
    lists = "'perfcompat cases' and 'perfcompat render --full' list them"
    hint = f"did you mean '{close[0]}'?" if close else lists
    return PerfcompatError(f"there is no case '{name}', and no such erratum; {hint}")


def _find(name: str, cases: Sequence[Case]) -> Case:
    for case in cases:
        if case.id == name:
            return case
    raise _no_such_name(name, [case.id for case in cases])


def _saved(arguments: argparse.Namespace) -> Results:
    return load_results(arguments.results or MATRIX / "results.json")


def _cells_of_case(
    arguments: argparse.Namespace, cases: Sequence[Case]
) -> tuple[Results, list[ReaderInfo], Commands, str]:
    """Also gives the readers to show, their commands, and where the cells come from."""
    if arguments.results or not (arguments.reader or arguments.cases):
        results = _saved(arguments)
        if not any(file.case == arguments.name for file in results.files):
            raise _no_such_name(arguments.name, [file.case for file in results.files])
        for name in arguments.reader:
            results.require_reader(name, arguments.results)
        readers = [results.by_name[name] for name in arguments.reader]
        readers = readers or results.real_readers or list(results.readers)
        here = registry.with_names((), list(filter(None, map(registry.same_program, readers))))
        day = f" of {results.date}" if results.date else ""
        origin = f"These are saved results{day}. To run the case now, pass only --reader."
    else:
        case = _find(arguments.name, cases)
        chosen = registry.resolve_all(arguments.reader) or registry.default_perfs()
        with options.open_engine(arguments) as engine:
            files = engine.prepare_all([case])
            results = with_diagnoses(engine.run_matrix(files, chosen), engine, files, chosen)
        readers, here = list(results.readers), registry.with_names(arguments.reader, chosen)
        origin = "These were run now."
    return results, readers, Commands(cases, here, is_local=True), origin


def _test_of_case(arguments: argparse.Namespace, cases: Sequence[Case]) -> str:
    """The test must see the fault, so where an erratum explains that, it is the erratum's."""
    case = _find(arguments.name, cases)
    if arguments.reader or not arguments.cases:
        results, readers, _, _ = _cells_of_case(arguments, cases)
        if not arguments.reader and (newest := newest_perf(results)):
            shows_one = faults_in_case(results, case.id, [newest])
            readers = [newest] if shows_one or sample_commands(case) else readers
        found = [fault.erratum for fault, _ in faults_in_case(results, case.id, readers)]
        # A fault that no erratum explains comes first.
        if found and found[0].reproducer:
            if others := [erratum.id for erratum in found[1:]]:
                note = f"This tests {found[0].id}. The case also shows {listed(others)}."
                print(note, file=sys.stderr)
            return erratum_test(found[0])
    with options.open_engine(arguments) as engine:
        return case_test(case, engine.prepare_all([case]))


def _fault_of(results: Results, erratum: Erratum, origin: object) -> Fault:
    for fault in faults_and_deliberate(results):
        if fault.erratum == erratum:
            return fault
    raise PerfcompatError(f"no reader in {origin or 'the shipped results'} shows {erratum.id}")


def _show_erratum(arguments: argparse.Namespace, erratum: Erratum, *, is_case: bool) -> None:
    if arguments.reader:
        raise PerfcompatError(
            f"--reader runs a case, and {erratum.id} is an erratum; to try a perf, put it on PATH "
            "and run the script that --shell-test prints"
        )
    if arguments.shell_test:
        print(erratum_test(erratum), end="")
        return
    results = _saved(arguments)
    fault = _fault_of(results, erratum, arguments.results)
    if arguments.report:
        print(report(results, fault, erratum_test(erratum)), end="")
        return
    say(*fault_lines(results, fault, Commands(is_local=True), terminal_width()))
    if is_case:
        say("A case has the same name, and --full prints its runs.")


def run(arguments: argparse.Namespace) -> int:
    cases = load_cases_and_scenarios(arguments.cases)
    erratum = next((each for each in load_errata() if each.id == arguments.name), None)
    is_case = any(case.id == arguments.name for case in cases)
    lacks_test = arguments.shell_test and not (erratum and erratum.reproducer)
    # A few cases and errata share a name.
    means_case = arguments.reader or arguments.cases or arguments.full or lacks_test
    if erratum and not (is_case and means_case):
        _show_erratum(arguments, erratum, is_case=is_case)
    elif arguments.report:
        raise PerfcompatError(
            f"--report needs an erratum; 'perfcompat show {_find(arguments.name, cases).id}' "
            "names those of that case"
        )
    elif arguments.shell_test:
        print(_test_of_case(arguments, cases), end="")
    else:
        results, readers, commands, origin = _cells_of_case(arguments, cases)
        lines = format_case(results, arguments.name, readers, commands, full=arguments.full)
        say(*lines, "", origin)
    return EXIT_OK
