"""The matrix as text for a terminal of 100 columns.

Colour only repeats what the words say, so nothing is lost in a pipe or a log.
"""

import textwrap
from collections.abc import Sequence

from rich.text import Text

from perfcompat.judging import agreement
from perfcompat.results.matrix import Cell, ReaderInfo, Results
from perfcompat.support.text import count, listed, one_line, printable
from perfcompat.views.basis import commonest_findings
from perfcompat.views.summary import (
    ANSWERS_LEGEND,
    LEGEND,
    STAR_LEGEND,
    Row,
    answers,
    kind_of,
    odd_cells,
    rows_by_group,
    shown_readers,
    unchecked,
    word,
)
from perfcompat.views.tables import print_lines, table_lines

WIDTH = 100
# The most that each column takes, with the space after it.
CASE_WIDTH, DELIVERY_WIDTH, CELL_WIDTH, READER_WIDTH = 30, 4, 9, 25
COLUMNS_PER_BLOCK = (WIDTH - CASE_WIDTH - DELIVERY_WIDTH) // CELL_WIDTH
# How much is printed of the fields that a parser was judged on, and of what was amiss in them.
MOST_ITEMS, MOST_LINES_OF_AN_ITEM = 6, 3
COLOURS = {"complete": "green", "refused": "yellow", "not-run": "dim", "erratic": "magenta"}


def _fit(text: str, width: int) -> str:
    text = one_line(text)
    return text if len(text) < width else text[: width - 2] + "~"


def _cell_text(cells: Sequence[Cell]) -> tuple[str, str]:
    if not cells:
        return "", ""
    star = "*" if odd_cells(cells) else ""
    if cells[0].is_not_modelled:
        return word(cells[0]) + star, "dim"
    return word(cells[0]) + star, COLOURS.get(cells[0].outcome, "bold red")


def _heading(reader: ReaderInfo) -> tuple[str, str]:
    if reader.kind == "model":
        version = "ref" if reader.version == "reference" else reader.version.split(",")[0]
        return "model?" if unchecked(reader) else "model", version
    if reader.is_perf_release:
        return "perf", reader.version
    return reader.name.removeprefix("perf-"), reader.version


def _group_rows(
    results: Results, rows: Sequence[Row], readers: Sequence[ReaderInfo], every_row: bool
) -> tuple[list[list[str | Text]], int]:
    """Deliveries of a case with the same results share a row. Counts the hidden ones too."""
    merged: dict[tuple[str, tuple[tuple[str, str], ...]], str] = {}
    for row in rows:
        key = (row.file.case, tuple(_cell_text(row.cells(results, reader)) for reader in readers))
        if any(text for text, _ in key[1]):
            merged[key] = merged.get(key, "") + row.delivery[0]
    shown: list[list[str | Text]] = [
        [_fit(f"  {case}", CASE_WIDTH), deliveries, *(Text(*cell) for cell in cells)]
        for (case, cells), deliveries in merged.items()
        if every_row or any(text not in ("ok", "") for text, _ in cells)
    ]
    return shown, len(merged) - len(shown)


def _block(results: Results, readers: Sequence[ReaderInfo], every_row: bool) -> list[Text]:
    """All groups are laid out as one table, so that their columns line up."""
    kinds, versions = (
        [Text(_fit(part, CELL_WIDTH), "bold") for part in parts]
        for parts in zip(*map(_heading, readers), strict=True)
    )
    table: list[Sequence[str | Text]] = []
    for group, rows in rows_by_group(results).items():
        shown, hidden = _group_rows(results, rows, readers, every_row)
        if shown or hidden:
            title = Text(_fit(group, CASE_WIDTH), "bold")
            table += [[""], ["", "", *kinds], [title, "", *versions], *shown]
        if hidden:
            table.append([Text(f"  ({count(hidden, 'row')} ok throughout)", "dim")])
    return table_lines((), table, gap=1)


def _matrix(results: Results, every_row: bool) -> list[Text]:
    readers = shown_readers(results)
    lines = []
    for start in range(0, len(readers), COLUMNS_PER_BLOCK):
        block = readers[start : start + COLUMNS_PER_BLOCK]
        lines += _block(results, block, every_row or len(results.files) <= 12)
    legend = (
        f"{LEGEND} {STAR_LEGEND} "
        "f, p, s, d: file, pipe, pipe data stored in a file, directory. "
        "model: a prediction, not a run; model?: no binary has checked it."
    )
    return [*lines, Text(), *(Text(line, "dim") for line in textwrap.wrap(legend, WIDTH))]


def _some_of(items: Sequence[str]) -> list[Text]:
    """A few indented lines. The pages have room for all of them."""
    lines = [
        line
        for item in items[:MOST_ITEMS]
        for line in textwrap.wrap(
            one_line(item),
            WIDTH,
            initial_indent="  ",
            subsequent_indent="    ",
            max_lines=MOST_LINES_OF_AN_ITEM,
            break_on_hyphens=False,
        )
    ]
    if len(items) > MOST_ITEMS:
        lines.append(f"  and {len(items) - MOST_ITEMS} more, which matrix.html has")
    return [Text(line) for line in lines]


def _bases(results: Results) -> list[Text]:
    found = answers(results)
    rows = [(_fit(answer.reader.label, READER_WIDTH), answer.basis.summary) for answer in found]
    heading, *summaries = table_lines(("", "judged on"), rows)
    lines, findings = [heading], []
    for answer, summary in zip(found, summaries, strict=True):
        reader = answer.reader
        lines.append(summary)
        if reader.kind != "parser":
            continue
        lines += _some_of(answer.basis.lines)
        if own := commonest_findings(results, reader.name):
            findings += [
                Text(one_line(f"Found in {reader.label}:"), "bold"),
                *_some_of(own),
                Text(),
            ]
    return [*findings, *lines]


def _answers(results: Results) -> list[Text]:
    rows = []
    for answer in answers(results):
        name, kind = _fit(answer.reader.label, READER_WIDTH), kind_of(answer.reader)
        losses = count(len(answer.silent_losses), "case") if answer.silent_losses else "none"
        if not answer.has_run:
            losses = "not run"
        rows.append((name, kind, answer.skips, answer.says_update, losses))
    headings = ("", "kind", "skips unknown type", "says to update", "silent losses")
    return [Text(ANSWERS_LEGEND, "dim"), *table_lines(headings, rows)]


def disagreement_lines(real: Cell, model: Cell) -> list[str]:
    return [
        f"{real.case} ({real.delivery}):",
        f"  {real.reader}: {real.summary}, {count(real.delivered, 'sample')}",
        f"  {model.reader}: {model.summary}, {count(model.delivered, 'sample')}"
        + (f" ({model.cause})" if model.cause else ""),
        f"  They differ in {listed(agreement.differences(real, model))}.",
    ]


def print_matrix(results: Results, notes: Sequence[str], *, every_row: bool = False) -> None:
    lines = [*_matrix(results, every_row), Text()]
    measured = agreement.measure(results)
    remarks = [f"{reader.label}: {reader.note}." for reader in results.readers if reader.note]
    if measured.total:
        remarks.append(measured.sentence)
    remarks += [line for pair in measured.disagreements for line in disagreement_lines(*pair)]
    for remark in [*remarks, *results.notes, *notes]:
        lines += map(Text, textwrap.wrap(printable(remark), WIDTH))
    print_lines([*lines, Text(), *_bases(results), Text(), *_answers(results)])
