"""Has a perf record real files, to see what it writes."""

import os
from dataclasses import replace
from pathlib import Path

from perfcompat import programs
from perfcompat.corpus.cases import Case
from perfcompat.corpus.files import CorpusFile, from_recording
from perfcompat.readers.perf.reader import PerfReader
from perfcompat.results.terms import FRESH_GROUP, Mode
from perfcompat.run.engine import Engine
from perfcompat.support.locations import program
from perfcompat.support.process import Limits
from perfcompat.support.text import one_line

# Watching for BPF programs adds a second to every recording.
RECORD = ("record", "--no-buildid-cache", "--no-bpf-event", "-e", "cpu-clock:u", "-c", "250000")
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
    """The workload is still on this machine, so the recording can be held against it."""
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


def record(engine: Engine, perf: PerfReader, directory: Path) -> tuple[list[CorpusFile], list[str]]:
    """The recordings, and for each that could not be made, why."""
    workload = [str(program("perfcompat-gen")), "--samples", "200000", "-o", os.devnull]
    environment = {
        **os.environ,
        "HOME": str(directory),
        "PERF_CONFIG": os.devnull,
        "LC_ALL": "C",
        "DEBUGINFOD_URLS": "",
    }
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
        finished = engine.supervisor.run(
            argv, Limits(seconds=60, output_mb=256), cwd=directory, env=environment
        )
        if mode == "pipe":
            path.write_bytes(finished.stdout)
        if finished.status or not path.exists():
            lines = [
                line.strip()
                for line in finished.stderr.decode(errors="replace").splitlines()
                if line.strip() not in ("", "Error:")
            ]
            failures.append(
                f"{kind}: {one_line(lines[0])[:160] if lines else f'exit status {finished.status}'}"
            )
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
