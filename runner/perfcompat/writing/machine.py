"""Asks the running kernel about itself: its CPUs, its own map, its cgroups and its clocks."""

import os
import struct
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from perfcompat.readers.perf.output.patterns import cpu_list

SYSFS = Path("/sys")
CLOCKS = (time.CLOCK_REALTIME, time.CLOCK_MONOTONIC, time.CLOCK_MONOTONIC_RAW, time.CLOCK_BOOTTIME)
NT_GNU_BUILD_ID = 3


def read(path: Path) -> str:
    """Returns "" for a missing or unreadable file, which is normal in /proc and /sys."""
    try:
        return path.read_text(errors="replace").strip()
    except OSError:
        return ""


@dataclass(frozen=True)
class Moment:
    """What is noted before and after each recording."""

    clocks: dict[int, int]
    # The pid and start time of every process.
    processes: frozenset[tuple[int, str]]

    @property
    def monotonic_ns(self) -> int:
        return self.clocks[time.CLOCK_MONOTONIC]


def now(*, with_processes: bool) -> Moment:
    processes = set()
    for pid in filter(str.isdigit, os.listdir("/proc") if with_processes else ()):
        if status := read(Path("/proc", pid, "stat")):
            processes.add((int(pid), status.rpartition(")")[2].split()[19]))
    return Moment({clock: time.clock_gettime_ns(clock) for clock in CLOCKS}, frozenset(processes))


def _kernel_symbols() -> dict[str, int]:
    """The bounds of the kernel's text. They are left out where the kernel shows them as zero."""
    symbols = {}
    with suppress(OSError), Path("/proc/kallsyms").open(errors="replace") as lines:
        for line in lines:
            if line.endswith((" _text\n", " _stext\n", " _etext\n")):
                address, _, name = line.split()
                symbols[name] = int(address, 16)
                if name == "_etext":
                    break
    return {name: address for name, address in symbols.items() if address}


def _kernel_build_id() -> str:
    with suppress(OSError, struct.error):
        notes, at = (SYSFS / "kernel/notes").read_bytes(), 0
        while at < len(notes):
            name_size, size, note_type = struct.unpack_from("III", notes, at)
            content = at + 12 + (name_size + 3) // 4 * 4
            if note_type == NT_GNU_BUILD_ID and notes[at + 12 : content] == b"GNU\0":
                return notes[content : content + size].hex()
            at = content + (size + 3) // 4 * 4
    return ""


def _mounts(file_system: str, option: str = "") -> list[Path]:
    rows = (line.split() for line in read(Path("/proc/mounts")).splitlines())
    return [
        Path(row[1])
        for row in rows
        if row[2] == file_system and (not option or option in row[3].split(","))
    ]


def _cgroups() -> dict[str, int]:
    """The id of this process's cgroup and of those above it, by path, with its own first."""
    version_1 = _mounts("cgroup", "perf_event")
    controller = "perf_event" if version_1 else ""
    for root in (version_1 or _mounts("cgroup2"))[:1]:
        for line in read(Path("/proc/self/cgroup")).splitlines():
            _, controllers, own = line.split(":", 2)
            if controller in controllers.split(","):
                # A cgroup's id is the inode number of its directory.
                with suppress(OSError):
                    paths = map(str, (Path(own), *Path(own).parents))
                    return {path: (root / path[1:]).stat().st_ino for path in paths}
    return {}


def _tracefs() -> Path | None:
    """perf mounts tracefs if it has to. To avoid that, tracepoints need it mounted already."""
    places = (*_mounts("tracefs"), *(debugfs / "tracing" for debugfs in _mounts("debugfs")))
    return next((place for place in places if os.access(place / "events", os.R_OK)), None)


@dataclass(frozen=True)
class Host:
    online: list[int]
    # The CPUs that this process, and so the workload, may run on.
    allowed: list[int]
    kernel_symbols: dict[str, int]
    kernel_build_id: str
    cgroups: dict[str, int]
    tracefs: Path | None
    boot_id: str
    # What decides how much the kernel lets perf see.
    permissions: tuple[str, ...]

    @property
    def one_cpu(self) -> int:
        """The CPU of the workload's first thread. Where there is a choice, it is not CPU 0."""
        return self.allowed[:2][-1]


def this_machine() -> Host:
    allowed = sorted(os.sched_getaffinity(0))
    sysctls = Path("/proc/sys/kernel")
    status = read(Path("/proc/self/status")).splitlines()
    return Host(
        online=cpu_list(read(SYSFS / "devices/system/cpu/online")) or allowed,
        allowed=allowed,
        kernel_symbols=_kernel_symbols(),
        kernel_build_id=_kernel_build_id(),
        cgroups=_cgroups(),
        tracefs=_tracefs(),
        boot_id=read(sysctls / "random/boot_id"),
        permissions=(
            *(read(sysctls / name) for name in ("perf_event_paranoid", "kptr_restrict")),
            *(line for line in status if line.startswith(("Uid:", "CapEff:", "Seccomp:"))),
        ),
    )
