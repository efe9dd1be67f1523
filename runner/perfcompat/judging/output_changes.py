"""Describes a change in a scenario's cell by its command, and by how the input reached it."""

import re
from dataclasses import replace

from perfcompat.comparing.outputs import Printed
from perfcompat.corpus.routes import BY_ROUTE, DIRECT, route_of
from perfcompat.judging.cell_changes import first_difference, on_one_file
from perfcompat.judging.side import BETTER, CHANGED, WORSE, Change, transition_of
from perfcompat.results.matrix import Cell
from perfcompat.results.rules import RULES
from perfcompat.support.text import listed, some_of

_FAILURES = {
    "crashed": "now crashes",
    "hung": "now hangs",
    "refused": "now fails",
    "partial": "now leaves out part of its output",
    "wrong": "now prints wrong output",
    "complete": "now prints a warning",
    "not-run": "now lacks a subcommand or option",
}
# What a command prints matters less than any rule that it breaks.
_RANK = len(RULES)
_PERF_COMMAND = re.compile(
    r"\bperf (?:annotate|archive|buildid-cache|buildid-list|diff|evlist|inject|kmem|record|report"
    r"|script|timechart|trace|(?:c2c|data|kvm|kwork|lock|mem|sched|stat)"
    r"(?: (?:contention|convert|latency|map|record|replay|report|stats?|timehist))?)\b"
)


def _when(cell: Cell) -> str:
    route = route_of(cell.command)
    return "" if route is DIRECT else f" when the recording comes {route.about}"


def _stored_title(cell: Cell, what: str) -> str:
    return f"{cell.command.partition(BY_ROUTE)[0]} {what}{_when(cell)}"


def _title(cell: Cell, what: str) -> str:
    """Begins with the perf command, since a reviewer does not know the tests by their names."""
    found = _PERF_COMMAND.findall(cell.run)
    # A route's own perf inject comes first, and _when() names it.
    commands = list(dict.fromkeys(found[1:] if route_of(cell.command).inject else found))
    who = listed(commands, "or") if len(commands) in (1, 2) else "perf"
    return f"{who} {what}{_when(cell)} (test {cell.command.partition(BY_ROUTE)[0]})"


def _of_values(before: Cell, after: Cell) -> Change | None:
    old, new = Printed.parse(before.values), Printed.parse(after.values)
    lost = old.lost_in(new)
    direction, detail, plain = WORSE, first_difference(before, after, lost), ""
    if lost:
        title = _stored_title(after, "loses values that it printed")
        plain = _title(after, "prints different values, or fewer")
        values = some_of([f"'{value}'" for value in lost])
        detail = f"The command below no longer prints {values}, or not as often.\n{detail}"
    elif old.layout != new.layout:
        direction, title = CHANGED, "a command still prints all its values, but in another form"
        gone, come = list(old.words - new.words), list(new.words - old.words)
        if gone and not detail:
            detail = f"It prints {some_of(come)} in place of {some_of(gone)}."
    elif old.whole != new.whole:
        title = _stored_title(after, "prints other values, or the same in other places")
        plain = _title(after, "prints extra values, or prints its values in other places")
    else:
        return None
    return Change(direction, _RANK, title, after, detail=detail, plain=plain)


def _of_support(before: Cell, after: Cell) -> Change | None:
    """Compares which commands perf supports. One that could not even be started is no change."""
    if after.gap and after.run and not before.gap:
        title = _title(after, _FAILURES[after.outcome])
        return Change(WORSE, _RANK, title, after, transition_of(before.ending, after.ending))
    if before.gap and before.run and not after.gap:
        return Change(BETTER, _RANK, _title(after, "has a new subcommand or option"), after)
    return None


def on_one_scenario(before: Cell, after: Cell) -> Change | None:
    if before.gap or after.gap:
        return _of_support(before, after)
    # If the command has no expected output, printing more or fewer lines is not better or worse.
    is_unscored = before.outcome == after.outcome and (after.values or after.outcome == "complete")
    counted = after if is_unscored else before
    change = on_one_file(replace(before, right=counted.right, expected=counted.expected), after)
    if change and change.is_regression:
        outcome = "crashed" if "no-crash" in after.broken and not after.status else after.outcome
        return replace(change, title=_title(after, _FAILURES[outcome]), fields=())
    if change and change.direction == BETTER:
        # A route is compared with the direct run. If that now fails, the route only seems right.
        if BY_ROUTE in after.command and before.values and after.values and not after.broken:
            return _of_values(before, after)
        if after.outcome == "refused":
            return replace(change, fields=())
        what = "now gets more of its output right" if after.broken else "now passes"
        return replace(change, title=f"test {_stored_title(after, what)}", fields=())
    return (_of_values(before, after) if before.values and after.values else None) or change
