"""Reads what perfcompat-workload wrote down about itself. workload/statement.h has the format.

The workload has three named threads and a child process. Each is bound to a CPU and touches a
different number of pages. Its mappings differ in length, offset, protection and device, and its
build id has 16 bytes.
"""

import mmap
from dataclasses import dataclass, field
from pathlib import Path

# The CPU time for which each task spins, at the least.
SPIN_NS = 8_000_000


@dataclass(frozen=True)
class Task:
    pid: int
    tid: int
    ppid: int
    # The CPU that it worked on, or -1 if it could not bind itself.
    cpu: int
    # The addresses of the pages that it touched, once each.
    pages: range
    # All its page faults, from its start until after the recording.
    faults: int
    # The device and inode of each namespace.
    namespaces: tuple[tuple[int, ...], ...]
    name: str


@dataclass(frozen=True)
class WorkloadMapping:
    pid: int
    start: int
    end: int
    prot: int
    flags: int
    pgoff: int
    maj: int
    min: int
    ino: int
    # Empty for anonymous memory.
    filename: str


@dataclass(frozen=True)
class Workload:
    # The main thread, the two other threads and the child process.
    tasks: list[Task] = field(default_factory=list)
    mappings: list[WorkloadMapping] = field(default_factory=list)
    # The build id of each loaded file, by the file's name.
    build_ids: dict[str, str] = field(default_factory=dict)

    @property
    def main(self) -> Task:
        return self.tasks[0]

    @property
    def program(self) -> str:
        """The workload's own file, which the loader lists first."""
        return next(iter(self.build_ids), "")

    @property
    def chosen_thread(self) -> Task:
        """The one that TID stands for in the workload's command."""
        return self.tasks[2]


def _task(line: str) -> Task:
    *numbers, links, name = line.split(" ", 8)
    pid, tid, ppid, cpu, start, count, faults = map(int, numbers)
    pages = range(start, start + count * mmap.PAGESIZE, mmap.PAGESIZE)
    namespaces = tuple(tuple(map(int, link.split(":"))) for link in links.split(","))
    return Task(pid, tid, ppid, cpu, pages, faults, namespaces, name)


def _mapping(line: str) -> WorkloadMapping:
    pid, addresses, permissions, offset, device, inode, *name = line.split(maxsplit=6)
    start, end = (int(address, 16) for address in addresses.split("-"))
    major, minor = (int(number, 16) for number in device.split(":"))
    bits = {"r": mmap.PROT_READ, "w": mmap.PROT_WRITE, "x": mmap.PROT_EXEC}
    prot = sum(bits.get(letter, 0) for letter in permissions)
    flags = mmap.MAP_SHARED if "s" in permissions else mmap.MAP_PRIVATE
    return WorkloadMapping(
        int(pid), start, end, prot, flags, int(offset, 16), major, minor, int(inode), "".join(name)
    )


def read_workload(path: Path) -> Workload:
    statement = Workload()
    for line in path.read_text(errors="replace").splitlines():
        word, _, rest = line.partition(" ")
        if word == "task":
            statement.tasks.append(_task(rest))
        elif word == "map":
            statement.mappings.append(_mapping(rest))
        elif word == "build-id":
            address, build_id = rest.split()
            for mapping in statement.mappings:
                if mapping.start <= int(address, 16) < mapping.end:
                    statement.build_ids[mapping.filename] = build_id
    return statement
