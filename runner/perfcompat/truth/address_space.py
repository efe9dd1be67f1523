"""Which file and function an address lies in, given the mappings and symbols so far."""

import re
from dataclasses import dataclass

from perfcompat.comparing.comparer import Hex
from perfcompat.programs import Line, Report
from perfcompat.truth.lines import has_misc

PROT_EXEC = 4
KERNEL_IMAGE = "[kernel.kallsyms]"
# Memory without a file. If it is executable, a JIT compiler has filled it.
_ANONYMOUS = re.compile(r"//anon$|/dev/zero|/anon_hugepage|\[stack|/SYSV|\[heap\]$")


@dataclass(frozen=True)
class Program:
    """The ELF file that the generator writes under --symfs, as the generator states it."""

    path: str = ""
    build_id: str = ""
    symbols: tuple[Report, ...] = ()


@dataclass(frozen=True)
class Mapping:
    start: int
    end: int
    # The name that perf gives the file.
    dso: str
    # The offset in the file, or None where addresses are not relative to one.
    pgoff: int | None = None
    build_id: str | None = None
    # The one function that it holds, if it comes from a PERF_RECORD_KSYMBOL.
    function: str | None = None
    # The MMAP or MMAP2 that it comes from.
    record: Line | None = None


def dso_name(filename: str) -> str:
    """perf names a kernel module by its path in some places, and as [name] in others.

    It shows the vDSO as the temporary file that it has copied its own into.
    """
    if filename.startswith("/tmp/perf-vdso.so-"):
        return "[vdso]"
    if module := re.search(r"([^/]+)\.ko(\.\w+)?$", filename):
        return f"[{module[1].replace('-', '_')}]"
    return KERNEL_IMAGE if filename.startswith(KERNEL_IMAGE) else filename


def mapping_of(record: Line, *, in_kernel: bool) -> Mapping:
    dso, pgoff = dso_name(record["filename"]), record["pgoff"]
    if "prot" in record:
        is_executable = bool(record["prot"] & PROT_EXEC)
    else:
        is_executable = not has_misc(record, "MMAP_DATA")
    if _ANONYMOUS.match(dso):
        pgoff = None
        if is_executable:
            dso = f"/tmp/perf-{record['pid']}.map"
    if in_kernel or not dso.startswith("/"):
        pgoff = None
    start = record["start"]
    return Mapping(start, start + record["len"], dso, pgoff, record.get("build_id"), record=record)


def find_mapping(mappings: list[Mapping], address: int) -> Mapping | None:
    """A later mapping hides the part of an earlier one that it overlaps."""
    return next((each for each in reversed(mappings) if each.start <= address < each.end), None)


def locate(mapping: Mapping | None, address: int, program: Program) -> Line:
    """The function is stated only where the symbols are known. None means that there is none."""
    if not mapping:
        return {"dso": None, "function": None}
    place: Line = {"dso": mapping.dso}
    if mapping.function:
        place |= {"function": mapping.function, "function_offset": Hex(address - mapping.start)}
    if mapping.pgoff is None:
        return place
    offset = address - mapping.start + mapping.pgoff
    place["dso_offset"] = Hex(offset)
    if mapping.dso == program.path:
        for symbol in program.symbols:
            if 0 <= offset - symbol["offset"] < symbol["size"]:
                place["function"] = symbol["name"]
                place["function_offset"] = Hex(offset - symbol["offset"])
    return place
