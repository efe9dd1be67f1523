"""Lists faults in a terminal: the newest perf's worst, all of one parser's, or all of them."""

from collections.abc import Sequence

from rich.text import Text

from perfcompat.judging.faults import Fault, ranked_faults, spelled
from perfcompat.results.matrix import Cell, ReaderInfo, Results
from perfcompat.results.severity import in_short
from perfcompat.results.terms import DELIVERY_NAMES
from perfcompat.support.locations import SPECIFICATION
from perfcompat.support.text import count, listed, one_line, series_of, some_of
from perfcompat.views.judged_fields import mismatch_line
from perfcompat.views.scorecards import Scorecard
from perfcompat.views.specification import section_for
from perfcompat.views.tables import paragraph

SHOW_HINT = "'perfcompat show NAME' prints a fault's place in perf, a reproducer and a test."
# How many of the new faults, and of the fixed ones, are named.
MOST_NEWS = 3
# How many of a fault's wrong fields are printed.
MOST_FIELDS = 3


def _entry(fault: Fault, reader: ReaderInfo | None, remark: str, width: int) -> list[Text]:
    erratum = fault.erratum
    name = f"{erratum.id}: " if erratum.text else ""
    about = "; ".join(filter(None, [in_short(fault.reach_for(reader), erratum.harm), remark]))
    lines = paragraph(f"{name}{erratum.title} ({about})", width, indents=("  ", "      "))
    lines[0].stylize("bold", 2, 2 + len(name))
    return lines


def _news(card: Scorecard, *, full: bool) -> str:
    def named(faults: Sequence[Fault]) -> str:
        ids = [fault.erratum.id for fault in faults]
        return f" ({some_of(ids, MOST_NEWS)})" if ids else ""

    if not card.previous:
        return ""
    return (
        f"Since {card.previous.version}: {count(len(card.new), 'new fault')}{named(card.new)}, "
        f"{len(card.fixed)} fixed{named(card.fixed) if full else ''}."
    )


def worst_faults(card: Scorecard, width: int, room: float, *, full: bool) -> list[Text]:
    """In a narrow terminal, there is room for fewer of them."""
    if not card.faults:
        return []
    title = f"The worst of {count(len(card.faults), 'fault')} in {card.reader.label}"
    lines, ending = paragraph(title, width, "bold"), paragraph(_news(card, full=full), width)
    if any(fault.erratum.text for fault in card.worst):
        ending += paragraph(SHOW_HINT, width)
    for place, fault in enumerate(card.worst):
        age = f"worked in {series_of(fault.last_good.version)}" if fault.last_good else ""
        entry = _entry(fault, card.reader, age, width)
        if place and len(lines) + len(entry) + len(ending) >= room:
            break
        lines += entry
    return [*lines, *ending, Text()]


def all_faults(results: Results, width: int) -> list[Text]:
    faults = ranked_faults(results)
    lines = [line for f in faults for line in _entry(f, None, spelled(results, f.readers), width)]
    return (
        [*paragraph("Every fault, the worst first", width, "bold"), *lines, Text()] if lines else []
    )


def _case_names(cells: Sequence[Cell]) -> str:
    """Adds how a case was delivered, unless it was only as a file."""
    deliveries: dict[str, list[str]] = {}
    for cell in cells:
        deliveries.setdefault(cell.case, []).append(DELIVERY_NAMES[cell.delivery])
    return listed(
        case if own == ["file"] else f"{case} ({', '.join(own)})"
        for case, own in deliveries.items()
    )


def _wrong_fields(cells: Sequence[Cell]) -> list[str]:
    """The first mismatch of each wrong field."""
    lines: dict[str, str] = {}
    for cell in cells:
        for name, text in cell.mismatches.items():
            lines.setdefault(name, f"{mismatch_line(cell, name, text)}, in {cell.case}")
    rest = list(lines)[MOST_FIELDS:]
    return [
        *list(lines.values())[:MOST_FIELDS],
        *([f"Also wrong or missing: {some_of(rest)}."] if rest else []),
    ]


def parser_failures(results: Results, card: Scorecard, width: int) -> list[Text]:
    """Lists every case in which the parser breaks a rule, with its part of the specification."""
    failing = {cell.case for cell, fault in card.cells if fault}
    if not failing:
        return []
    title = f"{one_line(card.reader.label)} fails {count(len(failing), 'case')}"
    lines = paragraph(title, width, "bold")
    for fault in card.faults:
        cells = [cell for cell in fault.cells if cell.reader == card.reader.name]
        by_section: dict[str, list[Cell]] = {}
        for cell in cells:
            by_section.setdefault(section_for(results.file_of(cell), cell.mismatches), []).append(
                cell
            )
        lines += paragraph(fault.erratum.title, width, indents=("  ", "      "))
        details = _wrong_fields(cells)
        details += (f"Cases: {_case_names(own)}. See format/{s}" for s, own in by_section.items())
        for text in details:
            lines += paragraph(one_line(text), width, indents=("    ", "      "))
    hint = (
        f"The format's specification is in {SPECIFICATION}. To run one case again, use "
        "'perfcompat show CASE --reader R'."
    )
    return [*lines, *paragraph(hint, width), Text()]
