"""A record's fields, from what follows its name in `perf report -D` or `perf script --show-*`.

Both print with the perf_event__fprintf_*() functions. Where those show less than the whole of a
field, `as_shown` brings the truth into the same form.
"""

import re
from collections.abc import Callable, Iterator, Sequence

from perfcompat import programs
from perfcompat.comparing.comparer import Hex
from perfcompat.programs import Line
from perfcompat.readers.perf.output.patterns import find, find_all, find_values, merged
from perfcompat.readers.perf.output.samples import parse_callchain, parse_sample
from perfcompat.truth.lines import constants, cpumode, cpus_of, has_misc

PROTECTIONS = {"r": 1, "w": 2, "x": 4}
MAP_SHARED = 1
STAT_TERMS = ("AGGR_MODE", "INTERVAL", "SCALE")

# These frame the other records or carry the header, which other probes judge.
FRAMING = ("ATTR", "FEATURE", "TRACING_DATA", "COMPRESSED", "COMPRESSED2", "FINISHED_ROUND")
# evlist__print_tstamp() puts the CPU and the time before the record's offset and size.
_RECORD = re.compile(r"^((?:-?\d+ )*)\w+ \[\w+\]: PERF_RECORD_(\w+)", re.MULTILINE)
_NEXT_RECORD = re.compile(
    r"^(?:\w+(?:@.*)? \[\w+\]: event: \d+|Aggregated stats:.*)$", re.MULTILINE
)

