"""Reports on new record types and features, which perfcompat has no layout for.

Such a type has no cell on the other side to be compared with, so it is judged on its own. Its
consequences are reported together with it, so that one mistake makes one finding.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from perfcompat import programs
from perfcompat.judging.findings import NEW_TYPE, reader_names, recording_of
from perfcompat.judging.side import BETTER, CHANGED, SELF, WORSE, Change, Side, record_cell
from perfcompat.results.matrix import Cell, FileInfo
from perfcompat.results.terms import NEW_TYPES_COMMAND, RAN_TO_THE_END, SWAP_FAULTS, SWAPPED
from perfcompat.support.text import listed


def swap_faults(cell: Cell) -> str:
    """As in "`cpu` and `nr_running` are not swapped". It is empty if the cell shows none."""
    told = []
    for fault in SWAP_FAULTS:
        own = (name for name in cell.mismatches if name.endswith(f" is {fault}"))
        if names := [f"`{name.partition('.')[2].removesuffix(f' is {fault}')}`" for name in own]:
            told.append(f"{listed(names)} {'are' if names[1:] else 'is'} {fault}")
    return ", and ".join(told)


def _reaction(cell: Cell) -> str:
    """What a reader did with a plain file to which the type was added. Its name follows."""
    if cell.outcome == "complete":
        return {
            "update": "It is skipped, with a request to update, by",
            "other": "It is skipped, with a warning but no request to update, by",
            "none": "It is silently skipped by",
        }[cell.notice]
    return {
        "refused": "A file with it is refused by",
        "crashed": "It crashes",
        "hung": "It hangs",
        "not-run": "It was not tried with",
    }.get(cell.outcome, "In a file with it, samples are lost or misread by")


@dataclass(frozen=True)
class NewType:
    side: Side
    # The plain file to which the type was added.
    file: FileInfo

    @property
    def label(self) -> str:
        """Such as "record type 87"."""
        return self.file.about.partition(" (")[0]

    @cached_property
    def holders(self) -> list[FileInfo]:
        """The side's recordings that hold the type."""
        kind, *_, number = self.label.split()
        files = self.side.recordings.values()
        return [file for file in files if number in file.traits.get(f"{kind}s", "").split()]

    @cached_property
    def swapped(self) -> FileInfo | None:
        case = self.file.case + SWAPPED
        return next((file for file in self.side.results.files if file.case == case), None)

    @property
    def untested(self) -> str:
        return self.swapped.about if self.swapped else ""

    def _inject_cells(self, *cases: str) -> list[Cell]:
        cells = self.side.cells.values()
        return [cell for cell in cells if cell.command == NEW_TYPES_COMMAND and cell.case in cases]

    @cached_property
    def _of_inject(self) -> list[Cell]:
        """The cells of perf inject, except where perf objects to content that we made up."""
        cells = self._inject_cells(self.file.case, *(holder.case for holder in self.holders))
        return [
            cell
            for cell in cells
            if cell.case != self.file.case
            or (cell.outcome in RAN_TO_THE_END and (self.holders or cell.notice == "none"))
        ]

    @cached_property
    def _in_other_order(self) -> list[Cell]:
        return self._inject_cells(self.file.case + SWAPPED)

    @cached_property
    def unaligned_size(self) -> int:
        """The size with which perf writes the record, if it is not a multiple of 8, or else 0."""
        sizes = (file.traits.get(f"size of {self.label}", "0") for file in self.holders)
        return next((int(size) for size in sizes if int(size) % 8), 0)

    def _mistakes(self) -> Iterator[tuple[str, Cell, str]]:
        about = self.file.about
        if self.unaligned_size:
            title = f"{about} has {self.unaligned_size} bytes, which is not a multiple of 8"
            why = "Every later record is misaligned. From 7.2 on, perf stops at such a record."
            yield title, record_cell(self.holders[0], self.side.reader), why
            return
        for cell in self._of_inject:
            if cell.outcome not in RAN_TO_THE_END:
                yield f"perf inject fails on {about}", cell, ""
            elif self.label in cell.mismatches:
                yield f"perf inject drops {about}", cell, ""
            elif f"{self.label}.bytes" in cell.mismatches and cell.case != self.file.case:
                yield f"perf inject alters {about}", cell, ""
            elif f"{self.label}.bytes" in cell.mismatches:
                why = "perf inject writes the feature for its own machine instead of copying it."
                yield f"perf inject replaces {about}", cell, why
        for cell in self._in_other_order:
            if faults := swap_faults(cell):
                yield f"{faults} in {about}", cell, "Check its entry in perf_event__swap_ops[]."
            elif cell.outcome != "complete":
                yield f"perf inject loses {about} in the other byte order", cell, ""

    @cached_property
    def mistakes(self) -> list[Change]:
        return [
            Change(WORSE, NEW_TYPE, title, cell, detail=why)
            for title, cell, why in self._mistakes()
        ]

    @cached_property
    def _by_others(self) -> list[Cell]:
        cells = self.side.results.cells
        return [c for c in cells if c.case == self.file.case and c.reader != self.side.reader]

    def _stops(self, cell: Cell) -> bool:
        """Whether that cell's reader cannot step over the type, even in a plain file."""
        return any(
            own.outcome != "complete"
            for own in self._by_others
            if own.reader == cell.reader and (own.command != "inject" or "inject" in cell.command)
        )

    def _later_meaning(self) -> Iterator[str]:
        kind, *_, number = self.label.split()
        for row in programs.history()["rows"]:
            if (row["kind"], row["value"]) == (kind, int(number)):
                name = row["name"].partition("-")[2].upper().replace("-", "_")
                yield f"From {row['first']} on, perf uses this number for {name}."

    def _description(self) -> Iterator[str]:
        reactions: dict[str, list[str]] = {}
        for cell in self._by_others:
            if cell.command != "inject":
                reactions.setdefault(_reaction(cell), []).append(cell.reader)
        yield from (f"{words} {reader_names(names)}." for words, names in reactions.items())
        yield from self._later_meaning()
        if not reactions:
            yield "No older reader was tried; name some with --with."
        if self._of_inject and all(cell.outcome == "complete" for cell in self._of_inject):
            is_swapped = [cell.outcome for cell in self._in_other_order] == ["complete"]
            yield f"perf inject keeps it{', in either byte order' * is_swapped}."
        elif not self.mistakes:
            yield "It is not known whether perf inject keeps it."
        if self.untested:
            yield f"Not tested: {self.untested}."

    @cached_property
    def announcement(self) -> Change:
        title = f"this build {'writes' if self.holders else 'knows'} a new {self.file.about}"
        cell = record_cell((self.holders or [self.file])[0], self.side.reader)
        return Change(CHANGED, NEW_TYPE, title, cell, detail="\n".join(self._description()))

    def cause_of(self, change: Change) -> Change | None:
        """Returns the change to this type of which `change` is a consequence, if there is one."""
        cell, holders = change.cell, {file.case for file in self.holders}
        is_on_holder = recording_of(cell.case) in holders and not change.is_before_file
        is_recorded = is_on_holder or (cell.is_of_scenario and re.search(r"\brecord\b", cell.run))
        if self.unaligned_size and self.mistakes and is_recorded:
            return self.mistakes[0]
        if is_on_holder and change.reader not in ("", SELF):
            is_expected = self._stops(cell) or not change.is_regression
            return self.announcement if is_expected and cell.case in holders else None
        return None


