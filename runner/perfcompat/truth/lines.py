"""Lines of the text form, with numbers in place of their hexadecimal strings."""

import functools
import re
from collections.abc import Sequence
from typing import Any

from perfcompat import programs
from perfcompat.comparing.comparer import Hex, text_of
from perfcompat.programs import Line

_HEXADECIMAL = re.compile("0x[0-9a-fA-F]+")
PERF_COUNT_SW_DUMMY = 9
MAPPING_RECORDS = ("MMAP", "MMAP2")


def comparable(value: Any) -> Any:
    """Converts lines, or any part of one. The bytes that only pad a field are left out."""
    if isinstance(value, list):
        return list(map(comparable, value))
    if isinstance(value, str) and value.startswith("0x") and _HEXADECIMAL.fullmatch(value):
        return Hex(value, 16)
    if not isinstance(value, dict):
        return value
    if value.keys() in ({"text", "padding"}, {"hex", "padding"}, {"hex"}):
        return text_of(value)
    return {key: comparable(item) for key, item in value.items() if key != "padding"}


def is_sound(line: Line) -> bool:
    """Whether the line could be decoded into fields. A malformed record or feature cannot."""
    return line.get("layout", True) is True


def attrs(lines: Sequence[Line]) -> list[Line]:
    return [line for line in lines if line["kind"] == "attr"]


def records(lines: Sequence[Line], *names: str) -> list[Line]:
    """The well-formed records of the types named, or of every type."""
    return [
        line
        for line in lines
        if line["kind"] == "record" and (not names or line["name"] in names) and is_sound(line)
    ]


def features(lines: Sequence[Line]) -> dict[str, Line]:
    """The well-formed features by name. If a pipe repeats a feature, the last one counts."""
    return {line["name"]: line for line in lines if line["kind"] == "feature" and is_sound(line)}


@functools.cache
def constants(name: str) -> dict[str, int]:
    """One of the description's lists, such as `misc` or `sample_type`."""
    return {
        each["name"]: each["value"] for each in programs.described("constants")[name]["constants"]
    }


def misc(*bits: str) -> Hex:
    """Each is a PERF_RECORD_MISC_* without that prefix."""
    return Hex(sum(constants("misc")[bit] for bit in bits))


def has_misc(line: Line, bit: str) -> bool:
    return bool(line["misc"] & misc(bit))


def cpumode(line: Line) -> int:
    return int(line["misc"] & constants("misc")["CPUMODE_MASK"])


def samples_have(attr: Line, field: str) -> bool:
    return bool(attr["sample_type"] & constants("sample_type")[field])


def all_samples_have(lines: Sequence[Line], field: str) -> bool:
    """The dummy event, which perf record adds to carry the other records, has no samples."""
    dummy = (constants("event_type")["SOFTWARE"], PERF_COUNT_SW_DUMMY)
    events = [attr for attr in attrs(lines) if (attr["type"], attr["config"]) != dummy]
    return all(samples_have(attr, field) for attr in events)


def set_bits(words: Sequence[int], width: int) -> list[int]:
    return [
        i * width + bit for i, word in enumerate(words) for bit in range(width) if word >> bit & 1
    ]


def cpus_of(cpu_map: Line) -> list[int]:
    """The CPUs of a perf_record_cpu_map_data, whichever way it is encoded."""
    if "mask" in cpu_map:
        return set_bits(cpu_map["mask"], 8 * cpu_map["long_size"])
    if "start_cpu" in cpu_map:
        any_cpu = [-1] if cpu_map["any_cpu"] else []
        return [*any_cpu, *range(cpu_map["start_cpu"], cpu_map["end_cpu"] + 1)]
    return list(cpu_map.get("cpu", []))
