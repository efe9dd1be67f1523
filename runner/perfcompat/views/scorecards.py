"""Counts the cells of each reader that break a rule, and the distinct faults behind them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from perfcompat.judging.errata import Erratum, faults_by_cell
from perfcompat.results.matrix import Cell, ReaderInfo, Results
from perfcompat.results.rules import Rule
from perfcompat.views.basis import Basis, basis_of
from perfcompat.views.grid import shown_readers

# The commands of all the scenarios are counted together, under this name.
SCENARIOS = "scenarios"


def command_group(cell: Cell) -> str:
    return SCENARIOS if cell.is_of_scenario else cell.command


@dataclass(frozen=True)
class Tally:
    # The cells that ran, those of them that break the rule, and their distinct faults.
    ran: int
    broken: int
    faults: int


@dataclass(frozen=True)
class Scorecard:
    reader: ReaderInfo
    # Each cell, with its fault if it breaks a rule.
    cells: Sequence[tuple[Cell, Erratum | None]]

    @cached_property
    def commands(self) -> list[str]:
        """Those with the most cells come first."""
        return [name for name, _ in Counter(command_group(c) for c, _ in self.cells).most_common()]

    @property
    def not_run(self) -> int:
        return sum(cell.outcome == "not-run" for cell, _ in self.cells)

    def _ran(self, commands: Sequence[str]) -> list[tuple[Cell, Erratum | None]]:
        return [
            (cell, fault)
            for cell, fault in self.cells
            if cell.outcome != "not-run" and (not commands or command_group(cell) in commands)
        ]

    def tally(self, rule: Rule | None = None, commands: Sequence[str] = ()) -> Tally:
        """Without a rule it counts any, and without commands all of them."""
        ran = self._ran(commands)
        faults = [fault for cell, fault in ran if fault and (not rule or rule in cell.broken)]
        return Tally(len(ran), len(faults), len(set(faults)))

    def basis(self, commands: Sequence[str] = ()) -> Basis:
        return basis_of(cell for cell, _ in self._ran(commands))


def scorecards(results: Results) -> list[Scorecard]:
    faults = faults_by_cell(results)
    return [
        Scorecard(
            reader, [(cell, faults.get(cell)) for cell in results.cells_of(reader.name).values()]
        )
        for reader in shown_readers(results)
    ]
