"""The two sides that `perfcompat diff` compares, and the terms for a change between them."""

from dataclasses import dataclass

from perfcompat.results.matrix import Cell, FileInfo, Results
from perfcompat.results.terms import FRESH_GROUP, RECORDED_GROUPS, ROLES

SELF = "itself"
WORSE, CHANGED, BETTER = range(3)
DIRECTION_WORDS = {WORSE: "Regression", CHANGED: "Change", BETTER: "Improvement"}


@dataclass(frozen=True)
class Side:
    """One reader's column in a results file."""

    results: Results
    reader: str

    @property
    def fresh_files(self) -> dict[str, FileInfo]:
        return {file.case: file for file in self.results.files if file.group == FRESH_GROUP}

    @property
    def recorded_cases(self) -> set[str]:
        return {file.case for file in self.results.files if file.group in RECORDED_GROUPS}

    def own_recordings_read_by(self, side: "Side") -> dict[str, Cell]:
        """Saved results may have been read by another perf than today's other side."""
        column = self.reader
        if side is not self:
            digest = side.results.by_name[side.reader].digest
            others = (r for r in self.results.readers if r.name in ROLES and r.name != self.reader)
            column = next((reader.name for reader in others if reader.digest == digest), "")
        fresh = self.fresh_files
        cells = self.results.cells_of(column) if column else {}
        return {key: cell for key, cell in cells.items() if cell.case in fresh}

    def cells(self) -> dict[tuple[str, str], Cell]:
        """The reader's own cells, and those of the fetched releases on what it recorded."""
        recorded = self.recorded_cases
        return {
            (SELF if cell.reader == self.reader else cell.reader, cell.key): cell
            for cell in self.results.cells
            if cell.reader == self.reader or (cell.case in recorded and cell.reader not in ROLES)
        }


@dataclass(frozen=True)
class ChangeKind:
    """What the changes of one group have in common."""

    direction: int
    # Orders the groups of one direction, with the lowest first.
    rank: int
    # For a fresh recording, {readers} and {files} in it stand for those of the group's changes.
    title: str
    # The start of the reader's first message, without numbers, which keeps different faults apart.
    message: str = ""
    # The user's reason, if these regressions are intended.
    accepted_as: str = ""


@dataclass(frozen=True)
class Change:
    # The cell, or the recording, after the change.
    subject: Cell | FileInfo
    transition: str = ""
    # For a fresh recording, the reader that read it.
    reader: str = ""
    # The values behind it, where the subject alone does not show them.
    detail: str = ""
    # The subject's file is one that BEFORE recorded.
    is_before_file: bool = False