def _types_of(side: Side) -> list[NewType]:
    files = (file for file in side.results.files if file.origin == "new-type")
    return [NewType(side, file) for file in files if not file.case.endswith(SWAPPED)]


def _types_to_judge(before: Side, after: Side) -> list[NewType]:
    """If BEFORE was not asked to record, there is no telling what is new."""
    return _types_of(after) if before.setting or before.recordings else []


def _earlier(before: Side, new: NewType) -> NewType | None:
    """Finds the same type in BEFORE.

    A baseline borrows AFTER's list of files, so BEFORE must also have a cell or a recording for it.
    """
    tried = {cell.case for cell in before.results.cells}
    known = (old for old in _types_of(before) if old.holders or old.file.case in tried)
    return next((old for old in known if old.label == new.label), None)


def new_types(before: Side, after: Side) -> list[NewType]:
    """The types that only AFTER knows, or only AFTER writes."""
    return [
        new
        for new in _types_to_judge(before, after)
        if not (old := _earlier(before, new))
        or (new.holders and not old.holders and before.recordings)
    ]


def with_new_types(changes: Sequence[Change], before: Side, after: Side) -> list[Change]:
    """Adds what has changed about such types, and marks the changes that follow from that."""
    told = [each.announcement for each in new_types(before, after)]
    types = _types_to_judge(before, after)
    for new in types:
        old = _earlier(before, new)
        known = {mistake.title for mistake in old.mistakes} if old else set()
        told += (mistake for mistake in new.mistakes if mistake.title not in known)
        if known and not new.mistakes:
            told.append(
                replace(new.announcement, direction=BETTER, title=f"{new.file.about} is fixed")
            )

    def explained(change: Change) -> Change:
        causes = (each.cause_of(change) for each in types)
        if not (cause := next((cause for cause in causes if cause in told), None)):
            return change
        # No patch can make an old perf skip a new type, so that failure is not a regression.
        return replace(change, direction=max(change.direction, cause.direction), cause=cause.title)

    return [*map(explained, changes), *told]
