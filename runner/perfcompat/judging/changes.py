"""Finds what differs between two sides, for `perfcompat diff` and `perfcompat gate` alike.

It compares their cells, what each wrote when it was asked to record, and how each read the other's
recordings.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from perfcompat.judging.cell_changes import (
    NOW_ASKS_FOR_UPDATE,
    in_terms_of_the_readers,
    on_one_file,
    on_two_recordings,
    without_volatile_parts,
)
from perfcompat.judging.findings import reader_names
from perfcompat.judging.new_type_changes import new_type_changes, new_types
from perfcompat.judging.side import BETTER, SELF, WORSE, Change, Side
from perfcompat.judging.writer_changes import writer_changes
from perfcompat.results.matrix import Cell
from perfcompat.results.terms import NEW_TYPES_COMMAND, RAN_TO_THE_END, RECORD_COMMAND


@dataclass(frozen=True)
class Difference:
    changes: list[Change]
    # The cells that were compared, as they were after the change.
    compared: list[Cell]
    # The cases that one side lacks, or generates with other arguments or from other text.
    incomparable: list[str]
    # The commands that only one side ran on a case that both have.
    one_sided: list[str]


def _without_request_to_update(cell: Cell, like: Cell) -> Cell:
    """BEFORE is right to ask for an update on AFTER's recording, and AFTER is right not to.

    The request would otherwise excuse in BEFORE a loss that both have.
    """
    if cell.notice != "update" or like.notice == "update" or cell.outcome not in RAN_TO_THE_END:
        return cell
    is_a_loss = cell.outcome != "complete" and "no-silent-loss" in like.broken
    broken = (*cell.broken, "no-silent-loss") if is_a_loss else cell.broken
    return replace(cell, notice=like.notice, broken=broken)


def _regression_for_before(before: Cell, after: Cell, own: Cell | None) -> Change | None:
    """Whether BEFORE fails on AFTER's recording, where AFTER does not and BEFORE's own is sound."""
    change = on_one_file(after, before)
    if not own or not change or change.direction != WORSE:
        return None
    if own.outcome != "complete" and set(before.mismatches) <= set(own.mismatches):
        return None
    return in_terms_of_the_readers(change)


def _cross_reading(before: Side, after: Side) -> Iterator[tuple[Cell, Change | None]]:
    """Compares the two sides on each single recording, whichever of them made it."""
    own = before.recordings_read_by(before)
    for writer in (before, after):
        old_cells, new_cells = (writer.recordings_read_by(side) for side in (before, after))
        for key in filter(old_cells.__contains__, new_cells):
            old, new = (without_volatile_parts(cells[key]) for cells in (old_cells, new_cells))
            if writer is after:
                old = _without_request_to_update(old, like=new)
            change = on_one_file(old, new)
            if change and writer is after and change.direction == BETTER:
                # An improvement in reading has shown on BEFORE's own recording already.
                change = _regression_for_before(old, new, own.get(key))
            elif change:
                title = f"on what {reader_names([writer.reader])} records, {change.title}"
                change = replace(change, title=title)
            if change:
                change = replace(change, reader=change.cell.reader, is_before_file=writer is before)
            yield new, change


def find_changes(before: Side, after: Side) -> Difference:
    results = list(_cross_reading(before, after))
    # Where both sides have read the very same recordings, that says more of their values.
    has_read_both = bool(after.recordings_read_by(before))
    other_recipes = []
    for name, new in after.cells.items():
        old, file = before.cells.get(name), after.results.file_of(new)
        if not old or file.origin == "new-type" or new.command == RECORD_COMMAND:
            continue
        if not file.is_of_this_run and before.results.file_of(old).recipe != file.recipe:
            other_recipes.append(new.case)
        elif not file.is_of_this_run:
            results.append((new, on_one_file(old, new)))
        elif new.command != NEW_TYPES_COMMAND and not (has_read_both and new.unit == "value"):
            change = on_two_recordings(old, new)
            reader = SELF if new.reader == after.reader else new.reader
            results.append((new, change and replace(change, reader=reader)))

    changes = [change for _, change in results if change]
    # What is said of a new type includes who asks for an update.
    if new_types(before, after):
        changes = [change for change in changes if change.title != NOW_ASKS_FOR_UPDATE]
    changes += [*writer_changes(before, after), *new_type_changes(before, after)]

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
        compared=[cell for cell, _ in results],
        incomparable=list(dict.fromkeys(incomparable)),
        one_sided=list(dict.fromkeys(cell.command for cell in lone if cell.case in shared)),
    )
