"""Lets a diff skip the old build in cells where its last run gave the new build's result.

Only digests are kept. A cell in which the two builds differ is always run again, so no finding
rests on an earlier run.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from perfcompat.readers.perf.reader import PerfReader
from perfcompat.readers.reading import Reader
from perfcompat.results.matrix import Cell, Results
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.files import keep_newest, short_digest, write_whole
from perfcompat.support.locations import PACKAGE, boot_id, cache_home

# The cache holds the digests of this many builds.
MOST_BUILDS = 32
# Beside the binary, these decide what it does: its libraries, and the programs that it starts.
_VARIABLES = ("LD_", "PERF_", "PATH", "SYSFS_PATH")
_SYSTEM_FILES = ("/etc/ld.so.cache", "/usr/bin")


def _place_of(reader: Reader) -> Path | None:
    """The reader's cache file. A script has none: its digest does not cover the perf it starts."""
    if not isinstance(reader, PerfReader):
        return None
    with reader.executable.file.open("rb") as program:
        if program.read(4) != b"\x7fELF":
            return None
    files = (*map(Path, _SYSTEM_FILES), *sorted(PACKAGE.rglob("*.py")))
    setting = (
        (reader.info.digest, reader.info.release, reader.argv),
        (boot_id(), os.getuid()),
        sorted(each for each in os.environ.items() if each[0].startswith(_VARIABLES)),
        [file.stat().st_mtime_ns for file in files if file.exists()],
    )
    return cache_home() / "cells" / short_digest(repr(setting))


def _digests(results: Results, reader: str) -> Iterable[tuple[str, Cell]]:
    for cell in results.cells_of(reader).values():
        if not (file := results.file_of(cell)).is_of_this_run:
            yield short_digest(repr((file.digest, replace(cell, reader="")))), cell


def remember(reader: Reader, results: Results) -> None:
    """The cache only saves time, so one that cannot be written is no error."""
    if not (place := _place_of(reader)):
        return
    with suppress(OSError, PerfcompatError):
        write_whole(place, "\n".join(digest for digest, _ in _digests(results, reader.info.name)))
        keep_newest(place.parent.glob("[!.]*"), MOST_BUILDS)


def cells_like(reader: Reader, other: Results) -> dict[str, Cell]:
    """By key, the cells of `other` in which this reader's last run had the same result."""
    place = _place_of(reader)
    if not place or not place.is_file():
        return {}
    earlier = set(place.read_text(errors="replace").split())
    return {
        cell.key: replace(cell, reader=reader.info.name, seconds=0)
        for digest, cell in _digests(other, other.subject)
        if digest in earlier
    }
