"""Findings as `perfcompat diff` and `perfcompat gate` print them, in full and in brief.

The report is plain ASCII in 72 columns, so that it can go into a cover letter or a commit message.
"""

import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from perfcompat.corpus.routes import BY_ROUTE
from perfcompat.judging.changes import Difference
from perfcompat.judging.findings import NEW_TYPE, Finding, reader_names
from perfcompat.judging.side import BETTER, CHANGED, WORSE, Change
from perfcompat.results.matrix import Cell, Results
from perfcompat.results.terms import (
    DELIVERY_NAMES,
    NEW_TYPES_COMMAND,
    PARSER_COMMAND,
    RECORD_COMMAND,
    mode_of,
)
from perfcompat.support.text import count, listed, one_line, some_of
from perfcompat.views.glossary import command_name
from perfcompat.views.judged_fields import judged_in, mismatch_line
from perfcompat.writing.audit import AT_ODDS, plain_flaw

WIDTH = 72
BRIEF_LINES = 15
MOST_LISTED, MOST_OF_A_FINDING = 8, 4
WORDS = {WORSE: "Regression", CHANGED: "Change", BETTER: "Improvement"}
WIDE_NUMBER = re.compile(r"\d{15}")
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
            cut = lines[-1].rfind("/", 0, room) + 1 or room
            lines[-1:] = [lines[-1][:cut] + "\\", lines[-1][cut:]]
    return lines


def _title(changes: Sequence[Change]) -> str:
    """The first change's heading, naming the readers and files of all changes that share it."""
    own = [change for change in changes if change.title == changes[0].title]
    modes = {mode_of(change.cell.delivery) for change in own}
    noun = MODE_NOUNS[modes.pop()] if len(modes) == 1 else "recordings"
    readers = reader_names(change.reader for change in own if change.reader)
    return own[0].heading.replace("{files}", f"this build's {noun}").replace("{readers}", readers)


def _heading(finding: Finding, words: Mapping[int, str] = WORDS) -> str:
    first = finding.changes[0]
    word = "Accepted" if first.accepted_as else words[first.direction]
    return f"{word}: {_title(finding.changes)}"


def _cases(changes: Sequence[Change]) -> list[str]:
    return list(dict.fromkeys(change.cell.case for change in changes))


def _by(key: Callable[[Change], str], changes: Sequence[Change]) -> list[list[Change]]:
    return [[c for c in changes if key(c) == value] for value in dict.fromkeys(map(key, changes))]


def _named(noun: str, names: Sequence[str], most: int = 4) -> str:
    """As in "cases plain and big"."""
    return f"{noun}{'s' if names[1:] else ''} {some_of(names, most)}"


def _test_name(cell: Cell) -> str:
    """A probe is named by the perf command that it runs."""
    return "the parser" if cell.command == PARSER_COMMAND else command_name(cell.command)


def _places(changes: Sequence[Change]) -> str:
    """As in "perf script and perf report on case plain (file, pipe)"."""
    cells = [change.cell for change in changes]
    if all(cell.is_of_scenario for cell in cells):
        tests = list(dict.fromkeys(cell.command for cell in cells))
        return f"{_named('test', tests)} on {_named('case', _cases(changes))}"
    commands = some_of(list(dict.fromkeys(map(_test_name, cells))), 4)
    if readers := [change.reader for change in changes if change.reader]:
        writer = "the old build" if changes[0].is_before_file else "this build"
        recordings = _named("recording", _cases(changes))
        return f"{commands} of {reader_names(readers)}, on {writer}'s {recordings}"
    deliveries = ", ".join(dict.fromkeys(cell.delivery for cell in cells))
    return f"{commands} on {_named('case', _cases(changes))} ({deliveries})"


def _one_place(cell: Cell) -> str:
    if cell.command == RECORD_COMMAND:
        return f"the recording {cell.case}"
    if cell.command == NEW_TYPES_COMMAND:
        return f"{cell.case}, passed through perf inject"
    if cell.is_of_scenario:
        return f"test {cell.command} on {cell.case}"
    return f"{_test_name(cell)} on {cell.case}, read from a {DELIVERY_NAMES[cell.delivery]}"


