"""Names the record types and features that a file holds, as perf's source spells them."""

import functools
from collections.abc import Iterable
from pathlib import Path

from perfcompat import programs

# In a pipe these records replace parts of the header, so perf calls them PERF_RECORD_HEADER_*.
_OF_THE_HEADER = ("ATTR", "EVENT_TYPE", "TRACING_DATA", "BUILD_ID", "FEATURE")
MAGICS = (b"PERFILE2", b"2ELIFREP")


@functools.cache
def _names_by_row() -> dict[str, str]:
    def row(kind: str, name: str) -> str:
        return f"{kind}-{name.lower().replace('_', '-')}"

    records, features = (programs.described(kind) for kind in ("records", "features"))
    return {
        row("record", name): f"PERF_RECORD_{'HEADER_' * (name in _OF_THE_HEADER)}{name}"
        for name in records
    } | {row("feature", name): f"HEADER_{name}" for name in features}


def types_of_rows(history_rows: Iterable[str]) -> tuple[str, ...]:
    """Each type has a row in the format's history, and the programs name the rows of a file."""
    rows = set(history_rows)
    return tuple(name for row, name in _names_by_row().items() if row in rows)


def types_in(recordings: Iterable[Path]) -> tuple[str, ...]:
    reports = (programs.check(path)["file"] for path in recordings)
    return types_of_rows(row for report in reports for row in report["rows"])
