"""Works out from uname, /proc and a sysfs what the features that describe a machine should hold.

The result has the shape of the text form. What cannot be known on some machine is left out.
"""

import os
import re
import struct
from collections.abc import Iterator
from pathlib import Path

from perfcompat.programs import Line
from perfcompat.readers.perf.output.patterns import cpu_list
from perfcompat.writing.flat_features import flat_features
from perfcompat.writing.machine import SYSFS, read

Features = Iterator[tuple[str, Line]]


def _kilobytes(meminfo: Path, name: str) -> int:
    found = re.search(rf"{name}: *(\d+)", read(meminfo))
    return int(found[1]) if found else 0


def _identity(program: Path) -> Features:
    system = os.uname()
    yield "HOSTNAME", {"hostname": system.nodename}
    yield "OSRELEASE", {"os_release": system.release}
    yield "ARCH", {"arch": system.machine}
    yield "TOTAL_MEM", {"total_mem": _kilobytes(Path("/proc/meminfo"), "MemTotal")}
    with program.open("rb") as elf:
        yield "E_MACHINE", {"e_machine": struct.unpack_from("H", elf.read(20), 18)[0]}
    # Each architecture describes its CPU in a way of its own.
    if system.machine == "x86_64":
        first = read(Path("/proc/cpuinfo")).partition("\n\n")[0]
        cpu = dict(re.findall(r"(?m)^(.*?)\s*: (.*)$", first))
        parts = ("vendor_id", "cpu family", "model", "stepping")
        yield "CPUDESC", {"cpu_desc": " ".join(cpu.get("model name", "").split())}
        yield "CPUID", {"cpuid": ",".join(cpu.get(part, "") for part in parts)}


def _cpus(top: Path, online: list[int]) -> Features:
    present = range(max(cpu_list(read(top / "present")) or online) + 1)
    yield "NRCPUS", {"nr_cpus_avail": len(present), "nr_cpus_online": len(online)}

    def siblings(name: str) -> list[str]:
        return list(dict.fromkeys(read(top / f"cpu{cpu}/topology/{name}") for cpu in online))

    def number(cpu: int, name: str) -> int:
        return int(read(top / f"cpu{cpu}/topology/{name}") or -1)

    places = [
        {"core_id": number(cpu, "core_id"), "socket_id": number(cpu, "physical_package_id")}
        for cpu in present
    ]
    topology = {
        "sibling_cores": siblings("core_siblings_list"),
        "sibling_threads": siblings("thread_siblings_list"),
        "cpu": places,
        "sibling_dies": siblings("die_cpus_list"),
        "die_id": [number(cpu, "die_id") for cpu in present],
    }
    yield "CPU_TOPOLOGY", topology


def _caches(top: Path, online: list[int]) -> Features:
    files = {
        "level": "level",
        "line_size": "coherency_line_size",
        "sets": "number_of_sets",
        "ways": "ways_of_associativity",
        "type": "type",
        "size": "size",
        "map": "shared_cpu_list",
    }
    indexes = (index for cpu in online for index in top.glob(f"cpu{cpu}/cache/index*"))
    caches = {tuple(read(index / name) for name in files.values()) for index in indexes}
    yield "CACHE", {"caches": [dict(zip(files, cache, strict=True)) for cache in caches]}


def _memory(system: Path, *, is_real: bool) -> Features:
    numa_nodes, memory_nodes = [], []
    for node in cpu_list(read(system / "node/online")):
        top = system / f"node/node{node}"
        numa = {"node": node, "cpus": read(top / "cpulist")}
        numa["mem_total"] = _kilobytes(top / "meminfo", "MemTotal")
        if not is_real:
            numa["mem_free"] = _kilobytes(top / "meminfo", "MemFree")
        numa_nodes.append(numa)
        blocks = sum(1 << int(path.name[len("memory") :]) for path in top.glob("memory[0-9]*"))
        size = max(blocks.bit_length(), 1)
        words = [hex(blocks >> bit & (1 << 64) - 1) for bit in range(0, size, 64)]
        memory_nodes.append({"node": node, "size": size, "bitmap_size": size, "set": words})
    yield "NUMA_TOPOLOGY", {"numa_nodes": numa_nodes}
    if block_size := read(system / "memory/block_size_bytes"):
        yield "MEM_TOPOLOGY", {"memory_bsize": int(block_size, 16), "memory_nodes": memory_nodes}


def _pmus(top: Path) -> Features:
    def caps(pmu: Path) -> list[Line]:
        return [{"name": cap.name, "value": read(cap)} for cap in pmu.glob("caps/*")]

    pmus = list(top.glob("*"))
    types = [{"name": pmu.name, "type": read(pmu / "type")} for pmu in pmus]
    cores = [{"pmu_name": p.name, "cpus": read(p / "cpus")} for p in pmus if read(p / "cpus")]
    yield "PMU_MAPPINGS", {"pmu_mappings": types}
    yield "CPU_PMU_CAPS", {"cpu_pmu_caps": caps(top / "cpu")}
    yield "PMU_CAPS", {"pmu_caps": [{"pmu_name": pmu.name, "caps": caps(pmu)} for pmu in pmus]}
    yield "HYBRID_TOPOLOGY", {"hybrid_nodes": cores}


def machine_features(sysfs: Path, online: list[int], program: Path) -> dict[str, str]:
    """`program` is any ELF file that runs on the machine."""
    system = sysfs / "devices/system"
    features = (
        *_identity(program),
        *_cpus(system / "cpu", online),
        *_caches(system / "cpu", online),
        *_memory(system, is_real=sysfs == SYSFS),
        *_pmus(sysfs / "bus/event_source/devices"),
    )
    return flat_features(dict(features))
