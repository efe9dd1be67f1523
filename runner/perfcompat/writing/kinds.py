"""The recordings that each build makes, and what their options should lead to.

Each entry of KINDS is one recording, whose case is named recorded-KIND. To add a recording, add an
entry. Options are combined to keep the number of recordings low. An option that an old perf lacks,
or that needs privilege, is kept out of the recordings that everyone should be able to make.

These recordings need more than permission to measure one's own processes:

- namespaces, system, one-cpu and stat-cpus need CAP_PERFMON.
- tracepoint and tracepoint-pipe need CAP_PERFMON and a mounted tracefs.
- stat-bound needs a perf that has the cpu= term.

A recording that is not permitted, or whose options the perf lacks, is named in a note of the
report. perfcompat mounts nothing and changes no sysctl.
"""

import time
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

from perfcompat.comparing.comparer import Hex
from perfcompat.results.terms import Mode
from perfcompat.writing import made_up_machine

SOFTWARE, TRACEPOINT = 1, 2
CPU_CLOCK, TASK_CLOCK, PAGE_FAULTS = 0, 1, 2
# In an option, this stands for one CPU on which a thread of the workload runs.
ONE_CPU = "$CPU"
RING_PAGES = 32
# The prefix of a recording's case, as in recorded-pipe.
RECORDED = "recorded-"

# What perf measures: a workload that it starts, both processes or one thread of a running one,
# every CPU, or one CPU.
Target = Literal["command", "processes", "thread", "system", "cpu"]
TARGET_OPTIONS: dict[Target, tuple[str, ...]] = {
    "command": (),
    "processes": ("-p", "PIDS"),
    "thread": ("-t", "TID"),
    "system": ("-a",),
    "cpu": ("-C", ONE_CPU),
}


@dataclass(frozen=True)
class AskedEvent:
    """What perf should make of one event on its command line."""

    # Its name, to which perf may add modifiers unless `is_named` says that name= gave it.
    name: str
    # Fields of its attr.
    attr: Mapping[str, int]
    is_named: bool = False
    unit: str = ""
    scale: float = 1


@dataclass(frozen=True)
class Kind:
    mode: Mode
    options: tuple[str, ...]
    events: tuple[AskedEvent, ...]
    target: Target = "command"
    is_stat: bool = False
    # Which fake sysfs perf is given, if any.
    made_up: made_up_machine.Variant | None = None
    # For each group, its name, the index of its leader and the number of its members.
    groups: tuple[tuple[str, int, int], ...] = ()
    clockid: int | None = None
    # Flags that some attr must have, and fields that every sample must have.
    flags: tuple[str, ...] = ()
    sample_fields: tuple[str, ...] = ()
    ring_pages: int = RING_PAGES

    @property
    def command(self) -> tuple[str, ...]:
        """perf's subcommand, and the options that make this kind what it is."""
        words = ("stat", "record") if self.is_stat else ("record",)
        return (*words, *TARGET_OPTIONS[self.target], *self.options)

    @property
    def is_on_cpus(self) -> bool:
        return self.target in ("system", "cpu")

    @property
    def has_tracepoints(self) -> bool:
        return any(event.attr["type"] == TRACEPOINT for event in self.events)

    def value_of(self, option: str) -> str:
        """The value of an option that is spelled as --option=value, or nothing."""
        values = (word.partition("=") for word in self.options)
        return next((value for name, _, value in values if name == option), "")


def _software(
    name: str, config: int, period: int = 0, *, kernel: bool = False, freq: bool = False
) -> AskedEvent:
    attr: dict[str, int] = {"type": SOFTWARE, "config": Hex(config), "freq": int(freq)}
    attr |= {"sample_period": period, "exclude_user": 0}
    # Where the kernel may not be measured, perf falls back to excluding it.
    if not kernel:
        attr["exclude_kernel"] = 1
    if config == PAGE_FAULTS:
        return AskedEvent(name, attr)
    return AskedEvent(name, attr, unit="msec", scale=1e-6)


def _made_up(pmu: str, period: int = 0, *, kernel: bool = False) -> AskedEvent:
    event = _software(f"{pmu}/{made_up_machine.EVENT}", PAGE_FAULTS, period, kernel=kernel)
    return replace(event, unit=made_up_machine.UNIT, scale=made_up_machine.SCALE)


def _plain(mode: Mode, *options: str, sample_fields: tuple[str, ...] = ()) -> Kind:
    options = ("-e", "cpu-clock:u", "-c", "250000", *options)
    return Kind(mode, options, (_CLOCK,), sample_fields=sample_fields)


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


def _tracepoints(mode: Mode) -> Kind:
    names = ("sched:sched_process_fork", "sched:sched_process_exit", "task:task_rename")
    events = tuple(AskedEvent(name, {"type": TRACEPOINT, "sample_period": 1}) for name in names)
    return Kind(mode, ("-e", ",".join(names)), events, sample_fields=("raw", "cpu"))


_CLOCK = _software("cpu-clock", CPU_CLOCK, 250000)
_FAULTS = _software("page-faults", PAGE_FAULTS, 1)
_COUNTED_FAULTS = _software("page-faults", PAGE_FAULTS)
_COUNTED_TIME = _software("task-clock", TASK_CLOCK)

