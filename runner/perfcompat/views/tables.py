"""Tables for a terminal, which rich lays out. A cell's text is never taken for markup."""

import shutil
import textwrap
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from perfcompat.support.text import one_line, printable

# Wide enough that no line is folded. The terminal does that, so a path can be copied whole.
UNLIMITED_WIDTH = 10_000
# The width where there is no terminal, and the least that the tables are fitted to.
USUAL_WIDTH, LEAST_WIDTH = 100, 40
# What a command prints by default fits into this many lines.
SCREEN_LINES = 48


def terminal_width() -> int:
    return max(LEAST_WIDTH, shutil.get_terminal_size((USUAL_WIDTH, 0)).columns)


def cut(text: str, width: int) -> str:
    """Leaves room for a space after the text."""
    text = one_line(text)
    return text if len(text) < width else text[: width - 2] + "~"


def wrapped(text: str, width: int, first: str = "", others: str = "") -> list[str]:
    """A path or an option stays whole, so that it can be copied."""
    return textwrap.wrap(
        printable(text).replace("\n", " "),
        width,
        initial_indent=first,
        subsequent_indent=others,
        break_long_words=False,
        break_on_hyphens=False,
    )


def paragraph(
    text: str, width: int, style: str = "", indents: tuple[str, str] = ("", "")
) -> list[Text]:
    return [Text(line, style) for line in wrapped(text, width, *indents)]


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


def fitted_table(
    headings: Sequence[str], rows: Sequence[Sequence[str | Text]], width: int
) -> list[Text]:
    """The columns that do not fit follow in a further table, which repeats the first column."""

    def part(start: int, end: int, gap: int) -> list[Text]:
        own = ([row[0], *row[start:end]] for row in rows)
        lines = table_lines([headings[0], *headings[start:end]], own, gap)
        for line in lines:
            line.rstrip()
        return lines

    lines: list[Text] = []
    start = 1
    while start < len(headings):
        ends = range(len(headings), start, -1)
        for end, gap in ((end, gap) for end in ends for gap in (2, 1)):
            table = part(start, end, gap)
            if all(line.cell_len <= width for line in table):
                break
        lines, start = [*lines, *table], end
    return lines


def print_lines(lines: Iterable[Text]) -> None:
    console = Console(soft_wrap=True, highlight=False)
    for line in lines:
        line.rstrip()
        console.print(line)
