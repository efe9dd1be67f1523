"""Reduces a recording to its "traits": the values that one perf writes the same in every run.

Two builds are compared by these. Whatever varies between runs is left out: pids, addresses, ids,
times, counts, free memory, the order of a directory, and the records of other processes. The
checks in checks/ cover those instead. Baselines store the traits' names, so do not reword them.
"""

import re
from collections.abc import Iterator
from contextlib import suppress

from perfcompat.comparing.comparer import Hex
from perfcompat.corpus.text_keys import HEADER_SIZE
from perfcompat.programs import Line
from perfcompat.truth.lines import cpus_of, misc
from perfcompat.writing.audit import RecordRun
from perfcompat.writing.flat_features import NOT_CONTENT, flat_features, flattened
from perfcompat.writing.recording import Recording, is_synthesized

Traits = Iterator[tuple[str, str]]

PRESENT = "present"
# The features, and the fields of features, that differ between two runs.
VOLATILE = re.compile(
    r"(BUILD_ID|CMDLINE|EVENT_DESC|SAMPLE_TIME|BPF_PROG_INFO|BPF_BTF|AUXTRACE)\."
    r"|.*\.(mem_free|tod_ns|clockid_ns|comp_ratio|rest|saved_cmdlines|printk_formats|systems)\b"
)
# The fields of synthesized records that differ too. In some releases the sample_id's id does.
VOLATILE_FIELDS = {"pid", "tid", "ppid", "ptid", "start", "id", "event", "inside", "file"}
# The checks cover a mapping's other fields, and perf may choose which of them it writes.
MAPPING_FIELDS = ("misc", "sample_id")
# The flags with which an attr asks for records. perf may set them on any of its events.
SIDE_BAND = (
    *("mmap", "mmap2", "mmap_data", "comm", "comm_exec", "task", "context_switch"),
    *("namespaces", "cgroup", "ksymbol", "text_poke"),
)
SAMPLE_ID_BITS = 0x10040

# The traits in which two correct writers may differ. Any other trait is a fact about the machine,
# the workload or the options, so it has only one right value.
CHOICES = re.compile(
    r"attr\[\d+\]\.(?!type$|config[12]?$|sample_period$|freq$|exclude_(user|kernel|idle)$|pinned$"
    r"|exclusive$|precise_ip$|sample_id_all$|(use_)?clockid$|write_backward$|\w+\[)"
    r"|VERSION\.|BUILD_ID$|SAMPLE_TIME\.|EVENT_DESC\.|choice of |unused |.*\.appended_bytes$"
    r"|PMU_MAPPINGS\.pmu_mappings\[(tool|hwmon|drm)"
)


def is_choice(name: str) -> bool:
    return bool(CHOICES.match(name))