_MAPPING = r"\A {pid:d}/{tid:d}: \[{start:x}\({len:x}\) @ {pgoff:x}"
_TASK = (r"\A\({pid:d}:{tid:d}\):\({ppid:d}:{ptid:d}\)",)
PATTERNS: dict[str, tuple[str, ...]] = {
    "MMAP": (_MAPPING + r"\]: \w\x20{filename:rest}",),
    "MMAP2": (
        _MAPPING + r" (?:<{build_id:s}>|{maj:x}:{min:x} {ino:d} {ino_generation:d})\]: "
        r"\S+\x20{filename:rest}",
    ),
    "COMM": (r"\A(?: exec)?:\x20{comm:rest}:{pid:d}/{tid:d}$",),
    "FORK": _TASK,
    "EXIT": _TASK,
    "LOST": (r"\A: id:{id:d}: lost:{lost:d}", r"\A lost {lost:d}"),
    "LOST_SAMPLES": (r"\A: id:{sample_id.id:d}: lost samples :{lost:d}",),
    "READ": (
        r"\A: {pid:d} {tid:d} .* {value:d}$",
        r"^\.\.\. time enabled : {time_enabled:d}",
        r"^\.\.\. time running : {time_running:d}",
        r"^\.\.\. id : {id:d}",
        r"^\.\.\. lost : {lost:d}",
    ),
    "AUX": (r"\A offset: {aux_offset:x} size: {aux_size:x} flags: {flags:x}",),
    "ITRACE_START": (r"\A pid: {pid:s32} tid: {tid:s32}",),
    "SWITCH_CPU_WIDE": (r"pid/tid: {next_prev_pid:d}/{next_prev_tid:d}",),
    "NAMESPACES": (r"\A {pid:d}/{tid:d} -",),
    "KSYMBOL": (
        r"\A addr {addr:x} len {len:d} type {ksym_type:d} flags {flags:x} name {ksym_name:rest}",
    ),
    "BPF_EVENT": (r"\A type {type:d}, flags {flags:d}, id {id:d}",),
    "CGROUP": (r"\A cgroup: {id:d}\x20{path:rest}",),
    "TEXT_POKE": (r"\A {addr:x}",),
    "AUX_OUTPUT_HW_ID": (r"\A hw_id: {hw_id:x}",),
    "CALLCHAIN_DEFERRED": (
        r"\A\(IP, {misc.all:x}\): {sample_id.pid:d}/{sample_id.tid:d}: {cookie:x}",
    ),
    "AUXTRACE_INFO": (
        r"\A type: {type:d}",
        *("PMU Type {pmu_type:d}", "Time Shift {time_shift:d}", "Time Zero {time_zero:d}"),
        *("Time Mul[a-z]+ {time_mult:d}", "Cap Time Zero {cap_user_time_zero:d}"),
        *("TSC bit {tsc_bit:x}", "NoRETComp bit {noretcomp_bit:x}", "CYC bit {cyc_bit:x}"),
        *("Have sched_switch {have_sched_switch:d}", "Snapshot mode {snapshot_mode:d}"),
        *(
            "Per-cpu maps {per_cpu_mmaps:d}",
            "MTC bit {mtc_bit:x}",
            "MTC freq bits {mtc_freq_bits:x}",
        ),
        *("numerator {tsc_ctc_n:d}", "denominator {tsc_ctc_d:d}"),
        *("Max non-turbo ratio {max_nonturbo_ratio:d}", r"Filter string len\. {filter_str_len:d}"),
        *(r"Filter string (?!len)(?=\S){filter:rest}", "Cap Event Trace {cap_event_trace:d}"),
        *("Header version {header_version:x}", "PMU type/num cpus {pmu_type_cpus:x}"),
        "Snapshot {snapshot:x}$",
    ),
    "AUXTRACE": (
        r"\A size: {size:x} offset: {offset:x} ref: {reference:x} idx: {idx:d} tid: {tid:d} "
        "cpu: {cpu:d}",
    ),
    "AUXTRACE_ERROR": (
        r"\A error type {type:d} time (?:{time:seconds}|0)"
        "(?: machine_pid {machine_pid:d} vcpu {vcpu:d})? cpu {cpu:d} pid {pid:d} tid {tid:d} "
        "ip {ip:x} code {code:d}: {msg:rest}",
    ),
    "CPU_MAP": (r"\A:\x20{cpus:cpus}$",),
    "STAT_CONFIG": tuple(rf"^\.\.\. {term.lower()} {{data.{term}:d}}" for term in STAT_TERMS),
    "STAT": (
        r"^\.\.\. id {id:d}, cpu {cpu:d}, thread {thread:d}",
        r"^\.\.\. value {val:d}, enabled {ena:d}, running {run:d}",
    ),
    "STAT_ROUND": (r"^\.\.\. time {time:d}",),
    "EVENT_UPDATE": (
        *(r"^\.\.\. id: {id:d}", r"^\.\.\. unit: {unit:rest}", r"^\.\.\. scale: {scale:f}"),
        *(r"^\.\.\. name: {event_name:rest}", r"^\.\.\.\x20{cpus:cpus}$"),
    ),
    "TIME_CONV": (
        *("Time Shift {time_shift:d}", "Time Mul[a-z]+ {time_mult:d}"),
        *(
            r"\.\.\. Time Zero {time_zero:d}",
            "Time Cycles {time_cycles:d}",
            "Time Mask {time_mask:x}",
        ),
        *("Cap Time Zero {cap_user_time_zero:d}", "Cap Time Short {cap_user_time_short:d}"),
    ),
    "BPF_METADATA": (r"\A prog {prog_name:rest}",),
    "SCHEDSTAT_CPU": (r"^cpu{cpu:d}",),
    "SCHEDSTAT_DOMAIN": (r"^domain{domain:d}",),
}
# The bits of misc that a word in the output stands for.
_SWITCH = {"SWITCH_OUT": r"\A OUT", "SWITCH_OUT_PREEMPT": r"\A OUT preempt"}
MISC_WORDS = {
    "MMAP": {"MMAP_DATA": r"\]: r "},
    "MMAP2": {"MMAP_BUILD_ID": r" <\w*>\]: "},
    "COMM": {"COMM_EXEC": r"\A exec:"},
    "LOST_SAMPLES": {"LOST_SAMPLES_BPF": r"\(BPF\)"},
    "SWITCH": _SWITCH,
    "SWITCH_CPU_WIDE": _SWITCH,
}


def _protection(text: str) -> Line:
    letters = find(r"\]: {letters:word} ", text).get("letters")
    if not letters:
        return {}
    prot = sum(bit for letter, bit in PROTECTIONS.items() if letter in letters)
    return {"prot": prot, "flags": MAP_SHARED if "s" in letters else 0}


def _poked_bytes(text: str) -> Line:
    return {
        f"{age.lower()}_bytes": "".join(find_values(f"{age} bytes:{{bytes:rest}}", text)).replace(
            " ", ""
        )
        for age in ("Old", "New")
    }


def _id_index(text: str) -> Line:
    index = {"entries": find_all("id: {id:d} idx: {idx:d} cpu: {cpu:d} tid: {tid:d}", text)}
    if guests := find_all("machine_pid: {machine_pid:d} vcpu: {vcpu:u64}", text):
        index["entries_2"] = guests
    # A command that has no use for the record prints only its name.
    return index if "nr:" in text else {}


def _thread_map(text: str) -> Line:
    threads = find(r"\A nr: \d+ threads?: {pids:rest}", text)
    return threads and {"entries": find_all("{pid:d}", threads["pids"])}


def _schedstat(text: str) -> Line:
    counters = find(r"^(?:cpu|domain)\d+ {counters:rest}", text)
    return counters and {"counters": find_values("{counter:d}", counters["counters"])}


