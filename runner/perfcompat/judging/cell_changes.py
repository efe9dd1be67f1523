"""Says whether one cell is worse than another, better, or only different."""

import difflib
from collections.abc import Sequence
from dataclasses import replace

from perfcompat.comparing.outputs import contrasted
from perfcompat.judging.side import BETTER, CHANGED, WORSE, Change, transition_of
from perfcompat.results.matrix import Cell
from perfcompat.results.rules import RULES, Rule
from perfcompat.results.terms import RAN_TO_THE_END, UNREADABLE

NOTICES = {
    "none": "no message is printed now",
    "other": "a warning is printed now",
    "update": "the user is now asked to update",
}
# For each rule, the title when a reader newly breaks it, and when it no longer does.
RULE_CHANGES: dict[Rule, tuple[str, str]] = {
    "no-crash": (
        "a new crash, hang or sanitizer report",
        "a crash, hang or sanitizer report is gone",
    ),
    "no-silent-loss": (
        "data is now silently lost or altered",
        "data is no longer silently lost or altered",
    ),
    "reads-old": ("a valid file is no longer read correctly", "a valid file is now read correctly"),
    "skips-unknown": (
        "unknown records or features are no longer skipped",
        "unknown records or features are now skipped",
    ),
    "says-update": ("the user is no longer asked to update", "the user is now asked to update"),
    "no-false-alarm": (
        "a valid file now causes a warning",
        "a valid file no longer causes a warning",
    ),
}


def _fraction_right(cell: Cell) -> float:
    """Samples that a reader printed before it failed do not count."""
    if cell.expected and cell.outcome in ("partial", "wrong"):
        return cell.right / cell.expected
    return float(cell.outcome == "complete")


def first_difference(before: Cell, after: Cell, lost: Sequence[str] = ()) -> str:
    """The first lines that differ, or those in which the first of the `lost` values has changed.

    It is empty for saved results, which keep only a digest of the output.
    """
    if not before.transcript or not after.transcript:
        return ""
    lines = difflib.unified_diff(before.transcript.split("\n"), after.transcript.split("\n"), n=0)
    changed = [" ".join(line.split()) for line in list(lines)[2:]]
    removed, added = ([line for line in changed if line.startswith(sign)] for sign in "-+")
    if holding := [line for line in removed if lost and lost[0] in line]:
        removed, added = holding, difflib.get_close_matches(holding[0], added, 1, cutoff=0)
    old, new = (next(iter(own), "") for own in (removed, added))
    shown = zip("-+", (old, new), contrasted(old[1:], new[1:]), strict=True)
    return "\n".join(sign + text for sign, line, text in shown if line)


def _newly_broken(before: Cell, after: Cell) -> list[Rule]:
    """The rules that `after` breaks, and `before` did not, because it behaves differently.

    Which rules apply depends on the reader's release, so two readers can fail in the same way and
    still break different rules. That is not a regression.
    """
    is_news: dict[Rule, bool] = {
        # A perf that has learnt a type stops asking for an update. If it loses the same data as
        # before, the loss has only become silent, and is not new.
        "no-silent-loss": before.scored_outcome != after.scored_outcome
        or before.notice != "update"
        or "says-update" in after.broken,
        "reads-old": before.outcome == "complete",
        "skips-unknown": before.scored_outcome != after.scored_outcome,
        "says-update": before.summary != after.summary,
        # A reader that failed on the file, and now reads it with a warning, has become better.
        "no-false-alarm": before.outcome == "complete" and before.notice != after.notice,
    }
    return [rule for rule in after.broken if rule not in before.broken and is_news.get(rule, True)]


def _worse_fields(before: Cell, after: Cell) -> dict[str, str]:
    """A cell that was already wrong, by a known fault, must not hide a new one."""
    if before.outcome not in RAN_TO_THE_END or after.outcome not in RAN_TO_THE_END:
        return {}
    # A cell that is wrong and names no field may have been wrong in any.
    is_known = before.mismatches or before.outcome != "wrong"
    wrong = {n: text for n, text in after.mismatches.items() if n not in before.mismatches}
    if wrong and is_known:
        return wrong
    # A reader that loses every sample shows none of their fields, and that is one change.
    if after.unit == "sample" and not after.delivered:
        return {}
    return {
        f"{label}.{name}": "no longer shown"
        for label, names in before.judged.items()
        for name in names.split()
        if name not in after.judged.get(label, "").split()
    }


