"""The header features, as the print_*() functions of header.c show them under --header-only -I."""

import re
from collections.abc import Callable

from perfcompat.programs import Line
from perfcompat.readers.perf.output.attr import parse_attr
from perfcompat.readers.perf.output.patterns import find, find_all, find_values, merged

# The features that come down to one pattern for each of their lines.
PATTERNS: dict[str, tuple[str, ...]] = {
    "HOSTNAME": (r"^# hostname :\s{hostname:rest}",),
    "OSRELEASE": (r"^# os release :\s{os_release:rest}",),
    "VERSION": (r"^# perf version :\s{version:rest}",),
    "ARCH": (r"^# arch :\s{arch:rest}",),
    "NRCPUS": ("^# nrcpus online : {nr_cpus_online:d}", "^# nrcpus avail : {nr_cpus_avail:d}"),
    "CPUDESC": (r"^# cpudesc :\s{cpu_desc:rest}",),
    "CPUID": (r"^# cpuid :\s{cpuid:rest}",),
    "TOTAL_MEM": ("^# total memory : {total_mem:d} kB",),
    "CMDLINE": (r"^# cmdline :\s{cmdline:rest}",),
    "BRANCH_STACK": ("^# contains samples with branch stack",),
    "AUXTRACE": ("^# contains AUX area data",),
    "STAT": ("^# contains stat data",),
    "SAMPLE_TIME": (
        "^# time of first sample : {first_sample_time:seconds}",
        "^# time of last sample : {last_sample_time:seconds}",
    ),
    "CLOCKID": ("^# clockid frequency: {clockid_res_ns:d}(?:000|(?<=\\x200)) MHz",),
    "DIR_FORMAT": ("^# directory data version : {version:d}",),
    "CLOCK_DATA": (
        r"^# clockid: .*\({clockid:s32}\)$",
        r"^# reference time: .* = {tod_ns:seconds} \(TOD\) = {clockid_ns:seconds}",
    ),
    "E_MACHINE": ("^# e_machine : {e_machine:d}", "^# e_flags : {e_flags:d}"),
    "CLN_SIZE": ("^# cacheline size: {cln_size:d}",),
}
# The features that are one list: its key, and the pattern of an element. perf prints -1 for a NUMA
# node without CPUs.
LISTS = {
    "NUMA_TOPOLOGY": (
        "numa_nodes",
        r"^# node{node:d} meminfo : total = {mem_total:d} kB, free = {mem_free:d} kB\n"
        r"# node\d+ cpu list :\x20(?:-1$)?{cpus:cpus}",
    ),
    "CACHE": ("caches", r"^# L{level:d} {type:word} {size:word} \[{map:s}\]$"),
    "HYBRID_TOPOLOGY": (
        "hybrid_nodes",
        r"^# (?!node\d|Domain){pmu_name:word} cpu list : {cpus:word}",
    ),
    "BPF_BTF": ("btfs", "^# btf info of id {id:d}"),
}


def _topology(text: str) -> Line:
    topology: Line = {
        "sibling_cores": find_values("^# sibling (?:sockets|cores) : {cpus:rest}", text),
        "sibling_threads": find_values("^# sibling threads : {cpus:rest}", text),
        "sibling_dies": find_values("^# sibling dies : {cpus:rest}", text),
    }
    cpu = r"^# CPU \d+: Core ID {core_id:d},(?: Die ID {die_id:d},)? Socket ID {socket_id:d}"
    topology["cpu"] = find_all(cpu, text)
    topology["die_id"] = [each.pop("die_id") for each in topology["cpu"] if "die_id" in each]
    return topology if topology["sibling_cores"] or topology["sibling_threads"] else {}


def _pmu_mappings(text: str) -> Line:
    listed = find("^# pmu mappings: {all:rest}", text)
    return listed and {"pmu_mappings": find_all("{name:word} = {type:d}", listed["all"])}


def parse_groups(text: str, prefix: str = "") -> list[Line]:
    """A member's name can have commas of its own, so the members stay one string."""
    return find_all("^" + prefix + r"{name:s}\{{members:rest}\}$", text)


def _groups(text: str) -> Line:
    found = parse_groups(text, r"# group:\x20")
    return {"groups": found} if found else {}


