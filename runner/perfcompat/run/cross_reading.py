"""Gives the recordings of one side of `perfcompat diff` to both sides and to the releases."""

from collections.abc import Sequence
from dataclasses import replace

from perfcompat import programs
from perfcompat.corpus.files import CorpusFile
from perfcompat.readers.perf.probes import PROBES
from perfcompat.readers.perf.reader import PerfReader
from perfcompat.readers.reading import Reader
from perfcompat.results.matrix import Cell
from perfcompat.results.terms import (
    CONVERTED_GROUP,
    DELIVERIES,
    PERF_MAIN_COMMAND,
    Delivery,
    cell_key,
)
from perfcompat.run.engine import Engine
from perfcompat.support.files import digest
from perfcompat.writing.kinds import BASIC_KINDS

Work = tuple[CorpusFile, Reader, Delivery, str]


def _run(engine: Engine, work: Sequence[Work]) -> list[Cell]:
    return engine.map("reading", lambda each: engine.run_cell(*each), work)


def _is_basic(file: CorpusFile) -> bool:
    return file.case.id.removeprefix("recorded-") in BASIC_KINDS


def _deliveries(file: CorpusFile) -> tuple[Delivery, ...]:
    """The further kinds of recording differ from the basic ones in content, and not in framing."""
    deliveries = DELIVERIES[file.info.mode]
    return deliveries if _is_basic(file) else deliveries[:1]


def _suitable(recordings: Sequence[CorpusFile], side: PerfReader) -> list[Work]:
    """Every probe that has something to find in each recording."""
    work: list[Work] = []
    for file in recordings:
        everything = replace(file.case, probes=("*",))
        suitable = [probe.name for probe in PROBES if probe.suits_recording(file)]
        work += (
            (file, side, delivery, command)
            for delivery in _deliveries(file)
            for command in side.commands(
                file.case if delivery == "stored" else everything, delivery
            )
            if command in suitable
        )
    return work


def read_by_sides(
    engine: Engine,
    recordings: Sequence[CorpusFile],
    writer: PerfReader,
    sides: Sequence[PerfReader],
) -> list[Cell]:
    """The other side reads through every probe, and the writer through the usual ones.

    The writer also runs each probe in which the other side fell short, which tells a change from a
    fault that both have.
    """
    others = [side for side in sides if side is not writer]
    cells = _run(engine, [each for side in others for each in _suitable(recordings, side)])
    failed = {cell.key for cell in cells if cell.outcome != "complete" or cell.broken}
    usual = [probe.name for probe in PROBES if probe.is_usual]
    own = [
        (file, side, delivery, command)
        for file, side, delivery, command in _suitable(recordings, writer)
        if command in usual or cell_key(file.case.id, delivery, command) in failed
    ]
    return [*_run(engine, own), *cells]


def _converted(file: CorpusFile, reader: PerfReader) -> CorpusFile | None:
    """The copy is judged by the samples of the original. None if it would have to lose some."""
    case = replace(file.case, id=f"{file.case.id}-for-{reader.info.name.removeprefix('perf-')}")
    path = file.path.with_name(case.id)
    try:
        programs.generate("--from", file.path, "--for", reader.model, "--mode=file", "-o", path)
    except programs.RefusedError:
        return None
    info = replace(
        file.info,
        case=case.id,
        mode="file",
        group=CONVERTED_GROUP,
        about=f"{file.info.about}, converted for {reader.info.label}",
        digest=digest(path),
        recording=path.name,
        flaws=(),
        traits={},
        details={},
    )
    return replace(file, case=case, info=info, path=path)


def read_by_releases(
    engine: Engine, recordings: Sequence[CorpusFile], releases: Sequence[Reader]
) -> tuple[list[CorpusFile], list[Cell]]:
    """A release that fails on a recording has checked nothing, so it gets a converted copy too.

    Gives those copies, and all the cells.
    """
    work: list[Work] = [
        (file, reader, delivery, command)
        for file in recordings
        for delivery in _deliveries(file)
        for reader in releases
        for command in reader.commands(file.case, delivery)
        if command == reader.info.main_command or (command == "report" and _is_basic(file))
    ]
    cells = _run(engine, work)
    failed = {(cell.case, cell.reader) for cell in cells if cell.outcome != "complete"}
    pairs = [
        (file, reader)
        for file in recordings
        for reader in releases
        if (file.case.id, reader.info.name) in failed
        and isinstance(reader, PerfReader)
        and reader.info.model_column
    ]
    copies = engine.map("converting", lambda pair: _converted(*pair), pairs)
    work = [
        (copy, reader, "file", PERF_MAIN_COMMAND)
        for copy, (_, reader) in zip(copies, pairs, strict=True)
        if copy
    ]
    return [copy for copy in copies if copy], [*cells, *_run(engine, work)]
