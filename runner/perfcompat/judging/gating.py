"""Decides, cell by cell, whether a reader passes. `perfcompat gate` and the plugin both use it.

With a baseline, the gate is a diff against that stored side. A cell fails if it differs in either
direction, so that the baseline cannot go stale. A cell that the baseline does not cover fails if it
breaks a rule and no erratum explains why.
"""

import difflib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from perfcompat.judging import errata
from perfcompat.judging.baseline import Baseline
from perfcompat.judging.cell_changes import without_volatile_parts
from perfcompat.judging.changes import find_changes
from perfcompat.judging.findings import heading_of
from perfcompat.judging.side import BETTER, CHANGED, SELF, WORSE, Change, Side, in_words
from perfcompat.judging.writer_changes import flaw_change, flaw_key, platform_of
from perfcompat.results.matrix import Cell
from perfcompat.results.rules import RULES, STATEMENTS, Rule
from perfcompat.results.terms import NEW_TYPES_COMMAND, RECORD_COMMAND
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.text import listed
from perfcompat.writing.kinds import RECORDED

STATUSES = {WORSE: "new failure", CHANGED: "changed", BETTER: "unexpected pass"}


@dataclass(frozen=True)
class GateResult:
    name: str
    # One of STATUSES, "failure" or "dead entry", which fail; or "pass", "known", "waived", "new
    # case" or "not run".
    status: str
    message: str
    cell: Cell | None = None
    # The worst comes first.
    changes: Sequence[Change] = ()
    fails: bool = False


def entry_for(cell: Cell, *, is_fresh: bool = False) -> str:
    """How a baseline spells the cell, such as "partial 50/100, warns, breaks reads-old"."""
    if is_fresh:
        cell = without_volatile_parts(cell)
    text = cell.ending if is_fresh else cell.summary
    text = text.replace(cell.outcome_name, cell.outcome)
    if cell.unit == "value" and not is_fresh:
        text = text.replace("complete", f"complete {cell.right}/{cell.expected}")
    return f"{text}, breaks {' '.join(cell.broken)}" if cell.broken else text


def _described(cell: Cell) -> str:
    """The same as `entry_for`, for someone who has only a CI report in front of them."""
    # In "wrong 100/100" the fault is not in what was counted, so the count alone would mislead.
    text = in_words(entry_for(cell).replace(f" {cell.expected}/{cell.expected}", ""))
    if broken := [rule for rule in RULES if rule in cell.broken]:
        text += f"; this breaks {broken[0]}, the rule that a reader {STATEMENTS[broken[0]]}"
        text += f". It also breaks {listed(broken[1:])}" if broken[1:] else ""
    return text


def _failures(side: Side, cell: Cell, rules: Collection[Rule]) -> Iterator[Change]:
    rules = [rule for rule in RULES if rule in rules]
    # If an older reader cannot skip a new type, the report on that type says so. It is no failure.
    if side.results.file_of(cell).origin == "new-type" and cell.reader != side.reader:
        return
    if cell.command == RECORD_COMMAND and len(rules) == len(RULES):
        yield from (flaw_change(cell, flaw, is_new=False) for flaw in cell.mismatches)
    # What perf warns of in a fresh recording depends on the running system.
    broken = set(cell.broken) - ({"no-false-alarm"} if side.is_fresh(cell) else set())
    if worst := next((rule for rule in rules if rule in broken), None):
        title = f"the rule {worst} is broken"
        reader = (
            "" if not side.is_fresh(cell) else SELF if cell.reader == side.reader else cell.reader
        )
        result, fields = f"Result: {_described(cell)}.", tuple(cell.mismatches.items())
        yield Change(WORSE, RULES.index(worst), title, cell, result, fields, reader=reader)


def by_rules(side: Side, rules: Collection[Rule] = RULES) -> Iterator[GateResult]:
    for name, cell in side.cells.items():
        if cell.outcome == "not-run":
            yield GateResult(name, "not run", cell.cause, cell)
        elif changes := list(_failures(side, cell, rules)):
            yield GateResult(name, "failure", _described(cell), cell, changes, fails=True)
        elif cell.gap:
            yield GateResult(name, "waived", f"declared gap: {cell.gap}", cell)
        else:
            yield GateResult(name, "pass", _described(cell), cell)


def _is_covered(name: str, cell: Cell, baseline: Baseline, perfcompat: str) -> bool:
    """A later perfcompat may judge fields in a cell that the baseline's release did not."""
    if baseline.entries.get(name) == "not-run":
        return False
    if name not in baseline.entries or baseline.perfcompat in ("", perfcompat):
        return name in baseline.entries
    judged = baseline.judged_by_cell.get(name, {})
    key = flaw_key if cell.command == RECORD_COMMAND else str
    known = set(map(key, baseline.wrong.get(name, ())))
    new = [each.partition(".") for each in cell.mismatches if key(each) not in known]
    return not new or any(not own or own in judged.get(label, "").split() for label, _, own in new)


