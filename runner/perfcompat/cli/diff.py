"""perfcompat diff: show what changed between two readers, or two saved results.

A side that is a reader is first run on the cases. If it is a real perf, it also records a few
files, which both sides and the fetched releases then read.
"""

import argparse
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from perfcompat import programs
from perfcompat.cli import options
from perfcompat.corpus.cases import Case
from perfcompat.judging.change_kinds import WORSE, Change, Side
from perfcompat.judging.changes import Changes, find_changes
from perfcompat.readers import registry
from perfcompat.readers.definition import load_definition
from perfcompat.readers.perf.reader import PerfReader
from perfcompat.readers.reading import Reader
from perfcompat.results.matrix import Cell, FileInfo, Results, load_results
from perfcompat.results.terms import file_name
from perfcompat.run import cross_reading, recorder
from perfcompat.run.engine import Engine
from perfcompat.support.errors import EXIT_FINDINGS, EXIT_OK, PerfcompatError
from perfcompat.support.files import copy_recording, write_whole
from perfcompat.support.inputs import is_stream, rereadable
from perfcompat.support.locations import FIXTURES
from perfcompat.support.text import as_operand, quote, say
from perfcompat.views.diff_report import format_changes, paragraph
from perfcompat.views.reproduce import fill


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "before", metavar="BEFORE", help=f"a results file, or {options.READER_HELP}"
    )
    parser.add_argument("after", metavar="AFTER", help="the same")
    parser.add_argument(
        "--reader", metavar="NAME", help="the column to take from saved results that have several"
    )
    parser.add_argument(
        "--no-record", action="store_true", help="compare only reading, not what each side records"
    )
    options.add_case_options(parser)
    options.add_engine_options(parser)
    options.add_out_option(parser)


@dataclass
class Operand:
    """BEFORE or AFTER on the command line, and what running it has left on this machine."""

    role: str
    argument: str
    source: Reader | Results
    # The paths of real recordings, by case.
    files: dict[str, Path] = field(default_factory=dict)
    # What a person types to run each reader, by column.
    programs: dict[str, str] = field(default_factory=dict)


def _open(role: str, argument: str) -> Operand:
    path = Path(argument)
    if path.exists() and is_stream(path):
        # A pipe has no suffix to go by. Results are a JSON object, and no TOML begins like one.
        with rereadable(path) as copy:
            if copy.read_bytes().lstrip().startswith(b"{"):
                return Operand(role, argument, load_results(copy))
            reader = registry.from_definition(load_definition(copy), Path.cwd(), argument)
            return Operand(role, argument, reader)
    if path.suffix == ".json" or (path / "results.json").is_file():
        return Operand(role, argument, load_results(path))
    return Operand(role, argument, registry.resolve(argument))


def _run(
    operand: Operand,
    reader: Reader,
    engine: Engine,
    cases: Sequence[Case],
    arguments: argparse.Namespace,
    perfs: Sequence[PerfReader],
) -> Results:
    """`perfs` holds the sides that are real perfs."""
    files = engine.prepare_all(cases)
    results = engine.run_matrix(files, [reader], partial=bool(arguments.case))
    operand.files = {each.info.case: each.path for each in files if each.info.recording}
    operand.programs = {each.info.name: each.path for each in (reader, *perfs)}
    if isinstance(reader, PerfReader) and not arguments.no_record:
        results = _add_recordings(results, operand, reader, engine, perfs)
    return replace(results, subject=operand.role)


def _add_recordings(
    results: Results,
    operand: Operand,
    reader: PerfReader,
    engine: Engine,
    perfs: Sequence[PerfReader],
) -> Results:
    """Has this side record, and reads the files with both sides and with every fetched release."""
    recordings, failures = recorder.record(engine, reader, engine.work / operand.role)
    released = registry.released_perfs()
    cells = cross_reading.read_by_sides(engine, recordings, reader, perfs)
    copies, released_cells = cross_reading.read_by_releases(engine, recordings, released)
    operand.files |= {file.info.case: file.path for file in (*recordings, *copies)}
    operand.programs |= {other.info.name: other.path for other in released}
    # If nothing could be recorded, all the failures have one cause, so the first is enough.
    told = failures if recordings else failures[:1]
    notes = [f"{operand.role} could not record {failure}" for failure in told]
    if not released:
        notes.append("No released perf read the recordings; run 'perfcompat readers fetch'.")
    others = [
        replace(each.info, model_column="") for each in (*perfs, *released) if each is not reader
    ]
    return replace(
        results,
        readers=(*results.readers, *others),
        files=(*results.files, *(file.info for file in (*recordings, *copies))),
        cells=(*results.cells, *cells, *released_cells),
        notes=tuple(notes),
    )


def _columns(results: Results, chosen: str | None) -> list[str]:
    if results.subject:
        return [results.subject]
    if not chosen:
        return [reader.name for reader in results.real_readers or results.readers]
    if chosen not in results.by_name:
        names = ", ".join(results.by_name)
        raise PerfcompatError(f"the saved results have no reader '{chosen}', only {names}")
    return [chosen]


def _pairs(before: Results, after: Results, chosen: str | None) -> list[tuple[Side, Side]]:
    old, new = _columns(before, chosen), _columns(after, chosen)
    if len(old) == len(new) == 1:
        return [(Side(before, old[0]), Side(after, new[0]))]
    if shared := [name for name in old if name in new]:
        return [(Side(before, name), Side(after, name)) for name in shared]
    sides = f"{', '.join(old)} against {', '.join(new)}"
    raise PerfcompatError(f"cannot tell which readers to compare ({sides}); choose with --reader")


