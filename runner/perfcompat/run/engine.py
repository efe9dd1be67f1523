"""Writes the cases' files, runs the readers on them in a pool of threads, and judges each run.

The command line and the pytest plugin both use it. Closing the engine kills whatever is still
running and removes the files.
"""

import os
import random
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import replace
from datetime import UTC, datetime
from types import MappingProxyType
from typing import Self, TypeVar

from perfcompat import programs
from perfcompat.corpus.cases import Case
from perfcompat.corpus.files import CorpusFile, prepare_file
from perfcompat.judging.findings import reader_names
from perfcompat.judging.judge import judge
from perfcompat.readers.reading import Reader, Trials
from perfcompat.results.matrix import Cell, Results
from perfcompat.results.terms import Delivery, Mode, cell_key
from perfcompat.run.controls import Controls
from perfcompat.run.free_types import FreeTypes
from perfcompat.run.plan import Job, asked
from perfcompat.support.cleanup import scratch_directory
from perfcompat.support.process import Supervisor, forbid_core_dumps
from perfcompat.support.text import one_line

Item = TypeVar("Item")
Made = TypeVar("Made")
# Extra threads keep the CPUs busy while other threads wait for Python's global lock, or for perf
# record, which sleeps in the kernel when it closes an event.
SPARE_WORKERS = 4
SECONDS_BETWEEN_LOG_LINES = 60


def _with_log_lines(made: Iterable[Made], activity: str, total: int) -> Iterator[Made]:
    """Shows that a long run is alive where a progress bar would not work, as in a CI log."""
    last = time.monotonic()
    for done, each in enumerate(made, 1):
        if time.monotonic() - last >= SECONDS_BETWEEN_LOG_LINES:
            print(f"perfcompat: {activity}: {100 * done // total}% done", file=sys.stderr)
            last = time.monotonic()
        yield each


class Engine:
    """Owns a scratch directory and every process started in it."""

    def __init__(
        self, jobs: int | None = None, seconds: float | None = None, *, forced: bool = True
    ) -> None:
        """`forced` gives perf -f, with which it reads a file whoever owns it."""
        self._jobs = jobs or len(os.sched_getaffinity(0)) + SPARE_WORKERS
        self._files: dict[tuple[Case, Mode], CorpusFile] = {}
        self._stack = ExitStack()
        self.work = self._stack.enter_context(scratch_directory())
        self.supervisor = Supervisor()
        self.trials = Trials(self.supervisor, self.work, seconds, forced)
        self._controls, self.free_types = Controls(self.trials), FreeTypes(self.trials)
        forbid_core_dumps()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.supervisor.close()
        self._stack.close()

    def prepare(self, case: Case, mode: Mode) -> CorpusFile:
        """Writes the file the first time that it is asked for."""
        if (case, mode) not in self._files:
            self._files[case, mode] = prepare_file(case, mode, self.work)
        return self._files[case, mode]

    def prepare_all(self, cases: Sequence[Case]) -> list[CorpusFile]:
        return self.map(
            "writing test files",
            lambda pair: self.prepare(*pair),
            [(case, mode) for case in cases for mode in case.modes],
        )

    def run_cell(self, file: CorpusFile, reader: Reader, delivery: Delivery, command: str) -> Cell:
        """Runs the reader on the file, and judges the result."""
        start = time.monotonic()
        given = self.free_types.file_for(file, reader)
        reading = self.trials.read(given, reader, delivery, command)
        if reader.info.kind == "parser":
            reading = self._controls.apply(reading, given, reader, delivery)
        return replace(
            judge(given, reader, delivery, command, reading),
            arguments=() if given is file else given.info.arguments,
            seconds=time.monotonic() - start,
        )

    def run_jobs(self, jobs: Iterable[Job]) -> list[Cell]:
        return self.map("reading the new recordings", lambda job: self.run_cell(*job), list(jobs))

    def run_matrix(
        self,
        files: Sequence[CorpusFile],
        readers: Sequence[Reader],
        only: Sequence[str] = (),
        *,
        partial: bool = False,
        known: Mapping[str, Cell] = MappingProxyType({}),
    ) -> Results:
        """`only` names the perf commands to run, if not all. The `known` cells are not run."""

        def cell_of(job: Job) -> Cell:
            key = cell_key(job.file.id, job.delivery, job.command)
            return known.get(key) or self.run_cell(*job)

        jobs = [Job(f, *each) for f in files for each in asked(f, f.info.mode, readers, only)]
        # Adjacent jobs tend to wait for the same thing: Python's global lock, one shared run, or
        # perf record. Shuffling them gives the CPUs other work meanwhile.
        order = random.Random(0).sample(range(len(jobs)), len(jobs))
        names = [reader.info.name for reader in readers]
        who = f"{len(names)} readers" if names[1:] else reader_names(names)
        activity = f"reading the test files with {one_line(who)}"
        cells = dict(self.map(activity, lambda i: (i, cell_of(jobs[i])), order))
        return Results(
            perfcompat=programs.version(),
            readers=tuple(reader.info for reader in readers),
            files=tuple(file.info for file in files),
            cells=tuple(cells[i] for i in range(len(jobs))),
            partial=partial or bool(only),
            date=datetime.now(UTC).date().isoformat(),
        )

    def map(self, activity: str, work: Callable[[Item], Made], items: Sequence[Item]) -> list[Made]:
        """Does the work in parallel. Its progress is labelled `activity`."""
        pool = ThreadPoolExecutor(self._jobs)
        try:
            made = pool.map(work, items)
            if not sys.stderr.isatty():
                return list(_with_log_lines(made, activity, len(items)))
            # Imported here because the plugin must work without rich.
            from rich.console import Console
            from rich.markup import escape
            from rich.progress import track

            console = Console(stderr=True)
            return list(track(made, escape(activity), len(items), console=console, transient=True))
        except BaseException:
            # Killing the children lets the other workers return, so that the pool can shut down.
            self.supervisor.close()
            raise
        finally:
            pool.shutdown(cancel_futures=True)
