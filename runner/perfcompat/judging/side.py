"""A side, which is what `diff` and `gate` compare, and a change between two of them."""

from dataclasses import dataclass
from functools import cached_property

from perfcompat.results.matrix import Cell, FileInfo, ReaderInfo, Results
from perfcompat.results.terms import NEW_TYPES_COMMAND, RECORD_COMMAND, ROLES, Outcome

# Stands for the reader of a fresh recording, if that is the build which made it.
SELF = "itself"
WORSE, CHANGED, BETTER = range(3)


@dataclass(frozen=True)
class Change:
    direction: int
    # Orders the changes of one direction, with the worst lowest.
    rank: int
    # For a fresh recording, {readers} and {files} in it stand for those of the whole finding.
    title: str
    # The cell after the change, and how it ended before and after.
    cell: Cell
    transition: str = ""
    # The fields that are newly wrong or no longer shown, each with what is amiss.
    fields: tuple[tuple[str, str], ...] = ()
    # Whatever else the cell alone does not show.
    detail: str = ""
    # For a fresh recording, who read it, and whether it is one of BEFORE's.
    reader: str = ""
    is_before_file: bool = False
    # The user's reason, if this regression is intended.
    accepted_as: str = ""
    # The title of another change, if this one only follows from that.
    cause: str = ""

    @property
    def is_regression(self) -> bool:
        return self.direction == WORSE and not self.accepted_as


def record_cell(file: FileInfo, writer: str) -> Cell:
    """Says whether the writer made a sound recording. Its mismatches are the file's flaws."""
    outcome: Outcome = "wrong" if file.flaws else "complete"
    return Cell(
        *(writer, file.case, file.mode, RECORD_COMMAND, outcome, "none", 0, 0, file.samples),
        run="perfcompat-check --symfs / $FILE",
        unit="value",
        mismatches={flaw: file.details.get(flaw, "") for flaw in file.flaws},
        offsets=file.offsets,
    )


@dataclass(frozen=True)
class Side:
    """One reader's column in some results, with what others made of its recordings."""

    results: Results
    reader: str

    @property
    def info(self) -> ReaderInfo:
        return self.results.by_name[self.reader]

    @cached_property
    def recordings(self) -> dict[str, FileInfo]:
        return {file.case: file for file in self.results.files if file.origin == "fresh"}

    @property
    def setting(self) -> str:
        """Empty if the side was not asked to record."""
        return next((file.setting for file in self.recordings.values()), self.results.setting)

    def is_fresh(self, cell: Cell) -> bool:
        return self.results.file_of(cell).is_of_this_run

    def name_of(self, cell: Cell) -> str:
        return cell.key if cell.reader == self.reader else f"{cell.key} by {cell.reader}"

    @cached_property
    def cells(self) -> dict[str, Cell]:
        """By name. Those in which the other side of a diff read its recordings are left out."""
        cells = [
            cell
            for cell in self.results.cells
            if cell.reader == self.reader or (self.is_fresh(cell) and cell.reader not in ROLES)
        ]
        cells += (record_cell(file, self.reader) for file in self.recordings.values())
        return {self.name_of(cell): cell for cell in cells}

    def recordings_read_by(self, side: "Side") -> dict[str, Cell]:
        """Saved results may have been read by another perf than today's other side."""
        others = (r for r in self.results.readers if r.name in ROLES and r.name != self.reader)
        columns = [r.name for r in others if r.digest == side.info.digest]
        return {
            cell.key: cell
            for cell in self.results.cells
            if cell.reader in ([self.reader] if side is self else columns)
            and cell.case in self.recordings
            and cell.command != NEW_TYPES_COMMAND
        }