def _memory(text: str) -> Line:
    memory = find(r"^# memory nodes \(nr \d+, block size {memory_bsize:x}\)", text)
    nodes = find_all(r"^# {node:d} \[{memory:word}\]:\x20{blocks:rest}", text)
    return memory and memory | {"memory_nodes": nodes}


def _compression(text: str) -> Line:
    return find(
        "^# compressed : {comp_type:s}, level = {comp_level:u32}, ratio = {comp_ratio:u32}", text
    )


def _capabilities(text: str) -> list[Line]:
    return [
        {
            "pmu_name": pmu["name"],
            "caps": find_all("(?:^|, ){name:s}={value:s}(?=, |$)", pmu["caps"]),
        }
        for pmu in find_all("^# {name:word} pmu capabilities: {caps:rest}", text)
    ]


def _cpu_capabilities(text: str) -> Line:
    own = [pmu["caps"] for pmu in _capabilities(text) if pmu["pmu_name"] == "cpu"]
    return {"cpu_pmu_caps": own[0]} if own else {}


def _other_capabilities(text: str) -> Line:
    others = [pmu for pmu in _capabilities(text) if pmu["pmu_name"] != "cpu"]
    return {"pmu_caps": others} if others else {}


def _domains(text: str) -> Line:
    head = find(
        r"^# schedstat version : {schedstat_version:d}\n"
        "# Maximum sched domains : {max_sched_domains:d}",
        text,
    )
    domain = (
        r"^# Domain : {domain:d}\n(?:# Domain name : {dname:rest}\n)?"
        r"# Domain cpu map : {cpumask:rest}\n# Domain cpu list : {cpulist:rest}"
    )
    cpus = [
        find("^{cpu:d}", part) | {"domains": find_all(domain, part)}
        for part in re.split(r"^# cpu\s+: ", text, flags=re.MULTILINE)[1:]
    ]
    return head and head | {"cpu_domain": cpus}


def _bpf_programs(text: str) -> Line:
    programs = []
    function = "bpf_prog_{tag:s}(?:_{name:word})? addr {address:x} size {size:d}"
    for part in re.split(r"^# bpf_prog_info (?=\d)", text, flags=re.MULTILINE)[1:]:
        functions = find_all(function, part)
        data = {
            "prog_tags": [each["tag"] for each in functions],
            "jited_ksyms": [each["address"] for each in functions],
            "jited_func_lens": [each["size"] for each in functions],
        }
        info = find("^{id:d}:(?: bpf_prog_[0-9a-f]+_{name:word})?", part)
        programs.append({"info": info, "data": data})
    return {"infos": programs} if programs else {}


def _events(text: str, release: str) -> Line:
    events = []
    for event in find_all(
        r"^# event : name = {name:s}, (?:, id = \{{ids:s}\})?, {attr:rest}", text
    ):
        ids = [int(number) for number in re.findall(r"\d+", event.get("ids", ""))]
        events.append(
            {"name": event["name"], "ids": ids, "attr": parse_attr(event["attr"], release)}
        )
    return {"events": events} if events else {}


PARSERS: dict[str, Callable[[str], Line]] = {
    "CPU_TOPOLOGY": _topology,
    "PMU_MAPPINGS": _pmu_mappings,
    "GROUP_DESC": _groups,
    "MEM_TOPOLOGY": _memory,
    "BPF_PROG_INFO": _bpf_programs,
    "COMPRESSED": _compression,
    "CPU_PMU_CAPS": _cpu_capabilities,
    "PMU_CAPS": _other_capabilities,
    "CPU_DOMAIN_INFO": _domains,
}
PRINTED_FEATURES = (*PATTERNS, *LISTS, *PARSERS, "EVENT_DESC")


def parse_features(text: str, release: str) -> list[Line]:
    found = {name: parse(text) for name, parse in PARSERS.items()}
    found["EVENT_DESC"] = _events(text, release)
    for name, (key, pattern) in LISTS.items():
        if elements := find_all(pattern, text):
            found[name] = {key: elements}
    found = {name: fields for name, fields in found.items() if fields}
    for name, patterns in PATTERNS.items():
        if find_all(patterns[0], text):
            found[name] = merged(*(find(pattern, text) for pattern in patterns))
    return [{"kind": "feature", "name": name, **fields} for name, fields in found.items()]
