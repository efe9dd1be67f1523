"""The output of `perfcompat diff`, in full and in brief.

It is plain ASCII in 72 columns, so that it can go into a cover letter or a commit message.
"""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from perfcompat.judging.change_kinds import BETTER, CHANGED, DIRECTION_WORDS, WORSE, Change
from perfcompat.judging.changes import Changes
from perfcompat.judging.reader_names import reader_names
from perfcompat.results.matrix import Cell, judged_fields
from perfcompat.results.terms import NEW_TYPES_COMMAND, mode_of
from perfcompat.support.text import count, listed, one_line, some_of

WIDTH = 72
BRIEF_LINES = 15
MOST_LISTED = 8
# What the recordings of a group are called, if they are all in one mode.
MODE_NOUNS = {"file": "files", "pipe": "pipes", "dir": "directories"}


def paragraph(
    text: str, indent: str = "", hanging: str = "  ", most: int | None = None
) -> list[str]:
    plain = one_line(text).encode("ascii", "backslashreplace").decode()
    return textwrap.wrap(
        plain,
        WIDTH,
        initial_indent=indent,
        subsequent_indent=indent + hanging,
        break_on_hyphens=False,
        max_lines=most,
        placeholder=" ...",
    )


def command_lines(command: str, indent: str = "    ") -> list[str]:
    """Wraps a shell command with backslashes, so that it still works when pasted."""
    lines, room = [indent], WIDTH - len(" \\")
    for word in re.findall(r"(?:'[^']*'|\"[^\"]*\"|\S)+", command):
        if lines[-1].strip() and len(lines[-1]) + 1 + len(word) > room:
            lines[-1] += " \\"
            lines.append(indent + "  ")
        lines[-1] += (" " if lines[-1].strip() else "") + word
        # An unquoted word that is too long can be split too, if its next line is not indented.
        while len(lines[-1]) > room and not re.search("['\"]", word):
            lines[-1:] = [lines[-1][:room] + "\\", lines[-1][room:]]
    return lines


@dataclass(frozen=True)
class Section:
    """The changes that are told under one heading. Each part has another message or field."""

    direction: int
    title: str
    # The user's reason, if these regressions are intended.
    reason: str
    parts: list[list[Change]]

    @property
    def changes(self) -> list[Change]:
        return [change for part in self.parts for change in part]

    @property
    def heading(self) -> str:
        cells = [change.subject for change in self.changes if isinstance(change.subject, Cell)]
        modes = {mode_of(cell.delivery) for cell in cells}
        noun = MODE_NOUNS[modes.pop()] if len(modes) == 1 else "recordings"
        readers = reader_names(change.reader for change in self.changes if change.reader)
        title = self.title.replace("{files}", f"this build's {noun}").replace("{readers}", readers)
        return f"{'Accepted' if self.reason else DIRECTION_WORDS[self.direction]}: {title}"

    @property
    def cases(self) -> list[str]:
        return list(dict.fromkeys(change.subject.case for change in self.changes))


def _sections(changes: Changes) -> list[Section]:
    sections: dict[tuple[int, str, str], Section] = {}
    for kind, group in changes.groups.items():
        key = (kind.direction, kind.title, kind.accepted_as)
        sections.setdefault(key, Section(*key, [])).parts.append(group)
    return list(sections.values())


def _places(changes: Sequence[Change]) -> str:
    """As in "script and report on plain and big"."""
    cells = [change.subject for change in changes if isinstance(change.subject, Cell)]
    commands = list(dict.fromkeys(cell.command for cell in cells))
    cases = some_of(list(dict.fromkeys(cell.case for cell in cells)))
    if readers := [change.reader for change in changes if change.reader]:
        return f"{some_of(commands)} of {reader_names(readers)}, on {cases}"
    deliveries = ", ".join(dict.fromkeys(cell.delivery for cell in cells))
    return f"{some_of(commands)} on {cases} ({deliveries})"


