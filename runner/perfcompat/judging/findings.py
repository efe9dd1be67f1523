"""Groups changes into findings, so that a cause is reported once, however many cells it hits."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from perfcompat.corpus.routes import BY_ROUTE
from perfcompat.judging.side import BETTER, SELF, Change
from perfcompat.results.matrix import Cell
from perfcompat.results.rules import RULES
from perfcompat.results.terms import NEW_TYPES_COMMAND, RECORD_COMMAND
from perfcompat.support.text import listed, version_key

ROLE_NAMES = {SELF: "this build", "after": "this build", "before": "the old build"}
# The ranks of two kinds of flaw in a recording. A malformed recording explains all its other
# flaws, and any other flaw explains why its samples have no symbols.
MALFORMED, WITHOUT_SYMBOLS = 0, 3
# The rank of every change that is about a new record type or feature itself.
NEW_TYPE = -1


def reader_names(columns: Iterable[str]) -> str:
    """As in "the old build and perf 7.2 and 7.3"."""
    columns = list(dict.fromkeys(columns))
    releases = [name for name in columns if re.fullmatch(r"perf-\d+\.\d+", name)]
    series = sorted((name.removeprefix("perf-") for name in releases), key=version_key)
    others = dict.fromkeys(ROLE_NAMES.get(name, name) for name in columns if name not in releases)
    return listed([*others, *(f"perf {name}" for name in series[:1]), *series[1:]])


def heading_of(change: Change) -> str:
    """The heading of a change that is reported on its own, as in TAP, JUnit and pytest."""
    readers = reader_names([change.reader])
    return change.heading.replace("{readers}", readers).replace("{files}", "this build's recording")


@dataclass
class Finding:
    # The worst comes first.
    changes: list[Change] = field(default_factory=list)
    # What else goes wrong with a recording because of them.
    consequences: list[Change] = field(default_factory=list)


def _message(cell: Cell) -> str:
    message = cell.output.partition("\n")[0].removeprefix("reading back: ")
    return re.sub(r"0x\w+|-?\d+", "", message)[:30]


def recording_of(case: str) -> str:
    """A copy that was converted for an older perf counts as the recording that it was made of."""
    return re.sub(r"-for-[\d.]+$", "", case)


def _signs(change: Change) -> Iterator[str]:
    """Two regressions have one cause if they share a wrong field, a flawed record or a message.

    This yields the keys by which changes are merged. Failures on one file that name no field are
    taken to have one cause, whatever the command. So are failures of scenarios that share their
    input, their command or their route.
    """
    cell = change.cell
    if change.direction == BETTER and change.fields:
        yield from (f"fixed {name}" for name, _ in change.fields)
    elif not change.is_regression or change.rank == NEW_TYPE:
        yield f"{change.direction} {change.title} {change.accepted_as}"
    elif cell.is_of_scenario:
        command, _, route = cell.command.partition(BY_ROUTE)
        yield from (f"command {command}", f"route {route}" if route else f"file {cell.case}")
        yield from filter(None, [_message(cell)])
    elif cell.command == RECORD_COMMAND or not change.transition:
        yield re.sub(r"(\..*)? at odds.*", "", change.title)
    elif change.fields:
        yield from (name for name, _ in change.fields)
    else:
        yield _message(cell) or f"{change.title} {cell.cause[:20]}"
        if not change.reader:
            yield f"file {cell.case}" if change.rank < len(RULES) else change.title


def _stage(change: Change) -> int:
    """What a build writes is looked at first, since that may explain why readers fail on it."""
    is_fresh = bool(change.reader) or change.cell.command == NEW_TYPES_COMMAND
    return 0 if change.cell.command == RECORD_COMMAND else 2 if is_fresh else 1


def _follows(change: Change, cause: Finding, has_own_finding: bool) -> bool:
    """Whether a change in a recording, or in how it is read, follows from its worst new flaw."""
    if _stage(change) > 0:
        return change.is_regression and not has_own_finding
    return change.rank >= (0 if cause.changes[0].rank == MALFORMED else WITHOUT_SYMBOLS)


def group(changes: Iterable[Change]) -> list[Finding]:
    """The worst finding comes first."""
    changes = list(changes)
    # A consequence gets its own finding if its cause is not reported, or has been accepted.
    causes = {change.title for change in changes if not change.accepted_as}
    following = [change for change in changes if change.cause in causes]
    findings: list[Finding] = []
    by_sign: dict[str, Finding] = {}
    # For each recording, the finding that reports its worst new flaw.
    flawed: dict[str, Finding] = {}
    for change in sorted(
        (change for change in changes if change.cause not in causes),
        key=lambda change: (_stage(change), change.direction, change.rank),
    ):
        signs = list(_signs(change))
        finding = next((by_sign[sign] for sign in signs if sign in by_sign), None)
        recording = recording_of(change.cell.case)
        cause = flawed.get(recording) if change.rank != NEW_TYPE else None
        if cause and not change.is_before_file and _follows(change, cause, bool(finding)):
            cause.consequences.append(change)
            continue
        if not finding:
            findings.append(finding := Finding())
        finding.changes.append(change)
        by_sign = dict.fromkeys(signs, finding) | by_sign
        if _stage(change) == 0 and change.is_regression:
            flawed.setdefault(recording, finding)
    for finding in findings:
        finding.consequences += (c for c in following if c.cause == finding.changes[0].title)

    def order(finding: Finding) -> tuple[int, bool, int, int]:
        first = finding.changes[0]
        return first.direction, bool(first.accepted_as), first.rank, -len(finding.changes)

    return sorted(findings, key=order)
