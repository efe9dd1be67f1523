"""The file of `perfcompat diff --accept`: regressions that are intended, each with its reason.

An entry names the cell and how it fails, so that it does not hide a later fault of another kind.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, cast

import tomlkit
from tomlkit.items import AoT

from perfcompat.judging.side import SELF, WORSE, Change
from perfcompat.judging.writer_changes import flaw_key
from perfcompat.results.matrix import Cell
from perfcompat.results.terms import RECORD_COMMAND
from perfcompat.support.files import write_whole
from perfcompat.support.schema import SchemaError, load
from perfcompat.support.text import one_line
from perfcompat.support.toml_editing import open_document

_EMPTY = """\
# Intended regressions, for 'perfcompat diff --accept'. In a change, * matches any text.
schema = 1

"""


@dataclass(frozen=True)
class Accepted:
    # A sentence that says why these changes are intended.
    reason: str
    # The regressions to accept. Each names a test and how it fails, so a different failure of the
    # same test is still reported. `*` matches any text.
    changes: tuple[str, ...]

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise SchemaError("reason", "expected a sentence that says why this is intended")

    def covers(self, change: str) -> bool:
        # Only * is special, since the names of fields hold brackets.
        patterns = (".*".join(map(re.escape, own.split("*"))) for own in self.changes)
        return any(re.fullmatch(pattern, change) for pattern in patterns)


@dataclass(frozen=True)
class _AcceptedFile:
    accepted: tuple[Accepted, ...] = ()


def _in_todays_words(change: str) -> str:
    # Earlier releases had two names for the build that reads its own recording.
    change = re.sub("(?<! before), read by after:", f", read by {SELF}:", change)
    # The checker may have reworded the meaning of a cause, so only the cause's name must match.
    case, writes, flaw = change.partition(": it now writes ")
    cause = flaw_key(flaw)
    return change if cause == flaw or "*" in cause else f"{case}{writes}{cause}: *"


def load_accepted(path: Path) -> tuple[Accepted, ...]:
    def migrate(stored: Any) -> None:
        for entry in stored["accepted"]:
            for index, change in enumerate(entry["changes"]):
                entry["changes"][index] = _in_todays_words(change)

    return load(_AcceptedFile, path, migrate=migrate).accepted


def _failure(cell: Cell, *, is_fresh: bool) -> str:
    """Says less for a fresh recording, where the exact failure varies with the content."""
    if is_fresh:
        text = "crashes" if "no-crash" in cell.broken else "fails"
    else:
        text = ", ".join([cell.outcome, *cell.broken])
    if cell.unit == "value" and cell.mismatches:
        text += f" in {' '.join(sorted(cell.mismatches))}"
    return text


def spelling_of(change: Change) -> str:
    """How the file names this change."""
    cell = change.cell
    if cell.command == RECORD_COMMAND:
        return one_line(f"{cell.case}: {change.title}")
    if not change.transition:
        return one_line(f"{cell.key}: {change.title}")
    if change.reader:
        place = f"{cell.key} of before" if change.is_before_file else cell.key
        return one_line(f"{place}, read by {change.reader}: {_failure(cell, is_fresh=True)}")
    return one_line(f"{cell.key}: {_failure(cell, is_fresh=False)}")


def with_reason(change: Change, entries: Sequence[Accepted]) -> Change:
    covering = (e for e in entries if change.direction == WORSE and e.covers(spelling_of(change)))
    return replace(change, accepted_as=next((entry.reason for entry in covering), ""))


def add_accepted(path: Path, reason: str, changes: Sequence[str]) -> None:
    document = open_document(path, _EMPTY)
    if changes:
        entry = tomlkit.table()
        entry["reason"] = one_line(reason)
        entry["changes"] = tomlkit.item(sorted(set(changes))).multiline(True)
        if not document.get("accepted"):
            document.pop("accepted", None)
            document["accepted"] = tomlkit.aot()
        cast(AoT, document["accepted"]).append(entry)
    write_whole(path, tomlkit.dumps(document))
