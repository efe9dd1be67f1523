"""The two things that `diff` and `gate` compare, called sides, and a change between them.

A side is one reader's results: those of the old build, of the new build, or of a baseline.
"""

import re
from dataclasses import dataclass
from functools import cached_property

from perfcompat.results.matrix import Cell, FileInfo, ReaderInfo, Results
from perfcompat.results.terms import NEW_TYPES_COMMAND, RECORD_COMMAND, ROLES, Outcome

# Stands for the reader of a fresh recording, if that is the build which made it.
SELF = "itself"
WORSE, CHANGED, BETTER = range(3)
_PLAIN_WORDS = {
    "complete": "correct",
    "partial": "data missing",
    "warns": "with a warning",
    "asks to update": 'with a "please update" message',
}


@dataclass(frozen=True)
class Change:
    direction: int
    # Orders the changes of one direction, with the worst lowest.
    rank: int
    # For a fresh recording, the report fills in {readers} and {files} from the whole finding.
    # Files of accepted changes store the title of a regression that has no `transition`, so such a
    # title must never be reworded. Reword `plain` instead.
    title: str
    # The cell after the change, and a sentence or two on its outcome before and after.
    cell: Cell
    transition: str = ""
    # The fields that are newly wrong or no longer shown, each with what is wrong.
    fields: tuple[tuple[str, str], ...] = ()
    # Whatever else the cell alone does not show.
    detail: str = ""
    # For a fresh recording, who read it, and whether the old build recorded it.
    reader: str = ""
    is_before_file: bool = False
    # The user's reason, if this regression is intended.
    accepted_as: str = ""
    # The title of another change, if this one is only a consequence of it.
    cause: str = ""
    # What to print instead of a stored title.
    plain: str = ""

    @property
    def heading(self) -> str:
        return self.plain or self.title

    @property
    def is_regression(self) -> bool:
        return self.direction == WORSE and not self.accepted_as


def in_words(summary: str) -> str:
    """Spells out a cell's summary, such as "partial 99/100, warns", or a baseline's entry."""
    text = re.sub(r"(\d+)/(\d+)", r"(\1 of \2 right)", summary.partition(", breaks ")[0])
    for short, plain in _PLAIN_WORDS.items():
        text = text.replace(short, plain)
    return text


def transition_of(before: str, after: str) -> str:
    if before == after:
        return f"The outcome has not changed ({in_words(after)}), only the details."
    return f"Before: {in_words(before)}. Now: {in_words(after)}."


def record_cell(file: FileInfo, writer: str) -> Cell:
    """Says whether the writer made a valid recording. Its mismatches are the file's flaws."""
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
    """One reader's cells in some results, and the cells in which others read its recordings."""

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
        """The cells by name, except those in which a diff's other side read these recordings."""
        cells = [
            cell
            for cell in self.results.cells
            if cell.reader == self.reader or (self.is_fresh(cell) and cell.reader not in ROLES)
        ]
        cells += (record_cell(file, self.reader) for file in self.recordings.values())
        return {self.name_of(cell): cell for cell in cells}

    def recordings_read_by(self, side: "Side") -> dict[str, Cell]:
        """Readers are matched by digest: saved results may come from a diff with another perf."""
        others = (r for r in self.results.readers if r.name in ROLES and r.name != self.reader)
        columns = [r.name for r in others if r.digest == side.info.digest]
        return {
            cell.key: cell
            for cell in self.results.cells
            if cell.reader in ([self.reader] if side is self else columns)
            and cell.case in self.recordings
            and cell.command != NEW_TYPES_COMMAND
        }