def _generate_from_text(file: FileInfo, cases: Sequence[Case], target: Path) -> None:
    """Results hold a case's own lines, but only the path of a file of them."""
    named = {case.id: case.text.path for case in cases if case.text and not case.text.inline}
    lines = named.get(file.case)
    if file.text:
        lines = target.with_name(f"{target.name}.jsonl")
        write_whole(lines, file.text)
    if lines:
        symfs = ("--symfs", target.parent) if file.has_program else ()
        programs.generate(*file.arguments[:-1], lines, *symfs, "-o", target)


def _keep(file: FileInfo, source: Path | None, cases: Sequence[Case], kept: Path) -> Path | None:
    """Copies or generates a changed cell's file into `kept`, so that the user can try it."""
    kept.mkdir(parents=True, exist_ok=True)
    target = kept / file_name(file.case, file.mode)
    if not source and file.recording:
        source = FIXTURES / "recordings" / Path(file.recording).name
    if source and source.exists():
        copy_recording(source, target)
    elif file.is_from_text:
        _generate_from_text(file, cases, target)
    elif file.has_program and not source:
        programs.generate(*file.arguments, "--symfs", kept, "-o", target)
    return target if target.exists() else None


def _shortened(program: str) -> str:
    """Writes ~ for the user's home, which should not end up in an email."""
    path, home = Path(program), Path.home()
    return f"~/{quote(path.relative_to(home))}" if path.is_relative_to(home) else quote(program)


def _report(
    changes: Changes,
    sides: tuple[Side, Side],
    operands: Sequence[Operand],
    cases: Sequence[Case],
    out: Path,
) -> list[str]:
    kept = out / "changed"
    paths: dict[tuple[bool, str, str], Path | None] = {}

    def path_of(change: Change) -> Path | None:
        """Both sides' recordings have the same names, so BEFORE's go into a directory apart."""
        side = sides[0] if change.is_before_file else sides[1]
        subject = change.subject
        file = side.results.file_of(subject) if isinstance(subject, Cell) else subject
        key = (change.is_before_file, file.case, file.mode)
        if key not in paths:
            sources = operands[0].files | ({} if change.is_before_file else operands[1].files)
            directory = kept / "before" if change.is_before_file else kept
            paths[key] = _keep(file, sources.get(file.case), cases, directory)
        return paths[key]

    def reproduce(change: Change) -> str:
        path, subject = path_of(change), change.subject
        names = {"FILE": quote(as_operand(path))} if path else {}
        if not isinstance(subject, Cell):
            return fill("perfcompat-check --symfs / $FILE", **names)
        if program := operands[1].programs.get(subject.reader):
            names["READER"] = _shortened(program)
        return fill(subject.run, SYMFS=quote(as_operand(kept)), OUT="out.data", **names)

    for group in changes.groups.values():
        for change in group:
            path_of(change)
    where = paragraph(f"The file of each change is in {kept}.") if paths else []
    return [*format_changes(changes, reproduce), *where]


def _describe(operand: Operand, side: Side) -> str:
    info = side.results.by_name[side.reader]
    label = info.note if side.results.subject else info.label
    identity = info.digest[:12] or "a prediction"
    return f"{operand.role + ':':<7} {operand.argument} ({label}, {identity})"


def _writing_note(before: Side, after: Side, arguments: argparse.Namespace) -> list[str]:
    notes = [*before.results.notes, *after.results.notes]
    if before.fresh_files and after.fresh_files:
        return notes
    if arguments.no_record:
        reason = "--no-record was given"
    elif notes:
        reason = "recording failed"
    else:
        reason = "it needs recordings by a real perf on both sides"
    return [f"The writing half did not run: {reason}.", *notes]


def _check_outputs(operands: Sequence[Operand], out: Path) -> None:
    inputs = {Path(operand.argument).resolve() for operand in operands}
    for operand in operands:
        saved = out / f"{operand.role}.json"
        if not isinstance(operand.source, Results) and saved.resolve() in inputs:
            raise PerfcompatError(
                f"this run would overwrite {saved}, which it reads; choose another --out"
            )


def run(arguments: argparse.Namespace) -> int:
    operands = [_open("before", arguments.before), _open("after", arguments.after)]
    _check_outputs(operands, arguments.out)
    cases = options.chosen_cases(arguments)
    worse = False
    readers = {each.role: each.source for each in operands if not isinstance(each.source, Results)}
    for role, reader in readers.items():
        # The column is named for its role, since a fetched release may have the reader's own name.
        reader.info = replace(reader.info, name=role, model_column="", note=reader.info.label)
    perfs = [reader for reader in readers.values() if isinstance(reader, PerfReader)]
    with options.open_engine(arguments) as engine:
        sides = []
        for operand in operands:
            results = operand.source
            if not isinstance(results, Results):
                results = _run(operand, results, engine, cases, arguments, perfs)
                results.save(arguments.out / f"{operand.role}.json")
            options.require_every_cell_ran(results)
            sides.append(results)
        for before, after in _pairs(sides[0], sides[1], arguments.reader):
            changes = find_changes(before, after)
            if not changes.compared:
                raise PerfcompatError("the two sides have no cell in common")
            if any(kind.direction == WORSE for kind in changes.groups):
                worse = True
            for operand, side in zip(operands, (before, after), strict=True):
                say(*paragraph(_describe(operand, side)))
            say(*_report(changes, (before, after), operands, cases, arguments.out))
            for note in dict.fromkeys(_writing_note(before, after, arguments)):
                say(*paragraph(note))
    return EXIT_FINDINGS if worse else EXIT_OK
