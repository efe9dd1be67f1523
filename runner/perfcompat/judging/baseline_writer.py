"""Writes a baseline, or brings one up to date while keeping the comments that people put in it."""

import statistics
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import cast

import tomlkit
from tomlkit.items import AoT, Comment, KeyType, SingleKey, Table, Whitespace

from perfcompat.judging.baseline import END_TABLE, ORIGINAL_COMMANDS, PASSING, Baseline, entry_for
from perfcompat.results.matrix import Cell, Results
from perfcompat.support.schema import load
from perfcompat.support.toml_editing import open_document, save_document

_EMPTY = f"""\
# 'perfcompat gate --update' rewrites this file, and keeps its comments and waivers.
schema = 1
reader = ""
ends_with = "{END_TABLE}"

# Every cell that is not listed must be complete and break no rule.
[known]

# A case that is not listed is newer than this baseline.
[cases]
"""
# Release 0.1.0 began a baseline with this, which no longer holds.
_OUTDATED = (
    "# Written by 'perfcompat gate --update', which keeps only the waivers from the old file."
)


def _words_by_case(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    words: dict[str, dict[str, None]] = {}
    for case, word in pairs:
        words.setdefault(case, {})[word] = None
    return {case: " ".join(own) for case, own in words.items()}


def _refill(document: tomlkit.TOMLDocument, name: str, entries: Mapping[str, str]) -> None:
    """A comment on a line of its own stays above the next entry that is kept.

    One at the end of a line stays for as long as its entry does.
    """
    old = document.get(name)
    if not isinstance(old, Table):
        old = tomlkit.table()
    above: dict[str, list[Comment | Whitespace]] = {}
    waiting: list[Comment | Whitespace] = []
    for key, item in old.value.body:
        if isinstance(item, Comment | Whitespace):
            waiting.append(item)
        elif key and key.key in entries:
            above[key.key], waiting = waiting, []
    table = tomlkit.table()
    for key_text, text in entries.items():
        for line in above.get(key_text, ()):
            table.add(line)
        value = tomlkit.string(text)
        if key_text in old:
            was = old.value.item(key_text).trivia
            value.trivia.comment_ws, value.trivia.comment = was.comment_ws, was.comment
        table.add(SingleKey(key_text, KeyType.Basic), value)
    table.trivia.comment_ws, table.trivia.comment = old.trivia.comment_ws, old.trivia.comment
    document[name] = table
    # What follows the last entry introduces the next table. tomlkit may have added its blank line.
    ends_blank = any(isinstance(item, Whitespace) for _, item in table.value.body[-1:])
    if ends_blank and waiting and isinstance(waiting[0], Whitespace):
        del waiting[0]
    for item in waiting:
        table.add(item)


def _drop_dead_waivers(
    document: tomlkit.TOMLDocument, old: Baseline, cells: Mapping[str, Cell]
) -> None:
    for index, waiver in reversed(list(enumerate(old.waiver))):
        if not any(map(waiver.covers, cells)):
            del cast(AoT, document["waiver"])[index]


def write_baseline(path: Path, results: Results, reader: str) -> None:
    cells = results.cells_of(reader)
    in_order = [cell for _, cell in sorted(cells.items())]
    old = load(Baseline, path) if path.exists() else Baseline()
    document = open_document(path, _EMPTY, replacing={_OUTDATED: _EMPTY.partition("\n")[0]})
    document["schema"] = 1
    document["reader"] = results.by_name[reader].label
    document["ends_with"] = END_TABLE

    by_case = _words_by_case((cell.case, cell.command) for cell in cells.values())
    usual = statistics.mode(by_case.values())
    if set(usual.split()) <= set(ORIGINAL_COMMANDS):
        document.pop("commands", None)
    else:
        document["commands"] = usual.split()
    _drop_dead_waivers(document, old, cells)
    known = {
        cell.key: entry_for(cell)
        for cell in in_order
        if entry_for(cell) != PASSING and not old.waiver_for(cell.key)
    }
    _refill(document, "known", known)
    _refill(document, "cases", _words_by_case((c.case, c.delivery) for c in in_order))

    # It is taken out first, so that it also comes after a table that is new.
    end = document.pop(END_TABLE, None)
    unusual = {case: own for case, own in by_case.items() if own != usual}
    if unusual or "case_commands" in document:
        _refill(document, "case_commands", unusual)
    if end is None:
        end = tomlkit.table().comment("Without this line, the file was cut short.")
    document[END_TABLE] = end
    save_document(path, document)
