"""Finds what differs between the recordings that the two sides of `perfcompat diff` made.

A recording's flaws were found by holding it against its own run, so they compare anywhere. Its
traits describe the machine too, so most of them compare only if both sides had the same setting.
"""

import re
from collections.abc import Iterator

from perfcompat.judging.change_kinds import BETTER, CHANGED, WORSE, Change, ChangeKind, Side
from perfcompat.results.matrix import FileInfo
from perfcompat.results.sharing import saved_trait
from perfcompat.writing.audit import MACHINE, contrasted
from perfcompat.writing.kinds import BASIC_KINDS
from perfcompat.writing.traits import PRESENT, is_choice

# The traits that every recording has, whatever version of perfcompat described it.
WORD_LISTS = ("features", "records", "sample fields")
SUMMARY_TRAITS = (*WORD_LISTS, "attr size", "compression", "end marker")

Found = Iterator[tuple[ChangeKind, str]]


def _flaw_changes(old: FileInfo, new: FileInfo) -> Found:
    def can_compare(flaw: str, file: FileInfo) -> bool:
        """A flaw is news only if the other side would have shown it too."""
        if flaw not in file.details or old.setting == new.setting:
            return True
        return bool(old.setting and new.setting) and not flaw.endswith(MACHINE)

    for flaw in new.flaws:
        if flaw not in old.flaws and can_compare(flaw, new):
            yield ChangeKind(WORSE, 1, f"it now writes {flaw}"), new.details.get(flaw, "")
    for flaw in old.flaws:
        if flaw not in new.flaws and can_compare(flaw, old):
            yield ChangeKind(BETTER, 1, f"it no longer writes {flaw}"), old.details.get(flaw, "")


def _list_changes(name: str, was: list[str], now: list[str]) -> Found:
    # A number is a type that no layout covers, which new_type_changes.py has more to say about.
    if added := [word for word in now if word not in was and not word.isdigit()]:
        yield ChangeKind(CHANGED, 0, f"it writes new {name}: {', '.join(added)}"), ""
    if gone := [word for word in was if word not in now]:
        yield ChangeKind(CHANGED, 0, f"it no longer writes these {name}: {', '.join(gone)}"), ""


def _summary_changes(old: FileInfo, new: FileInfo) -> Found:
    for name in SUMMARY_TRAITS:
        was, value = old.traits.get(name), new.traits.get(name)
        if was is None or value is None or was == value:
            continue
        if name in WORD_LISTS:
            yield from _list_changes(name, was.split(), value.split())
        else:
            yield (
                ChangeKind(CHANGED, 0, f"the {name} that it writes goes from {was} to {value}"),
                "",
            )


def _field_of(name: str) -> str:
    """Leaves out which event or PMU it is, so that one fault makes one group."""
    return re.sub(r"\[(?!bit |tag )[^]]*]", "", name).removeprefix("choice of ")


def _content_changes(old: FileInfo, new: FileInfo) -> Found:
    # A flaw says which of two values is the wrong one, so its field needs no second mention.
    judged = {flaw.partition(" at odds")[0] for flaw in old.details.keys() ^ new.details.keys()}
    summarised = {word for f in (old, new) for n in WORD_LISTS for word in f.traits[n].split()}
    for name in old.traits | new.traits:
        was, value = old.traits.get(name), new.traits.get(name)
        whole, field = name.partition(".")[0], _field_of(name)
        # If a whole feature or record came or went, its fields are not listed one by one.
        is_part = whole != name and (whole in old.traits) != (whole in new.traits)
        if was == value or name in SUMMARY_TRAITS or is_part or field in judged:
            continue
        # One side may be saved, and the other just run.
        if (
            was is not None
            and value is not None
            and saved_trait(name, was) == saved_trait(name, value)
        ):
            continue
        if whole == "unknown":
            continue
        detail = "{}: {} -> {}".format(name.removeprefix("choice of "), *contrasted(was, value))
        if PRESENT in (was, value):
            detail = ""
        if was is None or is_choice(name):
            if name.removeprefix("unused ") not in summarised:
                verb = "now writes" if was is None else "writes another"
                verb = "no longer writes" if value is None else verb
                yield ChangeKind(CHANGED, 1, f"it {verb} {field}"), detail
        elif value is None:
            yield ChangeKind(WORSE, 2, f"it no longer writes {field}"), detail
        else:
            yield ChangeKind(WORSE, 2, f"it writes another {field} for the same thing"), detail


def _recording_changes(old: FileInfo, new: FileInfo) -> Found:
    yield from _flaw_changes(old, new)
    yield from _summary_changes(old, new)
    if old.setting and old.setting == new.setting:
        yield from _content_changes(old, new)


def have_one_setting(before: Side, after: Side) -> bool:
    """Whether both recorded the same workload on one boot of one machine, with the same rights."""
    return len({f.setting for side in (before, after) for f in side.fresh_files.values()}) <= 1


def writer_changes(before: Side, after: Side) -> Iterator[tuple[ChangeKind, Change]]:
    old_files, new_files = before.fresh_files, after.fresh_files
    # If a side recorded nothing at all, it was not allowed to, which is no fault of the build.
    if not old_files or not new_files:
        return
    is_alike = have_one_setting(before, after)
    for case in old_files | new_files:
        old, new = old_files.get(case), new_files.get(case)
        if old and new:
            # Several events or PMUs can have the same change, and the first stands for them all.
            found: dict[ChangeKind, str] = {}
            for kind, detail in _recording_changes(old, new):
                found.setdefault(kind, detail)
            yield from ((kind, Change(new, detail=detail)) for kind, detail in found.items())
        # In another setting, the other kinds may have been forbidden or never tried.
        elif is_alike or case.removeprefix("recorded-") in BASIC_KINDS:
            if old:
                yield ChangeKind(WORSE, 0, "it can no longer record"), Change(old)
            elif new:
                yield ChangeKind(BETTER, 0, "it can now record"), Change(new)
