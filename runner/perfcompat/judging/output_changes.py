"""What a change in a scenario's cell means, in terms of its command and its route."""

from dataclasses import replace

from perfcompat.comparing.outputs import Printed
from perfcompat.corpus.routes import BY_ROUTE, DIRECT, route_of
from perfcompat.judging.cell_changes import first_difference, on_one_file
from perfcompat.judging.side import BETTER, CHANGED, WORSE, Change
from perfcompat.results.matrix import Cell
from perfcompat.results.rules import RULES
from perfcompat.support.text import some_of

_FAILURES = {
    "crashed": "now crashes",
    "hung": "now hangs",
    "refused": "now fails",
    "partial": "now leaves out part of the answer",
    "wrong": "now gives a wrong answer",
    "complete": "now warns",
    "not-run": "is no longer understood",
}
# What a command prints matters less than any rule that it breaks.
_RANK = len(RULES)


def _title(cell: Cell, what: str) -> str:
    route = route_of(cell.command)
    when = "" if route is DIRECT else f" when the recording comes {route.about}"
    return f"{cell.command.partition(BY_ROUTE)[0]} {what}{when}"


def _of_values(before: Cell, after: Cell) -> Change | None:
    old, new = Printed.parse(before.values), Printed.parse(after.values)
    direction, detail = WORSE, first_difference(before, after)
    if lost := old.lost_in(new):
        title = _title(after, "loses values that it printed")
        detail = f"Lost: {some_of(lost)}.\n{detail}"
    elif old.layout != new.layout:
        direction, title = CHANGED, "it prints all the values that it did, in another form"
        gone, come = list(old.words - new.words), list(new.words - old.words)
        if gone and not detail:
            detail = f"It prints {some_of(come)} in place of {some_of(gone)}."
    elif old.whole != new.whole:
        title = _title(after, "prints other values, or the same in other places")
    else:
        return None
    return Change(direction, _RANK, title, after, detail=detail)


def _of_support(before: Cell, after: Cell) -> Change | None:
    """A command that was never started, for want of something that it needs, shows no change."""
    if after.gap and after.run and not before.gap:
        title = _title(after, _FAILURES[after.outcome])
        return Change(WORSE, _RANK, title, after, f"{before.ending} -> {after.ending}")
    if before.gap and before.run and not after.gap:
        return Change(BETTER, _RANK, "it has a new command or option", after)
    return None


def on_one_scenario(before: Cell, after: Cell) -> Change | None:
    if before.gap or after.gap:
        return _of_support(before, after)
    # Where there is no right answer to count against, the number of lines is no score.
    is_unscored = before.outcome == after.outcome and (after.values or after.outcome == "complete")
    counted = after if is_unscored else before
    change = on_one_file(replace(before, right=counted.right, expected=counted.expected), after)
    if change and change.is_regression:
        outcome = "crashed" if "no-crash" in after.broken and not after.status else after.outcome
        return replace(change, title=_title(after, _FAILURES[outcome]), fields=())
    if change and change.direction == BETTER:
        return replace(change, title=_title(after, "is mended"), fields=())
    return (_of_values(before, after) if before.values and after.values else None) or change
