"""Finds the record types and features that a perf under test has numbered by itself.

A patch takes the next free number of its own tree. On an older tree, a later release has given that
number to something else, and the patch must not be checked against that later layout.
"""

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from perfcompat import programs
from perfcompat.corpus.text_keys import PERF_RECORD_USER_TYPE_START
from perfcompat.programs import WITHOUT_ROWS, Line, Report
from perfcompat.readers.perf.probes.new_types import type_label
from perfcompat.readers.perf.reader import PerfReader
from perfcompat.readers.reading import Reader
from perfcompat.run.free_types import WITHIN_REACH, FreeTypes
from perfcompat.support.text import version_key


@dataclass(frozen=True)
class OwnType:
    # A line of the text form without content, which says what kind it is and has its number.
    line: Line
    # What the perf calls it. It is empty if the patch has given it no name.
    name: str


@dataclass(frozen=True)
class OwnTypes:
    # By label, such as "record type 87".
    types: Mapping[str, OwnType] = field(default_factory=dict)
    # For each history row whose number one of these types has taken, the label of that type.
    displaced: Mapping[str, str] = field(default_factory=dict)


@contextmanager
def without_rows(rows: Iterable[str]) -> Iterator[None]:
    """Inside the block, the checker and the generator forget the layouts of these history rows."""
    # These two results are cached, so fetch them now, while they are complete.
    programs.history(), programs.layouts()
    os.environ[WITHOUT_ROWS] = ",".join(rows)
    try:
        yield
    finally:
        del os.environ[WITHOUT_ROWS]


def _rows_after(release: str) -> dict[tuple[str, int], Report]:
    """By kind and number, the record types and features that came with a later series."""
    return {
        (row["kind"], row["value"]): row
        for row in programs.history()["rows"]
        if row["kind"] in ("record", "feature")
        and version_key(row["first"])[:2] > version_key(release)[:2]
    }


def _names_beyond_release(free_types: FreeTypes, perf: PerfReader) -> Iterator[tuple[Line, str]]:
    later = _rows_after(perf.info.release)
    own = {(row["kind"], row["value"]) for row in programs.history()["rows"]} - later.keys()
    # The kernel's types and perf's own each count up without a gap.
    for start in (1, PERF_RECORD_USER_TYPE_START):
        first = next(n for n in itertools.count(start) if ("record", n) not in own)
        for number in range(first, first + WITHIN_REACH):
            if not (name := free_types.name_of(perf, number)):
                break
            yield {"kind": "record", "name": "unknown", "type": number}, name
    for number, name in free_types.feature_names(perf).items():
        if ("feature", number) not in own:
            yield {"kind": "feature", "name": "unknown", "id": number}, name


def find_own_types(free_types: FreeTypes, reader: Reader) -> OwnTypes:
    """A type with both the number and the name of a later release's is a backport, and not new."""
    if not isinstance(reader, PerfReader):
        return OwnTypes()
    later = _rows_after(reader.info.release)
    with without_rows(row["name"] for row in later.values()):
        named = list(_names_beyond_release(free_types, reader))
    types: dict[str, OwnType] = {}
    displaced: dict[str, str] = {}
    for line, name in named:
        row = later.get((line["kind"], line.get("type") or line["id"]))
        if row and row["name"] == f"{line['kind']}-{name.lower().replace('_', '-')}":
            continue
        types[type_label(line)] = OwnType(line, "" if name == "UNKNOWN" else name)
        displaced |= {row["name"]: type_label(line)} if row else {}
    return OwnTypes(types, displaced)
