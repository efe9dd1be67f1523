"""perfcompat gate: fail if a reader breaks the rules, or departs from its baseline.

This is the command for CI. The decision on each cell is made in judging/gating.py.
"""

import argparse
import sys
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path

from perfcompat.cli import options
from perfcompat.corpus.cases import Case, load_cases
from perfcompat.judging import gating
from perfcompat.judging.baseline import Baseline, load_baseline
from perfcompat.judging.baseline_writer import write_baseline
from perfcompat.judging.gating import Ruling
from perfcompat.readers.reading import Reader
from perfcompat.readers.registry import resolve, same_program
from perfcompat.results.completeness import missing_cells
from perfcompat.results.matrix import Cell, ReaderInfo, Results, load_results
from perfcompat.results.rules import RULES
from perfcompat.results.sharing import shareable
from perfcompat.results.terms import RAN_TO_THE_END
from perfcompat.run.controls import PLAIN
from perfcompat.support.errors import EXIT_FINDINGS, EXIT_OK, PerfcompatError
from perfcompat.support.files import write_whole
from perfcompat.support.outputs import OverwriteError, spare_inputs
from perfcompat.support.schema import load
from perfcompat.support.text import count, printable, quote
from perfcompat.views import ci_reports
from perfcompat.views.basis import basis_of
from perfcompat.views.gate_report import format_rulings
from perfcompat.views.reproduce import Commands


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--reader", required=True, metavar="R", help=options.READER_HELP)
    parser.add_argument(
        "--baseline",
        type=Path,
        metavar="FILE",
        help="what the reader is known to do; without it, the rules decide",
    )
    parser.add_argument("--update", action="store_true", help="rewrite the baseline from this run")
    parser.add_argument(
        "--regressions-only",
        action="store_true",
        help="let pass the cells that differ from the baseline but are no worse",
    )
    parser.add_argument(
        "--rule",
        action="append",
        default=[],
        choices=RULES,
        metavar="RULE",
        help=f"only this rule: {', '.join(RULES)}",
    )
    parser.add_argument(
        "--results",
        type=Path,
        metavar="FILE",
        help="judge saved results in place of a run; R is a column's name",
    )
    parser.add_argument("--junit", type=Path, metavar="FILE", help="write JUnit XML")
    parser.add_argument("--tap", metavar="FILE", help="write TAP; with -, to standard output")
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
            "--rule chooses what to gate on without a baseline; give one or the other"
        )
    if arguments.baseline and arguments.case:
        raise PerfcompatError(
            "a baseline describes a full run, and --case would make this one partial"
        )


def _spare_inputs(
    arguments: argparse.Namespace, cases: Sequence[Case] = (), readers: Sequence[Reader] = ()
) -> None:
    tap = None if arguments.tap == "-" else arguments.tap
    saved = None if arguments.results else arguments.out / "gate.json"
    outputs = [Path(name) for name in (arguments.junit, tap, saved) if name]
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
    return f"perfcompat gate {given} --update"


def _load(path: Path, name: str) -> Results:
    results = load_results(path)
    if name not in results.by_name:
        raise PerfcompatError(f"{path} has no reader '{name}', only {', '.join(results.by_name)}")
    if results.partial or not results.cells_of(name):
        raise PerfcompatError(f"{path} holds a partial run")
    if missing := missing_cells(results, name):
        total = missing + len(results.cells_of(name))
        raise PerfcompatError(
            f"{path} holds a partial run: {name} lacks {missing} of {total} cells"
        )
    return results


def _obtain(arguments: argparse.Namespace) -> tuple[Results, str, Commands]:
    """Gives the results, the reader's column in them, and the way to repeat a cell."""
    if arguments.results:
        results = _load(arguments.results, arguments.reader)
        saved = same_program(results.by_name[arguments.reader])
        here = [(arguments.reader, saved)] if saved else []
        return results, arguments.reader, Commands(load_cases(arguments.cases), here, is_local=True)
    reader, cases = resolve(arguments.reader), options.chosen_cases(arguments)
    _spare_inputs(arguments, cases, [reader])
    with options.open_engine(arguments) as engine:
        results = engine.run_matrix(
            engine.prepare_all(cases), [reader], partial=bool(arguments.case)
        )
    shareable(results).save(arguments.out / "gate.json")
    return results, reader.info.name, Commands(cases, [(arguments.reader, reader)], is_local=True)


def _baseline(arguments: argparse.Namespace) -> Baseline | None:
    if arguments.baseline and not arguments.baseline.exists() and not arguments.update:
        raise PerfcompatError(
            f"{arguments.baseline} does not exist; create it with: {_update_command(arguments)}"
        )
    if not arguments.baseline or not arguments.baseline.exists():
        return None
    if arguments.update:
        # It may be cut short, since it is about to be rewritten. A mistake is named before the run.
        return load(Baseline, arguments.baseline)
    baseline = load_baseline(arguments.baseline)
    if not baseline.cases:
        raise PerfcompatError(
            f"{arguments.baseline}: cases: missing, so every case would pass as new; run: "
            f"{_update_command(arguments)}"
        )
    return baseline


