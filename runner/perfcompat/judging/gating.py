"""Decides, cell by cell, whether a reader passes. `perfcompat gate` and the plugin both use it.

Without a baseline, a cell fails if it breaks a rule. With one, it fails if it differs from the
baseline in either direction, so that the baseline cannot go stale.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from perfcompat.judging.baseline import PASSING, Baseline, entry_for
from perfcompat.results.matrix import Cell
from perfcompat.results.rules import Rule
from perfcompat.results.terms import row_key, row_of

Status = Literal[
    "pass", "known", "waived", "new case", "failure", "new failure", "unexpected pass", "dead entry"
]
FAILING: tuple[Status, ...] = ("failure", "new failure", "unexpected pass", "dead entry")


@dataclass(frozen=True)
class Ruling:
    key: str
    status: Status
    message: str
    cell: Cell | None = None

    @property
    def fails(self) -> bool:
        return self.status in FAILING


def by_rules(cell: Cell, rules: Collection[Rule]) -> Ruling:
    if any(rule in rules for rule in cell.broken):
        return Ruling(cell.key, "failure", entry_for(cell), cell)
    if cell.gap:
        return Ruling(cell.key, "waived", f"declared gap: {cell.gap}", cell)
    return Ruling(cell.key, "pass", entry_for(cell), cell)


def _is_better(cell: Cell, expected: str) -> bool:
    outcome, _, rules = expected.partition(", breaks ")
    no_worse = cell.outcome == PASSING or cell.scored_outcome == outcome
    return set(cell.broken) <= set(rules.split()) and no_worse


def by_baseline(cell: Cell, baseline: Baseline) -> Ruling:
    now, expected = entry_for(cell), baseline.known.get(cell.key, PASSING)
    if waiver := baseline.waiver_for(cell.key):
        return Ruling(cell.key, "waived", waiver.reason, cell)
    if not baseline.has(cell) and cell.key not in baseline.known:
        return Ruling(cell.key, "new case", now, cell)
    if now == expected:
        return Ruling(cell.key, "pass" if now == PASSING else "known", now, cell)
    return Ruling(
        cell.key,
        "unexpected pass" if _is_better(cell, expected) else "new failure",
        f"{now}; expected {expected}",
        cell,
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
