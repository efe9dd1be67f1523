"""`perf script -F comm,event,dso,...`, which shows how the other records affect each sample.

truth/effects.py lists what is checked. The order of the samples is checked too.
"""

import calendar
import re
import time
from itertools import groupby

from perfcompat.corpus.files import CorpusFile
from perfcompat.programs import Line
from perfcompat.readers.perf.binary import READ_OPTIONS, PerfBinary
from perfcompat.readers.perf.output.patterns import find, find_all
from perfcompat.readers.perf.probes.sideband import cpumode_of
from perfcompat.readers.reading import Reading, Trial
from perfcompat.results.terms import UNREADABLE
from perfcompat.support.text import version_key
from perfcompat.truth.address_space import dso_name
from perfcompat.truth.lines import all_samples_have, attrs, cpumode, features, samples_have
from perfcompat.truth.samples import NSEC_PER_SEC, UNKNOWN

_PLACE = r"{function:s}(?:\+(?=0x){function_offset:x})? \({dso:s}(?:\+(?=0x){dso_offset:x})?\)$"
# Each column of -F, the bit of sample_type that it needs, and its pattern, in perf's order.
COLUMNS = {
    "machine_pid,vcpu": ("", r"(?:VM:\s*{machine_pid:d} VCPU:{vcpu:d})?"),
    "comm,pid,tid": ("TID", r"\s*{comm:s} {pid:d}/{tid:d} "),
    "cpu": ("CPU", r"\[{cpu:d}\] "),
    "misc": ("", r"(?:(?=[A-Z]){letters:word} )?"),
    "tod": ("TIME", r"{day:word} {clock:s}\.{fraction:d} "),
    "time": ("TIME", "{time:seconds}: "),
    "period,event": ("", r"{period:d} {event_name:s}:\x20"),
    "trace": ("RAW", "{trace:s}"),
    "data_src": ("DATA_SRC", r"\s*{data_src:x} .*?"),
    "weight": ("WEIGHT", r"\s*{weight:d}"),
    "weight,ins_lat": ("WEIGHT_STRUCT", r"\s*{weight_struct.var1_dw:d} {weight_struct.var2_w:d}"),
    "retire_lat": ("WEIGHT_STRUCT", " {weight_struct.var3_w:d}"),
    "cgroup": ("CGROUP", " (?=/|unknown){cgroup_path:s}"),
    # The address is right-aligned in 16 columns, which tells it from the text before it.
    "ip,sym,symoff,dso": ("IP", r"\s*\x20(?=[\x200-9a-f]{16}\x20)\s*{ip:x} " + _PLACE),
    "dsoff": ("IP", ""),
}


def _columns(perf: PerfBinary, file: CorpusFile) -> list[str]:
    """The columns that this perf supports and that every event can fill."""
    unfilled = set()
    # In a pipe, the feature comes too late for the check of the columns.
    if "CLOCK_DATA" not in features(file.truth.lines) or file.info.mode == "pipe":
        unfilled.add("tod")
    if not any("trace" in sample for sample in file.truth.resolved_samples):
        unfilled.add("trace")
    # perf 6.3 prints the cgroup at the end of the line.
    if version_key(perf.release) < (6, 12):
        unfilled.add("cgroup")
    # perf has always had these two, but some releases leave them out of its list.
    available = perf.script_fields | {"data_src", "weight"}
    return [
        column
        for column, (bit, _) in COLUMNS.items()
        if column not in unfilled
        and set(column.split(",")) <= available
        and (not bit or all_samples_have(file.truth.lines, bit))
    ]


def _with_known_place(place: Line) -> Line:
    for key in {"function", "dso"} & set(place):
        place[key] = None if place[key] == UNKNOWN else dso_name(place[key])
    return place


def _sample(text: str, pattern: str) -> Line:
    sample = _with_known_place(find(pattern, text))
    if not sample:
        return {"kind": "record", "name": UNREADABLE}
    sample["cpumode"] = cpumode_of(sample.pop("letters", ""))
    if "day" in sample:
        moment = time.strptime(f"{sample.pop('day')} {sample.pop('clock')}", "%Y-%m-%d %H:%M:%S")
        sample["tod_ns"] = calendar.timegm(moment) * NSEC_PER_SEC + sample.pop("fraction")
    if "trace" in sample:
        sample["trace"] = dict(re.findall(r"(\w+)=(.*?)(?= \w+=| ==> |\s*$)", sample["trace"]))
    return {"kind": "record", "name": "SAMPLE", **sample}


def _unwinds(file: CorpusFile) -> bool:
    """With a stack dump or LBR, perf adds frames that the call chain does not have."""
    bits = ("STACK_USER", "BRANCH_STACK")
    return any(samples_have(attr, bit) for attr in attrs(file.truth.lines) for bit in bits)


def _call_chains(text: str) -> list[Line]:
    chains = []
    for entry in re.split(r"\n(?=[^\t\n])", text):
        if chain := find(r"\A\s*{tid:d} {time:seconds}:", entry):
            frames = find_all(r"^\t\s*[0-9a-f]+ " + _PLACE, entry)
            chain["frames"] = [_with_known_place(frame) for frame in frames]
            chains.append({"kind": "summary", "name": "call chain", **chain})
    return chains


def _with_ties_by_thread(samples: list[Line]) -> list[Line]:
    """perf reads a directory's files in readdir() order, so samples of one moment have no order."""
    moments = groupby(samples, lambda sample: sample.get("time"))
    return [each for _, own in moments for each in sorted(own, key=lambda s: s.get("tid", 0))]


def ask(perf: PerfBinary, trial: Trial) -> Reading:
    file = trial.file
    columns = _columns(perf, file)
    script = ["script", *READ_OPTIONS, "--ns"]
    runs = [perf.run(trial, [*script, "-G", "-F", ",".join(columns)])]
    pattern = "^" + "".join(COLUMNS[column][1] for column in columns)
    printed = [line for line in runs[0].stdout.split("\n") if line and "trace error" not in line]
    seen = [_sample(line, pattern) for line in printed]
    wanted = [sample | {"cpumode": cpumode(sample)} for sample in file.truth.resolved_samples]
    if file.info.mode == "dir":
        wanted, seen = _with_ties_by_thread(wanted), _with_ties_by_thread(seen)
    # A tracepoint's field that perf could not print is wrong, and not merely unseen.
    unprinted = dict.fromkeys(name for sample in wanted for name in sample.get("trace", {}))
    for sample in seen:
        if "trace" in sample:
            sample["trace"] = unprinted | sample["trace"]
    has_chains = all(
        all_samples_have(file.truth.lines, bit) for bit in ("CALLCHAIN", "TID", "TIME")
    )
    if has_chains and not _unwinds(file):
        runs.append(perf.run(trial, [*script, "--no-inline", "-F", "tid,time,ip,sym,symoff,dso"]))
        seen += _call_chains(runs[1].stdout)
        chain = {"kind": "summary", "name": "call chain"}
        wanted += [sample | chain for sample in file.truth.resolved_samples]
    return perf.answer(runs, wanted, seen, in_order=True)