def _part_lines(changes: Sequence[Change]) -> Iterator[str]:
    example = changes[0].subject
    if isinstance(example, Cell) and (
        changes[0].transition or example.command != NEW_TYPES_COMMAND
    ):
        for transition in dict.fromkeys(change.transition for change in changes):
            places = _places([change for change in changes if change.transition == transition])
            yield from paragraph(f"{transition or 'Seen'} in {places}.", "  ")
    for detail in changes[0].detail.splitlines():
        yield from paragraph(detail, "  ")
    if not isinstance(example, Cell):
        return
    if example.unit == "sample" and example.outcome in ("partial", "wrong"):
        yield f"  {example.right} of {count(example.expected, 'sample')} are right in the first."
    if not changes[0].detail:
        yield from paragraph(example.cause, "  ")
    if example.unit == "sample":
        for name, text in example.mismatches.items():
            yield from paragraph(f"{name}: {text}", "  ")
    for said in example.output.splitlines()[:2]:
        yield from paragraph(said, "  > ", "")


def _section_lines(section: Section, reproduce: Callable[[Change], str]) -> Iterator[str]:
    yield from paragraph(section.heading)
    first = section.changes[0]
    if section.reason:
        yield from paragraph(section.reason, "  ")
        return
    is_of_cells = isinstance(first.subject, Cell)
    if section.direction == BETTER or not (is_of_cells or first.detail):
        yield from paragraph(f"In {some_of(section.cases)}.", "  ")
    else:
        for part in section.parts:
            yield from _part_lines(part)
    if section.direction == WORSE:
        yield from ["  Reproduce:", *command_lines(reproduce(first))]


def _basis(cells: Sequence[Cell]) -> str:
    """What the cells were judged on, since "No change" says nothing about anything else."""
    fields = judged_fields(cells)
    text = f"They judge {count(len(fields), 'field')}"
    if 0 < len(fields) <= MOST_LISTED:
        text += f": {', '.join(fields)}"
    elif not fields:
        text = "They judge only the number of samples"
    if printed := sum(bool(cell.printed) and cell.outcome == "complete" for cell in cells):
        text += f", and {printed} also compare all that was printed"
    return text + "."


def _totals(changes: Changes) -> str:
    sections = _sections(changes)
    numbers = [
        count(number, noun)
        for noun, number in {
            "regression": sum(s.direction == WORSE and not s.reason for s in sections),
            "accepted change": sum(bool(s.reason) for s in sections),
            "other change": sum(s.direction == CHANGED for s in sections),
            "improvement": sum(s.direction == BETTER for s in sections),
        }.items()
        if number or noun == "regression"
    ]
    return (
        f"{listed(numbers) if sections else 'No change'} in {count(len(changes.compared), 'cell')}."
    )


def format_changes(changes: Changes, reproduce: Callable[[Change], str]) -> list[str]:
    lines: list[str] = []
    for section in _sections(changes):
        lines += ["", *_section_lines(section, reproduce)]
    lines += ["", *paragraph(_totals(changes)), *paragraph(_basis(changes.compared))]
    if changes.one_sided:
        lines += paragraph(
            f"Not compared where only one side ran them: {', '.join(changes.one_sided)}"
        )
    if changes.incomparable:
        lines += paragraph(
            f"Not compared, as the two sides differ in {count(len(changes.incomparable), 'case')}: "
            f"{some_of(changes.incomparable, MOST_LISTED)}"
        )
    return lines


def _brief_item(section: Section) -> list[str]:
    """Only headings, reasons and case ids are used, since a message or a value may hold a path."""
    text = section.heading
    first = section.changes[0]
    if section.reason:
        text += f" ({section.reason})"
    elif isinstance(first.subject, Cell) and not first.subject.case.startswith(
        ("recorded-", "new-")
    ):
        text += f", in {some_of(section.cases, 2)}"
    return paragraph(f"- {text}", most=2)


def format_brief(changes: Changes, sides: str, limits: Sequence[str]) -> list[str]:
    """At most BRIEF_LINES lines. `limits` names what was not tested."""
    untested = [*limits]
    if changes.incomparable:
        untested.append(f"{count(len(changes.incomparable), 'case')} that only one side has")
    head = paragraph(f"perfcompat diff of {sides}: {_totals(changes)}", hanging="", most=3)
    foot = paragraph(f"Not tested: {listed(untested)}." if untested else "", most=2)
    room = BRIEF_LINES - len(head) - len(foot)
    items = [_brief_item(section) for section in _sections(changes)]
    shown = len(items)
    while sum(map(len, items[:shown])) + (shown < len(items)) > room:
        shown -= 1
    rest = [f"- and {len(items) - shown} more, which the full report has"] * (shown < len(items))
    return [*head, *(line for item in items[:shown] for line in item), *rest, *foot]