def _uncovered(name: str, side: Side, cell: Cell) -> GateResult:
    """Judges a cell that the baseline does not cover, as after an upgrade of perfcompat.

    An upgrade must not fail an unpatched perf, and must not hide a fault of a patched one.
    """
    now, reader = _described(cell), side.results.by_name[cell.reader]
    changes = list(_failures(side, cell, RULES))
    if not changes:
        is_copy = side.results.file_of(cell).origin == "converted"
        return GateResult(name, "pass" if is_copy else "new case", now, cell)
    if known := errata.explaining(cell, reader, is_fresh=side.is_fresh(cell)):
        return GateResult(name, "new case", f"{now}. {known}", cell)
    why = "The baseline does not cover this, and no erratum explains it."
    told = [replace(change, detail=why) for change in changes]
    return GateResult(name, "new failure", f"{now}; not in the baseline", cell, told, fails=True)


def require_recordings(side: Side, baseline: Baseline) -> None:
    """Raises an error if this machine did not let perf make the baseline's recordings.

    If the machine is like the baseline's and perf made some of them, the missing ones are a
    regression instead.
    """
    is_alike = side.recordings and platform_of(side.setting) == platform_of(baseline.setting)
    missing = [case for case in baseline.recordings if case not in side.recordings]
    if missing and not is_alike:
        why = "; ".join(side.results.notes) or "the reader was not asked to record"
        raise PerfcompatError(
            f"the baseline has recordings that were not made here, such as {missing[0]}: {why}. "
            "Permit perf to record, or test only reading with --no-record"
        )


def by_baseline(
    side: Side, baseline: Baseline, regressions_only: bool = False
) -> Iterator[GateResult]:
    changes: dict[str, list[Change]] = {}
    found = find_changes(baseline.as_side(side), side).changes
    for change in sorted(found, key=lambda change: (change.direction, change.rank)):
        changes.setdefault(side.name_of(change.cell), []).append(change)
    # A recording that can no longer be made has a change, and no cell.
    lost = {name: own[0].cell for name, own in changes.items() if name not in side.cells}
    for name, cell in (side.cells | lost).items():
        own = changes.get(name, [])
        # What a build does with a type that it has added is judged without a cell to compare with.
        is_of_new_type = own and cell.command == NEW_TYPES_COMMAND
        if waiver := baseline.waiver_for(name):
            yield GateResult(name, "waived", waiver.reason, cell)
        elif cell.outcome == "not-run" and not own:
            yield GateResult(name, "not run", cell.cause, cell)
        elif not (is_of_new_type or _is_covered(name, cell, baseline, side.results.perfcompat)):
            yield _uncovered(name, side, cell)
        elif own:
            fails = own[0].direction == WORSE or not regressions_only
            was, now = map(in_words, (baseline.entries.get(name, "no such test"), entry_for(cell)))
            entries = "" if was == now else f" Baseline: {was}. Now: {now}."
            message = f"{heading_of(own[0])}.{entries}"
            yield GateResult(name, STATUSES[own[0].direction], message, cell, own, fails)
        else:
            status = "known" if name in baseline.known else "pass"
            yield GateResult(name, status, _described(cell), cell)


def not_run(
    names: Collection[str], baseline: Baseline, left_out: Collection[str] = ()
) -> Iterator[GateResult]:
    """Finds what the baseline lists beyond `names`, which are the cells of a full run.

    `left_out` are the cells of the scenarios that --no-record did not run.
    """
    rows = {name.rpartition(" ")[0] for name in names}
    for name in sorted(baseline.entries.keys() - set(names)):
        is_fresh = name.startswith((RECORDED, "new-record-type-", "new-feature-"))
        if name in left_out or (is_fresh and baseline.setting):
            yield GateResult(
                name, "not run", "the recording was not made, or the perf that reads it is missing"
            )
        # Schema 1 also covers commands that its reader never had.
        elif baseline.perfcompat or name in baseline.known or name.rpartition(" ")[0] not in rows:
            yield GateResult(name, "dead entry", "the run has no such test", fails=True)
    for waiver in baseline.waiver:
        if waiver.is_stale(names) and not waiver.cells.startswith(RECORDED):
            close = difflib.get_close_matches(waiver.cells, list(names), 1)
            hint = f"; did you mean '{close[0]}'?" if close else ""
            message = f"this waiver names no test{hint}"
            yield GateResult(waiver.cells, "dead entry", message, fails=True)
