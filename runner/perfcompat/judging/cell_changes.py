"""Says whether one cell is worse than another, better, or only different."""

import difflib
from dataclasses import replace

from perfcompat.comparing.outputs import contrasted
from perfcompat.judging.side import BETTER, CHANGED, WORSE, Change
from perfcompat.results.matrix import Cell
from perfcompat.results.rules import RULES, Rule
from perfcompat.results.terms import RAN_TO_THE_END, UNREADABLE

NOTICES = {"none": "says nothing", "other": "with a warning", "update": "asks for an update"}
# For each rule, what it means that a reader now breaks it, and that it now keeps it.
RULE_CHANGES: dict[Rule, tuple[str, str]] = {
    "no-crash": (
        "it now crashes, hangs or draws a sanitizer report",
        "it no longer crashes, hangs or draws a sanitizer report",
    ),
    "no-silent-loss": (
        "it now loses or alters data in silence",
        "it no longer loses or alters data in silence",
    ),
    "reads-old": ("it no longer reads a valid file whole", "it now reads a valid file whole"),
    "skips-unknown": (
        "it no longer skips what it does not know",
        "it now skips what it does not know",
    ),
    "says-update": ("it no longer asks the user to update", "it now asks the user to update"),
    "no-false-alarm": ("it now warns about a valid file", "it no longer warns about a valid file"),
}


def _fraction_right(cell: Cell) -> float:
    """Samples that a reader printed before it failed do not count."""
    if cell.expected and cell.outcome in ("partial", "wrong"):
        return cell.right / cell.expected
    return float(cell.outcome == "complete")


def first_difference(before: Cell, after: Cell) -> str:
    """Saved results hold only a digest of what was printed."""
    if not before.transcript or not after.transcript:
        return ""
    lines = difflib.unified_diff(before.transcript.split("\n"), after.transcript.split("\n"), n=0)
    changed = [" ".join(line.split()) for line in list(lines)[2:]]
    old, new = (next((line for line in changed if line.startswith(sign)), "") for sign in "-+")
    shown = zip("-+", (old, new), contrasted(old[1:], new[1:]), strict=True)
    return "\n".join(sign + text for sign, line, text in shown if line)


def _newly_broken(before: Cell, after: Cell) -> list[Rule]:
    """Which rules bind a reader depends on its release. One that both fail alike is no news."""
    is_news: dict[Rule, bool] = {
        # A perf that has learnt a type no longer asks for an update, which hid an older loss.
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
        return WORSE, "it no longer shows some fields"
    if gain < 0:
        return WORSE, f"fewer {before.unit}s are right"
    if mended := _newly_broken(after, before):
        return BETTER, f"{RULE_CHANGES[mended[0]][1]} ({mended[0]})"
    if gain > 0:
        return BETTER, f"more {after.unit}s are right"
    if before.outcome != after.outcome:
        return CHANGED, "it ends differently, and neither better nor worse"
    if before.ending != after.ending:
        return CHANGED, f"it ends as before, but {NOTICES[after.notice]}"
    if before.broken != after.broken:
        return CHANGED, "it ends as before, but its release is held to other rules"
    if before.decompressed != after.decompressed:
        return CHANGED, f"inject {'now' if after.decompressed else 'no longer'} decompresses"
    return CHANGED, ""


def on_one_file(before: Cell, after: Cell) -> Change | None:
    """For two cells whose readers were given the same bytes."""
    rank, fields = len(RULES), _worse_fields(before, after)
    is_clear = after.outcome == "refused" and after.notice != "none"
    # A user who is told that the file cannot be read is better off than one who is misled.
    if is_clear and "no-silent-loss" in before.broken and "no-crash" not in after.broken:
        direction, title = BETTER, "it now refuses a file in which it lost data in silence"
    elif broken := _newly_broken(before, after):
        direction, title = WORSE, f"{RULE_CHANGES[broken[0]][0]} ({broken[0]})"
        rank = RULES.index(broken[0])
    else:
        direction, title = _direction_and_title(before, after, fields)
    if direction == BETTER and after.outcome in RAN_TO_THE_END:
        fields = {name: "now right" for name in before.mismatches if name not in after.mismatches}
    if title:
        has_counts = before.ending == after.ending and not fields
        ends = " -> ".join(cell.summary if has_counts else cell.ending for cell in (before, after))
        # Only the output shows a value that a reader may leave out, or a line that is garbled.
        is_unnamed = before.outcome == after.outcome == "complete" and not fields
        detail = first_difference(before, after) if is_unnamed or UNREADABLE in fields else ""
        return Change(direction, rank, title, after, ends, tuple(fields.items()), detail)
    # What a reader prints when it has misread a file can depend on stray memory.
    is_repeatable = after.outcome == "complete" and before.printed and after.printed
    if is_repeatable and before.arguments == after.arguments and before.printed != after.printed:
        title = "it prints something else, in a part that is not judged"
        return Change(CHANGED, rank + 1, title, after, detail=first_difference(before, after))
    return None


def without_volatile_parts(cell: Cell) -> Cell:
    """Leaves out of a fresh recording's cell what depends on the moment or on the writer's version.

    perf looks at the running system while it reads, and the rules about newer files depend on
    which perf recorded them.
    """
    kept = tuple(rule for rule in cell.broken if rule in ("no-crash", "no-silent-loss"))
    is_chatter = cell.outcome == "complete" and cell.notice == "other"
    notice = "none" if is_chatter else cell.notice
    return replace(cell, broken=kept, printed="", transcript="", notice=notice)


def in_terms_of_the_readers(change: Change) -> Change:
    """For a reader of a fresh recording, where what has changed is the recording."""
    cell = change.cell
    if change.direction == BETTER:
        title = "{readers} can now read more of {files}"
    elif change.direction == CHANGED and cell.notice == "update":
        title = "{readers} will now ask for an update on {files}"
    elif change.direction == CHANGED:
        title = "{readers} will no longer ask for an update on {files}"
    elif change.fields:
        return replace(change, rank=1, title="{readers} will misread values in {files}")
    elif "no-crash" in cell.broken and cell.outcome == "complete":
        title = "{readers} will draw a sanitizer report on {files}"
    else:
        title = "{readers} can no longer read {files}"
    return replace(change, rank=0, title=title)


def on_two_recordings(before: Cell, after: Cell) -> Change | None:
    """For two cells of one kind of recording, which each side has made for itself.

    No two recordings hold the same samples, so neither counts nor the fields shown compare. If a
    reader fails on both, just how it fails varies with their content, but a wrong field does not.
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
    transition = f"{old.ending} -> {new.ending}"
    return in_terms_of_the_readers(replace(change, cell=after, transition=transition))