def _rule(
    arguments: argparse.Namespace, cells: dict[str, Cell], baseline: Baseline | None
) -> list[Ruling]:
    if not baseline:
        return [gating.by_rules(cell, arguments.rule or RULES) for cell in cells.values()]
    only = arguments.regressions_only
    return [
        *(gating.by_baseline(cell, baseline, regressions_only=only) for cell in cells.values()),
        *gating.dead_entries(list(cells), baseline),
    ]


def _conclusion(
    arguments: argparse.Namespace, info: ReaderInfo, rulings: list[Ruling]
) -> list[str]:
    statuses = Counter(ruling.status for ruling in rulings)
    totals = ", ".join(f"{status} {number}" for status, number in statuses.items())
    verdict = "FAILS" if any(ruling.fails for ruling in rulings) else "passes"
    lines = [f"{info.label}{' (a prediction)' * (info.kind == 'model')} {verdict}: {totals}."]
    if arguments.update:
        lines.append(f"Wrote {arguments.baseline}.")
    elif arguments.baseline and statuses.keys() & {*gating.FAILING, "new case"}:
        lines += ["If this is intended, update the baseline:", f"    {_update_command(arguments)}"]
    return lines


def _write_reports(
    arguments: argparse.Namespace, junit: Callable[[], str], tap: Callable[[], str]
) -> None:
    if arguments.junit:
        write_whole(arguments.junit, junit())
    if arguments.tap == "-":
        print(tap(), end="")
    elif arguments.tap:
        write_whole(Path(arguments.tap), tap())


def _require_a_working_reader(arguments: argparse.Namespace, cells: Collection[Cell]) -> None:
    """A baseline that expects nothing but failures would let any program pass."""
    if any(cell.outcome in RAN_TO_THE_END and cell.right for cell in cells):
        return
    failed = next(iter(cells))
    if arguments.cases and not arguments.results:
        # The user's own cases may all be ones that a sound reader fails on.
        with options.open_engine(arguments) as engine:
            reader = resolve(arguments.reader)
            plain = engine.prepare(PLAIN, "file")
            failed = engine.run_cell(plain, reader, "file", reader.info.main_command)
        if failed.outcome == "complete":
            return
    elif all(cell.outcome in ("complete", "refused") and cell.case != PLAIN.id for cell in cells):
        return
    said = failed.cause or failed.output.partition("\n")[0] or f"exit status {failed.status}"
    raise PerfcompatError(
        f"{failed.reader} reads no file at all, so no baseline can stand for it. In {failed.key} "
        f"the outcome is {failed.outcome}: {said}"
    )


def _gate(arguments: argparse.Namespace) -> int:
    _spare_inputs(arguments)
    _check_options(arguments)
    baseline = _baseline(arguments)
    results, name, commands = _obtain(arguments)
    cells, info = results.cells_of(name), results.by_name[name]
    if missed := [cell for cell in cells.values() if cell.outcome == "not-run"]:
        raise PerfcompatError(
            f"the run is partial: {name} did not run in {count(len(missed), 'cell')}, such "
            f"as {missed[0].key}: {missed[0].cause}"
        )
    if not cells:
        raise PerfcompatError(f"{name} cannot be given any of these cases, so nothing was judged")
    if arguments.update:
        _require_a_working_reader(arguments, cells.values())
        write_baseline(arguments.baseline, results, name)
        baseline = load_baseline(arguments.baseline)
    rulings = _rule(arguments, cells, baseline)
    judged = [ruling.cell for ruling in rulings if ruling.cell and ruling.status == "known"]
    if len(judged) == len(rulings) and not arguments.update:
        _require_a_working_reader(arguments, judged)

    def reproduce(cell: Cell) -> str:
        return commands.of(results.file_of(cell), results.by_name[cell.reader], cell)

    lines = format_rulings(rulings, reproduce)
    if (basis := basis_of(cells.values())).recorded:
        lines.append(basis.sentence)
    lines += _conclusion(arguments, info, rulings)
    print(printable("\n".join(lines)), file=sys.stderr if arguments.tap == "-" else sys.stdout)
    _write_reports(
        arguments,
        lambda: ci_reports.junit(info.label, rulings, reproduce),
        lambda: ci_reports.tap(rulings, reproduce),
    )
    return EXIT_FINDINGS if any(ruling.fails for ruling in rulings) else EXIT_OK


def run(arguments: argparse.Namespace) -> int:
    try:
        return _gate(arguments)
    except OverwriteError:
        raise
    except PerfcompatError as error:
        reason = str(error)
        # A report that cannot be written must not hide why the gate could not judge.
        with suppress(PerfcompatError):
            _write_reports(
                arguments,
                lambda: ci_reports.junit_error(arguments.reader, reason),
                lambda: ci_reports.tap_error(reason),
            )
        raise
