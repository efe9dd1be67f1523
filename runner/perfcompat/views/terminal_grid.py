"""The grid of the matrix for a terminal. Colour only repeats what the words say."""

import textwrap
from collections.abc import Sequence

from rich.text import Text

from perfcompat.results.matrix import Cell, ReaderInfo, Results
from perfcompat.support.text import count
from perfcompat.views.grid import NOTICE_LEGEND, Row, rows_by_group, shown_readers, unchecked, word
from perfcompat.views.tables import cut, table_lines

# The most that each column takes, with the space after it.
CASE_WIDTH, DELIVERY_WIDTH, SQUARE_WIDTH = 30, 4, 12
# With no more files than this, even the rows that every reader reads completely are printed.
FEW_FILES = 12
COLOURS = {"complete": "green", "not run": "dim", "not modelled": "dim", "erratic": "magenta"}
LEGEND = (
    "Each entry is the worst outcome among the reader's commands. '!' means that a rule is broken. "
    f"{NOTICE_LEGEND} The case was read from: f, a file; p, a pipe; s, a pipe saved to a file; d, "
    "a directory; ps means both p and s. A 'model' column is a prediction, and 'model?' "
    "one that was never checked against a real perf. The model 'reference' is an ideal reader."
)


def _square_text(cells: Sequence[Cell]) -> tuple[str, str]:
    if not cells:
        return "", ""
    if any(cell.broken for cell in cells):
        return f"{word(cells[0])}!", "bold red"
    return word(cells[0]), COLOURS.get(cells[0].outcome_name, "yellow")


def _heading(reader: ReaderInfo) -> tuple[str, str]:
    if reader.kind == "model":
        return "model?" if unchecked(reader) else "model", reader.version.split(",")[0]
    if reader.is_perf_release:
        return "perf", reader.version
    return reader.name.removeprefix("perf-"), reader.version


def _group_rows(
    results: Results, rows: Sequence[Row], readers: Sequence[ReaderInfo], every_row: bool
) -> tuple[list[list[str | Text]], int]:
    """Returns the rows to show and how many are hidden. Equal deliveries of a case share a row."""
    merged: dict[tuple[str, tuple[tuple[str, str], ...]], str] = {}
    for row in rows:
        squares = tuple(_square_text(row.square(results, reader)) for reader in readers)
        if any(text for text, _ in squares):
            key = (row.file.case, squares)
            merged[key] = merged.get(key, "") + row.delivery[0]
    shown: list[list[str | Text]] = [
        [cut(f"  {case}", CASE_WIDTH), deliveries, *(Text(*square) for square in squares)]
        for (case, squares), deliveries in merged.items()
        if every_row or any(text not in ("complete", "") for text, _ in squares)
    ]
    return shown, len(merged) - len(shown)


def _block(results: Results, readers: Sequence[ReaderInfo], every_row: bool) -> list[Text]:
    """All groups are laid out as one table, so that their columns line up."""
    kinds, versions = (
        [Text(cut(part, SQUARE_WIDTH), "bold") for part in parts]
        for parts in zip(*map(_heading, readers), strict=True)
    )
    table: list[Sequence[str | Text]] = []
    for group, rows in rows_by_group(results).items():
        shown, hidden = _group_rows(results, rows, readers, every_row)
        if shown or hidden:
            title = Text(cut(group, CASE_WIDTH), "bold")
            table += [[""], ["", "", *kinds], [title, "", *versions], *shown]
        if hidden:
            table.append([Text(f"  ({count(hidden, 'complete row')} hidden)", "dim")])
    return table_lines((), table, gap=1)


def grid_lines(results: Results, width: int, every_row: bool) -> list[Text]:
    """The readers are spread over as many blocks as the width makes necessary."""
    readers = shown_readers(results)
    per_block = max(1, (width + 1 - CASE_WIDTH - DELIVERY_WIDTH) // SQUARE_WIDTH)
    lines = []
    for start in range(0, len(readers), per_block):
        block = readers[start : start + per_block]
        lines += _block(
            results,
            block,
            every_row or len({results.file_of(cell).case for cell in results.cells}) <= FEW_FILES,
        )
    return [*lines, *(Text(line, "dim") for line in textwrap.wrap(LEGEND, width)), Text()]
