"""Has a real perf record a short workload in several ways, to see what it writes.

`perfcompat diff` does this for both sides, so that a patch to `perf record` is tested too.
"""

import os
from dataclasses import replace
from pathlib import Path

from perfcompat import programs
from perfcompat.corpus.cases import Case
from perfcompat.corpus.files import CorpusFile, from_recording
from perfcompat.readers.perf.reader import PerfReader
from perfcompat.readers.reading import pinned_environment
from perfcompat.results.terms import FRESH_GROUP, Mode
from perfcompat.run.engine import Engine
from perfcompat.support.locations import program
from perfcompat.support.process import Limits, ProcessResult
from perfcompat.support.text import one_line

# Without --no-bpf-event, every recording takes a second longer.
RECORD = ("record", "--no-buildid-cache", "--no-bpf-event", "-e", "cpu-clock:u", "-c", "250000")
# For each kind of recording, the mode that it comes out in and the options that ask for it.
KINDS: dict[str, tuple[Mode, tuple[str, ...]]] = {
    "file": ("file", ("-g",)),
    "pipe": ("pipe", ()),
    "z": ("file", ("-z",)),
    "z-pipe": ("pipe", ("-z",)),
    "threads": ("dir", ("--threads",)),
    "build-ids": ("file", ("--no-buildid-mmap",)),
    "group": ("file", ("-e", "{task-clock,cpu-clock}:Su")),
}


def _symbol_flaws(path: Path) -> list[str]:
    """Checks the build ids and symbols against the workload, which is still on this machine."""
    report = programs.check(path, "--symfs", "/")
    flaws = [
        f"build-id: that of {Path(file['file']).name} is wrong"
        for file in report["symbols"]["build_ids"]
        if file["check"] == "mismatch"
    ]
    if not report["file"]["samples"]:
        flaws.append("no-samples: the recording holds no sample")
    elif not report["symbols"]["functions"]:
        flaws.append("no-symbols: no sample leads to a function")
    return flaws


def _why_it_failed(process: ProcessResult) -> str:
    for line in process.stderr.decode(errors="replace").splitlines():
        # perf prints "Error:" on a line of its own, above the message.
        if line.strip() not in ("", "Error:"):
            return one_line(line.strip())[:160]
    return f"exit status {process.status}"


def record(engine: Engine, perf: PerfReader, directory: Path) -> tuple[list[CorpusFile], list[str]]:
    """Gives the recordings, and a reason for each one that could not be made."""
    workload = [str(program("perfcompat-gen")), "--samples", "200000", "-o", os.devnull]
    environment = pinned_environment(directory)
    files, failures = [], []
    directory.mkdir(parents=True)
    for kind, (mode, options) in KINDS.items():
        path = directory / f"recorded-{kind}"
        argv = [
            *perf.argv,
            *RECORD,
            *options,
            "-o",
            "-" if mode == "pipe" else path.name,
            "--",
            *workload,
        ]
        process = engine.supervisor.run(
            argv, Limits(seconds=60, output_mb=256), cwd=directory, env=environment
        )
        if mode == "pipe":
            path.write_bytes(process.stdout)
        if process.status or not path.exists():
            failures.append(f"{kind}: {_why_it_failed(process)}")
            continue
        case = Case(
            path.name,
            f"perf record {' '.join(options)}{' -o -' if mode == 'pipe' else ''}",
            FRESH_GROUP,
            modes=(mode,),
            recording=path,
            writer=perf.info.release,
        )
        file = from_recording(case, path, directory)
        flaws = (*file.info.flaws, *_symbol_flaws(path))
        files.append(replace(file, info=replace(file.info, mode=mode, flaws=flaws)))
    return files, failures
