"""The output of `perfcompat show`: every cell of one case, and in full those that fall short."""

from collections.abc import Iterator, Mapping

from perfcompat.results.matrix import Cell, Results
from perfcompat.results.rules import STATEMENTS
from perfcompat.views.basis import mismatch_lines, score
from perfcompat.views.reproduce import LocalCommands
from perfcompat.views.summary import kind_of


def _cell_lines(cell: Cell, command: str) -> Iterator[str]:
    yield "; ".join(
        filter(None, [f"  {cell.delivery} {cell.command}: {cell.summary}", score(cell)])
    )
    if cell.outcome == "complete" and not cell.broken:
        return
    yield from (f"    It breaks {rule}: a reader {STATEMENTS[rule]}." for rule in cell.broken)
    yield from (f"    {line}" for line in mismatch_lines(cell) or [cell.cause] if line)
    yield from (f"    > {line}" for line in cell.output.splitlines())
    yield f"    $ {command}"


def format_case(results: Results, case: str, commands: Mapping[str, LocalCommands]) -> list[str]:
    """`commands` has an entry for each reader to show."""
    file = next(file for file in results.files if file.case == case)
    lines = [f"{case}: {file.about}"]
    for name, own in commands.items():
        reader = results.by_name[name]
        cells = [cell for cell in results.cells_of(name).values() if cell.case == case]
        is_predicted = reader.kind == "model"
        lines += [
            "",
            f"{reader.label} ({kind_of(reader)}, a prediction)" if is_predicted else reader.label,
        ]
        for cell in cells:
            lines += _cell_lines(cell, own.of(results.file_of(cell), cell))
        if not cells:
            lines.append("  It is not given this case.")
    return lines
