"""Findings as `perfcompat diff` and `perfcompat gate` print them, in full and in brief.

It is plain ASCII in 72 columns, so that it can go into a cover letter or a commit message.
"""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from perfcompat.corpus.routes import BY_ROUTE
from perfcompat.judging.changes import Difference
from perfcompat.judging.findings import NEW_TYPE, Finding, reader_names
from perfcompat.judging.side import BETTER, CHANGED, WORSE, Change
from perfcompat.results.matrix import Cell
from perfcompat.results.terms import NEW_TYPES_COMMAND, RECORD_COMMAND, mode_of
from perfcompat.support.text import count, listed, one_line, some_of
from perfcompat.views.judged_fields import judged_in, mismatch_line
from perfcompat.writing.audit import AT_ODDS

WIDTH = 72
BRIEF_LINES = 15
MOST_LISTED, MOST_OF_A_FINDING = 8, 4
WORDS = {WORSE: "Regression", CHANGED: "Change", BETTER: "Improvement"}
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


def _title(changes: Sequence[Change]) -> str:
    """That of the first, with the readers and the files of all that have the same."""
    own = [change for change in changes if change.title == changes[0].title]
    modes = {mode_of(change.cell.delivery) for change in own}
    noun = MODE_NOUNS[modes.pop()] if len(modes) == 1 else "recordings"
    readers = reader_names(change.reader for change in own if change.reader)
    return own[0].title.replace("{files}", f"this build's {noun}").replace("{readers}", readers)


def _heading(finding: Finding, words: Mapping[int, str] = WORDS) -> str:
    first = finding.changes[0]
    word = "Accepted" if first.accepted_as else words[first.direction]
    return f"{word}: {_title(finding.changes)}"


def _cases(changes: Sequence[Change]) -> list[str]:
    return list(dict.fromkeys(change.cell.case for change in changes))


def _by(key: Callable[[Change], str], changes: Sequence[Change]) -> list[list[Change]]:
    return [[c for c in changes if key(c) == value] for value in dict.fromkeys(map(key, changes))]


def _places(changes: Sequence[Change]) -> str:
    """As in "script and report on plain and big"."""
    cells = [change.cell for change in changes]
    commands = list(dict.fromkeys(cell.command for cell in cells))
    cases = some_of(_cases(changes))
    if readers := [change.reader for change in changes if change.reader]:
        return f"{some_of(commands)} of {reader_names(readers)}, on {cases}"
    deliveries = ", ".join(dict.fromkeys(cell.delivery for cell in cells))
    return f"{some_of(commands)} on {cases} ({deliveries})"


def evidence(change: Change) -> Iterator[str]:
    """What was wanted and seen in the change's own cell, and what the reader said."""
    cell = change.cell
    fields = change.fields or (() if cell.command == RECORD_COMMAND else cell.mismatches.items())
    told = [mismatch_line(cell, name, text) for name, text in fields]
    if told or cell.cause:
        yield f"In {cell.case} ({cell.delivery}, {cell.command}):"
    yield from told[:MOST_OF_A_FINDING] or [cell.cause]
    if len(told) > MOST_OF_A_FINDING:
        yield f"and {len(told) - MOST_OF_A_FINDING} more"
    if cell.unit != "value" and cell.outcome in ("partial", "wrong"):
        verb = "is" if cell.right == 1 else "are"
        more = ", but there are more" if cell.is_of_scenario and cell.right == cell.expected else ""
        yield f"{cell.right} of {count(cell.expected, cell.unit)} {verb} right{more}."
    yield from change.detail.splitlines()
    if not change.fields:
        yield from (f"> {said}" for said in cell.output.splitlines()[:2])


def _body(finding: Finding) -> Iterator[str]:
    first, changes = finding.changes[0], finding.changes
    if first.accepted_as:
        yield first.accepted_as
        return
    if first.rank == NEW_TYPE and len(changes) == 1:
        yield from [f"First seen in {first.cell.case}."] * (first.cell.command == RECORD_COMMAND)
    elif first.direction == BETTER or first.cell.command in (RECORD_COMMAND, NEW_TYPES_COMMAND):
        yield f"In {some_of(_cases(changes))}."
    else:
        parts = _by(lambda change: change.transition, changes)
        yield from (
            f"{own[0].transition or 'Seen'} in {_places(own)}." for own in parts[:MOST_OF_A_FINDING]
        )
    if first.direction != BETTER:
        yield from evidence(first)
    elif first.fields:
        yield f"Now right: {some_of([name for name, _ in first.fields])}."
    # The same cause can spoil further fields in other cells.
    others = {name: None for change in changes for name, _ in change.fields}
    if more := [name.partition(AT_ODDS)[0] for name in others if name not in dict(first.fields)]:
        yield f"Elsewhere also {some_of(more)}."
    following = sorted(finding.consequences, key=lambda change: (not change.reader, change.rank))
    if titles := [_title(own) for own in _by(lambda change: change.title, following)]:
        yield f"As a result: {some_of(titles, MOST_OF_A_FINDING, '; ')}."


