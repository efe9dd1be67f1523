"""Runs one side of `perfcompat diff`: on the cases, on the user's recordings, and as a writer."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from perfcompat import programs
from perfcompat.corpus.cases import Case
from perfcompat.corpus.files import CorpusFile, from_recording
from perfcompat.readers.perf.probes import PROBES
from perfcompat.readers.perf.reader import PerfReader
from perfcompat.readers.reading import Reader
from perfcompat.results.matrix import Results
from perfcompat.results.terms import OWN_GROUP
from perfcompat.run import cross_reading, recorder
from perfcompat.run.engine import Engine
from perfcompat.run.new_types import try_new_types
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.text import listed


@dataclass(frozen=True)
class Audience:
    """Those who read what a side records."""

    # The sides that are real perfs.
    sides: Sequence[PerfReader]
    # The fetched releases, and the readers of --with.
    others: Sequence[Reader]


def own_recordings(paths: dict[Path, Path], work: Path) -> list[CorpusFile]:
    """`paths` gives a readable copy of each. Its case is named for the file alone."""
    files: dict[str, CorpusFile] = {}
    for given, path in paths.items():
        if not path.exists():
            raise PerfcompatError(f"--from {given}: no such file or directory")
        if not programs.check(path)["file"]["events"]:
            raise PerfcompatError(
                f"--from {given}: it is not a readable recording; 'perfcompat explain' says why"
            )
        name = "from-" + re.sub(r"[^a-z0-9.]+", "-", given.resolve().name.lower())[:40]
        if name in files:
            name += f"-{len(files) + 1}"
        case = Case(name, "One of your own recordings.", OWN_GROUP, recording=path)
        file = from_recording(case, path, work)
        # The probes that answer in the text form hold all of it in memory.
        probes = [
            p.name for p in PROBES if p.is_usual or (not file.is_large and p.suits_recording(file))
        ]
        files[name] = replace(
            file, case=replace(case, modes=(file.info.mode,), probes=tuple(probes))
        )
    return list(files.values())


def add_recordings(
    results: Results, writer: PerfReader, engine: Engine, audience: Audience
) -> tuple[Results, list[CorpusFile]]:
    """Has a side record, and gives its results with the cells of that, and the recordings."""
    role = writer.info.name
    directory = engine.work / role
    recordings, failures = recorder.record(engine, writer, directory)
    cells = cross_reading.read_by_sides(engine, recordings, writer, audience.sides)
    copies, of_others = cross_reading.read_by_releases(engine, recordings, audience.others)
    others = [reader for reader in (*audience.sides, *audience.others) if reader is not writer]
    new_types, of_new_types = try_new_types(engine, writer, recordings, others, directory)
    notes = [f"{role} could not record {listed(kinds)}: {why}" for why, kinds in failures.items()]
    if not recordings:
        # If nothing could be recorded, all the failures have one cause, so the first is enough.
        notes = notes[:1]
    if not audience.others:
        notes.append(
            "No older perf read the recordings. Run 'perfcompat readers fetch', or name one, as "
            "in --with git:v6.12."
        )
    files = [*recordings, *copies, *new_types]
    extended = replace(
        results,
        readers=(*results.readers, *(replace(each.info, model_column="") for each in others)),
        files=(*results.files, *(file.info for file in files)),
        cells=(*results.cells, *cells, *of_others, *of_new_types),
        notes=tuple(notes),
    )
    return extended.with_cells_counted(), files