def _coresight_units(text: str) -> Line:
    """Each trace unit's words, one on a line. All are hexadecimal but the CPU."""
    words = re.findall(r"^\t(Magic number|CPU|[A-Z_0-9]+)\t[\t ]+(\w+)$", text, re.MULTILINE)
    priv = [int(word, 10 if name == "CPU" else 16) for name, word in words]
    return {"priv": priv} if priv else {}


def _round_type(text: str) -> Line:
    kind = find(", type {kind:word}", text)
    return kind and {"type": constants("stat_round_type").get(kind["kind"])}


PARSERS: dict[str, Callable[[str], Line]] = {
    "SAMPLE": parse_sample,
    "MMAP2": _protection,
    "NAMESPACES": lambda text: {"link_info": find_all(r"\d/\w+: {dev:d}/{ino:x}", text)},
    "TEXT_POKE": _poked_bytes,
    "CALLCHAIN_DEFERRED": lambda text: {"ips": parse_callchain(text)},
    "ID_INDEX": _id_index,
    "EVENT_UPDATE": lambda text: {"cpus": []} if "failed to get cpus" in text else {},
    "AUXTRACE_INFO": _coresight_units,
    "THREAD_MAP": _thread_map,
    "STAT_ROUND": _round_type,
    "BPF_METADATA": lambda text: {
        "entries": find_all(r"entry \d+: {key:word} = {value:rest}", text)
    },
    "SCHEDSTAT_CPU": _schedstat,
    "SCHEDSTAT_DOMAIN": _schedstat,
}


def parse_record(name: str, text: str) -> Line:
    parts = [find(pattern, text) for pattern in PATTERNS.get(name, ())]
    if name in PARSERS:
        parts.append(PARSERS[name](text))
    words = MISC_WORDS.get(name, {})
    parts.append({"misc": {bit: bool(re.search(word, text)) for bit, word in words.items()}})
    return merged({"kind": "record", "name": name}, *parts)


def parse_dumped_records(text: str, stamp_keys: Sequence[str] = ()) -> list[Line]:
    """From all that `perf report -D` prints."""
    lines = []
    for block in _NEXT_RECORD.split(text):
        head = _RECORD.search(block)
        if not head or head[2] in FRAMING:
            continue
        stamp = dict(zip(stamp_keys, map(int, head[1].split()), strict=False))
        if stamp.get("cpu", 0) >= 2**31:
            stamp["cpu"] -= 2**32
        record = parse_record(head[2], block[head.end() :])
        lines.append(merged(record, stamp if head[2] == "SAMPLE" else {"sample_id": stamp}))
    return lines


def _schedstat_counters(struct: str) -> Iterator[str]:
    """perf prints them without names, in the order of the description."""
    for field in programs.described("structs").get(struct, {}).get("fields", ()):
        yield from _schedstat_counters(field["layout"]) if field["layout"] else [field["name"]]


def as_shown(record: Line, attrs: list[Line]) -> Line:
    """Gives a record of the truth the keys that `parse_record` makes."""
    name = record["name"]
    bits = {bit: has_misc(record, bit) for bit in constants("misc")}
    shown = record | {"misc": {"all": record["misc"], "cpumode": cpumode(record), **bits}}
    if name == "MMAP2":
        shown["prot"] = Hex(record["prot"] & sum(PROTECTIONS.values()))
        shown["flags"] = Hex(record["flags"] & MAP_SHARED)
    elif name == "SAMPLE":
        attr = attrs[record.get("event", 0)]
        for kind in {"regs_user", "regs_intr"} & set(record):
            shown[kind] = record[kind] | {"mask": attr[f"sample_{kind}"]}
    elif name == "ID_INDEX" and "entries_2" in record:
        shown["entries_2"] = [each | {"vcpu": each["vcpu"] % 2**64} for each in record["entries_2"]]
    elif name == "AUXTRACE":
        shown["size"] = len(record.get("payload", {}).get("rest", "")) // 2
    elif name == "CPU_MAP":
        shown["cpus"] = cpus_of(record)
    elif name == "EVENT_UPDATE" and "cpus" in record:
        shown["cpus"] = cpus_of(record["cpus"])
    elif name == "EVENT_UPDATE" and "scale" in record:
        shown["scale"] = round(record["scale"], 6)
    elif name == "STAT_CONFIG":
        terms = {number: term for term, number in constants("stat_config_term").items()}
        shown["data"] = {terms.get(each["tag"]): each["val"] for each in record["data"]}
    elif name.startswith("SCHEDSTAT_"):
        layout = (
            "schedstat_cpu" if name == "SCHEDSTAT_CPU" else f"schedstat_domain_v{record['version']}"
        )
        shown["counters"] = [record.get(key) for key in _schedstat_counters(layout)]
    return shown
