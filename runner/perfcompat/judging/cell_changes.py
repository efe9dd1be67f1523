"""Says whether one cell is worse than another, better, or only different."""

import difflib
import os
import re
from dataclasses import replace

from perfcompat.judging.change_kinds import BETTER, CHANGED, WORSE, Change, ChangeKind
from perfcompat.results.matrix import Cell
from perfcompat.results.rules import RULES, Rule
from perfcompat.results.terms import RAN_TO_THE_END

Found = tuple[ChangeKind, Change]
Verdict = tuple[int, str, str]
# How many wrong or vanished fields a change spells out.
MOST_FIELDS = 3
# How much is shown of a line that is printed differently.
SHOWN_COLUMNS = 100
PRINTS_DIFFERENTLY = "it prints something else, in a part that is not judged"
ENDS_DIFFERENTLY = "it ends differently, and neither better nor worse"
CANNOT_READ = "{readers} can no longer read {files}"
NOW_ASKS_FOR_UPDATE = "{readers} will now ask for an update on {files}"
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


def _state(cell: Cell) -> str:
    return re.sub(r" \d+/\d+", "", cell.summary)


def _some(items: list[str], separator: str) -> str:
    more = [f"and {len(items) - MOST_FIELDS} more"] if len(items) > MOST_FIELDS else []
    return separator.join([*items[:MOST_FIELDS], *more])


def _newly_wrong(before: Cell, after: Cell) -> str:
    new = [name for name in after.mismatches if name not in before.mismatches]
    return _some([f"{name}: {after.mismatches[name]}" for name in new], "; ")


def _no_longer_shown(before: Cell, after: Cell) -> list[str]:
    return [
        f"{label}.{name}"
        for label, names in before.judged.items()
        for name in names.split()
        if name not in after.judged.get(label, "").split()
    ]


def _value_verdict(before: Cell, after: Cell) -> Verdict | None:
    """A cell that was already wrong, by a known fault, must not hide a new one."""
    if before.outcome not in RAN_TO_THE_END or after.outcome not in RAN_TO_THE_END:
        return None
    if wrong := _newly_wrong(before, after):
        return WORSE, "more values are wrong or missing", wrong
    if vanished := _no_longer_shown(before, after):
        return WORSE, "it no longer shows some fields", _some(vanished, ", ")
    if after.right < before.right:
        return WORSE, "fewer values are right", ""
    if after.right > before.right:
        return BETTER, "more values are right", _some(_no_longer_shown(after, before), ", ")
    return None


