"""Checks the features that describe the machine and the run, and the kind of container."""

import mmap
import re
import sys

from perfcompat.support.text import series_of
from perfcompat.writing.audit import ITSELF, MACHINE, MADE_UP, OPTIONS, Audit
from perfcompat.writing.flat_features import flat_features

PERF_COMP_ZSTD = 1
# perf takes these from the running kernel, whichever sysfs it is shown.
NEVER_MADE_UP = ("HOSTNAME", "OSRELEASE", "ARCH", "TOTAL_MEM", "E_MACHINE", "CPUDESC", "CPUID")


def container(audit: Audit) -> None:
    kind, recording = audit.run.kind, audit.recording
    audit.fields("header", OPTIONS, {"mode": kind.mode, "endian": sys.byteorder}, recording.header)
    if kind.mode == "pipe":
        return
    # These features do little but say what kind of recording this is.
    marks = {"STAT": kind.is_stat, "DIR_FORMAT": kind.mode == "dir"}
    marks |= {"BRANCH_STACK": False, "AUXTRACE": False}
    for name, is_wanted in marks.items():
        seen = "the feature" if name in recording.features else None
        audit.equal(name, OPTIONS, "the feature" if is_wanted else None, seen)


def machine(audit: Audit) -> None:
    """A missing feature is no flaw here. It shows when the two builds' traits are compared."""
    run = audit.run
    wanted = dict(run.features)
    # perf takes the ELF machine from some process that it saw, which need not be the workload.
    if run.kind.is_on_cpus:
        wanted.pop("E_MACHINE.e_machine", None)
    for name, seen in flat_features(audit.recording.features).items():
        if name in wanted:
            is_real = not run.kind.made_up or name.partition(".")[0] in NEVER_MADE_UP
            audit.equal(name, MACHINE if is_real else MADE_UP, wanted[name], seen)


def command_line(audit: Audit) -> None:
    run, features = audit.run, audit.recording.features
    if "VERSION" in features:
        version, series = features["VERSION"]["version"], series_of(run.version)
        if not version.startswith(series):
            audit.fail("VERSION.version", "perf --version", run.version, version)
    if "CMDLINE" in features:
        program, *words = features["CMDLINE"]["cmdline"]
        if not program.startswith("/"):
            audit.fail("CMDLINE's first word", OPTIONS, "the path of perf", program)
        audit.equal("CMDLINE.cmdline", OPTIONS, list(run.arguments), words)


def compression(audit: Audit) -> None:
    kind, recording = audit.run.kind, audit.recording
    level = 1 if "-z" in kind.options else int(kind.value_of("--compression-level") or 0)
    is_packed = any("inside" in record for record in recording.records)
    audit.equal("compression of the records", OPTIONS, bool(level), is_packed)
    if not level:
        return
    feature = recording.features.get("COMPRESSED", {})
    audit.fields("COMPRESSED", OPTIONS, {"comp_type": PERF_COMP_ZSTD, "comp_level": level}, feature)
    # A reader sizes its buffer by this, and a whole ring can go into one record.
    ring = kind.ring_pages * mmap.PAGESIZE
    audit.within("COMPRESSED.comp_mmap_len", OPTIONS, (ring, 2 * ring), feature["comp_mmap_len"])
    # A pipe's features are written before the ratio is known.
    if kind.mode != "pipe" and (said := re.search(r"ratio is (\d+)\.", audit.run.stderr)):
        bounds = int(said[1]), int(said[1]) + 1
        audit.within("COMPRESSED.comp_ratio", "perf's last message", bounds, feature["comp_ratio"])


def free_memory(audit: Audit) -> None:
    for node in audit.recording.features.get("NUMA_TOPOLOGY", {}).get("numa_nodes", []):
        bounds = 0, node["mem_total"]
        audit.within("NUMA_TOPOLOGY.numa_nodes.mem_free", ITSELF, bounds, node["mem_free"])


CHECKS = (container, machine, command_line, compression, free_memory)