def evidence(change: Change) -> Iterator[str]:
    """The expected and actual values in the change's own cell, and what the reader printed."""
    cell = change.cell
    fields = change.fields or (() if cell.command == RECORD_COMMAND else cell.mismatches.items())
    told = [mismatch_line(cell, name, text) for name, text in fields]
    if cell.command == RECORD_COMMAND:
        told = [
            line.replace(flaw, plain_flaw(flaw), 1)
            for (flaw, _), line in zip(fields, told, strict=True)
        ]
    if cell.is_of_scenario and change.is_regression and told:
        yield "What to look for in the output of the command below:"
        told = [line.removeprefix("output: ") for line in told]
    elif told or cell.cause:
        yield f"Details for {_one_place(cell)}:"
    yield from told[:MOST_OF_A_FINDING] or [cell.cause]
    if len(told) > MOST_OF_A_FINDING:
        yield f"and {len(told) - MOST_OF_A_FINDING} more"
    if cell.unit != "value" and cell.outcome in ("partial", "wrong"):
        verb = "is" if 1 in (cell.right, cell.expected) else "are"
        has_extra = cell.is_of_scenario and cell.right == cell.expected
        more = ", but extra lines were printed" if has_extra else ""
        yield f"{cell.right} of {count(cell.expected, cell.unit)} {verb} right{more}."
    yield from change.detail.splitlines()
    if not change.fields:
        yield from (f"> {said}" for said in cell.output.splitlines()[:2])


def _everyday_example(changes: Sequence[Change]) -> Iterator[str]:
    """Some cases fill all 64 bits of a field, and such a number tells a person little."""
    wide = [name for name, text in changes[0].fields if WIDE_NUMBER.search(text)]
    for change in changes:
        for name, text in change.fields:
            # Saved results leave out the values of a recording that describes someone's machine.
            if name in wide and text.startswith("expected") and not WIDE_NUMBER.search(text):
                yield f"With an everyday value, in {change.cell.case}: {name}: {text}"
                return


def _body(finding: Finding) -> Iterator[str]:
    first, changes = finding.changes[0], finding.changes
    if first.accepted_as:
        yield first.accepted_as
        return
    if first.direction != BETTER:
        yield from evidence(first)
        yield from _everyday_example(changes)
    if first.rank == NEW_TYPE and len(changes) == 1:
        if first.cell.command == RECORD_COMMAND:
            yield f"First seen in case {first.cell.case}."
    elif first.direction == BETTER or first.cell.command in (RECORD_COMMAND, NEW_TYPES_COMMAND):
        yield f"Seen in {_named('case', _cases(changes))}."
    else:
        parts = _by(lambda c: f"{c.transition} {bool(c.reader)} {c.is_before_file}", changes)
        for own in parts[:MOST_OF_A_FINDING]:
            # The heading describes only the worst symptom.
            is_alike = own[0].rank == first.rank or own[0].fields
            seen = "Seen" if is_alike else "Another symptom is seen"
            yield f"{seen} with {_places(own)}. {own[0].transition}"
        if rest := [change for own in parts[MOST_OF_A_FINDING:] for change in own]:
            tests = count(len(rest), "more test")
            yield f"Also seen in {tests}, on {_named('case', _cases(rest), 2)}."
    if first.direction == BETTER and first.fields:
        yield f"Now right: {some_of([name for name, _ in first.fields])}."
    # The same cause can break more fields in other cells.
    others = {name: None for change in changes for name, _ in change.fields}
    if more := [name.partition(AT_ODDS)[0] for name in others if name not in dict(first.fields)]:
        yield f"Also affected: {some_of(more)}."
    following = sorted(finding.consequences, key=lambda change: (not change.reader, change.rank))
    if titles := [_title(own) for own in _by(lambda change: change.title, following)]:
        yield f"As a result: {some_of(titles, MOST_OF_A_FINDING, '; ')}."


def _scenario(finding: Finding, results: Results) -> Iterator[str]:
    """The names of a scenario and its command mean nothing to someone who has not read it."""
    first = finding.changes[0]
    if first.is_regression and first.cell.is_of_scenario:
        yield f"The input, case {first.cell.case}: {results.file_of(first.cell).about}"


def _has_wrong_fields(finding: Finding) -> bool:
    """Whether a reader gets fields wrong. Any other heading names its field already."""
    first = finding.changes[0]
    is_of_reading = first.transition and first.cell.command != NEW_TYPES_COMMAND
    return bool(first.direction == WORSE and is_of_reading and first.fields)


def _subject(finding: Finding) -> str:
    """What to add to a heading to tell it from others: its wrong fields, or else its cases."""
    if _has_wrong_fields(finding):
        return f": {some_of([name for name, _ in finding.changes[0].fields], 1)}"
    return f", on {_named('case', _cases(finding.changes), 2)}"


def format_findings(
    findings: Sequence[Finding],
    results: Results,
    reproduce: Callable[[Change], str],
    words: Mapping[int, str] = WORDS,
) -> Iterator[str]:
    headings = [_heading(finding, words) for finding in findings]
    for finding, heading in zip(findings, headings, strict=True):
        is_vague = headings.count(heading) > 1 or _has_wrong_fields(finding)
        yield from paragraph(heading + (_subject(finding) if is_vague else ""), hanging="    ")
        for text in (*_scenario(finding, results), *_body(finding)):
            is_quoted = text.startswith("> ")
            yield from paragraph(text[2:], "  > ", "") if is_quoted else paragraph(text, "  ")
        if finding.changes[0].is_regression:
            yield from ["  Reproduce:", *command_lines(reproduce(finding.changes[0]))]
        yield ""


