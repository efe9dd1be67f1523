"""Tells whether saved results still hold every cell that their run made."""

from perfcompat.results.matrix import ReaderInfo, Results
from perfcompat.results.terms import DELIVERIES, RECORDED_GROUPS, cell_key

# What release 0.1.0 ran on every delivery of every file.
_ORIGINAL_COMMANDS = {"perf": ("script", "report", "inject"), "model": ("script",)}


def _original_keys(results: Results, reader: ReaderInfo) -> list[str]:
    """Release 0.1.0 did not count its cells, but its plan follows from the list of files."""
    files = [file for file in results.files if file.group not in RECORDED_GROUPS]
    if reader.kind != "parser":
        return [
            cell_key(file.case, delivery, command)
            for file in files
            for delivery in DELIVERIES[file.mode]
            for command in _ORIGINAL_COMMANDS[reader.kind]
        ]
    # A parser is not given pipes or real recordings unless it says that it takes them.
    cells = results.cells_of(reader.name).values()
    takes_pipes = any(cell.delivery == "pipe" for cell in cells)
    takes_any = any(not results.file_of(cell).has_program for cell in cells)
    return [
        cell_key(file.case, delivery, reader.main_command)
        for file in files
        for delivery in DELIVERIES[file.mode]
        if (takes_any or file.has_program) and (takes_pipes or delivery != "pipe")
    ]


def missing_cells(results: Results, reader: str) -> int:
    cells = results.cells_of(reader)
    if reader in results.cell_counts:
        return max(0, results.cell_counts[reader] - len(cells))
    return sum(key not in cells for key in _original_keys(results, results.by_name[reader]))
