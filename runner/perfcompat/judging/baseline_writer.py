"""Writes a baseline, or brings one up to date while keeping the comments that people put in it."""

import json
import textwrap
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import cast

import tomlkit
from tomlkit.items import (
    AoT,
    Comment,
    Item,
    KeyType,
    SingleKey,
    String,
    StringType,
    Table,
    Trivia,
    Whitespace,
)

from perfcompat.judging.baseline import SCHEMA, SCHEMA_1_KEYS, Baseline, open_baseline
from perfcompat.judging.gating import entry_for
from perfcompat.judging.side import Side
from perfcompat.results.matrix import Results
from perfcompat.results.sharing import saved_trait
from perfcompat.support.files import write_whole
from perfcompat.support.text import one_line
from perfcompat.support.toml_editing import open_document

_EMPTY = """\
# 'perfcompat gate --update' rewrites this file, and keeps its comments and waivers. Append a
# [[waiver]] to let a flaky test through. perfcompat's docs/keys.md explains every key.
"""
_TABLES = {
    "known": "The tests that are not complete, or that break a rule.",
    "wrong": "The wrong or missing fields of each known test, and the faults in each recording.",
    "passing": "The tests that are complete and break no rule.",
    "judged": "For each command and set of fields, the cases in which it prints those fields.",
    "values": "The output of each scenario's command: two digests, its values, and its words.",
    "traits": "What each recording holds. A hidden-* value is compared only on the same boot.",
}
WIDTH = 100


def _quoted(text: str) -> str:
    """JSON escapes a string as TOML does, and far faster than tomlkit."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def _item(value: str | list[str]) -> Item:
    if isinstance(value, list):
        return tomlkit.item(value).multiline(len(value) > 1)
    if len(value) < WIDTH:
        return String(StringType.SLB, value, _quoted(value)[1:-1], Trivia())
    lines = textwrap.fill(value, WIDTH, break_on_hyphens=False, break_long_words=False)
    return tomlkit.string(f"\n{lines}", literal=True, multiline=True, escape=False)


def _words_by_key(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    words: dict[str, list[str]] = {}
    for key, word in sorted(pairs):
        words.setdefault(one_line(key), []).append(word)
    return {key: " ".join(own) for key, own in words.items()}


def _refill(
    document: tomlkit.TOMLDocument, name: str, entries: Mapping[str, str | list[str]]
) -> None:
    """A comment on a line of its own stays above the next entry that is kept.

    A comment at the end of a line stays for as long as its entry does.
    """
    old = document.get(name)
    if not isinstance(old, Table):
        old = tomlkit.table()
        old.comment(_TABLES[name])
    above: dict[str, list[Comment | Whitespace]] = {}
    waiting: list[Comment | Whitespace] = []
    trivia: dict[str, Trivia] = {}
    for key, item in old.value.body:
        if isinstance(item, Comment | Whitespace):
            waiting.append(item)
        elif key and key.key in entries:
            above[key.key], waiting = waiting, []
            trivia[key.key] = item.trivia
    table = tomlkit.table()
    # Otherwise tomlkit looks through the whole table for the place of each new entry.
    table.value.parsing(True)
    for key_text, text in entries.items():
        for line in above.get(key_text, ()):
            table.add(line)
        value = _item(text)
        if was := trivia.get(key_text):
            value.trivia.comment_ws, value.trivia.comment = was.comment_ws, was.comment
        # table.add() would escape each key again, several times over.
        table.value.append(SingleKey(key_text, KeyType.Basic, original=_quoted(key_text)), value)
    table.trivia.comment_ws, table.trivia.comment = old.trivia.comment_ws, old.trivia.comment
    document[name] = table
    # What follows the last entry introduces the next table. tomlkit may have added its blank line.
    ends_blank = any(isinstance(item, Whitespace) for _, item in table.value.body[-1:])
    if ends_blank and waiting and isinstance(waiting[0], Whitespace):
        del waiting[0]
    for item in waiting:
        table.add(item)


def write_baseline(path: Path, results: Results, reader: str) -> None:
    side = Side(results, reader)
    old = open_baseline(path) if path.exists() else Baseline()
    document = open_document(path, _EMPTY)
    # Remove [end] and add it again below, so that it stays last even if a table is added.
    end = document.pop(
        "end", tomlkit.table().comment("Keep this last. It shows that the file is whole.")
    )
    for key in SCHEMA_1_KEYS:
        document.pop(key, None)
    document.update(schema=SCHEMA, reader=side.info.label, perfcompat=results.perfcompat)
    document.update(setting=side.setting, ends_with="end")
    for index, waiver in reversed(list(enumerate(old.waiver))):
        if waiver.is_stale(side.cells):
            del cast(AoT, document["waiver"])[index]

    cells = {name: cell for name, cell in sorted(side.cells.items()) if not old.waiver_for(name)}
    known = {
        name: cell for name, cell in cells.items() if cell.broken or cell.outcome != "complete"
    }
    entries = {name: entry_for(cell, is_fresh=side.is_fresh(cell)) for name, cell in cells.items()}
    judged = (
        (
            f"{cell.command}: {label}: {' '.join(sorted(fields.split()))}",
            f"{cell.case}/{cell.delivery}",
        )
        for cell in cells.values()
        for label, fields in cell.judged.items()
        if fields and not side.is_fresh(cell)
    )
    traits = (
        (f"{name} = {saved_trait(name, value)}", case)
        for case, file in side.recordings.items()
        for name, value in file.traits.items()
    )
    _refill(document, "known", {name: entries[name] for name in known})
    _refill(document, "wrong", {n: sorted(c.mismatches) for n, c in known.items() if c.mismatches})
    _refill(document, "passing", {name: entries[name] for name in cells if name not in known})
    _refill(document, "judged", _words_by_key(judged))
    _refill(document, "values", {name: c.values for name, c in cells.items() if c.values})
    _refill(document, "traits", _words_by_key(traits))
    document["end"] = end
    write_whole(path, tomlkit.dumps(document))
