"""Decides, cell by cell, whether a reader passes. `perfcompat gate` and the plugin both use it.

Without a baseline, a cell fails if it breaks a rule. With one, it fails if it differs from the
baseline in either direction, so that the baseline cannot go stale. Which direction that is, and
how much it matters, is decided by the same code as for `perfcompat diff`.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from perfcompat.judging.baseline import PASSING, Baseline, as_listed, entry_for
from perfcompat.judging.cell_changes import ENDS_DIFFERENTLY, on_one_file
from perfcompat.judging.change_kinds import BETTER, CHANGED, WORSE, ChangeKind
from perfcompat.results.matrix import Cell
from perfcompat.results.rules import RULES, STATEMENTS, Rule
from perfcompat.results.terms import row_key, row_of

Status = Literal[
    "pass",
    "known",
    "waived",
    "new case",
    "failure",
    "new failure",
    "changed",
    "unexpected pass",
    "dead entry",
]
FAILING: tuple[Status, ...] = ("failure", "new failure", "changed", "unexpected pass", "dead entry")
BY_DIRECTION: dict[int, Status] = {
    WORSE: "new failure",
    CHANGED: "changed",
    BETTER: "unexpected pass",
}


@dataclass(frozen=True)
class Ruling:
    key: str
    status: Status
    message: str
    cell: Cell | None = None
    # For a cell that fails, what it has in common with others, and its place among them.
    kind: ChangeKind | None = None
    # It departs from the baseline, but is no regression, and only those were to fail.
    is_allowed: bool = False

    @property
    def fails(self) -> bool:
        return self.status in FAILING and not self.is_allowed


def by_rules(cell: Cell, rules: Collection[Rule]) -> Ruling:
    if worst := next((rule for rule in cell.broken if rule in rules), None):
        title = f"it breaks {worst}, by which a reader {STATEMENTS[worst]}"
        kind = ChangeKind(WORSE, RULES.index(worst), title)
        return Ruling(cell.key, "failure", entry_for(cell), cell, kind)
    if cell.gap:
        return Ruling(cell.key, "waived", f"declared gap: {cell.gap}", cell)
    return Ruling(cell.key, "pass", entry_for(cell), cell)


def _kind_of_change(cell: Cell, expected: str) -> ChangeKind:
    before = as_listed(cell, expected)
    if not before:
        return ChangeKind(WORSE, len(RULES), "the baseline has an entry that no cell can match")
    if found := on_one_file(before, cell):
        return replace(found[0], message="")
    return ChangeKind(CHANGED, len(RULES), ENDS_DIFFERENTLY)


def by_baseline(cell: Cell, baseline: Baseline, *, regressions_only: bool = False) -> Ruling:
    now, expected = entry_for(cell), baseline.known.get(cell.key, PASSING)
    if waiver := baseline.waiver_for(cell.key):
        return Ruling(cell.key, "waived", waiver.reason, cell)
    if not baseline.has(cell) and cell.key not in baseline.known:
        return Ruling(cell.key, "new case", now, cell)
    if now == expected:
        return Ruling(cell.key, "pass" if now == PASSING else "known", now, cell)
    kind = _kind_of_change(cell, expected)
    return Ruling(
        cell.key,
        BY_DIRECTION[kind.direction],
        f"{now}; expected {expected}",
        cell,
        kind,
        is_allowed=regressions_only and kind.direction != WORSE,
    )


def dead_entries(keys: Sequence[str], baseline: Baseline) -> list[Ruling]:
    """Finds what the baseline lists in vain. `keys` has every cell key of a full run."""
    dead = []
    cells_run, rows_run = set(keys), set(map(row_of, keys))
    for key in baseline.known:
        if key not in cells_run:
            dead.append(Ruling(key, "dead entry", "no such cell was run"))
    for case, deliveries in baseline.cases.items():
        for delivery in deliveries.split():
            row = row_key(case, delivery)
            if row not in rows_run:
                dead.append(Ruling(row, "dead entry", "no such case was run"))
    for waiver in baseline.waiver:
        if not any(map(waiver.covers, keys)):
            dead.append(Ruling(waiver.cells, "dead entry", "this waiver covers no cell"))
    return dead
