"""perfcompat show: describe one erratum or case, or print a test or a bug report for it."""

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
Describe one erratum (a known fault of a reader) or one test case.

    perfcompat show stat-record             # an erratum
    perfcompat show real-7.3-z              # a case
    perfcompat show stat-record --shell-test > compat_stat_record.sh

For an erratum, this prints the affected releases, the place in perf's source,
a reproducer and, if one has been tested, a fix. --report prints the same as a
mail for linux-perf-users. Nothing is sent.

For a case, this prints each reader's result, with a command that repeats it.
If that does not fit on the screen, it prints the faults that the case shows,
and --full prints every result. The results are those that come with
perfcompat, or those in --results. With --reader alone, the case is run now.

--shell-test prints a test for tools/perf/tests/shell. Add an SPDX line, make
it executable, and run it with 'perf test compatibility'. It needs only bash,
gzip and the usual tools. It records with the perf under test if that shows
the fault, and otherwise has a small recording embedded. It exits 1 if perf
has the fault, and 2 (skip) if the machine or the build lacks something.

For a case, --shell-test prints the test of the worst erratum that the newest
perf, or --reader, shows in that case. If there is none, or if the reader has
a fault that no erratum explains, the test embeds the case's files. It then
checks the numeric sample fields through perf script, report and inject, and
a comment at its top says what it does not check. There is no such test for a
scenario, or for a case that only other perf commands can check.

Exit status: 0 on success, 2 if the name is unknown or on any other error.
"""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "name",
        metavar="ERRATUM|CASE",
        help="the id of an erratum ('perfcompat render --full' lists them) or of a case "
        "('perfcompat cases' lists them)",
    )
    parser.add_argument(
        "--reader",
        action="append",
        default=[],
        metavar="R",
        help=f"run the case now with {options.READER_HELP}. With --results, show only the saved "
        "results of the reader with this name",
    )
    parser.add_argument(
        "--results",
        type=Path,
        metavar="FILE",
        help="show these saved results (default, unless --reader is given: the results that come "
        "with perfcompat)",
    )
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--full", action="store_true", help="print every result of the case")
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
    lists = "'perfcompat cases' and 'perfcompat render --full' list them, and --cases adds yours"
    hint = f"did you mean '{close[0]}'?" if close else lists
    return PerfcompatError(f"there is no case '{name}', and no erratum of that name; {hint}")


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
    """Returns the results, the readers to show, their commands, and a note on the source."""
    if arguments.results or not (arguments.reader or arguments.cases):
        results = _saved(arguments)
        if not any(file.case == arguments.name for file in results.files):
            if any(case.id == arguments.name for case in cases):
                raise PerfcompatError(
                    f"{arguments.results or 'the results that come with perfcompat'}: the case "
                    f"'{arguments.name}' was not run. Pass --results DIR to show what 'perfcompat "
                    "matrix' saved there, or only --reader R to run the case now"
                )
            raise _no_such_name(arguments.name, [file.case for file in results.files])
        for name in arguments.reader:
            results.require_reader(name, arguments.results)
        readers = [results.by_name[name] for name in arguments.reader]
        readers = readers or results.real_readers or list(results.readers)
        here = registry.with_names((), list(filter(None, map(registry.same_program, readers))))
        day = f" of {results.date}" if results.date else ""
        origin = (
            f"These are saved results{day}. To run the case now, use --reader without --results."
        )
    else:
        case = _find(arguments.name, cases)
        chosen = registry.resolve_all(arguments.reader) or registry.default_perfs()
        with options.open_engine(arguments) as engine:
            files = engine.prepare_all([case])
            results = with_diagnoses(engine.run_matrix(files, chosen), engine, files, chosen)
        readers, here = list(results.readers), registry.with_names(arguments.reader, chosen)
        origin = "These results are from running the case just now."
    return results, readers, Commands(cases, here, is_local=True), origin


def _test_of_case(arguments: argparse.Namespace, cases: Sequence[Case]) -> str:
    """Prefers the test of the case's worst erratum, which is known to detect that fault."""
    case = _find(arguments.name, cases)
    if arguments.reader or not arguments.cases:
        results, readers, _, _ = _cells_of_case(arguments, cases)
        if not arguments.reader and (newest := newest_perf(results)):
            shows_one = faults_in_case(results, case.id, [newest])
            readers = [newest] if shows_one or sample_commands(case) else readers
        found = [fault.erratum for fault, _ in faults_in_case(results, case.id, readers)]
        # A fault without an erratum ranks first and has no reproducer, so it gets the generic test.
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
            f"--reader runs a case, but {erratum.id} is an erratum; to check whether a perf has "
            "this fault, put it on PATH and run the script that --shell-test prints"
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
        say("There is also a case of this name; --full prints its results.")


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
            "lists the errata that this case shows"
        )
    elif arguments.shell_test:
        print(_test_of_case(arguments, cases), end="")
    else:
        results, readers, commands, origin = _cells_of_case(arguments, cases)
        lines = format_case(results, arguments.name, readers, commands, full=arguments.full)
        say(*lines, "", origin)
    return EXIT_OK
