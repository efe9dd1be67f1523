"""Finds the part of the format's specification that a case, or a wrong field in it, is about."""

import functools
import re
from collections.abc import Iterable

from perfcompat.results.matrix import FileInfo
from perfcompat.support.locations import SPECIFICATION

# For each group of the built-in cases, what it tests.
SECTIONS = {
    "Plain recordings": "README.md#a-reader-in-outline",
    "Unknown records": "framing.md#unknown-types",
    "Compression": "framing.md#compression",
    "The attr": "attr.md",
    "Samples": "samples.md",
    "Known records": "kernel-records.md",
    "Features and sections": "features.md",
    "Pipe mode and AUX data": "container.md#pipe-mode",
    "Directories": "container.md#directories",
    "Big-endian": "container.md#byte-order",
    "Interrupted recordings": "container.md#unfinished-files",
    "Malformed features": "features.md",
    "Damaged and foreign framing": "framing.md",
    "Records and events that cannot be right": "framing.md",
}


@functools.cache
def _layouts() -> dict[str, str]:
    """The section of each record and feature, by the label that its fields have in a cell."""
    sections = {"attr": "attr.md#struct-perf_event_attr", "header": "container.md#file-mode"}
    for page in sorted(SPECIFICATION.glob("*.md")):
        for kind, name in re.findall(r"(?m)^### (Record|Feature) (\w+)$", page.read_text()):
            label = name if kind == "Record" else f"HEADER_{name}"
            sections[label] = f"{page.name}#{kind.lower()}-{name.lower()}"
    return sections


def section_for(file: FileInfo, wrong_fields: Iterable[str] = ()) -> str:
    """The layout of the first wrong field, or else what the case's group tests."""
    layouts = (_layouts().get(name.partition(".")[0]) for name in wrong_fields if "." in name)
    return next(filter(None, layouts), SECTIONS.get(file.group, "README.md"))
