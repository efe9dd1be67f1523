"""What `perfcompat diff` says of the record types and features that perfcompat has no layout for.

Such a type has no cell on the other side to be compared with, so it is judged on its own.
"""

from collections.abc import Iterator

from perfcompat.judging.change_kinds import BETTER, CHANGED, WORSE, Change, ChangeKind, Side
from perfcompat.judging.reader_names import reader_names
from perfcompat.results.matrix import Cell, FileInfo
from perfcompat.results.terms import NEW_TYPES_COMMAND, NEW_TYPES_GROUP, RAN_TO_THE_END

Found = tuple[ChangeKind, Change]


def type_files(side: Side) -> dict[str, FileInfo]:
    """By label, such as "record type 87"."""
    files = (file for file in side.results.files if file.group == NEW_TYPES_GROUP)
    return {file.about.partition(" (")[0]: file for file in files}


def _inject_cells(side: Side, label: str) -> list[Cell]:
    """The cells of the side's own inject on files that hold the type."""
    kind, number = label.split()[0] + "s", label.split()[-1]
    return [
        cell
        for cell in side.results.cells_of(side.reader).values()
        if cell.command == NEW_TYPES_COMMAND
        and (
            cell.case == type_files(side)[label].case
            or number in side.results.file_of(cell).traits.get(kind, "").split()
        )
    ]


def _inject_faults(side: Side, label: str) -> dict[str, list[Cell]]:
    """By what inject does to the type."""
    faults: dict[str, list[Cell]] = {}
    for cell in _inject_cells(side, label):
        is_recording = cell.case in side.fresh_files
        if cell.outcome not in RAN_TO_THE_END and is_recording:
            faults.setdefault("fails on", []).append(cell)
        elif label in cell.mismatches:
            faults.setdefault("drops", []).append(cell)
        elif f"{label}.bytes" in cell.mismatches:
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


def _description(after: Side, label: str, file: FileInfo) -> str:
    reactions: dict[str, list[str]] = {}
    for cell in after.results.cells:
        if cell.case == file.case and cell.reader != after.reader:
            reactions.setdefault(_reaction(cell), []).append(cell.reader)
    lines = [f"{words} {reader_names(names)}." for words, names in reactions.items()]
    if not lines:
        lines.append("No older reader was tried; name some with --with.")
    cells = _inject_cells(after, label)
    if not _inject_faults(after, label):
        is_known = cells and all(cell.outcome in RAN_TO_THE_END for cell in cells)
        lines.append("perf inject keeps it." if is_known else "Whether inject keeps it is unknown.")
    return "\n".join(lines)


def new_type_changes(before: Side, after: Side) -> Iterator[Found]:
    # Without recordings on the other side, there is no telling that a type is new.
    if not before.fresh_files:
        return
    old_files = type_files(before)
    for label, file in type_files(after).items():
        faults = _inject_faults(after, label)
        old_faults = _inject_faults(before, label) if label in old_files else {}
        if label not in old_files:
            kind = ChangeKind(CHANGED, -1, f"it writes a new {file.about}")
            yield kind, Change(file, detail=_description(after, label, file))
        for verb in faults.keys() - old_faults.keys():
            kind = ChangeKind(WORSE, 1, f"perf inject {verb} {file.about}")
            detail = "It writes the feature anew, for the machine that it runs on."
            for cell in faults[verb]:
                yield kind, Change(cell, detail=detail if verb == "replaces" else "")
        if old_faults and not faults:
            yield ChangeKind(BETTER, 1, f"perf inject now keeps {file.about}"), Change(file)
