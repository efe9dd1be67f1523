"""Compares what a reader made of a large recording with the truth, in bounded memory.

Equal fingerprints settle the usual case. Otherwise sort(1) and comm(1) count what the two tables
share.
"""

import hashlib
import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from perfcompat.programs.tables import LargeListing, SampleTable
from perfcompat.support.cleanup import scratch_directory
from perfcompat.support.errors import PerfcompatError

BYTE_ORDER = {**os.environ, "LC_ALL": "C"}


@dataclass(frozen=True)
class Overlap:
    right: int
    # How many samples came out that the file does not hold.
    invented: int = 0
    # The fields in which an invented sample and a missing one differ, with the true value first.
    differing: dict[str, tuple[str, str]] = field(default_factory=dict)
    # A digest of all that came out, unless that is just what the file holds.
    digest: str = ""


def _sort(table: SampleTable, target: Path) -> Path:
    table.file.flush()
    os.lseek(table.file.fileno(), 0, os.SEEK_SET)
    argv = ["sort", "--buffer-size=16M", "--batch-size=256", "-T", target.parent, "-o", target]
    done = subprocess.run(
        list(map(str, argv)), stdin=table.file, env=BYTE_ORDER, capture_output=True, check=False
    )
    if done.returncode:
        raise PerfcompatError(done.stderr.decode(errors="replace").strip())
    return target


def _only_in(first: Path, second: Path) -> list[str]:
    """The values of one line that the first file has more often than the second."""
    argv = ["comm", "-23", str(first), str(second)]
    with subprocess.Popen(argv, stdout=subprocess.PIPE, env=BYTE_ORDER, text=True) as comm:
        assert comm.stdout
        line: str = comm.stdout.readline()
    return line.removesuffix("\n").split(" ")


def _overlap(true: SampleTable, seen: SampleTable) -> Overlap:
    with scratch_directory() as directory:
        wanted, got = _sort(true, Path(directory, "true")), _sort(seen, Path(directory, "seen"))
        totals = subprocess.check_output(["comm", "--total", "-123", wanted, got], env=BYTE_ORDER)
        missing, invented, right = map(int, totals.split()[:3])
        differing = {}
        if missing and invented:
            pairs = zip(seen.fields, _only_in(wanted, got), _only_in(got, wanted), strict=True)
            differing = {name: (was, now) for name, was, now in pairs if was != now}
        with got.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()[:12]
    return Overlap(right, invented, differing, digest)


def overlap(truth: LargeListing, seen: SampleTable) -> Overlap:
    if not seen.count or seen.fingerprint == truth.fingerprint(seen.fields):
        return Overlap(seen.count)
    return _overlap(truth.table(seen.fields), seen)


def has_all_unwrapped(truth: LargeListing, seen: SampleTable) -> bool:
    """Whether every sample came out that is not inside a compressed or unknown record."""
    unwrapped = SampleTable(seen.fields)
    for lines in truth.table([*seen.fields, "inside"]).chunks():
        unwrapped.add([line.removesuffix(b" 0") for line in lines if line.endswith(b" 0")])
    return _overlap(unwrapped, seen).right == unwrapped.count
