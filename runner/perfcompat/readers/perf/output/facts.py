"""Finds in `perf report -D` the few totals that a `script` cell can be asked to compare."""

import re

from perfcompat.programs.listing import Facts, Task
from perfcompat.readers.perf.output.patterns import cpu_list


def _tasks(dump: str) -> list[Task]:
    tasks: list[Task] = []
    for line in dump.split("\n"):
        if comm := re.search(r"PERF_RECORD_COMM(?: exec)?: (.*):(-?\d+)/(-?\d+)$", line):
            tasks.append({"name": comm[1], "pid": int(comm[2]), "tid": int(comm[3])})
        elif fork := re.search(r"PERF_RECORD_FORK\((-?\d+):(-?\d+)\):\((-?\d+):(-?\d+)\)$", line):
            pid, tid, ppid, ptid = map(int, fork.groups())
            tasks.append({"pid": pid, "tid": tid, "ppid": ppid, "ptid": ptid})
    return tasks


def parse_facts(stdout: str, stderr: str) -> Facts:
    cpus = re.search(r"PERF_RECORD_CPU_MAP: (.*)", stdout)
    gaps = re.findall(r"AUX data (?:lost|had gaps in it) (\d+) times", stderr)
    return {
        "cpus": cpu_list(cpus[1]) if cpus else None,
        "lost": sum(
            map(int, re.findall(r"PERF_RECORD_LOST\w*: id:\d+: lost(?: samples )?:(\d+)", stdout))
        ),
        "gaps": sum(map(int, gaps)),
        "tasks": _tasks(stdout),
    }
