"""The matrix as text for a terminal of 100 columns.

Colour only repeats what the words say, so nothing is lost in a pipe or a log.
"""

import textwrap
from collections.abc import Sequence

from rich.console import Console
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

WIDTH = 100
CASE_WIDTH, DELIVERY_WIDTH, CELL_WIDTH = 29, 4, 9
COLUMNS_PER_BLOCK = (WIDTH - CASE_WIDTH - DELIVERY_WIDTH) // CELL_WIDTH
# How much is printed of the fields that a parser was judged on, and of what was amiss in them.
MOST_ITEMS, MOST_LINES_OF_AN_ITEM = 6, 3
COLOURS = {"complete": "green", "refused": "yellow", "not-run": "dim", "erratic": "magenta"}


def _fit(text: str, width: int) -> str:
    text = one_line(text)
    return (text if len(text) < width else text[: width - 2] + "~").ljust(width)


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


def _group_lines(
    results: Results, rows: Sequence[Row], readers: Sequence[ReaderInfo], every_row: bool
) -> list[Text]:
    """Deliveries of a case with the same results share a line."""
    merged: dict[tuple[str, tuple[tuple[str, str], ...]], str] = {}
    for row in rows:
        key = (row.file.case, tuple(_cell_text(row.cells(results, reader)) for reader in readers))
        if any(text for text, _ in key[1]):
            merged[key] = merged.get(key, "") + row.delivery[0]
    lines, hidden = [], 0
    for (case, cells), deliveries in merged.items():
        if not every_row and all(text in ("ok", "") for text, _ in cells):
            hidden += 1
            continue
        label = "  " + _fit(case, CASE_WIDTH - 1)[:-1] + " " + deliveries.ljust(DELIVERY_WIDTH)
        lines.append(
            Text.assemble(label, *((text.ljust(CELL_WIDTH), colour) for text, colour in cells))
        )
    if hidden:
        lines.append(Text(f"  ({count(hidden, 'row')} with ok in every cell)", "dim"))
    return lines


def _matrix(results: Results, every_row: bool) -> list[Text]:
    readers = shown_readers(results)
    lines = []
    for start in range(0, len(readers), COLUMNS_PER_BLOCK):
        block = readers[start : start + COLUMNS_PER_BLOCK]
        indent = " " * (CASE_WIDTH + 1 + DELIVERY_WIDTH)
        kinds, versions = (
            "".join(_fit(part, CELL_WIDTH + 1)[:-1] for part in parts)
            for parts in zip(*map(_heading, block), strict=True)
        )
        for group, rows in rows_by_group(results).items():
            own = _group_lines(results, rows, block, every_row or len(results.files) <= 12)
            if not own:
                continue
            lines += [
                Text(),
                Text(indent + kinds, "bold"),
                Text(_fit(group, len(indent)) + versions, "bold"),
                *own,
            ]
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
    lines = [Text(" " * 25 + "judged on", "bold")]
    findings = []
    for answer in answers(results):
        reader = answer.reader
        lines.append(Text(_fit(reader.label, 25) + answer.basis.summary))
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
    row = "{}{:<17}{:<19}{:<16}{}".format
    heading = row(" " * 25, "kind", "skips unknown type", "says to update", "silent losses")
    lines = [Text(ANSWERS_LEGEND, "dim"), Text(heading, "bold")]
    for answer in answers(results):
        name, kind = _fit(answer.reader.label, 25), kind_of(answer.reader)
        losses = count(len(answer.silent_losses), "case") if answer.silent_losses else "none"
        if not answer.has_run:
            losses = "not run"
        lines.append(Text(row(name, kind, answer.skips, answer.says_update, losses)))
    return lines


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
    console = Console(soft_wrap=True, highlight=False)
    for line in [*lines, Text(), *_bases(results), Text(), *_answers(results)]:
        line.rstrip()
        console.print(line)
