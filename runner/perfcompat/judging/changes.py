"""Finds what differs between two sides, for `perfcompat diff` and `perfcompat gate` alike.

It compares their cells, what each wrote when it was asked to record, and how each read the other's
recordings.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from perfcompat.judging.cell_changes import (
    on_one_file,
    on_two_recordings,
    without_volatile_parts,
)
from perfcompat.judging.new_type_changes import swap_faults, with_new_types
from perfcompat.judging.output_changes import on_one_scenario
from perfcompat.judging.side import SELF, Change, Side
from perfcompat.judging.writer_changes import writer_changes
from perfcompat.results.matrix import Cell
from perfcompat.results.terms import NEW_TYPES_COMMAND, RECORD_COMMAND


@dataclass(frozen=True)
class Difference:
    changes: list[Change]
    # The cells that were compared, as they were after the change.
    compared: list[Cell]
    # The cases that one side lacks, or generates with other arguments or from other text.
    incomparable: list[str]
    # The commands that only one side ran on a case that both have.
    one_sided: list[str]
    # The cells of scenarios that the machine, or the build of either side, cannot run.
    not_run: list[Cell]


def _cross_reading(before: Side, after: Side) -> Iterator[tuple[Cell, Change | None]]:
    """Compares how each side reads the other's recordings with how BEFORE reads its own."""
    own = before.recordings_read_by(before)
    for key, cell in before.recordings_read_by(after).items():
        if change := key in own and on_one_file(*map(without_volatile_parts, (own[key], cell))):
            title = f"when this build reads the old build's recordings, {change.title}"
            change = replace(change, title=title, reader=cell.reader, is_before_file=True)
        yield cell, change or None
    for key, cell in after.recordings_read_by(before).items():
        change = key in own and on_two_recordings(own[key], cell)
        yield cell, replace(change, reader=cell.reader) if change else None


def _on_case(before: Cell, after: Cell) -> Change | None:
    change = on_one_file(before, after)
    if change and change.is_regression and (faults := swap_faults(after)):
        return replace(change, title=faults)
    return change


def find_changes(before: Side, after: Side) -> Difference:
    results = list(_cross_reading(before, after))
    other_recipes, not_run = [], []
    for name, new in after.cells.items():
        old, file = before.cells.get(name), after.results.file_of(new)
        if not old or file.origin == "new-type" or new.command == RECORD_COMMAND:
            continue
        if not file.is_of_this_run and before.results.file_of(old).recipe != file.recipe:
            other_recipes.append(new.case)
        elif file.origin == "scenario":
            results.append((new, on_one_scenario(old, new)))
            not_run += [cell for cell in (new, old) if cell.gap][:1]
        elif gaps := [cell for cell in (new, old) if cell.outcome == "not-run" and cell.gap]:
            not_run.append(gaps[0])
        elif not file.is_of_this_run:
            results.append((new, _on_case(old, new)))
        elif new.command != NEW_TYPES_COMMAND:
            change = on_two_recordings(old, new)
            reader = SELF if new.reader == after.reader else new.reader
            results.append((new, change and replace(change, reader=reader)))

    changes = [change for _, change in results if change]
    changes = with_new_types([*changes, *writer_changes(before, after)], before, after)

    missed = {cell.key for cell in not_run}
    shared = {cell.case for cell, _ in results}
    lone = [
        cell
        for side, other in ((before, after), (after, before))
        for name, cell in side.cells.items()
        if name not in other.cells and not side.is_fresh(cell)
    ]
    incomparable = [*(cell.case for cell in lone if cell.case not in shared), *other_recipes]
    return Difference(
        changes,
        compared=[cell for cell, _ in results if cell.key not in missed],
        not_run=not_run,
        incomparable=list(dict.fromkeys(incomparable)),
        one_sided=list(dict.fromkeys(cell.command for cell in lone if cell.case in shared)),
    )
