"""Runs one side of a diff, or the reader of a gate: on the cases, and as a writer."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import MappingProxyType

from perfcompat import programs
from perfcompat.corpus.files import CorpusFile, from_recording
from perfcompat.judging.findings import reader_names
from perfcompat.readers.perf.reader import PerfReader
from perfcompat.readers.reading import Reader
from perfcompat.results.matrix import Cell, Results
from perfcompat.results.terms import PERF_MAIN_COMMAND
from perfcompat.run import recorder
from perfcompat.run.engine import Engine
from perfcompat.run.new_types import try_new_types
from perfcompat.run.own_types import OwnTypes, find_own_types, without_rows
from perfcompat.run.plan import Job, asked, jobs_on_recording, suitable_probes
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.files import digest
from perfcompat.support.text import listed
from perfcompat.writing.kinds import RECORDED


@dataclass(frozen=True)
class Writing:
    """The other readers that are to read a side's recordings."""

    # The fetched releases, and the readers of --with.
    releases: Sequence[Reader]
    # The other side of a diff, if it is a real perf.
    other_builds: Sequence[Reader] = ()


def own_recordings(paths: dict[Path, Path], work: Path) -> list[CorpusFile]:
    """`paths` maps each --from argument to a readable copy. Cases are named after the basename."""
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
        file = from_recording(path, work, name, "One of your own recordings.", "own")
        # The probes that answer in the text form hold all of it in memory.
        further = () if file.is_large else suitable_probes(file)
        files[name] = replace(file, probes=("script", "report", "inject", *further))
    return list(files.values())


def _converted(file: CorpusFile, reader: Reader) -> Job | None:
    """Converts a recording for an older perf. Returns None if that would lose samples.

    What the perf reads from the copy is checked against the values of the original.
    """
    assert isinstance(reader, PerfReader)
    path = file.path.with_name(f"{file.id}-for-{reader.info.name.removeprefix('perf-')}")
    try:
        programs.generate("--from", file.path, "--for", reader.model, "--mode=file", "-o", path)
    except programs.RefusedError:
        return None
    about = f"{file.info.about}, converted for {reader.info.label}"
    info = replace(file.info, case=path.name, recording=path.name, mode="file", origin="converted")
    info = replace(info, about=about, digest=digest(path), flaws=(), traits={}, details={})
    return Job(replace(file, info=info, path=path), reader, "file", PERF_MAIN_COMMAND)


def _read_recordings(
    engine: Engine, recordings: Sequence[CorpusFile], writer: Reader, writing: Writing
) -> tuple[list[CorpusFile], list[Cell]]:
    """A release that fails on a recording has checked nothing, so it gets a converted copy too.

    Returns those copies, and all the cells.
    """
    builds = [writer, *writing.other_builds]
    jobs = [job for f in recordings for job in jobs_on_recording(f, builds, writing.releases)]
    cells = engine.run_jobs(jobs)
    failed = {
        (job.file.id, job.reader): (job.file, job.reader)
        for job, cell in zip(jobs, cells, strict=True)
        if cell.outcome != "complete" and job.reader not in builds and job.reader.info.model_column
    }
    made = engine.map("converting", lambda pair: _converted(*pair), list(failed.values()))
    copies = [job for job in made if job]
    return [job.file for job in copies], [*cells, *engine.run_jobs(copies)]


def _with_writing(
    results: Results, engine: Engine, writer: PerfReader, writing: Writing, own_types: OwnTypes
) -> tuple[Results, list[CorpusFile]]:
    """Has the perf record, and returns the extended results and the files that were added."""
    directory = Path(tempfile.mkdtemp(dir=engine.work), "recordings")
    recordings, failures, setting = recorder.record(engine, writer, directory)
    copies, cells = _read_recordings(engine, recordings, writer, writing)
    others = [*writing.other_builds, *writing.releases]
    new_types, of_types = try_new_types(engine, writer, own_types, recordings, others, directory)
    files, name = [*recordings, *copies, *new_types], reader_names([writer.info.name])
    # judging/writer_changes.py finds a recording's note by "could not record" and its kind.
    notes = [
        f"{name} could not record the test case{'s' if own[1:] else ''} "
        f"{listed(RECORDED + kind for kind in own)}: {why}"
        for why, own in failures.items()
    ]
    return replace(
        results,
        readers=(writer.info, *(replace(each.info, model_column="") for each in others)),
        files=(*results.files, *(file.info for file in files)),
        cells=(*results.cells, *cells, *of_types),
        # If nothing could be recorded, all the failures have one cause.
        notes=tuple(notes if recordings else notes[:1]),
        setting=setting,
    ), files


def _displaced_cells(
    files: Sequence[CorpusFile], reader: Reader, own_types: OwnTypes
) -> dict[str, Cell]:
    """A build is not given a file in which one of its own numbers means something else."""
    cells = []
    for file in files:
        for row in own_types.displaced.keys() & file.history_rows:
            label = own_types.displaced[row]
            gap = f"the build has its own {label}, a number that later releases use for {row}"
            cells += [
                Cell(
                    reader.info.name,
                    file.id,
                    delivery,
                    command,
                    "not-run",
                    "none",
                    0,
                    0,
                    0,
                    gap=gap,
                )
                for _, delivery, command in asked(file, file.info.mode, [reader])
            ]
    return {cell.key: cell for cell in cells}


def run_side(
    engine: Engine,
    reader: Reader,
    files: Sequence[CorpusFile],
    writing: Writing | None,
    known: Mapping[str, Cell] = MappingProxyType({}),
) -> tuple[Results, dict[str, Path]]:
    """Returns the results, and each real recording's path by case. Only a real perf can record."""
    own_types = find_own_types(engine.free_types, reader)
    known = {**known, **_displaced_cells(files, reader, own_types)}
    with without_rows(own_types.displaced):
        results = engine.run_matrix(files, [reader], known=known)
        results = replace(results, subject=reader.info.name)
        if writing and isinstance(reader, PerfReader):
            results, written = _with_writing(results, engine, reader, writing, own_types)
            files = [*files, *written]
    return results, {file.id: file.path for file in files if file.info.recording}
