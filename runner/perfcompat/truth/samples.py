"""The values of each sample that `perf script -F` prints, and the totals of a few other records."""

from collections.abc import Callable, Sequence
from typing import Any

from perfcompat.programs import Line
from perfcompat.truth.lines import constants, cpus_of, records, samples_have

NSEC_PER_SEC = 10**9
PERF_COUNT_HW_BRANCH_INSTRUCTIONS = 4
UNKNOWN = "[unknown]"
# The fields that tell one sample from another.
IDENTITY = ("tid", "time", "ip")
# What a case's `compare` can ask for beside the samples.
TOTALS = ("cpus", "lost", "gaps", "tasks")


def _in_whole_units(size: int) -> str:
    """perf prints a page size in the largest of B, K, M and G of which it holds at least two."""
    shift = next((shift for shift in (30, 20, 10) if size >> shift >= 2), 0)
    return str(size >> shift << shift)


def _list(spelling: str) -> Callable[[Sequence[object]], str]:
    return lambda members: "".join(map(spelling.format, members))


# The fields that a sample can be judged on, as `perf script` and `perfcompat-check --columns` spell
# them. The last three say which event and counter a sample is of, and which record wraps it.
SPELLINGS: dict[str, Callable[[Any], str]] = {
    "tid": str,
    "cpu": lambda cpu: f"{(cpu + 2**31) % 2**32 - 2**31:03d}",
    "time": lambda time: f"{time // NSEC_PER_SEC}.{time % NSEC_PER_SEC:09d}",
    "period": "{:d}".format,
    "addr": "{:x}".format,
    "weight": "{:d}".format,
    "ip": "{:x}".format,
    "function": lambda name: "_".join(name.split()),
    **dict.fromkeys(("regs_intr", "regs_user", "branch_stack"), _list("{:x},")),
    "phys_addr": "{:x}".format,
    **dict.fromkeys(("data_page_size", "code_page_size"), _in_whole_units),
    "stack": _list("{},"),
    **dict.fromkeys(("event", "member", "inside"), str),
}
# For a field that an event can have in other ways than by its own PERF_SAMPLE_* bit, those bits.
# The period of a sample that reads counters is what each counter has gained.
_BITS = {"weight": "WEIGHT WEIGHT_STRUCT", "period": "PERIOD READ"}
_BITS |= {"function": "IP", "stack": "CALLCHAIN"}


def script_values(sample: Line) -> Line:
    """`sample` is one of effects.resolved_samples(), or a line of a dump."""
    values = {name: sample[name] for name in SPELLINGS if name in sample}
    if "weight_struct" in sample:
        values["weight"] = sample["weight_struct"]["var1_dw"]
    for name in {"regs_intr", "regs_user"} & set(sample):
        values[name] = sample[name].get("regs", [])
    if "branch_stack" in sample:
        entries = sample["branch_stack"]["entries"]
        values["branch_stack"] = [entry[end] for entry in entries for end in ("from", "to")]
    values["function"] = sample.get("function") or UNKNOWN
    if "frames" in sample:
        values["stack"] = [frame.get("function") or UNKNOWN for frame in sample["frames"]]
    return values


def row_of(values: Line, fields: Sequence[str]) -> bytes:
    words = (SPELLINGS[name](values[name]) if name in values else "-" for name in fields)
    return " ".join(words).encode(errors="replace")


def _is_branch_trace(attr: Line) -> bool:
    """Mirrors perf's is_bts_event(), which tests one bit of the config and not its whole value."""
    return bool(
        attr.get("type") == constants("event_type")["HARDWARE"]
        and attr.get("config", 0) & PERF_COUNT_HW_BRANCH_INSTRUCTIONS
        and attr.get("sample_period", attr.get("sample_freq")) == 1
    )


def printable_fields(attrs: Sequence[Line]) -> set[str]:
    """perf script refuses a field that an event lacks, in 5.10 even if that is the dummy event."""
    fields = set()
    for name in SPELLINGS.keys() - {"event", "member", "inside"}:
        bits = _BITS.get(name, name.upper()).split()
        if all(any(samples_have(attr, bit) for bit in bits) for attr in attrs):
            fields.add(name)
    # perf script has a line of another shape for a branch trace, which shares only these.
    if any(map(_is_branch_trace, attrs)):
        fields &= {*IDENTITY, "cpu", "period"}
    return fields if attrs else set(IDENTITY)


def totals(lines: Sequence[Line]) -> Line:
    """The first CPU map, the lost samples, the gaps in the AUX data, and each COMM and FORK."""
    maps = [cpus_of(record) for record in records(lines, "CPU_MAP")]
    gap_flags = constants("aux_flags")["TRUNCATED"] | constants("aux_flags")["PARTIAL"]
    return {
        "cpus": maps[0] if maps else None,
        "lost": sum(record.get("lost", 0) for record in records(lines, "LOST", "LOST_SAMPLES")),
        "gaps": sum((record["flags"] & gap_flags).bit_count() for record in records(lines, "AUX")),
        "tasks": [
            {key: record[key] for key in ("pid", "tid", "ppid", "ptid") if key in record}
            | ({"name": record["comm"]} if "comm" in record else {})
            for record in records(lines, "COMM", "FORK")
        ],
    }
