"""Measures the commands that run a real perf on a large recording, beside that perf's own time."""

import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from perfcompat import programs
from perfcompat.readers.perf.reader import PerfReader
from perfcompat.support.errors import PerfcompatError

SAMPLES = 10_000_000
TITLES = ("Command", "Takes", "perf's own time", "Ratio", "Peak MiB of the runner")
# GNU time would report the peak of perf, which maps the whole file.
RUNNER = (
    "import resource, sys; from perfcompat.cli import main; status = main(); "
    "print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss); sys.exit(status)"
)


def _timed_perf(perf: PerfReader, work: Path, log: Path) -> Path:
    """It logs CPU time, since perf waits whenever the runner is slow to take its output."""
    wrapper = work / "perf"
    timer = ["/usr/bin/time", "-q", "-a", "-o", str(log), "-f", "%U %S", *perf.argv]
    wrapper.write_text(f'#!/bin/sh\nexec {shlex.join(timer)} "$@"\n')
    wrapper.chmod(0o755)
    return wrapper


def rows(perf: PerfReader, work: Path) -> Iterator[tuple[str, ...]]:
    path, log, out = work / "many.data", work / "perf-times", work / "out"
    programs.generate("--writer", "7.3", "--samples", str(SAMPLES), "-o", path)
    reader = ["--reader", str(_timed_perf(perf, work, log))]
    commands = {
        "verify": ["verify", str(path), "--out", str(out)],
        "explain --reader": ["explain", str(path)],
        "matrix --from --case compress-aligned --command script": [
            *("matrix", "--from", str(path), "--out", str(out)),
            *("--case", "compress-aligned", "--command", "script"),
        ],
    }
    for name, words in commands.items():
        log.write_text("")
        start = time.perf_counter()
        argv = [sys.executable, "-c", RUNNER, *words, *reader]
        done = subprocess.run(argv, capture_output=True, text=True, check=False)
        seconds = time.perf_counter() - start
        if done.returncode:
            raise PerfcompatError(f"{name} failed: {done.stdout}{done.stderr}")
        own = sum(map(float, log.read_text().split()))
        peak = int(done.stdout.split()[-1]) / 1024
        yield (
            f"`{name}`",
            f"{seconds:.0f} s",
            f"{own:.0f} s",
            f"{seconds / own:.1f}x",
            f"{peak:.0f}",
        )
