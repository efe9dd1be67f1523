"""Holds each model against its real binary."""

from dataclasses import dataclass
from typing import Literal

from perfcompat.results.matrix import Cell, Results
from perfcompat.results.terms import RAN_TO_THE_END
from perfcompat.support.text import count


def _essence(cell: Cell) -> tuple[object, ...]:
    ending = (cell.outcome, cell.notice == "update")
    samples = (cell.right, cell.delivered, cell.samples_digest)
    return (*ending, *samples) if cell.outcome in RAN_TO_THE_END else ending


def compare(real: Cell, model: Cell) -> Literal["agrees", "erratic", "disagrees"]:
    if model.outcome == "erratic":
        return "erratic"
    same = real.outcome != "not-run" and _essence(real) == _essence(model)
    return "agrees" if same else "disagrees"


@dataclass(frozen=True)
class Agreement:
    agreed: int
    # Pairs of a real cell and its model's.
    erratic: list[tuple[Cell, Cell]]
    disagreements: list[tuple[Cell, Cell]]

    @property
    def total(self) -> int:
        return self.agreed + len(self.erratic) + len(self.disagreements)

    @property
    def sentence(self) -> str:
        share = f" ({len(self.erratic) / self.total:.1%})" if self.erratic else ""
        return (
            f"Models against real perf, in {count(self.total, 'script cell')}: "
            f"{self.agreed} agree, {len(self.disagreements)} disagree, "
            f"{len(self.erratic)} erratic{share}."
        )


def measure(results: Results) -> Agreement:
    pairs: dict[str, list[tuple[Cell, Cell]]] = {"agrees": [], "erratic": [], "disagrees": []}
    for reader in results.readers:
        if reader.model_column in results.by_name:
            for key, model in results.cells_of(reader.model_column).items():
                if real := results.cells_of(reader.name).get(key):
                    pairs[compare(real, model)].append((real, model))
    return Agreement(len(pairs["agrees"]), pairs["erratic"], pairs["disagrees"])
