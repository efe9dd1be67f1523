"""Tables for a terminal, which rich lays out. A cell's text is never taken for markup."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from perfcompat.support.text import printable

# Wide enough that no line is folded. The terminal does that, so a path can be copied whole.
UNLIMITED_WIDTH = 10_000


def _text(cell: str | Text) -> Text:
    return cell if isinstance(cell, Text) else Text(printable(cell))


def table_lines(
    headings: Sequence[str], rows: Iterable[Sequence[str | Text]], widths: Sequence[int] = ()
) -> list[Text]:
    """With `widths`, text that is too long for its column is cut, and one space parts columns."""
    table = Table(
        box=None, show_header=bool(headings), pad_edge=False, padding=(0, 1 if widths else 2, 0, 0)
    )
    rows = list(rows)
    for index in range(max(map(len, [headings, *rows]))):
        heading = _text(headings[index]) if headings else ""
        table.add_column(heading, width=widths[index] if widths else None, no_wrap=True)
    for row in rows:
        table.add_row(*map(_text, row))
    lines = Console(width=UNLIMITED_WIDTH).render_lines(table, pad=False)
    return [Text.assemble(*((part.text, part.style or "") for part in line)) for line in lines]


def print_lines(lines: Iterable[Text]) -> None:
    console = Console(soft_wrap=True, highlight=False)
    for line in lines:
        line.rstrip()
        console.print(line)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[str | Text]]) -> None:
    print_lines(table_lines(headings, rows))
