"""Counts the faults of each reader: by what triggers them, by rule and by command."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from perfcompat.judging.errata import Erratum
from perfcompat.judging.faults import Fault, newest_perf, ranked_faults, releases_of
from perfcompat.results.matrix import Cell, ReaderInfo, Results
from perfcompat.results.rules import Rule
from perfcompat.results.severity import MET_BY, Reach
from perfcompat.views.grid import shown_readers
from perfcompat.views.judged_fields import JudgedFields, judged_in

# The commands of all the scenarios are counted together, under this name.
SCENARIOS = "scenarios"
# This many faults of the newest perf are named on the first screen.
WORST_NAMED = 5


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
    # Each cell, with its fault if it has one.
    cells: Sequence[tuple[Cell, Erratum | None]]
    # The worst comes first.
    faults: Sequence[Fault]
    # For a release of perf, the previous release that was run, and the faults fixed since.
    previous: ReaderInfo | None
    fixed: Sequence[Fault]

    @property
    def new(self) -> list[Fault]:
        """Only the faults that the previous release was seen not to have."""
        return [f for f in self.faults if f.last_good and f.first_bad == self.reader]

    @property
    def worst(self) -> Sequence[Fault]:
        return self.faults[:WORST_NAMED]

    def met_by(self, reach: Reach) -> list[Fault]:
        return [fault for fault in self.faults if fault.reach_for(self.reader) == reach]

    @cached_property
    def commands(self) -> list[str]:
        """Those with the most cells come first."""
        return [name for name, _ in Counter(command_group(c) for c, _ in self.cells).most_common()]

    @property
    def not_run(self) -> int:
        return sum(cell.outcome == "not-run" for cell, _ in self.cells)

    @cached_property
    def _by_command(self) -> dict[str, list[tuple[Cell, Erratum | None]]]:
        groups: dict[str, list[tuple[Cell, Erratum | None]]] = {}
        for cell, fault in self.cells:
            if cell.outcome != "not-run":
                groups.setdefault(command_group(cell), []).append((cell, fault))
        return groups

    @property
    def has_run(self) -> bool:
        return bool(self._by_command)

    def _ran(self, commands: Sequence[str]) -> list[tuple[Cell, Erratum | None]]:
        groups = self._by_command
        return [pair for name in commands or groups for pair in groups.get(name, ())]

    def tally(self, rule: Rule | None = None, commands: Sequence[str] = ()) -> Tally:
        """By default, this counts every rule and every command."""
        ran = self._ran(commands)
        broken = [fault for cell, fault in ran if (rule in cell.broken if rule else cell.broken)]
        return Tally(len(ran), len(broken), len(set(broken) - {None}))

    def judged_fields(self, commands: Sequence[str] = ()) -> JudgedFields:
        return judged_in(cell for cell, _ in self._ran(commands))


def scorecards(results: Results) -> list[Scorecard]:
    faults, releases = ranked_faults(results), releases_of(results)
    of_cell = {cell: fault.erratum for fault in faults for cell in fault.cells}
    previous = dict(zip(releases[1:], releases, strict=False))
    return [
        Scorecard(
            reader,
            [(cell, of_cell.get(cell)) for cell in results.cells_of(reader.name).values()],
            sorted((f for f in faults if reader in f.readers), key=lambda f: f.rank(reader)),
            previous.get(reader),
            [fault for fault in faults if fault.first_fixed == reader],
        )
        for reader in shown_readers(results)
    ]


def newest_card(results: Results, cards: Sequence[Scorecard]) -> Scorecard | None:
    newest = newest_perf(results)
    return next((card for card in cards if card.reader == newest), None)


def reach_columns(cards: Sequence[Scorecard]) -> dict[str, list[Sequence[Fault] | None]]:
    """The columns of the main scorecard. An entry is None where a count would be meaningless."""

    def of_reach(reach: Reach) -> list[Sequence[Fault] | None]:
        return [card.met_by(reach) if card.has_run else None for card in cards]

    unrated, everyday, *others = MET_BY
    columns: dict[str, list[Sequence[Fault] | None]] = {
        unrated: of_reach(unrated),
        everyday: of_reach(everyday),
        "new": [card.new if card.previous else None for card in cards],
        "fixed": [card.fixed if card.previous else None for card in cards],
        **{reach: of_reach(reach) for reach in others},
    }
    return {name: own for name, own in columns.items() if name == everyday or any(own)}
