"""Samples as a table on disk, so that a recording of any size is compared in bounded memory.

Each row holds some values of one sample, as `perf script` spells them. Rows that two tables share
are right, and only the others are turned into lines for the comparer.
"""

import os
import subprocess
import tempfile
import weakref
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO

from perfcompat.comparing.comparer import Line
from perfcompat.support.cleanup import scratch_directory
from perfcompat.support.errors import PerfcompatError

# What a row has in place of a value that the sample lacks.
ABSENT = b"-"
CHUNK = 1 << 18
# At most this many missing and extra rows are kept, which is enough to name the wrong fields.
MOST_MISSING, MOST_INVENTED = 1000, 16
_BYTE_ORDER = {**os.environ, "LC_ALL": "C"}


class Unquoted(str):
    """A value as perf prints it, which a message quotes only if it is a list."""

    def __repr__(self) -> str:
        return f"'{self.removesuffix(',')}'" if "," in self else self or "none"


def line_of(fields: Sequence[str], row: bytes) -> Line:
    values = map(Unquoted, row.decode(errors="replace").split(" "))
    return {"kind": "record", "name": "SAMPLE", **dict(zip(fields, values, strict=False))}


class SampleTable:
    """A row has the values of `fields`, with one space between them."""

    def __init__(self, fields: Sequence[str] = (), file: IO[bytes] | None = None) -> None:
        self.fields = tuple(fields)
        self._file = file or tempfile.TemporaryFile()  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self.count = self._sum = 0
        for rows in self.chunks():
            self._take_count(rows)

    def _take_count(self, rows: Sequence[bytes]) -> None:
        self.count += len(rows)
        self._sum += sum(map(hash, rows))

    def add(self, rows: Sequence[bytes]) -> None:
        self._take_count(rows)
        if rows and self.fields:
            self._file.write(b"\n".join(rows) + b"\n")

    def add_times(self, row: bytes, times: int, most: int) -> None:
        """A reader can state any count. Beyond `most`, the samples are only counted."""
        stored = max(0, min(times, most - self.count)) if self.fields else 0
        self.add([row] * stored)
        self.count += times - stored

    def chunks(self) -> Iterator[list[bytes]]:
        self._file.seek(0)
        while chunk := self._file.read(CHUNK):
            yield (chunk + self._file.readline()).split(b"\n")[:-1]

    @property
    def fingerprint(self) -> tuple[int, int]:
        """Within one process, it is the same for the same rows in any order."""
        return self.count, self._sum

    def digests(self) -> dict[str, str]:
        """For each field, a digest of its values that does not depend on their order."""
        sums = [0] * len(self.fields)
        for rows in self.chunks():
            values = b" ".join(rows).split(b" ")
            for column in range(len(sums)):
                sums[column] += sum(map(zlib.crc32, values[column :: len(sums)]))
        return {name: f"{total:x}" for name, total in zip(self.fields, sums, strict=True) if total}

    def sort_into(self, path: Path) -> Path:
        self._file.flush()
        os.lseek(self._file.fileno(), 0, os.SEEK_SET)
        argv = ["sort", "--buffer-size=16M", "--batch-size=256", f"-T{path.parent}", f"-o{path}"]
        done = subprocess.run(
            argv, stdin=self._file, env=_BYTE_ORDER, capture_output=True, check=False
        )
        if done.returncode:
            raise PerfcompatError(done.stderr.decode(errors="replace").strip())
        return path


def subtract(wanted: SampleTable, seen: SampleTable) -> tuple[int, list[Line], list[Line]]:
    """Returns the number of shared rows, the first missing rows and the first extra rows."""
    if not seen.fields or not seen.count:
        return min(wanted.count, seen.count), [], []
    missing: list[Line] = []
    invented: list[Line] = []
    right = wanted.count
    with scratch_directory() as scratch:
        paths = wanted.sort_into(scratch / "wanted"), seen.sort_into(scratch / "seen")
        with subprocess.Popen(
            ["comm", "-3", *paths], stdout=subprocess.PIPE, env=_BYTE_ORDER
        ) as comm:
            # comm(1) puts a tab before the rows that only its second file has.
            for row in comm.stdout or ():
                is_missing = not row.startswith(b"\t")
                right -= is_missing
                lines, most = (missing, MOST_MISSING) if is_missing else (invented, MOST_INVENTED)
                if len(lines) < most:
                    lines.append(line_of(seen.fields, row.strip(b"\t\n")))
    if comm.returncode:
        raise PerfcompatError(f"cannot compare the samples: comm exited with {comm.returncode}")
    return right, missing, invented