def _growth(name: str, line: Line) -> Traits:
    """The bytes that a patch has appended may differ between runs, but their number does not."""
    if name.isupper() and line.get("rest"):
        yield f"{name}.appended_bytes", str(len(line["rest"]) // 2)


def _attrs(run: RecordRun, recording: Recording) -> Traits:
    for number, attr in enumerate(recording.attrs[: len(run.kind.events)]):
        for name, value in attr.items():
            if name in ("sample_type", "read_format"):
                # A sample can carry its id in either of two places.
                mask = value & ~(SAMPLE_ID_BITS if name == "sample_type" else 0)
                for bit in (bit for bit in range(mask.bit_length()) if mask >> bit & 1):
                    yield f"attr[{number}].{name}[bit {bit}]", PRESENT
            elif name not in (*NOT_CONTENT, *SIDE_BAND, "ids", "size"):
                # Leaving out the zeros keeps a longer attr from counting once for each new field.
                key = f"attr[{number}].{name}"
                if value or not is_choice(key):
                    yield key, str(value)
    for flag in SIDE_BAND:
        if any(attr.get(flag) for attr in recording.attrs):
            yield f"attr.{flag}", PRESENT
    yield "choice of added events", str(len(recording.attrs) - len(run.kind.events))


def _features(run: RecordRun, recording: Recording) -> Traits:
    features = dict(recording.features)
    # perf stat record sets the bits of some features that it has nothing to put in.
    for name in ("CLOCKID", "CLOCK_DATA", "COMPRESSED", "SAMPLE_TIME") if run.kind.is_stat else ():
        if features.pop(name, None):
            yield f"unused {name}", PRESENT
    for name, feature in features.items():
        yield name, PRESENT
        yield from _growth(name, feature)
    if run.kind.is_on_cpus:
        features.pop("E_MACHINE", None)
    yield from ((n, value) for n, value in flat_features(features).items() if not VOLATILE.match(n))
    if events := features.get("EVENT_DESC", {}).get("events"):
        yield "EVENT_DESC.name", " ".join(str(event.get("name")) for event in events)
    # Only with this option does the list not depend on where the samples fell.
    if "--buildid-all" in run.kind.options:
        for entry in features.get("BUILD_ID", {}).get("build_ids", []):
            if entry.get("filename") == run.workload.program and "build_id_size" in entry:
                yield "BUILD_ID.build_id_size", PRESENT
    if times := features.get("SAMPLE_TIME"):
        yield "SAMPLE_TIME.last_sample_time", "set" if times.get("last_sample_time") else "0"


def _record(run: RecordRun, record: Line) -> Traits:
    name = record["name"]
    fields = {k: v for k, v in record.items() if k not in {*NOT_CONTENT, *VOLATILE_FIELDS}}
    if name in ("MMAP", "MMAP2"):
        is_kernel = record["filename"].startswith("[kernel.kallsyms]")
        if is_kernel:
            yield "choice of kernel map", f"{name} with misc {record['misc']}"
            yield "kernel map.len", str(record["len"])
            yield "kernel map.tid", str(record["tid"])
            # MMAP has no place for these, so there they count as zero.
            yield from (
                (f"kernel map.{key}", str(record.get(key, "0x0"))) for key in ("prot", "flags")
            )
        name = "kernel map" if is_kernel else name
        fields = {key: fields[key] for key in MAPPING_FIELDS if key in fields}
        fields["misc"] = Hex(record["misc"] & ~misc("MMAP_BUILD_ID"))
        fields["ino_generation"] = record.get("ino_generation", 0)
    elif name == "COMM" and run.kind.target == "command":
        yield "choice of COMM.comm before exec", fields.pop("comm")
    elif name == "STAT_CONFIG":
        terms = fields.pop("data")
        fields |= {f"data[tag {term['tag']}]": term["val"] for term in terms}
    elif name == "CPU_MAP":
        yield "choice of CPU_MAP", f"{cpus_of(record)} as type {record['type']}"
        fields = {"misc": record["misc"]}
    elif name == "TIME_CONV":
        # The kernel adjusts the offsets as it runs.
        fields = {key: fields[key] for key in fields.keys() - {"time_zero", "time_cycles"}}
        fields["time_zero"] = "set" if record["time_zero"] else "0"
    elif name not in ("COMM", "FORK"):
        fields = {key: fields[key] for key in MAPPING_FIELDS if key in fields}
    yield name, PRESENT
    yield from _growth(name, record)
    fields.pop("rest", None)
    # What the trailer holds follows from the attr, so all that counts is whether it is blank.
    if trailer := fields.pop("sample_id", None):
        yield f"{name}.sample_id", " ".join(k for k, value in trailer.items() if value) or "zeros"
    yield from flattened(name, fields)


def _records(run: RecordRun, recording: Recording) -> Traits:
    tids = {task.tid for task in run.workload.tasks}
    values: dict[str, set[str]] = {}
    for record in recording.records:
        name = record["name"]
        if name == "unknown":
            size = HEADER_SIZE + len(record.get("rest", "")) // 2
            if size % 8:
                values[f"size of record type {record['type']}"] = {str(size)}
        if not is_synthesized(record) or name.startswith(("LOST", "FEATURE", "COMPRESSED")):
            continue
        is_kernel = str(record.get("filename")).startswith("[kernel.kallsyms]")
        if "tid" not in record or record["tid"] in tids or is_kernel:
            # A record that lacks a field is malformed, which is a flaw already.
            with suppress(LookupError, TypeError):
                for key, value in _record(run, record):
                    values.setdefault(key, set()).add(value)
    return ((key, ", ".join(sorted(own))) for key, own in values.items())


def traits(run: RecordRun, recording: Recording) -> dict[str, str]:
    return dict((*_attrs(run, recording), *_features(run, recording), *_records(run, recording)))
