"""What is said of the record types and features that perfcompat has no layout for.

Such a type has no cell on the other side to be compared with, so it is judged on its own.
"""

from collections.abc import Iterator

from perfcompat.judging.findings import reader_names
from perfcompat.judging.side import BETTER, CHANGED, WORSE, Change, Side, record_cell
from perfcompat.results.matrix import Cell, FileInfo
from perfcompat.results.terms import NEW_TYPES_COMMAND, RAN_TO_THE_END


def _label(type_file: FileInfo) -> str:
    """Such as "record type 87"."""
    return type_file.about.partition(" (")[0]


def _holders(side: Side, type_file: FileInfo) -> list[FileInfo]:
    """The side's recordings that hold the type."""
    kind, *_, number = _label(type_file).split()
    files = side.recordings.values()
    return [file for file in files if number in file.traits.get(f"{kind}s", "").split()]


def _type_files(side: Side) -> list[FileInfo]:
    return [file for file in side.results.files if file.origin == "new-type"]


def new_types(before: Side, after: Side) -> list[FileInfo]:
    """The file of each type that only AFTER writes."""
    return [file for file in _type_files(after) if not _holders(before, file)]


def _inject_cells(side: Side, file: FileInfo) -> list[Cell]:
    """The cells of the side's own inject on files that hold the type."""
    cases = [file.case, *(holder.case for holder in _holders(side, file))]
    return [c for c in side.cells.values() if c.command == NEW_TYPES_COMMAND and c.case in cases]


def _inject_faults(side: Side, file: FileInfo) -> dict[str, list[Cell]]:
    """By what inject does to the type."""
    faults: dict[str, list[Cell]] = {}
    for cell in _inject_cells(side, file):
        is_recording = cell.case != file.case
        if cell.outcome not in RAN_TO_THE_END and is_recording:
            faults.setdefault("fails on", []).append(cell)
        elif _label(file) in cell.mismatches:
            faults.setdefault("drops", []).append(cell)
        elif f"{_label(file)}.bytes" in cell.mismatches:
            faults.setdefault("alters" if is_recording else "replaces", []).append(cell)
    return faults


def _reaction(cell: Cell) -> str:
    if cell.outcome == "complete":
        return {
            "update": "Skipped with a request to update by",
            "other": "Skipped with a warning, but no request to update, by",
            "none": "Skipped in silence by",
        }[cell.notice]
    return {
        "refused": "The file is refused by",
        "crashed": "It crashes",
        "hung": "It hangs",
        "not-run": "Not tried by",
    }.get(cell.outcome, "Samples are lost or misread by")


def _description(after: Side, file: FileInfo) -> str:
    reactions: dict[str, list[str]] = {}
    for cell in after.results.cells:
        if cell.case == file.case and cell.reader != after.reader:
            reactions.setdefault(_reaction(cell), []).append(cell.reader)
    lines = [f"{words} {reader_names(names)}." for words, names in reactions.items()]
    if not lines:
        lines.append("No older reader was tried; name some with --with.")
    cells = _inject_cells(after, file)
    if not _inject_faults(after, file):
        is_known = cells and all(cell.outcome in RAN_TO_THE_END for cell in cells)
        lines.append("perf inject keeps it." if is_known else "Whether inject keeps it is unknown.")
    return "\n".join(lines)


def new_type_changes(before: Side, after: Side) -> Iterator[Change]:
    # Without recordings on the other side, there is no telling that a type is new.
    for file in _type_files(after) if before.recordings else ():
        faults, old_faults = _inject_faults(after, file), _inject_faults(before, file)
        written = record_cell((_holders(after, file) or [file])[0], after.reader)
        if not _holders(before, file):
            title = f"it writes a new {file.about}"
            yield Change(CHANGED, -1, title, written, detail=_description(after, file))
        for verb in faults.keys() - old_faults.keys():
            anew = "It writes the feature anew, for the machine that it runs on."
            title, detail = f"perf inject {verb} {file.about}", anew if verb == "replaces" else ""
            yield from (Change(WORSE, 1, title, cell, detail=detail) for cell in faults[verb])
        if old_faults and not faults:
            yield Change(BETTER, 1, f"perf inject now keeps {file.about}", written)
