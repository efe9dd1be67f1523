"""Tests each record type and feature that a perf under test writes and no layout covers.

The side's own inject gets the recordings that hold one. The other readers get a plain file with
that one thing added, since many of them refuse a newer perf's recordings for their attrs alone.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from perfcompat.corpus.cases import Case, CaseText
from perfcompat.corpus.files import CorpusFile, prepare_file
from perfcompat.programs import Line
from perfcompat.readers.perf.probes.new_types import type_label, unknown_lines
from perfcompat.readers.perf.reader import PerfReader
from perfcompat.readers.reading import Reader
from perfcompat.results.matrix import Cell
from perfcompat.results.terms import (
    DELIVERIES,
    NEW_TYPES_COMMAND,
    SPARE_BYTES,
)
from perfcompat.run.engine import Engine
from perfcompat.run.plan import Job


def _has_unknown(file: CorpusFile) -> bool:
    traits = file.info.traits
    return any(word.isdigit() for word in f"{traits['records']} {traits['features']}".split())


def _find(recordings: Sequence[CorpusFile]) -> tuple[dict[str, Line], list[CorpusFile]]:
    """By label a first line of each, and enough recordings to have each in a file and a pipe."""
    lines: dict[str, Line] = {}
    holders: dict[tuple[str, str], CorpusFile] = {}
    for file in filter(_has_unknown, recordings):
        for line in unknown_lines(file.truth.text_form()):
            lines.setdefault(type_label(line), line)
            # inject does not look into compressed records or a directory's data.N.
            if "inside" not in line and file.info.mode != "dir":
                holders.setdefault((type_label(line), file.info.mode), file)
    return lines, list({file.id: file for file in holders.values()}.values())


def _case(engine: Engine, writer: PerfReader, line: Line) -> Case:
    label = type_label(line)
    added: Line = {key: line[key] for key in ("kind", "name", "type", "id", "misc") if key in line}
    added["rest"] = line.get("rest", "")
    about = label
    if line["kind"] == "feature":
        added["rest"] += SPARE_BYTES
    elif (name := engine.free_types.name_of(writer, line["type"])) not in ("", "UNKNOWN"):
        about += f" ({name})"
    return Case(
        id=f"new-{label.replace(' ', '-')}",
        about=about,
        group="New types",
        rules=("skips-unknown", "says-update"),
        text=CaseText(is_whole=False, path=Path(label), inline=json.dumps(added) + "\n"),
    )


def try_new_types(
    engine: Engine,
    writer: PerfReader,
    recordings: Sequence[CorpusFile],
    others: Sequence[Reader],
    directory: Path,
) -> tuple[list[CorpusFile], list[Cell]]:
    """Gives a file for each such type, which it writes into `directory`, and all the cells."""
    lines, holders = _find(recordings)
    files = [prepare_file(_case(engine, writer, ln), "file", directory) for ln in lines.values()]
    files = [
        replace(file, info=replace(file.info, origin="new-type", is_private=True)) for file in files
    ]
    jobs = [Job(file, writer, DELIVERIES[file.info.mode][0], NEW_TYPES_COMMAND) for file in holders]
    for file, line in zip(files, lines.values(), strict=True):
        jobs += (Job(file, reader, "file", reader.info.main_command) for reader in others)
        if line["kind"] == "feature":
            jobs.append(Job(replace(file, rules=()), writer, "file", NEW_TYPES_COMMAND))
    return files, engine.run_jobs(jobs)
