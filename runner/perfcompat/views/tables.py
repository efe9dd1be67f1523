"""Tables for a terminal, which rich lays out. A cell's text is never taken for markup."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from perfcompat.support.text import printable

# Wide enough that no line is folded. The terminal does that, so a path can be copied whole.
UNLIMITED_WIDTH = 10_000


def _text(cell: str | Text) -> Text:
    return cell if isinstance(cell, Text) else Text(printable(cell))


def table_lines(
    headings: Sequence[str], rows: Iterable[Sequence[str | Text]], gap: int = 2
) -> list[Text]:
    columns = (Column(_text(heading)) for heading in headings)
    table = Table(*columns, box=None, show_header=bool(headings), padding=(0, gap, 0, 0))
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