# These are the kinds that results of every version of perfcompat hold.
BASIC_KINDS = {
    # A newer kernel does not let an ordinary user record the kernel's part of a call chain.
    "file": _plain("file", "-g", "--user-callchains", sample_fields=("callchain",)),
    "pipe": _plain("pipe"),
    "z": _plain("file", "-z"),
    "z-pipe": _plain("pipe", "--compression-level=3"),
    "threads": _plain("dir", "--threads"),
    "build-ids": _plain("file", "--no-buildid-mmap"),
    "group": replace(
        _plain("file", "-e", "{task-clock,cpu-clock}:Su"),
        events=(
            _CLOCK,
            _software("task-clock", TASK_CLOCK, 250000),
            _software("cpu-clock", CPU_CLOCK),
        ),
        groups=(("{anon_group}", 1, 2),),
    ),
}

KINDS = BASIC_KINDS | {
    "attached": Kind(
        "file",
        _words(
            "-e page-faults/period=1/u -e pair{cpu-clock/period=250000,name=tick/u,"
            "task-clock/period=700000/u} -d -k monotonic_raw --sample-cpu --timestamp-boundary "
            "--all-cgroups --switch-events"
        ),
        (
            _FAULTS,
            replace(_CLOCK, name="tick", is_named=True),
            _software("task-clock", TASK_CLOCK, 700000),
        ),
        target="processes",
        made_up="hybrid",
        groups=(("pair", 1, 2),),
        clockid=time.CLOCK_MONOTONIC_RAW,
        flags=("mmap_data", "cgroup", "context_switch"),
        sample_fields=("addr", "cpu", "cgroup"),
    ),
    # A ring of one page makes records wrap around its end, and makes the kernel lose some.
    "attached-pipe": Kind(
        "pipe",
        _words("-e plain/touches/u -c 1 -d -k boottime --buildid-mmap"),
        (_made_up("plain", 1),),
        target="processes",
        made_up="uniform",
        clockid=time.CLOCK_BOOTTIME,
        flags=("mmap_data", "build_id"),
        sample_fields=("addr",),
        ring_pages=1,
    ),
    "one-thread": Kind(
        "file",
        _words(
            "-e cpu-clock -c 250000 -k monotonic --no-buildid-mmap --buildid-all "
            "--timestamp-boundary -P -W --user-regs --intr-regs --code-page-size"
        ),
        (_software("cpu-clock", CPU_CLOCK, 250000, kernel=True),),
        target="thread",
        clockid=time.CLOCK_MONOTONIC,
        sample_fields=("period", "regs_user", "regs_intr", "code_page_size"),
    ),
    "namespaces": replace(
        _plain("file", "--namespaces"), target="processes", flags=("namespaces",)
    ),
    "system": Kind(
        "file",
        _words("-e cpu-clock -F 499 -k monotonic --namespaces"),
        (_software("cpu-clock", CPU_CLOCK, 499, kernel=True, freq=True),),
        target="system",
        clockid=time.CLOCK_MONOTONIC,
        flags=("namespaces",),
        sample_fields=("cpu",),
    ),
    "one-cpu": Kind(
        "pipe",
        _words(
            "-e cpu-clock,uncore_few/touches/,uncore_many/touches/ -c 2000000 --synth=task "
            "--num-thread-synthesize=3"
        ),
        (
            _software("cpu-clock", CPU_CLOCK, 2000000, kernel=True),
            _made_up("uncore_few", 2000000, kernel=True),
            _made_up("uncore_many", 2000000, kernel=True),
        ),
        target="cpu",
        made_up="uncore",
        sample_fields=("cpu",),
    ),
    "tracepoint": _tracepoints("file"),
    "tracepoint-pipe": _tracepoints("pipe"),
    "stat": Kind(
        "file",
        _words("-e plain/touches/u -e pair{task-clock:u,page-faults:u}"),
        (_made_up("plain"), _COUNTED_TIME, _COUNTED_FAULTS),
        is_stat=True,
        made_up="uniform",
        groups=(("pair", 1, 2),),
    ),
    "stat-threads": Kind(
        "pipe",
        _words("-e task-clock:u,plain/touches/u --per-thread --interval-print=20"),
        (_COUNTED_TIME, _made_up("plain")),
        target="processes",
        is_stat=True,
        made_up="uniform",
    ),
    "stat-cpus": Kind(
        "file",
        _words("-e page-faults:u,cpu-clock:u --no-aggr --no-scale"),
        (_COUNTED_FAULTS, _software("cpu-clock", CPU_CLOCK)),
        target="system",
        is_stat=True,
    ),
    # A counter that follows a task on one CPU only is enabled for longer than it runs. Without
    # that, the two times of a software event are always the same.
    "stat-bound": Kind(
        "file",
        ("-e", f"page-faults/cpu={ONE_CPU}/u"),
        (_COUNTED_FAULTS,),
        target="processes",
        is_stat=True,
    ),
}


def is_basic(case: str) -> bool:
    return case.removeprefix(RECORDED) in BASIC_KINDS
