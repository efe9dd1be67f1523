"""perfcompat gate: fail if a reader breaks the rules, or differs from its baseline.

This is the command for CI. The decision on each cell is made in judging/gating.py.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from perfcompat.cli import options
from perfcompat.corpus.cases import Case, load_cases_and_scenarios, recording_cells
from perfcompat.judging import gating
from perfcompat.judging.baseline import Baseline, load_baseline, open_baseline
from perfcompat.judging.baseline_writer import write_baseline
from perfcompat.judging.findings import group
from perfcompat.judging.gating import GateResult
from perfcompat.judging.side import WORSE, Side
from perfcompat.readers import registry
from perfcompat.readers.reading import Reader
from perfcompat.results.rules import RULES
from perfcompat.results.sharing import save_results
from perfcompat.results.stored import load_results
from perfcompat.results.terms import RAN_TO_THE_END, file_name
from perfcompat.run.controls import PLAIN
from perfcompat.run.side import Writing, run_side
from perfcompat.support.errors import EXIT_FINDINGS, EXIT_OK, PerfcompatError
from perfcompat.support.files import copy_recording, write_whole
from perfcompat.support.outputs import OverwriteError, spare_inputs
from perfcompat.support.text import count, listed, printable, quote, some_of
from perfcompat.views import ci_reports
from perfcompat.views.changed_files import CHANGED_FILES, PRIVATE_NOTE
from perfcompat.views.findings_report import (
    WORDS,
    format_checked,
    format_findings,
    format_not_run,
    paragraph,
)
from perfcompat.views.reproduce import Commands

DETAILS = """\
Test one reader, usually a perf build in CI, against a stored baseline of its
results. The reader reads every case. A perf also records a test workload,
which it and the fetched releases then read. Each test (one command run on one
file) is compared with the baseline, as in 'perfcompat diff'.

    perfcompat gate --reader ./perf --baseline perf.toml --update   # once
    perfcompat gate --reader ./perf --baseline perf.toml --junit junit.xml

Make the baseline where the gate will run: recordings are fully compared only
on the same kind of machine and with the same release of perfcompat. With
--no-record, the baseline's recordings are reported as not run, and so are the
tests of a release that has not been fetched. A scenario that this machine or
build cannot run is listed, and neither passes nor fails.

A baseline needs a full run, so --case cannot be used with one.
Without --baseline, the gate fails on any broken rule and on any fault in what
perf records. With --case or --cases it then records nothing.

JUnit XML and TAP list every test. Known failures, tests with a waiver,
tests that are not in the baseline ("new case"), changes that
--regressions-only allows and tests that did not run are shown as skipped,
with the reason. The XML follows junit-10.xsd of Jenkins's xUnit plugin, and
has each test's time, except with --results. If the exit status is 2, the TAP
says "Bail out!" and the XML has one error.

The run is saved as gate.json in --out. Recordings that fail are kept in
changed/ there; they describe this machine, so look before you send one.

Exit status:
  0  every test matches the baseline or, with --regressions-only, is no worse
  1  a test is worse, better or different, or the baseline lists a test or a
     waiver that no longer applies (a stale baseline entry, which JUnit and
     TAP call "dead entry"); the report ends with the
     command that updates the baseline
  2  the gate could not decide: the reader is missing, the run is incomplete,
     the baseline has recordings that perf may not make here, the baseline is
     truncated, the reader cannot read any file, an output would overwrite an
     input, or TMPDIR has less than 8 MiB free
