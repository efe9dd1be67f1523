"""A baseline: the TOML file that lists the cells in which a reader is known to fall short.

It also lists the cases and commands that existed when it was written. A cell beyond those is
reported as new and never fails, so upgrading perfcompat does not break a user's gate.
"""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, cast, get_args

from perfcompat.corpus.cases import matches
from perfcompat.results.matrix import Cell
from perfcompat.results.rules import RULES
from perfcompat.results.terms import Outcome
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.schema import SchemaError, load

END_TABLE = "end"
PASSING = "complete"
# The commands of a baseline that names none. Users' files depend on this, so it must never grow.
ORIGINAL_COMMANDS = ("script", "report", "inject", "read")


@dataclass(frozen=True)
class Waiver:
    """A glob over cell keys. The cells that it covers pass whatever their outcome."""

    cells: str
    reason: str

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise SchemaError("reason", "expected a sentence that says why these cells are waived")

    def covers(self, key: str) -> bool:
        return matches(key, [self.cells])


@dataclass(frozen=True)
class Baseline:
    reader: str = ""
    waiver: tuple[Waiver, ...] = ()
    # By cell key. A cell that is not here must be complete and break no rule.
    known: dict[str, str] = field(default_factory=dict)
    # The deliveries of each case that existed when the baseline was written.
    cases: dict[str, str] = field(default_factory=dict)
    commands: tuple[str, ...] = ORIGINAL_COMMANDS
    # For each case that had other commands than those, its own.
    case_commands: dict[str, str] = field(default_factory=dict)
    # A file that has this key near its top must have that empty table, which is written last.
    ends_with: Literal["", "end"] = ""
    end: dict[str, str] | None = None

    def has(self, cell: Cell) -> bool:
        """Whether the run that this baseline was written from had such a cell."""
        deliveries = self.cases.get(cell.case, "").split()
        commands = self.case_commands.get(cell.case, "").split() or self.commands
        return cell.delivery in deliveries and cell.command in commands

    def waiver_for(self, key: str) -> Waiver | None:
        return next((waiver for waiver in self.waiver if waiver.covers(key)), None)


def entry_for(cell: Cell) -> str:
    """The cell's value in `known`, such as "partial 50/100, breaks reads-old"."""
    if cell.broken:
        return f"{cell.scored_outcome}, breaks {' '.join(cell.broken)}"
    return cell.scored_outcome


def as_listed(cell: Cell, entry: str) -> Cell | None:
    """The cell as it would be if `entry` described it. None if that is no entry at all."""
    found = re.fullmatch(r"([a-z-]+)(?: (\d+)/(\d+))?(?:, breaks (.+))?", entry)
    if not found or found[1] not in get_args(Outcome):
        return None
    expected = int(found[3] or cell.expected)
    return replace(
        cell,
        outcome=cast(Outcome, found[1]),
        right=expected if found[1] == PASSING else int(found[2] or 0),
        expected=expected,
        # An entry names no field, but it shows whether any value was wrong and not only missing.
        mismatches=cell.mismatches if found[1] == "wrong" or cell.outcome != "wrong" else {},
        broken=tuple(rule for rule in RULES if rule in (found[4] or "").split()),
    )


def load_baseline(path: Path) -> Baseline:
    baseline = load(Baseline, path)
    if baseline.ends_with and baseline.end is None:
        raise PerfcompatError(
            f"{path} was cut short: its last table, [{END_TABLE}], is missing, so the cases that "
            "were lost would pass as new. Restore the file, or write it again with --update"
        )
    return baseline
