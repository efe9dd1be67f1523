"""Measures perfcompat reduce on recordings of 200 MB."""

import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from streaming import RUNNER

from perfcompat import programs
from perfcompat.readers.perf.reader import PerfReader
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.locations import program

TITLES = ("The reader fails", "MB", "Takes", "Peak MiB of the runner", "Bytes written")
SAMPLES = 2_500_000
WHOLE = ("--writer", "7.3", "--samples", str(SAMPLES))


def _with_one_odd_sample(path: Path) -> None:
    """Its thread is -1, and nothing else tells it from the others, so it must be searched for."""
    programs.generate(*WHOLE, "-o", path)
    edit = f'{SAMPLES * 3 // 4},+1s/"tid":[0-9]*/"tid":-1/'
    command = '"$0" --dump "$3" | sed "$2" | "$1" --assemble - -o "$3.new" && mv "$3.new" "$3"'
    words = [program("perfcompat-check"), program("perfcompat-gen"), edit, path]
    subprocess.run(["sh", "-c", command, *map(str, words)], check=True)


def _failing_on_that_sample(perf: PerfReader, wrapper: Path) -> Path:
    real = shlex.join(perf.argv)
    wrapper.write_text(
        f'#!/bin/sh\n[ "$1" = script ] || exec {real} "$@"\n'
        f"{real} \"$@\" | awk '/-1 / {{ exit 3 }} {{ print }}'\n"
    )
    wrapper.chmod(0o755)
    return wrapper


def _row(name: str, path: Path, reader: str | Path) -> tuple[str, ...]:
    small = path.with_name("small")
    argv = [sys.executable, "-c", RUNNER, "reduce", path, "--reader", reader, "-o", small]
    start = time.perf_counter()
    done = subprocess.run(list(map(str, argv)), capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode:
        raise PerfcompatError(f"reduce failed: {done.stdout}{done.stderr}")
    return (
        name,
        f"{path.stat().st_size / 1e6:.0f}",
        f"{seconds:.0f} s",
        f"{int(done.stdout.split()[-1]) / 1024:.0f}",
        f"{small.stat().st_size}",
    )


def rows(perf: PerfReader, work: Path) -> Iterator[tuple[str, ...]]:
    path = work / "failing.data"
    programs.generate(*WHOLE, "--unknown", "50:32,at=last", "-o", path)
    yield _row("on the last record, of an unknown type", path, perf.path)
    programs.generate(*WHOLE, "--samples", str(2 * SAMPLES), "--damage", "cut-record", "-o", path)
    yield _row("since the file is cut", path, perf.path)
    _with_one_odd_sample(path)
    yield _row(
        "on one sample among the others", path, _failing_on_that_sample(perf, work / "picky")
    )
