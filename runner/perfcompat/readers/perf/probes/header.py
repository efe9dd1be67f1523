"""`perf report --header-only -I`, which shows the features."""

from collections.abc import Sequence

from perfcompat.programs import Line
from perfcompat.readers.perf.binary import PerfBinary
from perfcompat.readers.perf.output.attr import attr_as_shown
from perfcompat.readers.perf.output.features import PRINTED_FEATURES, parse_features
from perfcompat.readers.perf.output.patterns import cpu_list
from perfcompat.readers.reading import Reading, Trial
from perfcompat.truth.events import groups
from perfcompat.truth.lines import features, set_bits

NSEC_PER_USEC = 1000
PERF_COMP_ZSTD = 1
# memory_node__fprintf() cuts a node's list of blocks at this length.
LONGEST_BLOCK_LIST = 99


def _is_empty(feature: Line) -> bool:
    """perf prints nothing for a feature that is only an empty list, except for these three."""
    content = [value for key, value in feature.items() if key not in ("kind", "name", "as_record")]
    return content == [[]] and feature["name"] not in ("CMDLINE", "PMU_MAPPINGS", "CPU_PMU_CAPS")


def _whole_microseconds(time: int) -> int:
    return time - time % NSEC_PER_USEC


def _bpf_program(program: Line) -> Line:
    """With BTF, perf takes a function's name from there, and the text form does not decode it."""
    info = program["info"]
    return program | {"info": {"id": info.get("id")} if info.get("btf_id") else info}


def _memory_node(node: Line, block_size: int) -> Line:
    """unit_number__scnprintf() takes the largest unit of which there are at least two."""
    blocks = set_bits(node["set"], 64)
    size = len(blocks) * block_size
    shift, unit = next(
        (shift, unit)
        for shift, unit in ((30, "G"), (20, "M"), (10, "K"), (0, "B"))
        if size >> shift > 1 or not shift
    )
    return node | {"set": blocks, "memory": f"{size >> shift}{unit}"}


def _as_shown(feature: Line, lines: Sequence[Line]) -> Line:
    shown = dict(feature)
    match feature["name"]:
        case "CMDLINE":
            shown["cmdline"] = "".join(
                word.replace("'", r"\'") + " " for word in feature["cmdline"]
            )
        case "EVENT_DESC":
            events = feature["events"]
            shown["events"] = [event | {"attr": attr_as_shown(event["attr"])} for event in events]
        case "CPU_TOPOLOGY":
            shown = {"cpu": [], "sibling_dies": [], "die_id": []} | feature
        case "NUMA_TOPOLOGY":
            nodes = feature["numa_nodes"]
            shown["numa_nodes"] = [node | {"cpus": cpu_list(node["cpus"])} for node in nodes]
        case "GROUP_DESC":
            shown["groups"] = groups(lines)
        case "SAMPLE_TIME":
            for key in ("first_sample_time", "last_sample_time"):
                shown[key] = _whole_microseconds(feature[key])
        case "MEM_TOPOLOGY":
            shown["memory_nodes"] = [
                _memory_node(node, feature["memory_bsize"]) for node in feature["memory_nodes"]
            ]
        case "COMPRESSED":
            shown["comp_type"] = "Zstd" if feature["comp_type"] == PERF_COMP_ZSTD else "Unknown"
        case "BPF_PROG_INFO":
            programs = sorted(feature["infos"], key=lambda program: program["info"].get("id", 0))
            shown["infos"] = [_bpf_program(program) for program in programs]
        case "CLOCK_DATA":
            shown["tod_ns"] = _whole_microseconds(feature["tod_ns"])
    return shown


def _with_block_lists(feature: Line) -> Line:
    for node in feature.get("memory_nodes", []):
        blocks = node.pop("blocks")
        if len(blocks) < LONGEST_BLOCK_LIST:
            node["set"] = cpu_list(blocks)
    return feature


def ask(perf: PerfBinary, trial: Trial) -> Reading:
    run = perf.run(trial, ["report", "-f", "--stdio", "--header-only", "-I"])
    unprinted = {"BPF_PROG_INFO", "BPF_BTF"} if not perf.has_libbpf else set()
    wanted = [
        _as_shown(feature, trial.file.truth.lines)
        for name, feature in features(trial.file.truth.lines).items()
        if name in PRINTED_FEATURES and name not in unprinted and not _is_empty(feature)
    ]
    seen = [_with_block_lists(feature) for feature in parse_features(run.stdout, perf.release)]
    return perf.answer([run], wanted, seen)
