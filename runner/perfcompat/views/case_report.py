"""The output of `perfcompat show`: the faults that a case shows, or every cell of it."""

from collections.abc import Iterable, Iterator, Sequence

from perfcompat.judging.errata import Erratum, example_of, faults_by_cell
from perfcompat.judging.faults import Fault, ranked_faults, spelled
from perfcompat.results.matrix import Cell, ReaderInfo, Results
from perfcompat.results.terms import DELIVERIES, DELIVERY_NAMES, file_name
from perfcompat.support.locations import SPECIFICATION
from perfcompat.support.text import count, one_line, quote
from perfcompat.views import cell_text
from perfcompat.views.grid import kind_of
from perfcompat.views.judged_fields import judged_in, mismatch_lines
from perfcompat.views.reproduce import Commands, fill
from perfcompat.views.specification import section_for
from perfcompat.views.tables import SCREEN_LINES, terminal_width, wrapped


def _wrapped(text: str) -> list[str]:
    return wrapped(one_line(text), terminal_width(), "    ", "      ")


def _sentences(results: Results, cell: Cell, fault: Erratum | None) -> Iterator[str]:
    file, reader = results.file_of(cell), results.by_name[cell.reader]
    if cell.broken or not (cell.gap or cell.outcome in ("complete", "not-run")):
        yield f"Expected: {cell_text.expected(file, reader, cell)}"
    yield from mismatch_lines(cell)
    for rule, text in cell_text.breaches(file, cell).items():
        yield f"It breaks {rule}: {text}"
    if cell.gap and cell.outcome != "not-run":
        yield f"The reader may refuse this file, because it declares a gap: {cell.gap}"
    if fault and fault.text:
        yield f"Erratum {fault.id}: {fault.title}."
    if cell.judged:
        yield "Checked " + "; ".join(judged_in([cell]).lines) + "."


def _remedy_lines(results: Results, cell: Cell, commands: Commands) -> Iterator[str]:
    if diagnosis := results.diagnosis_of(cell):
        file = results.file_of(cell)
        if diagnosis.cause:
            yield from _wrapped(f"Cause, according to the model of this perf: {diagnosis.cause}.")
        yield from _wrapped(cell_text.about_the_fix(diagnosis))
        if diagnosis.fix:
            name = quote(file_name(file.case, file.mode))
            verb = "Run" if results.by_name[cell.reader].kind == "parser" else "Fix"
            yield f"    {verb}: {fill(commands.converting(diagnosis), FILE=name)}"


def _cell_lines(
    results: Results, cell: Cell, commands: Commands, sentences: Iterable[str], prefix: str = ""
) -> Iterator[str]:
    file, reader = results.file_of(cell), results.by_name[cell.reader]
    # A scenario's command chooses its own input.
    source = "" if cell.is_of_scenario else f" from a {DELIVERY_NAMES[cell.delivery]}"
    yield f"  {prefix}{cell.command}{source}: {cell_text.seen(reader, cell)}"
    yield from (f"    > {line}" for line in cell.output.splitlines())
    for sentence in sentences:
        yield from _wrapped(sentence)
    if cell.broken and reader.kind == "parser":
        yield f"    Specification: {SPECIFICATION}/{section_for(file, cell.mismatches)}"
    if cell.run:
        yield f"    $ {commands.of(file, reader, cell)}"


def _square_lines(
    results: Results, cells: Sequence[Cell], commands: Commands, faults: dict[Cell, Erratum]
) -> Iterator[str]:
    for cell in cells:
        yield from _cell_lines(results, cell, commands, _sentences(results, cell, faults.get(cell)))
    diagnosis = results.diagnosis_of(cells[0])
    is_parser = results.by_name[cells[0].reader].kind == "parser"
    if diagnosis and (diagnosis.fix or not is_parser):
        heading = "A workaround for its users" if is_parser else "Cause and fix"
        yield f"  {heading}, for a {DELIVERY_NAMES[cells[0].delivery]}:"
        yield from _remedy_lines(results, cells[0], commands)


