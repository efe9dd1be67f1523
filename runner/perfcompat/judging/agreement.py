"""Compares each model's predictions with what the real perf of that release did.

A model says `erratic` where the real perf loses its place in the file and anything may follow.
Such a cell neither agrees nor disagrees, and is counted apart.
"""

from dataclasses import dataclass
from typing import Literal

from perfcompat.results.matrix import Cell, Results
from perfcompat.results.terms import RAN_TO_THE_END
from perfcompat.support.text import count


def _compared_values(cell: Cell) -> tuple[object, ...]:
    ending = (cell.outcome, cell.notice == "update")
    # What perf prints before it stops depends on its queue of events, which is not modelled.
    if cell.outcome not in RAN_TO_THE_END:
        return ending
    return (*ending, cell.right, cell.delivered, cell.samples_digest)


def compare(real: Cell, model: Cell) -> Literal["agrees", "erratic", "disagrees"]:
    if model.outcome == "erratic":
        return "erratic"
    same = real.outcome != "not-run" and _compared_values(real) == _compared_values(model)
    return "agrees" if same else "disagrees"


@dataclass(frozen=True)
class Agreement:
    agreed: int
    # Each pair is a real perf's cell and its model's.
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
