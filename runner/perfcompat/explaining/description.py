"""Puts the checker's report of a file into sentences."""

import sys

from perfcompat.corpus.text_keys import PERF_AUXTRACE_S390_CPUMSF
from perfcompat.programs import Report
from perfcompat.support.text import count, listed, some_of

STATES = {
    "intact": "intact",
    "unfinished": "damaged (unfinished)",
    "cut": "damaged (cut short)",
    "malformed": "damaged (malformed)",
}

# By PERF_AUXTRACE_* type.
TRACES = {
    1: "Intel PT",
    2: "Intel BTS",
    3: "CoreSight",
    4: "Arm SPE",
    5: "s390 sampling facility",
    6: "HiSilicon PTT",
    7: "PowerPC dispatch",
}
COMPRESSED_RECORDS = {"unaligned": "PERF_RECORD_COMPRESSED", "aligned": "PERF_RECORD_COMPRESSED2"}
GUEST_OPTIONS = (
    "perf shows the samples of a virtual machine only if it has the guest's symbols. Pass "
    "--guestkallsyms FILE, where FILE is a copy of the guest's /proc/kallsyms. With perf 5.19 or "
    "later, you can pass --guest-code instead."
)
FORMATS_OPTION = (
    "To keep the tracepoints' fields, pass --formats-from PATH to perfcompat convert. PATH is an "
    "intact recording of the same events on the same kernel, or /sys/kernel/tracing on the machine "
    "that made the recording."
)


def has_records(file: Report, *names: str) -> bool:
    return any(record["name"] in names for record in file["records"])


def unknown_records(file: Report) -> int:
    return sum(
        record["count"]
        for record in file["records"]
        if record["name"] == "simpleperf" or "unknown" in record["name"]
    )


def state(name: str, file: Report) -> list[str]:
    lines = [f"{name} is {STATES[file['state']]}."]
    for flaw in file["flaws"]:
        # The features come last in a file, so any earlier cut loses them too. Do not report both.
        if flaw["cause"] == "cut-features" and file["cause"] != "cut-features":
            continue
        detail = f" ({flaw['detail']})" if flaw["detail"] else ""
        first = flaw["first"][0]
        part = f" of {first['part']}" if "part" in first else ""
        others = f" and in {count(flaw['count'] - 1, 'more place')}" if flaw["count"] > 1 else ""
        place = f"At offset {first['offset']}{part}{others}, "
        if flaw["cause"] == "missing-file":
            place = "Samples may be lost: "
        lines.append(f"{place}{flaw['meaning']}{detail}.")
    return [*lines, *_skipped_bytes(file)]


def _skipped_bytes(file: Report) -> list[str]:
    parts = [f"{p['skipped']:,} bytes of {p['name']}" for p in file["files"] if p["skipped"]]
    if not parts:
        return []
    if file["mode"] != "dir":
        parts = [f"{file['files'][0]['skipped']:,} bytes"]
    if file["compression"] == "none":
        return [
            f"Because of the damage, perfcompat skips {some_of(parts)}. It reads all other records."
        ]
    return [
        f"Because of the damage, perfcompat skips {some_of(parts)}. Each compressed record depends "
        "on the earlier ones in its file, so all compressed records after the damage are lost."
    ]


def writer(file: Report) -> list[str]:
    stated = file["writer"]
    is_newer = stated["future"] and stated["tool"] == "perf"
    if stated["tool"] == "simpleperf":
        who = "Android's simpleperf"
    elif stated["version"]:
        who = f"perf {stated['version']}"
    elif is_newer:
        who = "a perf newer than perfcompat knows, or by another tool"
    else:
        who = f"perf {stated['oldest']} or later, or by another tool (the file names no version)"
    kernel = stated["kernel"] and f"kernel {stated['kernel']}"
    where = ", ".join(filter(None, [stated["arch"], kernel]))
    lines = [f"Written by {who} on {where}." if where else f"Written by {who}."]
    if is_newer and stated["version"]:
        lines.append(
            "The file uses parts of the format that are newer than any perf that perfcompat knows."
        )
    return lines


def misread_trace(file: Report) -> str:
    """Why every perf on this machine would misread the hardware trace, or an empty string."""
    is_s390 = file["aux_type"] == PERF_AUXTRACE_S390_CPUMSF and file["aux_bytes"]
    if not is_s390 or sys.byteorder == "big":
        return ""
    return (
        "on a little-endian machine perf does not byte-swap the samples of s390's sampling "
        "facility, so their addresses and pids are wrong (a known bug: s390-samples-unswapped)"
    )


def _holdings(file: Report, events: str) -> str:
    trace = TRACES.get(file["aux_type"], "hardware")
    holdings = {
        count(file["samples"], "sample"): file["samples"],
        f"{file['aux_bytes']:,} bytes of {trace} trace": file["aux_bytes"],
        "counters": has_records(file, "STAT"),
        "scheduler statistics": has_records(file, "SCHEDSTAT_CPU"),
    }
    if present := [text for text, has in holdings.items() if has]:
        return f"{listed(present)} of {events}"
    is_all_read = file["state"] == "intact" and not unknown_records(file)
    return f"no {'' if is_all_read else 'readable '}samples of {events}"


def _how_to_read(file: Report) -> list[str]:
    sampled = (event for event in file["events"] if event["samples"])
    layouts = [listed(fields) for fields in dict.fromkeys(tuple(e["fields"]) for e in sampled)]
    misread = misread_trace(file)
    sentences = {
        f"Its samples have the fields {some_of(layouts, 2, '; or ')}.": any(layouts),
        "perf synthesizes samples from the trace when it reads the file.": file["aux_bytes"],
        f"Beware: {misread}.": misread,
        "Use perf stat report to see the counters.": has_records(file, "STAT"),
        "Use perf sched stats report to see the statistics.": has_records(file, "SCHEDSTAT_CPU"),
        GUEST_OPTIONS: file["guest_samples"],
        FORMATS_OPTION: any(flaw["cause"] == "missing-tracepoint" for flaw in file["flaws"]),
    }
    return [sentence for sentence, applies in sentences.items() if applies]


def content(file: Report) -> list[str]:
    names = [event["name"] for event in file["events"] if event["name"]]
    events = listed(names) if 0 < len(names) <= 4 else count(len(file["events"]), "event")
    if file["events"] and not names:
        events += " that the file does not name"
    unknown = unknown_records(file)
    unknown_features = any(not feature["name"] for feature in file["features"])
    directory = f"a directory of {count(len(file['files']), 'file')}"
    lost = count(file["lost"], "sample" if file["lost_samples"] else "record")
    traits = {
        directory if file["mode"] == "dir" else f"{file['mode']} mode": True,
        f"{file['bytes']:,} bytes": True,
        f"compressed with {COMPRESSED_RECORDS.get(file['compression'])}": file["compression"]
        != "none",
        "big-endian": file["endian"] == "big",
        f"{lost} lost while recording": file["lost"],
        f"{count(file['aux_gaps'], 'gap')} in the AUX data": file["aux_gaps"],
        f"{count(file['guest_samples'], 'sample')} from a virtual machine": file["guest_samples"],
        f"{count(unknown, 'record')} of a type unknown to perf": unknown,
        "header features unknown to perf": unknown_features,
    }
    present = ", ".join(text for text, has in traits.items() if has)
    return [f"Holds {_holdings(file, events)} ({present}).", *_how_to_read(file)]
