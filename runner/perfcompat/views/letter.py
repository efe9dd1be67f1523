"""Changes as plain text of 72 columns, fit to go under a patch in an email."""

import re
import textwrap
from collections.abc import Callable

from ..changes import BETTER, CHANGED, WORSE, Changes, Group
from ..results import Cell, FileInfo
from ..text import count, one_line

WIDTH = 72
MOST_LISTED = 12
DIRECTIONS = {WORSE: "WORSE", CHANGED: "CHANGED", BETTER: "BETTER"}


def paragraph(text: str, indent: str = "", hanging: str = "  ") -> list[str]:
    plain = one_line(text).encode("ascii", "backslashreplace").decode()
    return textwrap.wrap(
        plain,
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + hanging,
        break_on_hyphens=False,
    )


def command_lines(command: str, indent: str = "    ") -> list[str]:
    """Wrapped so that it can still be pasted."""
    lines, room = [indent], WIDTH - len(" \\")
    for word in re.findall(r"(?:'[^']*'|\"[^\"]*\"|\S)+", command):
        if lines[-1].strip() and len(lines[-1]) + 1 + len(word) > room:
            lines[-1] += " \\"
            lines.append(indent + "  ")
        lines[-1] += (" " if lines[-1].strip() else "") + word
        # A backslash inside an unquoted word joins it to the next line, if that is not indented.
        while len(lines[-1]) > room and not re.search("['\"]", word):
            lines[-1:] = [lines[-1][:room] + "\\", lines[-1][room:]]
    return lines


def _member_lines(group: Group) -> list[str]:
    places: dict[str, dict[str, list[str]]] = {}
    for remark, member in group.members:
        where = places.setdefault(f"{member.case}, {remark}" if remark else member.case, {})
        if isinstance(member, Cell):
            where.setdefault(member.command, []).append(member.delivery)
    lines = []
    for name, where in list(places.items())[:MOST_LISTED]:
        by_deliveries: dict[str, list[str]] = {}
        for command, deliveries in where.items():
            by_deliveries.setdefault("/".join(deliveries), []).append(command)
        detail = "; ".join(
            f"{deliveries}: {', '.join(commands)}" for deliveries, commands in by_deliveries.items()
        )
        lines += paragraph(name + (f" ({detail})" if detail else ""), "  ")
    return lines + (
        paragraph(f"and {len(places) - MOST_LISTED} more", "  ")
        if len(places) > MOST_LISTED
        else []
    )


def letter(changes: Changes, reproduce: Callable[[Cell | FileInfo], str]) -> list[str]:
    lines: list[str] = []
    for group in changes.groups:
        example = group.members[0][1]
        lines += [
            "",
            *paragraph(f"{DIRECTIONS[group.direction]}: {group.title}"),
            *_member_lines(group),
        ]
        if isinstance(example, Cell):
            counted = (
                f"{example.right} of {count(example.expected, 'sample')} right"
                if example.outcome in ("partial", "wrong")
                else ""
            )
            lines += paragraph("; ".join(filter(None, [counted, example.cause])), "  ")
            lines += (
                line
                for said in example.output.splitlines()[:2]
                for line in paragraph(said, "  > ", "")
            )
        lines += ["  Reproduce:", *command_lines(reproduce(example))]
    totals = [
        sum(len(g.members) for g in changes.groups if g.direction == direction)
        for direction in DIRECTIONS
    ]
    summary = (
        "{} worse, {} changed and {} better".format(*totals) if changes.groups else "No change"
    )
    lines += ["", f"{summary} in {count(changes.compared, 'cell')}."]
    if changes.incomparable:
        names = ", ".join(changes.incomparable[:MOST_LISTED]) + (
            ", ..." if len(changes.incomparable) > MOST_LISTED else ""
        )
        lines += paragraph(
            "Not compared, as the two sides differ in "
            f"{count(len(changes.incomparable), 'case')}: {names}"
        )
    return lines
