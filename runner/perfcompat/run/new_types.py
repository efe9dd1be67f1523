"""Tests each record type and feature that a perf under test has and no layout covers.

The build's own perf inject gets the recordings that hold the type, and a record of that type in the
other byte order. The other readers get a plain file with only that type added, since many of them
would refuse a newer perf's recordings just because of the larger perf_event_attr.
"""

import json
import sys
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from perfcompat import programs
from perfcompat.corpus.cases import Case, CaseText
from perfcompat.corpus.files import CorpusFile, prepare_file
from perfcompat.corpus.text_keys import PERF_RECORD_USER_TYPE_START
from perfcompat.programs import Line, Report
from perfcompat.readers.perf.probes.new_types import type_label, unknown_lines
from perfcompat.readers.perf.reader import PerfReader
from perfcompat.readers.reading import Reader
from perfcompat.results.matrix import Cell
from perfcompat.results.terms import DELIVERIES, NEW_TYPES_COMMAND, ROLES, SPARE_BYTES, SWAPPED
from perfcompat.run.engine import Engine
from perfcompat.run.own_types import OwnType, OwnTypes
from perfcompat.run.plan import Job
from perfcompat.run.record_struct import RecordStruct, struct_of
from perfcompat.support.text import listed

OTHER_ORDER = "big" if sys.byteorder == "little" else "little"
# Zeros that serve as a kernel record's sample_id, or as the content of a type without a struct.
BLANK = bytes(64)
# The keys of a recording's line that stay valid when the line is added to another file.
_KEPT_KEYS = ("kind", "name", "type", "id", "misc")


def _has_unknown(file: CorpusFile) -> bool:
    traits = file.info.traits
    return any(word.isdigit() for word in f"{traits['records']} {traits['features']}".split())


def _find(recordings: Sequence[CorpusFile]) -> tuple[dict[str, Line], list[CorpusFile]]:
    """Returns the first line of each new type, and one file and one pipe that hold the type."""
    lines: dict[str, Line] = {}
    holders: dict[tuple[str, str], CorpusFile] = {}
    for file in filter(_has_unknown, recordings):
        for line in unknown_lines(file.truth.text_form()):
            lines.setdefault(type_label(line), {"rest": ""} | line)
            # inject does not look into compressed records or a directory's data.N.
            if "inside" not in line and file.info.mode != "dir":
                holders.setdefault((type_label(line), file.info.mode), file)
    return lines, list({file.id: file for file in holders.values()}.values())


def _swaps_unseen(fields: Sequence[Line]) -> list[str]:
    """Names the numbers that have the same bytes in both orders."""
    numbers = (each for each in fields if each["type"].startswith("u"))
    as_bytes = ((n["name"], int(n["value"], 16).to_bytes(int(n["type"][1:]) // 8)) for n in numbers)
    return [f"`{name}`" for name, value in as_bytes if value == value[::-1]]


@dataclass
class _Tests:
    engine: Engine
    writer: PerfReader
    directory: Path
    files: list[CorpusFile] = field(default_factory=list)
    cells: list[Cell] = field(default_factory=list)

    @cached_property
    def _structs(self) -> list[Report]:
        return programs.record_structs(self.writer.executable.file)

    def file_of(self, own: OwnType, content: Line, suffix: str = "", *options: str) -> CorpusFile:
        """A plain file to which the type is added."""
        label = type_label(own.line)
        added = {key: value for key, value in own.line.items() if key in _KEPT_KEYS}
        case = Case(
            id=f"new-{label.replace(' ', '-')}{suffix}",
            about=f"{label} ({own.name})" if own.name else label,
            group="New types",
            arguments=options,
            rules=("skips-unknown", "says-update"),
            text=CaseText(False, Path(label), inline=json.dumps(added | content) + "\n"),
        )
        file = prepare_file(case, "file", self.directory)
        return replace(file, info=replace(file.info, origin="new-type", is_private=True))

    def inject(self, file: CorpusFile) -> Cell:
        return self.engine.run_cell(replace(file, rules=()), self.writer, "file", NEW_TYPES_COMMAND)

    def _without_struct(self, own: OwnType) -> str:
        if own.line["kind"] == "feature":
            return "a feature has no struct"
        if not self._structs:
            return "the build has no debug information"
        if not own.name:
            return "perf_event__names[] has no name for the type"
        return f"the build has no struct perf_record_{own.name.lower()}"

    def _swapped(self, own: OwnType, layout: RecordStruct) -> tuple[CorpusFile, CorpusFile, str]:
        """Returns the last record tried, in both byte orders, and what it leaves untested."""
        written = bytes.fromhex(own.line["rest"]) if "rest" in own.line else None
        trailer = BLANK if own.line["type"] < PERF_RECORD_USER_TYPE_START else b""
        untested = "byte swapping, because perf inject does not keep the record"
        cells: list[Cell] = []
        for fields in layout.attempts(written, trailer):
            native = self.file_of(own, {"fields": fields})
            swapped = self.file_of(own, {"fields": fields}, SWAPPED, "--endian", OTHER_ORDER)
            if self.inject(native).outcome != "complete":
                continue
            cells = [self.inject(swapped)]
            unseen = [*layout.untested, *_swaps_unseen(fields)]
            untested = f"the swapping of {listed(unseen)}" if unseen else ""
            # A made-up count can make a correct swap function fail, so then try other values.
            if cells[0].outcome in ("complete", "wrong"):
                break
        self.cells += cells
        return native, swapped, untested

    def add(self, own: OwnType) -> CorpusFile:
        """Tests the other byte order, and returns the file for the other readers.

        The `about` of the file in the other byte order says what went untested.
        """
        is_record, rest = own.line["kind"] == "record", own.line.get("rest")
        content: Line = {"rest": BLANK.hex() if rest is None else rest}
        # The size is kept as it was written, even if it is unaligned.
        content |= {"padding": 0} if is_record else {"rest": content["rest"] + SPARE_BYTES}
        if is_record and (struct := struct_of(own.name, self._structs)):
            native, swapped, untested = self._swapped(own, RecordStruct.of(struct))
            content = json.loads(native.info.text) if rest is None else content
        else:
            swapped = self.file_of(own, content, SWAPPED, "--endian", OTHER_ORDER)
            untested = f"byte swapping, because {self._without_struct(own)}"
        file = self.file_of(own, content)
        self.files += [file, replace(swapped, info=replace(swapped.info, about=untested))]
        if rest is None or not is_record:
            self.cells.append(self.inject(file))
        return file


def try_new_types(
    engine: Engine,
    writer: PerfReader,
    own_types: OwnTypes,
    recordings: Sequence[CorpusFile],
    others: Sequence[Reader],
    directory: Path,
) -> tuple[list[CorpusFile], list[Cell]]:
    """Writes the files for each new type into `directory`, and returns them and all the cells."""
    lines, holders = _find(recordings)
    types = dict(own_types.types)
    for label, line in lines.items():
        types[label] = OwnType(line, types[label].name if label in types else "")
    tests = _Tests(engine, writer, directory)
    jobs = [Job(file, writer, DELIVERIES[file.info.mode][0], NEW_TYPES_COMMAND) for file in holders]
    for file in map(tests.add, types.values()):
        jobs += (Job(file, reader, "file", reader.info.main_command) for reader in others)
        jobs += (Job(file, each, "file", "inject") for each in others if each.info.name in ROLES)
    return tests.files, [*engine.run_jobs(jobs), *tests.cells]
