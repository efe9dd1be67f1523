"""Finds what differs between two readers' results, for `perfcompat diff`.

It compares the cells of the two sides, what each side wrote when it was asked to record, and how
each read the other's recordings. Changes of the same kind are grouped, and the worst group comes
first.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from perfcompat.judging.accepted import Accepted, spelling_of
from perfcompat.judging.cell_changes import (
    NOW_ASKS_FOR_UPDATE,
    Found,
    in_terms_of_the_readers,
    on_one_file,
    on_two_recordings,
    without_volatile_parts,
)
from perfcompat.judging.change_kinds import BETTER, SELF, WORSE, Change, ChangeKind, Side
from perfcompat.judging.new_type_changes import new_type_changes, type_files
from perfcompat.judging.reader_names import reader_names
from perfcompat.judging.writer_changes import writer_changes
from perfcompat.results.matrix import Cell
from perfcompat.results.terms import RAN_TO_THE_END


@dataclass(frozen=True)
class Changes:
    groups: dict[ChangeKind, list[Change]]
    # The cells that were compared, as they were after the change.
    compared: list[Cell]
    # The cases that one side lacks, or generates with other arguments or from other text.
    incomparable: list[str]
    # The commands that only one side ran on a case that both have.
    one_sided: list[str]

    @property
    def regressions(self) -> list[tuple[ChangeKind, Change]]:
        """Those that have not been accepted."""
        return [
            (kind, change)
            for kind, group in self.groups.items()
            if kind.direction == WORSE and not kind.accepted_as
            for change in group
        ]

    def accepting(self, entries: Sequence[Accepted]) -> "Changes":
        found = []
        for kind, group in self.groups.items():
            for change in group:
                spelling = spelling_of(kind, change) if kind.direction == WORSE else None
                reasons = (each.reason for each in entries if spelling and each.covers(spelling))
                found.append((replace(kind, accepted_as=next(reasons, "")), change))
        return replace(self, groups=_grouped(found))


def _grouped(found: Iterable[Found]) -> dict[ChangeKind, list[Change]]:
    groups: dict[ChangeKind, list[Change]] = {}
    for kind, change in found:
        groups.setdefault(kind, []).append(change)
    order = sorted(
        groups, key=lambda k: (k.direction, bool(k.accepted_as), k.rank, -len(groups[k]))
    )
    return {kind: groups[kind] for kind in order}


def _regression_for_before(before: Cell, after: Cell, own: Cell | None) -> Found | None:
    """Whether BEFORE fails on AFTER's recording, where AFTER does not and BEFORE's own is sound."""
    found = on_one_file(after, before)
    if not own or not found or found[0].direction != WORSE:
        return None
    if own.outcome != "complete" and set(before.mismatches) <= set(own.mismatches):
        return None
    return in_terms_of_the_readers(found)


def _without_request_to_update(cell: Cell, like: Cell) -> Cell:
    """BEFORE is right to ask for an update on AFTER's recording, and AFTER is right not to.

    The request would otherwise excuse in BEFORE a loss that both have.
    """
    if cell.notice != "update" or like.notice == "update" or cell.outcome not in RAN_TO_THE_END:
        return cell
    is_a_loss = cell.outcome != "complete" and "no-silent-loss" in like.broken
    broken = (*cell.broken, "no-silent-loss") if is_a_loss else cell.broken
    return replace(cell, notice=like.notice, broken=broken)


def _cross_reading(before: Side, after: Side) -> Iterator[tuple[Cell, Found | None]]:
    """Compares the two sides on each single recording, whichever of them made it."""
    # Where BEFORE did not read its own recording, AFTER has found that one sound.
    own = before.own_recordings_read_by(after) | before.own_recordings_read_by(before)
    for writer in (before, after):
        old_cells, new_cells = (writer.own_recordings_read_by(side) for side in (before, after))
        by_the_other = new_cells if writer is before else old_cells
        for key, cell in by_the_other.items():
            # The writer was not asked, since the other side got everything right.
            if key not in old_cells or key not in new_cells:
                yield without_volatile_parts(cell), None
                continue
            old, new = (without_volatile_parts(cells[key]) for cells in (old_cells, new_cells))
            if writer is after:
                old = _without_request_to_update(old, like=new)
            found = on_one_file(old, new)
            if found and writer is after and found[0].direction == BETTER:
                # An improvement in reading has shown on BEFORE's own recording already.
                found = _regression_for_before(old, new, own.get(key))
            elif found:
                title = f"on what {reader_names([writer.reader])} records, {found[0].title}"
                found = replace(found[0], title=title), found[1]
            if found:
                reader = found[1].subject.reader if isinstance(found[1].subject, Cell) else ""
                found = found[0], replace(found[1], reader=reader, is_before_file=writer is before)
            yield new, found


def find_changes(before: Side, after: Side) -> Changes:
    old_cells, new_cells = before.cells(), after.cells()
    recorded = before.recorded_cases | after.recorded_cases
    results = list(_cross_reading(before, after))
    of_new_types = {file.case for file in type_files(after).values()}
    other_recipes = []
    for (reader, key), new in new_cells.items():
        old = old_cells.get((reader, key))
        if not old:
            continue
        if new.case not in recorded:
            if before.results.file_of(old).recipe == after.results.file_of(new).recipe:
                results.append((new, on_one_file(old, new)))
            else:
                other_recipes.append(new.case)
        # Two recordings differ in content, so only counts of samples can be held together.
        elif new.unit == old.unit == "sample" and new.case not in of_new_types:
            found = on_two_recordings(old, new)
            results.append((new, found and (found[0], replace(found[1], reader=reader))))

    in_cells = [found for _, found in results if found]
    # What is said of a new type includes who asks for an update.
    if type_files(after).keys() - type_files(before).keys():
        in_cells = [found for found in in_cells if found[0].title != NOW_ASKS_FOR_UPDATE]
    groups = _grouped([*in_cells, *writer_changes(before, after), *new_type_changes(before, after)])

    compared = [cell for cell, _ in results]
    shared = {cell.case for cell in compared}
    lone = [
        cell
        for key, cell in (old_cells | new_cells).items()
        if (key in old_cells) != (key in new_cells) and key[0] == SELF and cell.case not in recorded
    ]
    incomparable = [*(cell.case for cell in lone if cell.case not in shared), *other_recipes]
    return Changes(
        groups,
        compared,
        incomparable=list(dict.fromkeys(incomparable)),
        one_sided=list(dict.fromkeys(cell.command for cell in lone if cell.case in shared)),
    )
