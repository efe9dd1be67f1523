"""Removes from the expected lines whatever a release is too old to know."""

import functools
from collections.abc import Sequence

from perfcompat import programs
from perfcompat.programs import Line
from perfcompat.support.text import version_key


def _is_newer(first: str, release: str) -> bool:
    return version_key(first)[:2] > version_key(release)[:2]


@functools.cache
def _is_known(release: str, kind: str, name: str) -> bool:
    layout = programs.described(f"{kind}s").get(name) if kind in ("record", "feature") else None
    return name != "unknown" and not (layout and _is_newer(layout["first"], release))


@functools.cache
def attr_fields(release: str) -> list[str]:
    """The fields and flags of the perf_event_attr that this release has."""
    structs = programs.described("structs")
    fields = [*structs["perf_event_attr"]["fields"], *structs["attr_flags"]["fields"]]
    return [field["name"] for field in fields if not _is_newer(field["first"], release)]


def known_to(release: str, lines: Sequence[Line]) -> list[Line]:
    """Drops the records and features that came after the release, or that no release has."""
    return [line for line in lines if _is_known(release, line["kind"], line.get("name", ""))]