def _direction_and_title(before: Cell, after: Cell, fields: dict[str, str]) -> tuple[int, str]:
    """The title is empty if nothing has changed."""
    gain: float = _fraction_right(after) - _fraction_right(before)
    # A reader that shows more values may get more of them wrong, and still be better.
    if after.unit == "value" and {before.outcome, after.outcome} <= set(RAN_TO_THE_END):
        gain = after.right - before.right or gain
    if fields.keys() & after.mismatches.keys():
        return WORSE, "more values are wrong or missing"
    if fields:
        return WORSE, "some fields are no longer shown"
    if gain < 0:
        return WORSE, f"fewer {before.unit}s are right"
    if fixed := _newly_broken(after, before):
        return BETTER, f"{RULE_CHANGES[fixed[0]][1]} (rule {fixed[0]})"
    if gain > 0:
        return BETTER, f"more {after.unit}s are right"
    if before.outcome != after.outcome:
        return CHANGED, "the outcome is different, but neither better nor worse"
    if before.ending != after.ending:
        return CHANGED, f"the outcome is the same, but {NOTICES[after.notice]}"
    if before.broken != after.broken:
        return CHANGED, "the outcome is the same, but different rules apply to this release"
    if before.decompressed != after.decompressed:
        when = "now" if after.decompressed else "no longer"
        return CHANGED, f"perf inject {when} decompresses records"
    return CHANGED, ""


def on_one_file(before: Cell, after: Cell) -> Change | None:
    """For two cells whose readers were given the same bytes."""
    rank, fields = len(RULES), _worse_fields(before, after)
    is_clear = after.outcome == "refused" and after.notice != "none"
    # A user who is told that the file cannot be read is better off than one who is misled.
    if is_clear and "no-silent-loss" in before.broken and "no-crash" not in after.broken:
        direction, title = BETTER, "a file is now refused, where data used to be silently lost"
    elif broken := _newly_broken(before, after):
        direction, title = WORSE, f"{RULE_CHANGES[broken[0]][0]} (rule {broken[0]})"
        rank = RULES.index(broken[0])
    else:
        direction, title = _direction_and_title(before, after, fields)
    if direction == BETTER and after.outcome in RAN_TO_THE_END:
        fields = {name: "now right" for name in before.mismatches if name not in after.mismatches}
    if title:
        has_counts = before.ending == after.ending and not fields
        ends = transition_of(*(c.summary if has_counts else c.ending for c in (before, after)))
        # No field names an optional value or a garbled line, so show the output itself.
        is_unnamed = before.outcome == after.outcome == "complete" and not fields
        detail = first_difference(before, after) if is_unnamed or UNREADABLE in fields else ""
        return Change(direction, rank, title, after, ends, tuple(fields.items()), detail)
    # What a reader prints when it has misread a file can depend on stray memory.
    is_repeatable = after.outcome == "complete" and before.printed and after.printed
    if is_repeatable and before.arguments == after.arguments and before.printed != after.printed:
        title = "the output differs, in a part that has no expected value"
        return Change(CHANGED, rank + 1, title, after, detail=first_difference(before, after))
    return None


def without_volatile_parts(cell: Cell) -> Cell:
    """Strips from a fresh recording's cell whatever varies between runs or between writers.

    perf looks at the running system while it reads, and the rules about newer files depend on
    which perf recorded them.
    """
    kept = tuple(rule for rule in cell.broken if rule in ("no-crash", "no-silent-loss"))
    is_chatter = cell.outcome == "complete" and cell.notice == "other"
    notice = "none" if is_chatter else cell.notice
    return replace(cell, broken=kept, printed="", transcript="", notice=notice)


def in_terms_of_the_readers(change: Change) -> Change:
    """Retitles a change for the case that the reader is the same and the recording has changed."""
    cell = change.cell
    if change.direction == BETTER:
        title = "{readers} can now read more of {files}"
    elif change.direction == CHANGED and cell.notice == "update":
        title = "{readers} will now ask for an update when reading {files}"
    elif change.direction == CHANGED:
        title = "{readers} will no longer ask for an update when reading {files}"
    elif change.fields:
        return replace(change, rank=1, title="wrong values are now read from {files} by {readers}")
    elif "no-crash" in cell.broken and cell.outcome == "complete":
        title = "{readers} will print a sanitizer report when reading {files}"
    else:
        title = "{readers} can no longer read {files}"
    return replace(change, rank=0, title=title)


def on_two_recordings(before: Cell, after: Cell) -> Change | None:
    """For two cells of one kind of recording, which each side has made for itself.

    No two recordings hold the same samples, so the counts and the set of fields shown cannot be
    compared. If a reader fails on both, the way it fails varies with their content, so then only a
    newly wrong field counts as a change.
    """
    old, new = (
        replace(without_volatile_parts(cell), right=0, expected=0, judged={})
        for cell in (before, after)
    )
    change = on_one_file(old, new)
    is_of_a_field = (
        change and change.is_regression and any("." in name for name, _ in change.fields)
    )
    if not change or not ("complete" in (old.outcome, new.outcome) or is_of_a_field):
        return None
    transition = transition_of(old.ending, new.ending)
    return in_terms_of_the_readers(replace(change, cell=after, transition=transition))