def _first_difference(before: Cell, after: Cell) -> str:
    """Saved results hold only a digest of what was printed."""
    if not before.transcript or not after.transcript:
        return ""
    lines = difflib.unified_diff(before.transcript.split("\n"), after.transcript.split("\n"), n=0)
    changed = [" ".join(line.split()) for line in list(lines)[2:]]
    old, new = (next((line for line in changed if line.startswith(sign)), "") for sign in "-+")
    # Of two long lines, only the words round the first difference are shown.
    same = os.path.commonprefix([old[1:], new[1:]])
    if len(same) > SHOWN_COLUMNS // 2:
        start = same.rfind(" ", 0, -SHOWN_COLUMNS // 4) + 1
        old, new = (f"{line[0]}...{line[start:]}" for line in (old, new))
    return "\n".join(line[:SHOWN_COLUMNS] for line in (old, new) if line)


def _verdict(before: Cell, after: Cell) -> Verdict | None:
    mended = [rule for rule in before.broken if rule not in after.broken]
    by_values = _value_verdict(before, after) if after.unit == "value" else None
    if by_values and by_values[0] == WORSE:
        return by_values
    if _fraction_right(after) < _fraction_right(before) and not by_values:
        return WORSE, f"fewer {before.unit}s are right", ""
    if mended:
        return BETTER, f"{RULE_CHANGES[mended[0]][1]} ({mended[0]})", ""
    if by_values:
        return by_values
    if _fraction_right(after) > _fraction_right(before):
        return BETTER, f"more {after.unit}s are right", ""
    if _state(before) != _state(after):
        if before.outcome == after.outcome:
            return CHANGED, f"it ends as before, but {NOTICES[after.notice]}", ""
        return CHANGED, ENDS_DIFFERENTLY, ""
    if before.decompressed != after.decompressed:
        return CHANGED, f"inject {'now' if after.decompressed else 'no longer'} decompresses", ""
    # What a reader prints when it has misread a file can depend on stray memory.
    is_repeatable = after.outcome == "complete" and before.printed and after.printed
    if is_repeatable and before.arguments == after.arguments and before.printed != after.printed:
        return CHANGED, PRINTS_DIFFERENTLY, _first_difference(before, after)
    return None


def _cause_of(cell: Cell, detail: str) -> str:
    """What keeps different faults in different groups: the first wrong field, or the message."""
    if cell.unit == "value" and (field := re.match(r"[^:,]+", detail)):
        return field[0]
    return re.sub(r"^reading back: .*|0x\w+|-?\d+", "", cell.output.partition("\n")[0])[:30]


def _differing_words(detail: str) -> str:
    """Of the two lines from _first_difference(). One change shows alike under several commands."""
    old, _, new = re.sub(r"0x\w+|\d+", "", detail).partition("\n")
    return " ".join(sorted(set(old[1:].split()) ^ set(new[1:].split())))


def _refuses_in_place_of_losing(before: Cell, after: Cell) -> bool:
    """A user who is told that the file cannot be read is better off than one who is misled."""
    is_clear = after.outcome == "refused" and after.notice != "none"
    return is_clear and "no-silent-loss" in before.broken and "no-crash" not in after.broken


def on_one_file(before: Cell, after: Cell) -> Found | None:
    """For two cells whose readers were given the same bytes."""
    rank = len(RULES)
    verdict: Verdict | None
    if _refuses_in_place_of_losing(before, after):
        verdict = BETTER, "it now refuses a file in which it lost data in silence", ""
    elif broken := [rule for rule in after.broken if rule not in before.broken]:
        rank = RULES.index(broken[0])
        wrong = _newly_wrong(before, after) if after.unit == "value" else ""
        verdict = WORSE, f"{RULE_CHANGES[broken[0]][0]} ({broken[0]})", wrong
    else:
        verdict = _verdict(before, after)
    if not verdict:
        return None
    direction, title, detail = verdict
    if title == PRINTS_DIFFERENTLY:
        kind = ChangeKind(direction, rank + 1, title, _differing_words(detail))
        return kind, Change(after, detail=detail)
    kind = ChangeKind(direction, rank, title, _cause_of(after, detail))
    return kind, Change(after, f"{_state(before)} -> {_state(after)}", detail=detail)


def without_volatile_parts(cell: Cell) -> Cell:
    """Leaves out of a fresh recording's cell what depends on the moment or on the writer's version.

    perf looks at the running system while it reads, and the rules about newer files depend on
    which perf recorded them.
    """
    kept = tuple(rule for rule in cell.broken if rule in ("no-crash", "no-silent-loss"))
    cell = replace(cell, broken=kept, printed="")
    if cell.outcome == "complete" and cell.notice == "other":
        return replace(cell, notice="none")
    return cell


def in_terms_of_the_readers(found: Found) -> Found:
    """For readers of a fresh recording. They share a group, however each words its message."""
    kind, change = found
    cell = change.subject
    assert isinstance(cell, Cell)
    if cell.unit == "value":
        title = "{readers} will misread values in {files}"
        return (replace(kind, rank=1, title=title) if kind.direction == WORSE else kind), change
    if kind.direction == BETTER:
        title = "{readers} can now read more of {files}"
    elif kind.direction == CHANGED and cell.notice == "update":
        title = NOW_ASKS_FOR_UPDATE
    elif kind.direction == CHANGED:
        title = "{readers} will no longer ask for an update on {files}"
    elif "no-crash" in cell.broken and cell.outcome == "complete":
        title = "{readers} will draw a sanitizer report on {files}"
    else:
        title = CANNOT_READ
    return ChangeKind(kind.direction, 0, title), change


def on_two_recordings(before: Cell, after: Cell) -> Found | None:
    """For two cells of one kind of recording, which each side has made for itself.

    No two recordings hold the same samples. If a reader fails on both, just how it fails varies
    with their content.
    """
    if "complete" not in (before.outcome, after.outcome):
        return None
    found = on_one_file(
        *(replace(without_volatile_parts(each), right=0) for each in (before, after))
    )
    if not found:
        return None
    return in_terms_of_the_readers((found[0], replace(found[1], subject=after)))
