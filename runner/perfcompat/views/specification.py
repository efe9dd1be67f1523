"""Finds the part of the format's specification that a case, or a wrong field in it, is about."""

import functools
import re
from collections.abc import Iterable

from perfcompat.corpus.cases import matches
from perfcompat.results.matrix import FileInfo
from perfcompat.support.locations import SPECIFICATION

# The cases that test something other than their group does. The first match wins.
SECTIONS_OF_CASES = {
    "container.md#the-old-magic": ("old-magic-*",),
    "container.md#byte-order": ("big-*", "machine-ppc"),
    "container.md#the-attr-section": ("attrs-padded", "attr-size-stale", "odd-ids"),
    "container.md#file-mode": ("header-*",),
    "container.md#directories": ("*-threads", "*-directory"),
    "container.md#pipe-mode": ("*-pipe", "*-piped"),
    "framing.md#compression": ("*-z", "*zstd*", "*compressed-data-size", "cut-compressed"),
    "framing.md#payloads": ("aux*", "fields-aux*", "tracing-data-*"),
    "features.md#in-a-pipe": ("end-marker-*",),
    "features.md": ("feature*", "no-*name", "no-arch", "no-osrelease", "topology-*", "bpf-info-*"),
    "samples.md": ("read-*", "sample-*", "short-sample", "branch-*", "thread-counts*", "off-cpu"),
    "README.md#appended-fields": ("grown-records",),
    "README.md#damaged-files": ("*-text", "blank-header", "record-size-*", "zeroed-records"),
}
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
    """The layout of the first wrong field, or else what the case tests."""
    layouts = (_layouts().get(name.partition(".")[0]) for name in wrong_fields if "." in name)
    named = (section for section, globs in SECTIONS_OF_CASES.items() if matches(file.case, globs))
    of_group = SECTIONS.get(file.group, "README.md#a-reader-in-outline")
    return next(filter(None, layouts), next(named, of_group))
