"""Chooses from a dump of any size the lines that are worth holding in memory.

A reader that fails on a recording usually also fails on its first few records of each kind. If it
does not, the other records are searched in pieces.
"""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from perfcompat.programs import Line

# How each record's line begins. Records with the same start and a similar length are one kind.
KIND = re.compile(rb'\{"kind":"record","name":"\w+"(?:,"(?:type|misc|event|inside)":[^,}]*)*')
FIRST_RECORDS, FIRST_BYTES = 2, 1024
PIECES = 1024
COPIED_AT_ONCE = 1 << 20

# The offsets at which some lines of the dump begin and end.
Span = tuple[int, int]


@dataclass(frozen=True)
class DumpIndex:
    path: Path
    # The header, the attrs, the features, and the first records of each kind.
    typical: list[Span]
    # All other lines, in pieces.
    pieces: list[Span]

    def size_with(self, pieces: Sequence[Span]) -> int:
        return sum(end - start for start, end in [*self.typical, *pieces])

    def _bytes_with(self, pieces: Sequence[Span]) -> Iterator[bytes]:
        with self.path.open("rb") as stream:
            for start, end in sorted([*self.typical, *pieces]):
                stream.seek(start)
                for offset in range(start, end, COPIED_AT_ONCE):
                    yield stream.read(min(COPIED_AT_ONCE, end - offset))

    def write_with(self, pieces: Sequence[Span], path: Path) -> None:
        with path.open("wb") as stream:
            stream.writelines(self._bytes_with(pieces))

    def lines_with(self, pieces: Sequence[Span]) -> list[Line]:
        lines = map(json.loads, b"".join(self._bytes_with(pieces)).splitlines())
        return [{key: line[key] for key in line if key != "flaw"} for line in lines]


def survey(path: Path) -> DumpIndex:
    typical, pieces, counts = [], [], Counter[object]()
    piece_size, piece_start, offset = path.stat().st_size // PIECES, 0, 0
    with path.open("rb") as stream:
        for line in stream:
            start, offset = offset, offset + len(line)
            record = KIND.match(line)
            kind = (record[0], len(line).bit_length(), b'"flaw":' in line) if record else start
            counts[kind] += 1
            if counts[kind] <= FIRST_RECORDS or counts[kind] * len(line) <= FIRST_BYTES:
                pieces.append((piece_start, start))
                typical.append((start, offset))
                piece_start = offset
            elif offset - piece_start > piece_size:
                pieces.append((piece_start, offset))
                piece_start = offset
    pieces.append((piece_start, offset))
    return DumpIndex(path, typical, [(start, end) for start, end in pieces if end > start])
