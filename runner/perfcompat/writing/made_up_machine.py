"""Writes a fake sysfs, the "made-up machine", for perf to describe in its header features.

perf looks for sysfs where SYSFS_PATH says. On a small machine most of what it finds in the real
one is 0 or 1, so that two fields could be swapped unnoticed, and there is no PMU with
capabilities or with an event that has a unit. Here all the values differ. Only the online CPUs are
the real ones, since events have to be opened on them.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal

# An event of the made-up PMUs. The kernel sees it as page-faults.
EVENT, UNIT, SCALE = "touches", "Pages", 0.375
SOFTWARE_TYPE = 1

# A hybrid machine has two kinds of core. An uncore one has PMUs that are tied to some CPUs.
Variant = Literal["uniform", "hybrid", "uncore"]
VARIANTS: tuple[Variant, ...] = ("uniform", "hybrid", "uncore")
Files = Iterator[tuple[str, object]]


def _cpu_list(cpus: Iterable[int]) -> str:
    return ",".join(map(str, cpus))


def _cpus(online: list[int], present: range) -> Files:
    top = "devices/system/cpu"
    yield f"{top}/online", _cpu_list(online)
    yield f"{top}/present", f"0-{present[-1]}"
    yield f"{top}/possible", f"0-{present[-1] + 100}"
    for cpu in present:
        yield f"{top}/cpu{cpu}/online", int(cpu in online)
    for cpu in online:
        topology = f"{top}/cpu{cpu}/topology"
        yield f"{topology}/physical_package_id", 3 + cpu % 2
        yield f"{topology}/die_id", 6 + cpu % 4
        yield f"{topology}/core_id", 20 + cpu
        for name in ("package_cpus_list", "core_siblings_list"):
            yield f"{topology}/{name}", _cpu_list(present[cpu % 2 :: 2])
        yield f"{topology}/die_cpus_list", _cpu_list(present[cpu % 4 :: 4])
        for name in ("core_cpus_list", "thread_siblings_list"):
            yield f"{topology}/{name}", cpu
        for index, kind in enumerate(("Data", "Instruction", "Unified", "Unified")):
            cache = f"{top}/cpu{cpu}/cache/index{index}"
            yield f"{cache}/level", max(index, 1)
            yield f"{cache}/type", kind
            yield f"{cache}/coherency_line_size", 128 << index
            yield f"{cache}/number_of_sets", 48 + index
            yield f"{cache}/ways_of_associativity", 10 + index
            yield f"{cache}/size", f"{72 << index}K"
            yield f"{cache}/shared_cpu_list", _cpu_list(present) if index == 3 else cpu


def _memory(present: range) -> Files:
    top = "devices/system/node"
    yield "devices/system/memory/block_size_bytes", "180000000"
    yield f"{top}/online", "0,2,5"
    # The last node has memory and no CPU, and the totals need more than 32 bits.
    nodes = {0: (present[::2], (0, 1, 5)), 2: (present[1::2], (7, 63, 64)), 5: (range(0), (9, 130))}
    for node, (cpus, blocks) in nodes.items():
        sizes = {"MemTotal": (5 + node << 32) + 1000, "MemFree": (1 + node << 32) + 300}
        lines = (f"Node {node} {name}: {size:>15} kB" for name, size in sizes.items())
        yield f"{top}/node{node}/meminfo", "\n".join(lines)
        yield f"{top}/node{node}/cpulist", _cpu_list(cpus)
        for block in blocks:
            yield f"{top}/node{node}/memory{block}/online", 1


def _pmus(variant: Variant, one_cpu: int, present: range) -> Files:
    hybrid = variant == "hybrid"
    top = "bus/event_source/devices"
    yield f"{top}/software/type", SOFTWARE_TYPE
    cores = {"cpu_core": present[::2], "cpu_atom": present[1::2]} if hybrid else {"cpu": present}
    for number, (name, cpus) in enumerate(cores.items()):
        yield f"{top}/{name}/type", 4 + 6 * number
        yield f"{top}/{name}/caps/max_precise", 3 - number
        yield f"{top}/{name}/caps/pmu_name", f"made_up_{name}"
        if hybrid:
            yield f"{top}/{name}/cpus", _cpu_list(cpus)
    yield f"{top}/fabric/type", 0x12345
    yield f"{top}/fabric/caps/lanes", 24
    masks: dict[str, list[int]] = {"plain": []} if variant == "uniform" else {}
    if variant == "uncore":
        # perf encodes a set of CPUs as a list or as a mask, whichever is smaller.
        masks["uncore_few"] = [one_cpu, present[-1] + 90]
        masks["uncore_many"] = [one_cpu, *range(present[-1], present[-1] + 70, 3)]
    for name, mask in masks.items():
        yield f"{top}/{name}/type", SOFTWARE_TYPE
        yield f"{top}/{name}/format/event", "config:0-63"
        yield f"{top}/{name}/events/{EVENT}", "event=0x2"
        yield f"{top}/{name}/events/{EVENT}.unit", UNIT
        yield f"{top}/{name}/events/{EVENT}.scale", SCALE
        if mask:
            yield f"{top}/{name}/cpumask", _cpu_list(mask)


def write_sysfs(root: Path, variant: Variant, online: list[int], one_cpu: int) -> None:
    """The events of the PMUs that are tied to CPUs can be opened on `one_cpu`."""
    present = range(online[-1] + 6)
    files = (*_cpus(online, present), *_memory(present), *_pmus(variant, one_cpu, present))
    for name, value in files:
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{value}\n")