def format_findings(
    findings: Sequence[Finding],
    reproduce: Callable[[Change], str],
    words: Mapping[int, str] = WORDS,
) -> Iterator[str]:
    for finding in findings:
        yield from paragraph(_heading(finding, words))
        for text in _body(finding):
            is_quoted = text.startswith("> ")
            yield from paragraph(text[2:], "  > ", "") if is_quoted else paragraph(text, "  ")
        if finding.changes[0].is_regression:
            yield from ["  Reproduce:", *command_lines(reproduce(finding.changes[0]))]
        yield ""


def _totals(findings: Sequence[Finding], difference: Difference) -> str:
    firsts = [finding.changes[0] for finding in findings]
    numbers = {
        "regression": sum(first.is_regression for first in firsts),
        "accepted change": sum(bool(first.accepted_as) for first in firsts),
        "other change": sum(first.direction == CHANGED for first in firsts),
        "improvement": sum(first.direction == BETTER for first in firsts),
    }
    told = listed(count(n, noun) for noun, n in numbers.items() if n or noun == "regression")
    return f"{told if findings else 'No change'} in {count(len(difference.compared), 'cell')}."


def format_not_run(cells: Iterable[Cell]) -> Iterator[str]:
    """Names the commands of scenarios that were not run, under each reason."""
    by_reason: dict[str, dict[str, None]] = {}
    for cell in cells:
        reason = re.sub(r"perf [\d.]+ or later", "a later perf", cell.gap)
        by_reason.setdefault(reason, {})[cell.command.partition(BY_ROUTE)[0]] = None
    for reason, commands in by_reason.items():
        yield from paragraph(f"Not run, as {reason}: {some_of(list(commands), MOST_LISTED)}.")


def format_totals(findings: Sequence[Finding], difference: Difference) -> Iterator[str]:
    """They say what was judged, since "No change" says nothing about anything else."""
    yield from paragraph(_totals(findings, difference))
    yield from paragraph(judged_in(difference.compared).sentence)
    if printed := sum(bool(c.printed) and c.outcome == "complete" for c in difference.compared):
        yield f"In {count(printed, 'cell')}, all that perf printed was compared too."
    yield from format_not_run(difference.not_run)
    if commands := difference.one_sided:
        yield from paragraph(f"Not compared where only one side ran them: {', '.join(commands)}")
    if cases := difference.incomparable:
        differing = f"{count(len(cases), 'case')}: {some_of(cases, MOST_LISTED)}"
        yield from paragraph(f"Not compared, as the two sides differ in {differing}")


def _announces_new_type(finding: Finding) -> bool:
    return (finding.changes[0].direction, finding.changes[0].rank) == (CHANGED, NEW_TYPE)


def _brief_item(finding: Finding) -> list[str]:
    """Only headings, reasons and names are used, since a message or a value may hold a path."""
    text, first = _heading(finding), finding.changes[0]
    if first.accepted_as:
        text += f" ({first.accepted_as})"
    elif first.transition and first.fields:
        text += f": {some_of([name for name, _ in first.fields], 1)}"
    elif not first.reader and first.cell.command not in (RECORD_COMMAND, NEW_TYPES_COMMAND):
        text += f", in {some_of(_cases(finding.changes), 2)}"
    lines = paragraph(f"- {text}", most=2)
    if _announces_new_type(finding):
        lines += paragraph(
            " ".join(first.detail.splitlines()), "  ", "", most=MOST_OF_A_FINDING + 1
        )
    return lines


def format_brief(
    findings: Sequence[Finding], difference: Difference, sides: str, limits: Sequence[str]
) -> list[str]:
    """At most BRIEF_LINES lines. `limits` names what was not tested."""
    untested = [*limits]
    if difference.incomparable:
        untested.append(f"{count(len(difference.incomparable), 'case')} that only one side has")
    title = f"perfcompat diff of {sides}: {_totals(findings, difference)}"
    head = paragraph(title, hanging="", most=3)
    foot = paragraph(f"Not tested: {listed(untested)}." if untested else "", most=2)
    room = BRIEF_LINES - len(head) - len(foot)
    items = dict(enumerate(map(_brief_item, findings)))
    # What older perfs do with a new type is what a reviewer asks first, so that is left out last.
    by_worth = sorted(items, key=lambda at: (at > 0, not _announces_new_type(findings[at]), at))
    while sum(map(len, items.values())) + (len(items) < len(findings)) > room:
        del items[by_worth.pop()]
    if len(items) < len(findings):
        foot.insert(0, f"- and {len(findings) - len(items)} more, which the full report has")
    return [*head, *(line for item in items.values() for line in item), *foot]
