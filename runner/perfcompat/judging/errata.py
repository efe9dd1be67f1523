"""The known faults of real readers, from matrix/errata.toml.

Each erratum has filters that pick out the cells that show it. In the recorded results, every cell
of a real reader that breaks a rule must belong to one.
"""

import functools
from dataclasses import dataclass

from perfcompat.corpus.cases import matches
from perfcompat.results.matrix import Cell, Results
from perfcompat.results.rules import Rule
from perfcompat.results.terms import PARSER_COMMAND, PERF_MAIN_COMMAND, Delivery, Outcome
from perfcompat.support.locations import MATRIX
from perfcompat.support.schema import SchemaError, load


@dataclass(frozen=True)
class Erratum:
    """It claims the cells that break a rule and pass every filter. An empty filter passes all."""

    id: str
    title: str
    text: str
    readers: tuple[str, ...] = ("perf-*",)
    cases: tuple[str, ...] = ()
    deliveries: tuple[Delivery, ...] = ()
    commands: tuple[str, ...] = ()
    outcomes: tuple[Outcome, ...] = ()
    rules: tuple[Rule, ...] = ()
    # Text that the cell's messages hold. Of several, any one will do.
    output: tuple[str, ...] | str = ""
    # Text that the cell's cause holds, such as the name of the field that came out wrong.
    cause: str = ""
    # Globs over the fields that came out wrong, such as MMAP2.prot. Any one will do.
    fields: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if any(not pattern.strip("*") for pattern in self.cases):
            raise SchemaError("cases", "expected patterns that leave some case out")
        if not (self.cases or self.output or self.cause or self.fields):
            raise SchemaError(
                "cases", "expected at least one of 'cases', 'output', 'cause' and 'fields'"
            )

    def claims(self, cell: Cell) -> bool:
        messages = (self.output,) if isinstance(self.output, str) else self.output
        return (
            matches(cell.reader, self.readers)
            and matches(cell.case, self.cases or ["*"])
            and cell.delivery in (self.deliveries or [cell.delivery])
            and cell.command in (self.commands or [cell.command])
            and cell.outcome in (self.outcomes or [cell.outcome])
            and any(rule in (self.rules or cell.broken) for rule in cell.broken)
            and any(message in cell.output for message in messages)
            and self.cause in cell.cause
            and (not self.fields or any(matches(name, self.fields) for name in cell.mismatches))
        )


@dataclass(frozen=True)
class _ErrataFile:
    erratum: tuple[Erratum, ...]


@functools.cache
def load_errata() -> tuple[Erratum, ...]:
    return load(_ErrataFile, MATRIX / "errata.toml").erratum


def assign(results: Results) -> tuple[dict[Erratum, list[Cell]], list[Cell]]:
    """Gives each faulty cell to the first erratum that claims it, and lists those left over."""
    claimed: dict[Erratum, list[Cell]] = {erratum: [] for erratum in load_errata()}
    unclaimed: list[Cell] = []
    for cell in results.cells:
        if cell.broken and results.by_name[cell.reader].kind != "model":
            owner = next((erratum for erratum in claimed if erratum.claims(cell)), None)
            if owner:
                claimed[owner].append(cell)
            else:
                unclaimed.append(cell)
    return claimed, unclaimed


def example_of(erratum: Erratum, cells: list[Cell]) -> Cell:
    """Prefers the first case that the erratum names, the main command and the newest reader."""

    def preference(cell: Cell) -> tuple[int, bool]:
        named = next(
            (i for i, pattern in enumerate(erratum.cases) if matches(cell.case, [pattern])), 0
        )
        return named, cell.command not in (PERF_MAIN_COMMAND, PARSER_COMMAND)

    first = min(cells, key=preference)
    return [cell for cell in cells if cell.key == first.key][-1]