"""

# The most lines to print for each of the statuses in LISTED.
MOST_LISTED = 25
LISTED = {"dead entry": "Stale baseline entry", "new case": "Not in the baseline"}
# If more tests than this fail, they are unlikely to be flaky, so no waiver is suggested.
MOST_FLAKY = 5
# How the last line words each status, in the order in which it counts them.
TOTALS = {
    "failure": "failed",
    "new failure": "newly failed",
    "changed": "changed",
    "unexpected pass": "improved on the baseline",
    "dead entry": "matched nothing in this run (stale baseline entry)",
    "pass": "passed",
    "known": "showed faults that the baseline knows",
    "allowed": "could not be read in full but broke no rule",
    "new case": "had no baseline entry",
    "waived": "had a waiver",
    "not run": "did not run",
}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--reader", required=True, metavar="R", help=options.READER_HELP)
    parser.add_argument(
        "--baseline",
        type=Path,
        metavar="FILE",
        help="the stored results to compare with; without it, any broken rule fails the gate",
    )
    parser.add_argument(
        "--update",
        action="store_true",
        help="write the baseline from this run, keeping its waivers and comments",
    )
    parser.add_argument(
        "--regressions-only",
        action="store_true",
        help="do not fail on tests that differ from the baseline but are no worse",
    )
    parser.add_argument(
        "--rule",
        action="append",
        default=[],
        choices=RULES,
        metavar="RULE",
        help=f"without a baseline, check only this rule (may be repeated): {', '.join(RULES)}",
    )
    parser.add_argument(
        "--results",
        type=Path,
        metavar="FILE",
        help="check saved results instead of running the reader; R is then the reader's name in "
        "FILE ('perf' for a binary that was given by its path), and FILE must hold all its tests",
    )
    parser.add_argument("--junit", type=Path, metavar="FILE", help="write JUnit XML to FILE")
    parser.add_argument("--tap", metavar="FILE", help="write TAP 13 to FILE, or with - to stdout")
    options.add_record_option(parser)
    options.add_case_options(parser)
    options.add_engine_options(parser)
    options.add_out_option(parser)


def _check_options(arguments: argparse.Namespace) -> None:
    if arguments.update and not arguments.baseline:
        raise PerfcompatError("--update needs --baseline FILE")
    if arguments.regressions_only and not arguments.baseline:
        raise PerfcompatError("--regressions-only needs --baseline FILE to compare with")
    if arguments.baseline and arguments.rule:
        raise PerfcompatError(
            "--rule applies only without a baseline; pass either --rule or --baseline"
        )
    if arguments.baseline and arguments.case:
        raise PerfcompatError(
            "--case cannot be used with --baseline: a baseline needs a full run, not a partial one"
        )


def _spare_inputs(
    arguments: argparse.Namespace, cases: Sequence[Case] = (), readers: Sequence[Reader] = ()
) -> None:
    tap = None if arguments.tap == "-" else arguments.tap
    saved = None if arguments.results else arguments.out / "gate.json"
    kept = saved and arguments.out / CHANGED_FILES
    outputs = [Path(name) for name in (arguments.junit, tap, saved, kept) if name]
    inputs = options.inputs_of(arguments, cases, readers)
    if arguments.baseline:
        spare_inputs(outputs, [arguments.baseline])
        outputs += [arguments.baseline] if arguments.update else []
    spare_inputs(outputs, inputs)


def _update_command(arguments: argparse.Namespace) -> str:
    values = {
        "--reader": arguments.reader,
        "--results": arguments.results,
        "--cases": arguments.cases,
        "--baseline": arguments.baseline,
    }
    given = " ".join(f"{name} {quote(value)}" for name, value in values.items() if value)
    return f"perfcompat gate {given}{' --no-record' if arguments.no_record else ''} --update"


def _saved_side(arguments: argparse.Namespace) -> tuple[Side, Commands]:
    path, name, results = arguments.results, arguments.reader, load_results(arguments.results)
    results.require_reader(name, path)
    has, total = len(results.cells_of(name)), results.cell_counts.get(name, 0)
    if results.partial or not has:
        raise PerfcompatError(f"{path} holds a partial run, and the gate needs a full one")
    if has < total:
        raise PerfcompatError(
            f"{path} holds a partial run: {name} lacks {total - has} of {total} tests"
        )
    if arguments.no_record:
        files = tuple(file for file in results.files if not file.is_of_this_run)
        cells = tuple(cell for cell in results.cells if not results.file_of(cell).is_of_this_run)
        results = replace(results, files=files, cells=cells, setting="")
    saved = registry.same_program(results.by_name[name])
    here = [(name, saved)] if saved else []
    return Side(results, name), Commands(
        load_cases_and_scenarios(arguments.cases), here, is_local=True
    )


def _run_side(arguments: argparse.Namespace, stack: ExitStack) -> tuple[Side, Commands]:
    """The returned commands refer to temporary recordings, which last until `stack` is closed."""
    reader, cases = registry.resolve(arguments.reader), options.chosen_cases(arguments)
    _spare_inputs(arguments, cases, [reader])
    # Without a baseline, the known faults of other releases would fail this reader's gate.
    releases = registry.releases_beside(reader) if arguments.baseline else []
    is_choosy = not arguments.baseline and (arguments.case or arguments.cases)
    writing = None if arguments.no_record or is_choosy else Writing(releases)
    engine = stack.enter_context(options.open_engine(arguments))
    results, paths = run_side(engine, reader, engine.prepare_all(cases), writing)
    save_results(replace(results, partial=bool(arguments.case)), arguments.out / "gate.json")
    here = registry.with_names([arguments.reader], [reader, *releases])
    return Side(results, reader.info.name), Commands(cases, here, is_local=True, kept=paths)


def _keep_recordings(
    side: Side, gate_results: Sequence[GateResult], commands: Commands, out: Path
) -> Commands:
    """Keeps the recordings of the failing cells, since the same bytes cannot be recorded again."""
    failing = {
        gate_result.cell.case
        for gate_result in gate_results
        if gate_result.fails and gate_result.cell
    }
    kept = {}
    for file in side.results.files:
        if file.is_of_this_run and file.case in failing and file.case in commands.kept:
            kept[file.case] = out / file_name(file.case, file.mode)
            copy_recording(commands.kept[file.case], kept[file.case])
    return replace(commands, kept=kept)


def _baseline(arguments: argparse.Namespace) -> Baseline | None:
    path = arguments.baseline
    if path and not path.exists() and not arguments.update:
        raise PerfcompatError(
            f"{path} does not exist; create it with: {_update_command(arguments)}"
        )
    if not path or not path.exists():
        return None
    return open_baseline(path) if arguments.update else load_baseline(path)


def _label(side: Side, given: str) -> str:
    """`given` is what the user called the reader."""
    if side.info.kind == "model":
        return f"{side.info.label} (a prediction)"
    # Many builds have the same version.
    is_by_path = side.info.kind == "perf" and given != side.reader
    return side.info.label + (f" ({given})" if is_by_path else "")


def _total_of(gate_result: GateResult) -> str:
    """The key of TOTALS under which it is counted."""
    is_allowed = gate_result.status == "known" and gate_result.cell and not gate_result.cell.broken
    return "allowed" if is_allowed else gate_result.status


def _waiver_hint(gate_results: Sequence[GateResult]) -> list[str]:
    names = [each.name for each in gate_results if each.fails and each.cell]
    if not 0 < len(names) <= MOST_FLAKY:
        return []
    return [
        "If a test is only flaky, add a [[waiver]] for it to the baseline, with:",
        *(f'    cells = "{name}"' for name in names),
    ]


def _summary(
    arguments: argparse.Namespace, side: Side, gate_results: Sequence[GateResult]
) -> list[str]:
    lines = []
    for status, heading in LISTED.items():
        own = [gate_result for gate_result in gate_results if gate_result.status == status]
        own.sort(key=lambda gate_result: not (gate_result.cell and gate_result.cell.broken))
        lines += [
            f"{heading}: {gate_result.name}: {gate_result.message}"
            for gate_result in own[:MOST_LISTED]
        ]
        lines += [f"    and {len(own) - MOST_LISTED} more"] if len(own) > MOST_LISTED else []
    notes = list(side.results.notes)
    not_run = [gate_result for gate_result in gate_results if gate_result.status == "not run"]
    lines += format_not_run(gate_result.cell for gate_result in not_run if gate_result.cell)
    if missed := [gate_result.name for gate_result in not_run if not gate_result.cell]:
        notes.append(f"In the baseline but not run, so not checked: {some_of(missed, 2)}.")
    lines += (line for note in notes for line in paragraph(note))
    statuses = Counter(map(_total_of, gate_results))
    totals = listed(f"{statuses[each]} {words}" for each, words in TOTALS.items() if statuses[each])
    tests = count(len(gate_results), "test")
    verdict = "FAILS" if any(gate_result.fails for gate_result in gate_results) else "passes"
    lines += format_checked(side.cells.values())
    lines += paragraph(f"{_label(side, arguments.reader)} {verdict}: of {tests}, {totals}.")
    if arguments.update:
        lines.append(f"Wrote {arguments.baseline}.")
    elif arguments.baseline and statuses.keys() - {"pass", "known", "allowed", "waived", "not run"}:
        lines += _waiver_hint(gate_results)
        lines += ["If this is intended, update the baseline:", f"    {_update_command(arguments)}"]
    return lines


def _write_reports(
    arguments: argparse.Namespace,
    reader: str,
    gate_results: list[GateResult],
    reproduce: ci_reports.Reproduce,
) -> None:
    if arguments.junit:
        write_whole(arguments.junit, ci_reports.junit(reader, gate_results, reproduce))
    if arguments.tap == "-":
        print(ci_reports.tap(gate_results, reproduce), end="")
    elif arguments.tap:
        write_whole(Path(arguments.tap), ci_reports.tap(gate_results, reproduce))


def _require_a_working_reader(arguments: argparse.Namespace, side: Side) -> None:
    """A baseline that expects nothing but failures would let any program pass."""
    cells = side.results.cells_of(side.reader).values()
    if any(cell.outcome in RAN_TO_THE_END and cell.right for cell in cells):
        return
    failed = next(iter(cells))
    if arguments.cases and not arguments.results:
        # The user's own cases may all be ones that a correct reader fails on.
        with options.open_engine(arguments) as engine:
            reader = registry.resolve(arguments.reader)
            plain = engine.prepare(PLAIN, "file")
            failed = engine.run_cell(plain, reader, "file", reader.info.main_command)
        if failed.outcome == "complete":
            return
    elif all(cell.outcome in ("complete", "refused") and cell.case != PLAIN.id for cell in cells):
        return
    said = failed.cause or failed.output.partition("\n")[0] or f"exit status {failed.status}"
    raise PerfcompatError(
        f"{failed.reader} reads no file at all, so its baseline would let any program pass. For "
        f"example, the outcome of '{failed.key}' is {failed.outcome}: {said}"
    )


def _rule(arguments: argparse.Namespace, side: Side, baseline: Baseline | None) -> list[GateResult]:
    options.require_every_cell_ran(side.cells.values())
    if not side.cells:
        raise PerfcompatError(
            f"none of the selected cases applies to {side.reader}, so nothing was tested"
        )
    if baseline and not arguments.no_record:
        gating.require_recordings(side, baseline)
    if arguments.update:
        _require_a_working_reader(arguments, side)
        write_baseline(arguments.baseline, side.results, side.reader)
        baseline = load_baseline(arguments.baseline)
    if not baseline:
        return list(gating.by_rules(side, arguments.rule or RULES))
    gate_results = list(gating.by_baseline(side, baseline, arguments.regressions_only))
    if all(gate_result.status == "known" for gate_result in gate_results) and not arguments.update:
        _require_a_working_reader(arguments, side)
    left_out = recording_cells(load_cases_and_scenarios(arguments.cases))
    return [
        *gate_results,
        *gating.not_run([gate_result.name for gate_result in gate_results], baseline, left_out),
    ]


def _gate(arguments: argparse.Namespace) -> int:
    _spare_inputs(arguments)
    _check_options(arguments)
    baseline, out = _baseline(arguments), arguments.out / CHANGED_FILES
    with ExitStack() as stack:
        side, commands = (
            _saved_side(arguments) if arguments.results else _run_side(arguments, stack)
        )
        gate_results = _rule(arguments, side, baseline)
        commands = _keep_recordings(side, gate_results, commands, out)

    reproduce = partial(commands.of_change, side)
    findings = group(change for gate_result in gate_results for change in gate_result.changes)
    words = WORDS if baseline else {WORSE: "Failure"}
    lines = [*format_findings(findings, side.results, reproduce, words)]
    if commands.kept:
        lines += paragraph(f"The recordings on which a test failed are in {out}. {PRIVATE_NOTE}")
    if arguments.update and baseline:
        lines += (
            f'Removed the waiver for "{waiver.cells}", which names no test. '
            f"Its reason was: {waiver.reason}"
            for waiver in baseline.waiver
            if waiver.is_stale(side.cells)
        )
    lines += _summary(arguments, side, gate_results)
    print(printable("\n".join(lines)), file=sys.stderr if arguments.tap == "-" else sys.stdout)
    # The reports are often published, so their title has no directory in it.
    _write_reports(arguments, _label(side, Path(arguments.reader).name), gate_results, reproduce)
    return EXIT_FINDINGS if any(gate_result.fails for gate_result in gate_results) else EXIT_OK


def run(arguments: argparse.Namespace) -> int:
    try:
        return _gate(arguments)
    except OverwriteError:
        raise
    except PerfcompatError as error:
        # Overwrite the reports, so that CI does not show those of an earlier run. If that fails
        # too, the original error is still the one to print.
        gate_result = GateResult("gate", ci_reports.CANNOT_JUDGE, str(error), fails=True)
        with suppress(PerfcompatError):
            _write_reports(arguments, arguments.reader, [gate_result], str)
        raise
