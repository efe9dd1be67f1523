"""The rows and columns of the matrix, which the terminal, Markdown and HTML views share.

A square is where a row meets a reader's column. It has a cell for each command, and shows the worst
of their outcomes.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from perfcompat.results.matrix import Cell, FileInfo, ReaderInfo, Results
from perfcompat.results.terms import DELIVERIES, RAN_TO_THE_END, Delivery
from perfcompat.support.text import version_key

WORST_FIRST = (
    *("crashed", "hung", "wrong", "partial", "erratic", "refused"),
    *("not run", "not modelled", "complete"),
)
NOTICE_LEGEND = "'+u' means that the reader asks the user to update, and '+w' that it warns."


def word(cell: Cell) -> str:
    """The outcome, with the notice in the short form that NOTICE_LEGEND explains."""
    if cell.notice == "update" and not cell.is_not_modelled:
        return f"{cell.outcome_name}+u"
    if cell.notice == "other" and cell.outcome in RAN_TO_THE_END:
        return f"{cell.outcome_name}+w"
    return cell.outcome_name


def worst_first(cells: Sequence[Cell]) -> list[Cell]:
    return sorted(cells, key=lambda cell: (WORST_FIRST.index(cell.outcome_name), not cell.broken))


def endings(cells: Sequence[Cell]) -> dict[tuple[str, bool], list[str]]:
    """The commands of a square, by their word and by whether they break a rule."""
    commands: dict[tuple[str, bool], list[str]] = {}
    for cell in cells:
        commands.setdefault((word(cell), bool(cell.broken)), []).append(cell.command)
    return commands


def shown_readers(results: Results) -> list[ReaderInfo]:
    """A model gets no column if its real perf ran too. The agreement line sums it up instead."""
    models = {reader.model_column for reader in results.readers}
    return [reader for reader in results.readers if reader.name not in models]


def unchecked(reader: ReaderInfo) -> bool:
    return reader.kind == "model" and bool(reader.release) and not reader.checked


def kind_of(reader: ReaderInfo) -> str:
    if reader.kind != "model":
        return "observed"
    return "predicted, unchecked" if unchecked(reader) else "predicted"


@dataclass(frozen=True)
class Row:
    file: FileInfo
    delivery: Delivery

    def square(self, results: Results, reader: ReaderInfo) -> list[Cell]:
        """The worst cell comes first."""
        return worst_first(results.cells_in_row(reader, self.file.case, self.delivery))


def rows_by_group(results: Results) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for file in results.files:
        groups.setdefault(file.group, []).extend(
            Row(file, delivery) for delivery in DELIVERIES[file.mode]
        )
    return groups


def recording_rows(results: Results) -> list[Row]:
    """The rows of real recordings, by writer. Pipes use "stored", which every reader is given."""
    files = sorted(
        (file for file in results.files if file.writer), key=lambda file: version_key(file.writer)
    )
    return [Row(file, DELIVERIES[file.mode][-1]) for file in files]
