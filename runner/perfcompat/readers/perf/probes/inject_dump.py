"""`perf inject`, plain and with its options, judged by the dump of what it writes.

It must keep every attr, feature and record that it has no reason to change. Each sample must also
still lead to the same place in the same file, whichever records say so.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

from perfcompat import programs
from perfcompat.corpus.files import CorpusFile
from perfcompat.programs import Line
from perfcompat.readers.perf.binary import PerfBinary
from perfcompat.readers.perf.probes.inject import run_inject
from perfcompat.readers.reading import Reading, Trial
from perfcompat.truth.address_space import Program, dso_name
from perfcompat.truth.effects import resolved_samples, stated_build_ids
from perfcompat.truth.lines import MAPPING_RECORDS, attrs, comparable, cpumode, features, records
from perfcompat.truth.sleeps import with_sleeps_merged

# inject states its own command line, and gives the file a new layout.
REWRITTEN_FEATURES = ("CMDLINE", "AUXTRACE", "DIR_FORMAT", "BUILD_ID")
# How the text form says where a line was stored, and the sizes of the perf that wrote it.
PLACEMENT_KEYS = ("inside", "file", "as_record", "attr_size")
# Under this directory, a mapping's file is found in the directory that perf runs in.
OWN_DIRECTORY = "/proc/self/cwd"
GIVEN_BUILD_ID = "0123456789abcdeffedcba98765432100a1b2c3d"


@dataclass(frozen=True)
class Style:
    """One way of running inject, and the changes that it is expected to make."""

    name: str
    option: str = ""
    # Which files it has to state a build id for: those that samples hit, or all that are mapped.
    identifies: str = ""
    # It turns the mappings into MMAP2 with build ids.
    rewrites_mappings: bool = False
    # It turns each sched_stat_* sample into the sched_switch before it.
    merges_sleeps: bool = False


STYLES = (
    Style("inject-dump"),
    Style("inject-b", "--build-ids", identifies="hit"),
    Style("inject-buildid-all", "--buildid-all", identifies="mapped"),
    Style("inject-known-build-ids", "--known-build-ids", identifies="hit"),
    Style("inject-mmap2-buildids", "--mmap2-buildids", "hit", rewrites_mappings=True),
    Style("inject-mmap2-buildid-all", "--mmap2-buildid-all", "mapped", rewrites_mappings=True),
    Style("inject-jit", "--jit", identifies="hit"),
    Style("inject-sched-stat", "--sched-stat", merges_sleeps=True),
)


def _without(line: Line, keys: Sequence[str]) -> Line:
    return {key: value for key, value in line.items() if key not in keys}


def _header(lines: Sequence[Line]) -> list[Line]:
    """perf widens each attr to its own size, which is no loss."""
    kept = [_without(attr, ["size"]) for attr in attrs(lines)]
    for name, feature in features(lines).items():
        line = _without(feature, PLACEMENT_KEYS)
        if name == "EVENT_DESC":
            events = feature["events"]
            line["events"] = [each | {"attr": _without(each["attr"], ["size"])} for each in events]
        if name not in REWRITTEN_FEATURES:
            kept.append(line)
    # A pipe has the tracing data after a record of its own.
    return kept + [
        {"kind": "feature", "name": "TRACING_DATA", **record.get("payload", {})}
        for record in records(lines, "TRACING_DATA")
    ]


def _records(lines: Sequence[Line], style: Style) -> list[Line]:
    """EVENT_TYPE has been obsolete since 3.12.

    To find build ids or merge samples, inject sorts the records, and the rounds then have no use.
    """
    changed = ["FEATURE", "TRACING_DATA", "EVENT_TYPE"]
    if style.identifies or style.merges_sleeps:
        changed += ["FINISHED_ROUND", "BUILD_ID"]
    if style.rewrites_mappings:
        changed += MAPPING_RECORDS
    return [
        _without(line, PLACEMENT_KEYS) for line in records(lines) if line["name"] not in changed
    ]


def _mapping(record: Line) -> Line:
    """What has to survive when a mapping is written again as an MMAP2."""
    kept = {key: record[key] for key in ("start", "len", "pgoff", "prot", "flags") if key in record}
    return kept | {"filename": dso_name(record["filename"]), "cpumode": cpumode(record)}


def _places(lines: Sequence[Line]) -> list[Line]:
    """Where each sample and each of its callers lies."""
    places = []
    for sample in resolved_samples(lines, Program()):
        line = {key: sample.get(key) for key in ("tid", "time", "dso")}
        line["frames"] = [{"dso": frame.get("dso")} for frame in sample.get("frames", [])]
        if "dso_offset" in sample:
            line |= {"dso_offset": sample["dso_offset"], "mapping": _mapping(sample["mapping"])}
        places.append({"kind": "summary", "name": "place of a sample", **line})
    return places


def _all_mappings(lines: Sequence[Line]) -> list[Line]:
    return [
        {"kind": "summary", "name": "mapping", "pid": record["pid"], "tid": record["tid"]}
        | {"sample_id": record.get("sample_id", {}), **_mapping(record)}
        for record in records(lines, *MAPPING_RECORDS)
    ]


def _build_ids(lines: Sequence[Line], *, in_mappings: bool) -> dict[str, Line]:
    """By file. An id that a mapping has no room for is all zeros, which says nothing."""
    sources = [each for each in records(lines, "MMAP2") if each.get("build_id", "").strip("0")]
    if not in_mappings:
        sources += stated_build_ids(lines)
    return {
        dso_name(each["filename"]): {"build_id": each["build_id"], "cpumode": cpumode(each)}
        for each in sources
    }


def _wanted_build_ids(file: CorpusFile, style: Style, given: str) -> dict[str, Line]:
    known = _build_ids(file.truth.lines, in_mappings=False)
    if style.identifies:
        mapped = {
            dso_name(record["filename"]) for record in records(file.truth.lines, *MAPPING_RECORDS)
        }
        on_disk = {OWN_DIRECTORY + file.truth.elf.path: {"build_id": file.truth.elf.build_id}}
        known |= {name: line for name, line in on_disk.items() if name in mapped}
        known |= {given: {"build_id": GIVEN_BUILD_ID}} if given else {}
        hit = {sample.get("dso") for sample in file.truth.resolved_samples}
        needed = mapped if style.identifies == "mapped" else hit
        known = {name: line | {"optional": name not in needed} for name, line in known.items()}
    return known


def _build_id_lines(build_ids: dict[str, Line]) -> list[Line]:
    return [
        {"kind": "summary", "name": "build id", "file": name, **line}
        for name, line in build_ids.items()
    ]


def _file_without_build_id(file: CorpusFile) -> str:
    known = {*_build_ids(file.truth.lines, in_mappings=False), OWN_DIRECTORY + file.truth.elf.path}
    hit = (sample["dso"] for sample in file.truth.resolved_samples if "dso_offset" in sample)
    return next((name for name in hit if name not in known), "")


def _kept(lines: Sequence[Line], style: Style) -> list[Line]:
    kept = [*_header(lines), *_records(lines, style)]
    if style.identifies:
        kept += _places(lines)
    if style.rewrites_mappings and style.identifies == "mapped":
        kept += _all_mappings(lines)
    return kept


def _is_of_the_machine(line: Line) -> bool:
    return line["kind"] == "feature" and line["name"] not in ("EVENT_DESC", "GROUP_DESC")


def _with_machine_named(lines: Sequence[Line], machine: str) -> list[Line]:
    kept = [line for line in lines if not _is_of_the_machine(line)]
    return [*kept, {"kind": "summary", "name": "header", "describes": machine}]


def _hostname(lines: Sequence[Line]) -> object:
    return features(lines).get("HOSTNAME", {}).get("hostname")


def ask(style: Style, perf: PerfBinary, trial: Trial) -> Reading:
    file, options, given = trial.file, [style.option] if style.option else [], ""
    if style.option == "--known-build-ids":
        given = _file_without_build_id(file)
        options = ["--build-ids", f"{style.option}={GIVEN_BUILD_ID} {given}"]
    for entry in file.symfs.iterdir():
        (trial.directory / entry.name).symlink_to(entry)
    run = run_inject(perf, trial, options)
    if run.reading.ending:
        return run.reading
    output = comparable(programs.dump(trial.out)) if trial.out.exists() else []
    lines = with_sleeps_merged(file.truth.lines) if style.merges_sleeps else file.truth.lines
    wanted, seen = _kept(lines, style), _kept(output, style)

    # inject may add features of its own, and the ids of files that it finds on this machine.
    stated = {line["name"] for line in wanted if line["kind"] == "feature"}
    seen = [line for line in seen if line["kind"] != "feature" or line["name"] in stated]
    # An old inject regenerates the features. Their values would make the cell differ by machine.
    if _hostname(wanted) != _hostname(seen) == os.uname().nodename:
        wanted = _with_machine_named(wanted, "the machine that recorded")
        seen = _with_machine_named(seen, "the machine that ran inject")
    wanted_ids = _wanted_build_ids(file, style, given)
    # A pipe's BUILD_ID records pass through, so there an id need not move into a mapping.
    seen_ids = _build_ids(output, in_mappings=style.rewrites_mappings and file.info.mode != "pipe")
    wanted += _build_id_lines(wanted_ids)
    seen += _build_id_lines({name: line for name, line in seen_ids.items() if name in wanted_ids})
    reading = perf.answer([run], wanted, seen, in_order=not style.identifies)
    return replace(reading, run=f"{reading.run} && perfcompat-check --dump $OUT")


def suits(style: Style, file: CorpusFile) -> bool:
    """inject does not look into compressed records or a directory's data.N."""
    # The workload has no JIT compiler, and its sleeps are not traced.
    if file.compressed or file.info.mode == "dir" or style.option in ("--jit", "--sched-stat"):
        return False
    build_ids = features(file.truth.lines).get("BUILD_ID", {}).get("build_ids")
    return bool(build_ids) or not style.identifies
