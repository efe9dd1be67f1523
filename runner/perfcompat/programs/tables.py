"""The samples of a large recording, kept on disk as a line of text each.

The checker writes such lines with --columns, and the script probe makes them of perf's output.
Two tables that hold the same lines have the same fingerprint, whatever their order, so the usual
comparison takes neither memory nor sorting.
"""

import tempfile
import threading
import weakref
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import IO, Self

from perfcompat import programs
from perfcompat.programs.listing import Facts, Listing, Sample, read_listing

# A recording with more samples than this is compared through tables.
MOST_SAMPLES_IN_MEMORY = 20_000
# What a table has in place of a value that the sample lacks.
ABSENT = b"-"
CHUNK = 1 << 18

# The number of lines, and the sum of their hashes. It holds only within one process.
Fingerprint = tuple[int, int]


class SampleTable:
    """The values of a line are those of `fields`, with one space between them."""

    def __init__(self, fields: Sequence[str], file: IO[bytes] | None = None) -> None:
        self.fields = tuple(fields)
        self.file = file or tempfile.TemporaryFile()  # noqa: SIM115
        self.count = self._sum = 0
        weakref.finalize(self, self.file.close)

    @classmethod
    def taken_from(cls, path: Path, fields: Sequence[str]) -> Self:
        """The file loses its name, and lasts as long as the table."""
        table = cls(fields, path.open("rb"))
        path.unlink()
        for lines in table.chunks():
            table._count(lines)
        return table

    def _count(self, lines: Sequence[bytes]) -> None:
        self.count += len(lines)
        self._sum += sum(map(hash, lines))

    def add(self, lines: Sequence[bytes]) -> None:
        if lines:
            self._count(lines)
            self.file.write(b"\n".join(lines) + b"\n")

    def chunks(self) -> Iterator[list[bytes]]:
        self.file.seek(0)
        while chunk := self.file.read(CHUNK):
            yield (chunk + self.file.readline()).splitlines()

    @property
    def fingerprint(self) -> Fingerprint:
        return self.count, self._sum


class LargeListing:
    """What the reference model reads in a large recording. The checker lists it on demand."""

    def __init__(self, recording: Path, work: Path) -> None:
        self._recording, self._work = recording, work
        self._fingerprints: dict[tuple[str, ...], Fingerprint] = {}
        self._lock = threading.Lock()

    def table(self, fields: Sequence[str]) -> SampleTable:
        with tempfile.TemporaryDirectory(dir=self._work) as directory:
            path = Path(directory, "table")
            programs.check(self._recording, "--columns", ",".join(fields), "--samples-to", path)
            return SampleTable.taken_from(path, fields)

    def fingerprint(self, fields: tuple[str, ...]) -> Fingerprint:
        with self._lock:
            if fields not in self._fingerprints:
                self._fingerprints[fields] = self.table(fields).fingerprint
            return self._fingerprints[fields]

    @cached_property
    def _in_memory(self) -> Listing:
        """Only a parser other than perf, and the corpus, need this."""
        with tempfile.TemporaryDirectory(dir=self._work) as directory:
            path = Path(directory, "listing")
            programs.check(self._recording, "--samples-to", path)
            return read_listing(path)

    @property
    def rows(self) -> list[Sample]:
        return self._in_memory.rows

    @property
    def facts(self) -> Facts:
        return self._in_memory.facts
