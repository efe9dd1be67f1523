"""The listing that either C program writes with --samples-to: one JSON object to a line.

The generator lists what it wrote, which is the expected answer. The checker lists what a model
delivers. Most lines are samples, and the others hold what a few other record types said.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from perfcompat.programs import wide_numbers


class Sample(TypedDict, total=False):
    """A PERF_RECORD_SAMPLE, with whichever fields its event has."""

    tid: int
    time: int
    ip: int
    cpu: int
    period: int
    addr: int
    weight: int
    phys_addr: int
    data_page_size: int
    code_page_size: int
    regs_intr: list[int]
    regs_user: list[int]
    branch_stack: list[int]
    # The symbols of the ip and of the call chain.
    function: str
    stack: list[str]
    # The index of its event, and of its counter in a group read, where that is not 0.
    event: int
    member: int
    # The type of the compressed or unknown record that holds it.
    inside: int


class Task(TypedDict, total=False):
    """A PERF_RECORD_COMM, which has a name, or a PERF_RECORD_FORK, which has a parent."""

    pid: int
    tid: int
    name: str
    ppid: int
    ptid: int


class Facts(TypedDict):
    """What the records other than samples add up to."""

    # The first PERF_RECORD_CPU_MAP.
    cpus: list[int] | None
    # The sum of PERF_RECORD_LOST and PERF_RECORD_LOST_SAMPLES.
    lost: int
    # How many PERF_RECORD_AUX records say that AUX data was lost.
    gaps: int
    tasks: list[Task]


# Some of a sample's values, in the order of a list of field names that goes with them.
Values = tuple[object, ...]

_SAMPLE_KEYS = Sample.__optional_keys__
_PLACES_OF_NUMBERS = _SAMPLE_KEYS - {"function", "stack"} | {"lost"}


def values_of(sample: Sample, fields: Sequence[str]) -> Values:
    """Lists become tuples, so that equal samples can be counted."""
    return tuple(
        tuple(value) if isinstance(value, list) else value for value in map(sample.get, fields)
    )


def _in_whole_units(size: int) -> int:
    """perf prints a page size in the largest of B, K, M and G of which it holds at least two."""
    shift = next((shift for shift in (30, 20, 10) if size >> shift >= 2), 0)
    return size >> shift << shift


def comparable_values(rows: Iterable[Sample], fields: Sequence[str]) -> Counter[Values]:
    """How often each sample occurs, with its values as exact as perf prints them."""
    sizes = [place for place, name in enumerate(fields) if name.endswith("_page_size")]
    if not sizes:
        return Counter(values_of(row, fields) for row in rows)
    return Counter(
        tuple(
            _in_whole_units(value) if place in sizes and isinstance(value, int) else value
            for place, value in enumerate(values_of(row, fields))
        )
        for row in rows
    )


@dataclass(frozen=True)
class Listing:
    rows: list[Sample]
    facts: Facts


def format_sample(sample: Sample) -> str:
    return wide_numbers.dumps(sample, _PLACES_OF_NUMBERS)


def read_listing(path: Path) -> Listing:
    """A line with none of the keys above is of a kind that was added later, and is passed over."""
    rows: list[Sample] = []
    facts = Facts(cpus=None, lost=0, gaps=0, tasks=[])
    # Parsing the lines as one array is much faster than parsing each by itself.
    array = "[" + path.read_text(encoding="utf-8").rstrip().replace("\n", ",") + "]"
    for line in wide_numbers.loads(array, lambda _: _PLACES_OF_NUMBERS):
        # A sample is an empty object if its event has none of the listed fields.
        if not line or not _SAMPLE_KEYS.isdisjoint(line):
            rows.append(line)
        elif "task" in line:
            facts["tasks"].append(line["task"])
        elif "lost" in line:
            facts["lost"] += line["lost"]
        elif "gaps" in line:
            facts["gaps"] += line["gaps"]
        elif "cpus" in line and facts["cpus"] is None:
            facts["cpus"] = line["cpus"]
    return Listing(rows, facts)