def _every_cell(
    results: Results, case: str, readers: Sequence[ReaderInfo], commands: Commands
) -> list[str]:
    files, faults = [file for file in results.files if file.case == case], faults_by_cell(results)
    deliveries = [delivery for file in files for delivery in DELIVERIES[file.mode]]
    lines = [f"{case}: {files[0].about}"]
    for reader in readers:
        lines += ["", "; ".join(filter(None, [reader.label, kind_of(reader), reader.note]))]
        squares = list(filter(None, (results.cells_in_row(reader, case, d) for d in deliveries)))
        if not squares:
            lines.append("  This reader is not run on this case.")
        elif fetch := commands.fetching(reader):
            lines.append(f"  To get this reader: {fetch}")
        for cells in squares:
            lines += _square_lines(results, cells, commands, faults)
    return lines


def faults_in_case(
    results: Results, case: str, readers: Sequence[ReaderInfo]
) -> list[tuple[Fault, list[Cell]]]:
    """The worst comes first, each with its cells among those of these readers."""
    names = {reader.name for reader in readers}
    found = (
        (fault, [cell for cell in fault.cells if cell.case == case and cell.reader in names])
        for fault in ranked_faults(results)
    )
    return [(fault, cells) for fault, cells in found if cells]


def _overview(results: Results, case: str, readers: Sequence[ReaderInfo]) -> Iterator[str]:
    by_result: dict[str, list[ReaderInfo]] = {}
    for reader in readers:
        cells = [cell for cell in results.cells_of(reader.name).values() if cell.case == case]
        outcomes = {cell.outcome for cell in cells} - {"not-run"}
        if any(cell.broken for cell in cells):
            result = "Breaks a rule"
        elif outcomes - {"complete"}:
            result = "Cannot read everything, but breaks no rule"
        else:
            result = "Reads everything" if outcomes else "Not run on this case"
        by_result.setdefault(result, []).append(reader)
    return (f"{result}: {spelled(results, own)}." for result, own in by_result.items())


def _height(lines: Iterable[str]) -> int:
    """The number of terminal lines, given that a long command wraps."""
    return sum(1 + max(len(line) - 1, 0) // terminal_width() for line in lines)


def _summary(
    results: Results, case: str, readers: Sequence[ReaderInfo], commands: Commands, room: int
) -> list[str]:
    """Names the case's faults, and gives a cell of each in full as long as there is room."""
    width, about = terminal_width(), next(file.about for file in results.files if file.case == case)
    lines = [*wrapped(f"{case}: {about}", width), ""]
    lines += (line for text in _overview(results, case, readers) for line in wrapped(text, width))
    entries = []
    for fault, cells in faults_in_case(results, case, readers):
        erratum, cell = fault.erratum, example_of(fault.erratum, cells)
        own = [reader for reader in readers if any(c.reader == reader.name for c in cells)]
        name = f"Erratum {erratum.id}" if erratum.text else "A fault that has no erratum yet"
        heading = f"{name}: {erratum.title} (in {spelled(results, own)})."
        reader, file = results.by_name[cell.reader], results.file_of(cell)
        sentences = [f"Expected: {cell_text.expected(file, reader, cell)}", *mismatch_lines(cell)]
        example = [
            *_cell_lines(results, cell, commands, sentences, f"{reader.label}, "),
            *_remedy_lines(results, cell, commands),
        ]
        entries.append((wrapped(heading, width, others="  "), example))
    ending = wrapped("--full prints every run. 'perfcompat show ERRATUM' describes a fault.", width)
    # Two blank lines, and one that counts the faults for which there is no room.
    spare, named = room - _height([*lines, *ending]) - 3, 0
    while named < len(entries) and len(entries[named][0]) <= spare:
        spare, named = spare - len(entries[named][0]), named + 1
    lines += [""] if entries else []
    for heading_lines, example in entries[:named]:
        spare -= _height(example)
        lines += [*heading_lines, *(example if spare >= 0 else [])]
    if omitted := len(entries) - named:
        lines.append(f"({count(omitted, 'more fault')} not shown)")
    return [*lines, "", *ending]


def format_case(
    results: Results, case: str, readers: Sequence[ReaderInfo], commands: Commands, *, full: bool
) -> list[str]:
    # The caller adds a line that says where the results come from.
    lines, room = _every_cell(results, case, readers, commands), SCREEN_LINES - 2
    if full or _height(lines) <= room:
        return lines
    return _summary(results, case, readers, commands, room)
