"""Turns what perf prints back into values."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from perfcompat.programs.listing import Facts, Task, Values

HEX = "[0-9a-f]+"
# Names differ by release and architecture, but "unknown" means that the mask was misread.
REGISTERS = rf"ABI:\d+(?:\s+(?!unknown)\w+:0x{HEX})*"
PAGE_UNITS = {"B": 0, "K": 10, "M": 20, "G": 30, "T": 40}


def hexadecimal(text: str) -> int:
    return int(text, 16)


def nanoseconds(seconds: str) -> int:
    whole, _, fraction = seconds.partition(".")
    return int(whole + fraction[:9].ljust(9, "0"))


def _hex_values(text: str) -> tuple[int, ...]:
    return tuple(int(value, 16) for value in re.findall(f"0x({HEX})", text))


def _page_size(text: str) -> int:
    return 0 if text == "N/A" else int(text[:-1]) << PAGE_UNITS[text[-1]]


def _frames(text: str) -> tuple[str, ...]:
    return tuple(line.split(maxsplit=1)[-1] for line in text.strip().split("\n"))


@dataclass(frozen=True)
class Column:
    # Its name in `perf script -F`.
    option: str
    pattern: str
    convert: Callable[[str], object]


# In the order in which perf prints them, whatever the order in -F.
COLUMNS = {
    "tid": Column("tid", r"(-?\d+)", int),
    "cpu": Column("cpu", r"\[(\d+)\]", int),
    "time": Column("time", r"(\d+\.\d+):", nanoseconds),
    "period": Column("period", r"(\d+)", int),
    "addr": Column("addr", rf"({HEX})(?: \[unknown\])?", hexadecimal),
    "weight": Column("weight", r"(\d+)", int),
    "ip": Column("ip", f"({HEX})", hexadecimal),
    "function": Column("sym", r"(\S+)", str),
    "regs_intr": Column("iregs", f"({REGISTERS})", _hex_values),
    "regs_user": Column("uregs", f"({REGISTERS})", _hex_values),
    "branch_stack": Column("brstack", rf"((?: *0x{HEX}/0x{HEX}/\S*)*)", _hex_values),
    "phys_addr": Column("phys_addr", f"({HEX})", hexadecimal),
    "data_page_size": Column("data_page_size", r"(\d+[BKMGT]|N/A)", _page_size),
    "code_page_size": Column("code_page_size", r"(\d+[BKMGT]|N/A)", _page_size),
    "stack": Column("ip,sym", rf"((?:\n\t *{HEX} .*)+)", _frames),
}

# What `perf script` prints beside samples: trace errors, and the table of `perf stat`.
_NOT_A_SAMPLE = re.compile(
    r"^(?: *instruction trace error.*|CPU +THREAD.*| *-?\d+ +-?\d+( +\d+){4} .*)\n", re.MULTILINE
)


def script_samples(text: str, fields: Sequence[str]) -> Counter[Values]:
    """`fields` must be in the order of COLUMNS. A garbled line is a sample of Nones."""
    columns = [COLUMNS[name] for name in fields]
    sample = re.compile(" *" + " *".join(column.pattern + r"(?!\S)" for column in columns) + " *")
    samples: Counter[Values] = Counter()
    for entry in re.split(r"\n(?!\t)", _NOT_A_SAMPLE.sub("", text)):
        if not entry.strip():
            continue
        if found := sample.fullmatch(entry):
            texts = zip(columns, found.groups(), strict=True)
            samples[tuple(column.convert(text) for column, text in texts)] += 1
        else:
            samples[(None,) * len(columns)] += 1
    return samples


def report_samples(text: str, *, by_function: bool) -> Counter[Values]:
    samples: Counter[Values] = Counter()
    # A group has one count for each of its events.
    for counts, function in re.findall(r"^((?: +\d+)+) +\[.\] (\S+)", text, re.MULTILINE):
        samples[(function,) if by_function else ()] += sum(map(int, counts.split()))
    return samples


def _cpu_list(text: str) -> list[int]:
    cpus: list[int] = []
    for first, last in re.findall(r"(-?\d+)(?:-(\d+))?", text):
        cpus += range(int(first), min(int(last or first), 0xFFFF) + 1)
    return cpus


def _tasks(dump: str) -> list[Task]:
    tasks: list[Task] = []
    for line in dump.split("\n"):
        if comm := re.search(r"PERF_RECORD_COMM(?: exec)?: (.*):(-?\d+)/(-?\d+)$", line):
            tasks.append({"name": comm[1], "pid": int(comm[2]), "tid": int(comm[3])})
        elif fork := re.search(r"PERF_RECORD_FORK\((-?\d+):(-?\d+)\):\((-?\d+):(-?\d+)\)$", line):
            pid, tid, ppid, ptid = map(int, fork.groups())
            tasks.append({"pid": pid, "tid": tid, "ppid": ppid, "ptid": ptid})
    return tasks


def dump_facts(stdout: str, stderr: str) -> Facts:
    """From `perf report -D`."""
    cpus = re.search(r"PERF_RECORD_CPU_MAP: (.*)", stdout)
    gaps = re.search(r"AUX data lost (\d+) times", stderr)
    return {
        "cpus": _cpu_list(cpus[1]) if cpus else None,
        "lost": sum(
            map(int, re.findall(r"PERF_RECORD_LOST\w*: id:\d+: lost(?: samples )?:(\d+)", stdout))
        ),
        "gaps": int(gaps[1]) if gaps else 0,
        "tasks": _tasks(stdout),
    }