def _totals(findings: Sequence[Finding]) -> str:
    firsts = [finding.changes[0] for finding in findings]
    numbers = {
        "regression": sum(first.is_regression for first in firsts),
        "accepted change": sum(bool(first.accepted_as) for first in firsts),
        "other change": sum(first.direction == CHANGED for first in firsts),
        "improvement": sum(first.direction == BETTER for first in firsts),
    }
    return listed(count(n, noun) for noun, n in numbers.items() if n or noun == "regression")


def format_not_run(cells: Iterable[Cell]) -> Iterator[str]:
    """Names the commands of scenarios that were not run, under each reason."""
    by_reason: dict[str, dict[str, None]] = {}
    for cell in cells:
        reason = re.sub(r"perf [\d.]+ or later", "a later perf", cell.gap)
        by_reason.setdefault(reason, {})[cell.command.partition(BY_ROUTE)[0]] = None
    for reason, commands in by_reason.items():
        yield from paragraph(f"Not run: {_named('test', list(commands), MOST_LISTED)} ({reason}).")


def format_checked(cells: Iterable[Cell]) -> list[str]:
    """The fields that failed are not counted, since most of them are faults of every perf."""
    return paragraph(replace(judged_in(cells), failed=frozenset()).sentence)


def _one_mistake(findings: Sequence[Finding]) -> str:
    is_several = sum(finding.changes[0].is_regression for finding in findings) > 1
    return " One mistake can show as several regressions." if is_several else ""


def format_totals(findings: Sequence[Finding], difference: Difference) -> Iterator[str]:
    """The totals say what was compared, since "No change" is no promise about anything else."""
    found = f"Found {_totals(findings)}.{_one_mistake(findings)}"
    yield from paragraph(found if findings else "No change.")
    tests = count(len(difference.compared), "test")
    yield from paragraph(f"Compared {tests} (a test is one command run on one file).")
    if printed := sum(bool(c.printed) and c.outcome == "complete" for c in difference.compared):
        yield f"In {printed} of them, the whole output of the two builds was compared."
    yield from format_checked(difference.compared)
    yield from format_not_run(difference.not_run)
    if commands := difference.one_sided:
        yield from paragraph(
            f"Not compared where only one of the two builds ran them: {', '.join(commands)}."
        )
    if cases := difference.incomparable:
        yield from paragraph(
            f"Did not compare {count(len(cases), 'case')} that one of the two runs lacks or "
            f"generated differently: {some_of(cases, MOST_LISTED)}."
        )


def _announces_new_type(finding: Finding) -> bool:
    return (finding.changes[0].direction, finding.changes[0].rank) == (CHANGED, NEW_TYPE)


def _brief_item(finding: Finding) -> list[str]:
    """Only headings, reasons and names are used, since a message or a value may hold a path."""
    text, first = _heading(finding), finding.changes[0]
    is_of_writing = first.cell.command in (RECORD_COMMAND, NEW_TYPES_COMMAND)
    names_its_subject = is_of_writing or (first.cell.is_of_scenario and first.is_regression)
    if first.accepted_as:
        text += f" ({first.accepted_as})"
    elif _has_wrong_fields(finding) or not (first.reader or names_its_subject):
        text += _subject(finding)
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
    if missed := len(difference.not_run):
        untested.append(f"{count(missed, 'test')} that this machine or a build cannot run")
    if difference.incomparable:
        untested.append(f"{count(len(difference.incomparable), 'case')} that the runs do not share")
    found = _totals(findings) if findings else "no change"
    tests = count(len(difference.compared), "test")
    title = f"perfcompat diff found {found} between {sides}, after comparing {tests}."
    head = paragraph(title + _one_mistake(findings), hanging="", most=4)
    foot = paragraph(f"Not tested: {listed(untested)}." if untested else "", most=2)
    room = BRIEF_LINES - len(head) - len(foot)
    items = dict(enumerate(map(_brief_item, findings)))
    # A reviewer first asks what older perfs do with a new type, so that item is dropped last.
    by_worth = sorted(items, key=lambda at: (at > 0, not _announces_new_type(findings[at]), at))
    while sum(map(len, items.values())) + (len(items) < len(findings)) > room:
        del items[by_worth.pop()]
    if len(items) < len(findings):
        foot.insert(0, f"- and {len(findings) - len(items)} more; see the full report")
    return [*head, *(line for item in items.values() for line in item), *foot]
