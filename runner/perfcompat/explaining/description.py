"""Puts the checker's report of a file into sentences."""

from perfcompat.programs import Report
from perfcompat.support.text import count, listed

STATES = {
    "intact": "intact",
    "unfinished": "damaged (unfinished)",
    "cut": "damaged (cut short)",
    "malformed": "damaged (malformed)",
}


def has_records(file: Report, *names: str) -> bool:
    return any(record["name"] in names for record in file["records"])


def unknown_records(file: Report) -> int:
    return sum(
        record["count"]
        for record in file["records"]
        if record["name"] == "simpleperf" or "unknown" in record["name"]
    )


def state(name: str, file: Report) -> list[str]:
    lines = [f"{name}: {STATES[file['state']]}."]
    for flaw in file["flaws"]:
        # The features come last in a file, so any earlier cut loses them. That goes without saying.
        if flaw["cause"] == "cut-features" and file["cause"] != "cut-features":
            continue
        detail = f" ({flaw['detail']})" if flaw["detail"] else ""
        place = f"At offset {flaw['first'][0]['offset']}, "
        if flaw["cause"] == "missing-file":
            place = "Samples may be lost: "
        lines.append(f"{place}{flaw['meaning']}{detail}.")
    return lines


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
        who = f"perf {stated['oldest']} or later, or by another tool (it does not say)"
    kernel = stated["kernel"] and f"kernel {stated['kernel']}"
    where = ", ".join(filter(None, [stated["arch"], kernel]))
    lines = [f"Written by {who} on {where}." if where else f"Written by {who}."]
    if is_newer and stated["version"]:
        lines.append("Part of it is newer than any release that perfcompat knows.")
    return lines


def content(file: Report) -> str:
    names = [event["name"] for event in file["events"] if event["name"]]
    events = listed(names) if 0 < len(names) <= 4 else count(len(file["events"]), "event")
    fields = {name for event in file["events"] for name in event["fields"]}
    unknown = unknown_records(file)
    unknown_features = any(not feature["name"] for feature in file["features"])
    directory = f"a directory of {count(len(file['files']), 'file')}"
    traits = {
        directory if file["mode"] == "dir" else f"{file['mode']} mode": True,
        f"{file['bytes']:,} bytes": True,
        f"compressed ({file['compression']})": file["compression"] != "none",
        "big-endian": file["endian"] == "big",
        "call chains": "callchain" in fields,
        "stack dumps": "stack_user" in fields,
        "counters of perf stat": has_records(file, "STAT"),
        f"{file['lost']} lost": file["lost"],
        f"{count(file['aux_gaps'], 'gap')} in the AUX data": file["aux_gaps"],
        f"{file['guest_samples']} of a virtual machine": file["guest_samples"],
        f"{count(unknown, 'record')} of types that perf does not have": unknown,
        "features that perf does not have": unknown_features,
    }
    present = ", ".join(text for text, has in traits.items() if has)
    return f"Holds {count(file['samples'], 'sample')} of {events}; {present}."
