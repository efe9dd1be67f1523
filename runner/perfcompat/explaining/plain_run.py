"""Runs `perf script` as a user types it, so that it decodes a trace and prints every warning."""

from dataclasses import dataclass
from pathlib import Path

from perfcompat.corpus.files import from_recording
from perfcompat.explaining.trial import delivery_of
from perfcompat.readers.perf.reader import PerfReader
from perfcompat.readers.reading import Reader
from perfcompat.run.engine import Engine


@dataclass(frozen=True)
class PlainRun:
    succeeded: bool
    samples: int
    # All of its standard error, and those lines of it that are about the recording.
    stderr: str
    messages: list[str]


def plain_run(reader: Reader, path: Path) -> PlainRun | None:
    """Returns None unless the reader is a real perf and finishes in time."""
    if not isinstance(reader, PerfReader):
        return None
    with Engine() as engine:
        file = from_recording(path, engine.work)
        with engine.trials.open(file, delivery_of(file)) as trial:
            run, samples = reader.count_samples(trial)
    if run.reading.ending == "hung":
        return None
    return PlainRun(not run.reading.ending, samples, run.stderr, run.reading.output.splitlines())
