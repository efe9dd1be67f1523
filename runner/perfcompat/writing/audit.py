"""What is known about one run of perf, and the flaws found by checking its recording against it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from perfcompat.comparing.outputs import contrasted
from perfcompat.programs import Line
from perfcompat.writing.kinds import Kind
from perfcompat.writing.machine import Host, Moment
from perfcompat.writing.recording import Recording
from perfcompat.writing.workload import Task, Workload

# The "witnesses": the sources of truth that a recording is checked against. A flaw's name ends with
# one, as in "MMAP2.pgoff at odds with the workload". Baselines, files of accepted changes and the
# errata store these names, so do not reword them. plain_flaw() words them for the report.
WORKLOAD = "the workload"
MACHINE = "this machine"
MADE_UP = "the made-up machine"
OPTIONS = "the command line"
ITSELF = "the rest of the recording"
AT_ODDS = " at odds with "
# The records whose fields the checks name.
_RECORD = re.compile(
    r"(MMAP2?|COMM|FORK|NAMESPACES|CGROUP|SAMPLE|LOST_SAMPLES|THREAD_MAP|CPU_MAP|ID_INDEX"
    r"|EVENT_UPDATE|STAT_CONFIG|STAT_ROUND|TIME_CONV)\b|STAT\."
)


@dataclass(frozen=True)
class RecordRun:
    """Everything that is known without reading the recording."""

    kind: Kind
    # perf's arguments, from the subcommand on.
    arguments: tuple[str, ...]
    version: str
    stderr: str
    workload: Workload
    machine: Host
    # The sysfs that perf was shown, and the features that follow from it and from the machine.
    sysfs: Path
    features: Mapping[str, str]
    start: Moment
    end: Moment

    @property
    def measured_tasks(self) -> list[Task]:
        """The workload's tasks whose events are in the recording."""
        if self.kind.target == "thread":
            return [self.workload.chosen_thread]
        if self.kind.target == "cpu":
            return [task for task in self.workload.tasks if task.cpu == self.machine.one_cpu]
        return self.workload.tasks

    @property
    def elapsed_ns(self) -> int:
        return self.end.monotonic_ns - self.start.monotonic_ns


def flaw_of(name: str, witness: str) -> str:
    return f"{name}{AT_ODDS}{witness}"


def perf_name(field: str) -> str:
    """Turns "MMAP2.pgoff" into "PERF_RECORD_MMAP2.pgoff", and "attr" into "perf_event_attr"."""
    if _RECORD.match(field):
        return f"PERF_RECORD_{field}"
    return re.sub(r"^attr(?=[.\[])", "perf_event_attr", field)


def plain_flaw(flaw: str) -> str:
    """Words a stored flaw for the report. Those of the checker are stored as "CAUSE: MEANING"."""
    if AT_ODDS in flaw:
        return flaw.replace(AT_ODDS, " does not match ").replace(MADE_UP, "the fake sysfs")
    cause, _, meaning = flaw.replace("build-id: that", "build-id: the build id").partition(": ")
    return f"{meaning} ({cause})" if meaning else flaw


@dataclass
class Audit:
    run: RecordRun
    recording: Recording
    # By the flaw's name, which is the same in every run, the values of its first occurrence.
    flaws: dict[str, str] = field(default_factory=dict)
    offsets: dict[str, int] = field(default_factory=dict)

    def fail(self, name: str, witness: str, wanted: object, seen: object, of: str = "") -> None:
        """`name` is the field, and `of` says which of its instances is meant."""
        detail = "expected {}, got {}".format(*contrasted(wanted, seen))
        self.flaws.setdefault(flaw_of(name, witness), f"{of}: {detail}" if of else detail)
        lines = [line for line in self.recording.lines if line.get("name") == name.split(".")[0]]
        if len(lines) == 1 and "at" in lines[0]:
            self.offsets[flaw_of(name, witness)] = lines[0]["at"]

    def equal(self, name: str, witness: str, wanted: object, seen: object, of: str = "") -> None:
        if wanted != seen:
            self.fail(name, witness, wanted, seen, of)

    def within(
        self, name: str, witness: str, bounds: tuple[int, int | None], seen: int, of: str = ""
    ) -> None:
        least, most = bounds
        if seen < least or (most is not None and seen > most):
            wanted = f"at least {least}" if most is None else f"{least} to {most}"
            self.fail(name, witness, wanted, seen, of)

    def fields(
        self,
        name: str,
        witness: str,
        wanted: Mapping[str, object],
        seen: Line,
        of: str = "",
    ) -> None:
        for key, value in wanted.items():
            self.equal(f"{name}.{key}", witness, value, seen.get(key), of)
            if value != seen.get(key) and "at" in seen:
                self.offsets.setdefault(flaw_of(f"{name}.{key}", witness), seen["at"])
