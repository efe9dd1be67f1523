"""Has a real perf record a short workload in several ways, and checks what it wrote.

`diff` and `gate` do this, so that a patch to `perf record` is tested too.
"""

import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from perfcompat import programs
from perfcompat.corpus.files import CorpusFile, from_recording
from perfcompat.readers.perf.reader import PerfReader
from perfcompat.readers.reading import pinned_environment
from perfcompat.run.engine import Engine
from perfcompat.support.files import digest, short_digest
from perfcompat.support.locations import program
from perfcompat.support.process import Limits, ProcessResult
from perfcompat.support.room import require_room
from perfcompat.support.text import one_line
from perfcompat.writing import checks, made_up_machine
from perfcompat.writing.audit import RecordRun
from perfcompat.writing.kinds import KINDS, ONE_CPU, RECORDED, TARGET_OPTIONS, Kind
from perfcompat.writing.machine import SYSFS, now, this_machine
from perfcompat.writing.machine_features import machine_features
from perfcompat.writing.recording import Recording
from perfcompat.writing.traits import traits
from perfcompat.writing.workload import read_workload

# Without --no-bpf-event, every recording takes a second longer. Without the timeout, perf on a busy
# machine may give up on a process's mappings.
RECORD = ("record", "--no-buildid-cache", "--no-bpf-event", "--proc-map-timeout=60000")
# The rings of this many perfs fit in the memory that the kernel lets an ordinary user lock.
MOST_AT_ONCE = 3


@dataclass(frozen=True)
class NotRecorded:
    reason: str


def _symbol_flaws(path: Path, kind: Kind) -> list[str]:
    """Checks the build ids and symbols against the workload. Baselines store these flaws' names."""
    # The files of other processes can be replaced at any time, so those are not looked at.
    if kind.is_stat or kind.is_on_cpus or kind.has_tracepoints:
        return []
    report = programs.check(path, "--symfs", "/")
    flaws = [
        f"build-id: that of {Path(file['file']).name} is wrong"
        for file in report["symbols"]["build_ids"]
        if file["check"] == "mismatch"
    ]
    if not report["file"]["samples"]:
        flaws.append("no-samples: the recording holds no sample")
    elif not report["symbols"]["functions"]:
        flaws.append("no-symbols: no sample leads to a function")
    return flaws


def _why_it_failed(process: ProcessResult) -> str:
    for line in process.stderr.decode(errors="replace").splitlines():
        # perf prints "Error:" on a line of its own, above the message.
        if line.strip() not in ("", "Error:"):
            return one_line(line.strip())[:160]
    return f"exit status {process.status}"


class Recorder:
    """Makes one perf's recordings in one directory."""

    def __init__(self, engine: Engine, perf: PerfReader, directory: Path) -> None:
        self._engine, self._perf, self._directory = engine, perf, directory
        self._workload = program("perfcompat-workload").absolute()
        self._machine = machine = this_machine()
        self._turns = threading.Semaphore(MOST_AT_ONCE)
        directory.mkdir(parents=True)
        self._sysfs: dict[str | None, Path] = {None: SYSFS}
        for variant in made_up_machine.VARIANTS:
            self._sysfs[variant] = root = directory.absolute() / f"{variant}-sysfs"
            made_up_machine.write_sysfs(root, variant, machine.online, machine.one_cpu)
        self._features = self._read_features()

    def _read_features(self) -> dict[str | None, dict[str, str]]:
        return {
            name: machine_features(sysfs, self._machine.online, self._workload)
            for name, sysfs in self._sysfs.items()
        }

    def make(self, kind: Kind, path: Path) -> RecordRun | NotRecorded:
        if kind.has_tracepoints and not self._machine.tracefs:
            return NotRecorded("tracefs is not mounted, or not readable")
        statement = path.with_name(f"{path.name}.workload")
        workload = [str(self._workload), statement.name]
        command = ("stat", "record") if kind.is_stat else (*RECORD, "-m", str(kind.ring_pages))
        options = (*TARGET_OPTIONS[kind.target], *kind.options)
        arguments = [
            *command,
            *(word.replace(ONE_CPU, str(self._machine.one_cpu)) for word in options),
            *("-o", "-" if kind.mode == "pipe" else path.name, "--"),
            *(workload if kind.target == "command" else (workload[0], "--wake")),
        ]
        argv = [*(() if kind.target == "command" else workload), *self._perf.argv, *arguments]
        environment = pinned_environment(self._directory)
        if kind.made_up:
            environment["SYSFS_PATH"] = str(self._sysfs[kind.made_up])
        with self._turns:
            start = now(with_processes=kind.is_on_cpus)
            process = self._engine.supervisor.run(
                argv,
                Limits(seconds=60, output_mb=256),
                cwd=self._directory,
                env=environment,
            )
            end = now(with_processes=kind.is_on_cpus)
        require_room(self._directory, process, path)
        if kind.mode == "pipe":
            # perf gives a file that it writes itself these permissions too.
            path.touch(mode=0o600)
            path.write_bytes(process.stdout)
        if process.status or not path.exists():
            return NotRecorded(_why_it_failed(process))
        # A newer perf goes on without an event that it may not open.
        if b"which will be removed" in process.stderr:
            return NotRecorded("perf could not open one of the events")
        stated = read_workload(statement) if statement.exists() else None
        if not stated or not stated.tasks:
            return NotRecorded("the workload did not run to its end")
        filled = {"PIDS": f"{stated.main.pid},{stated.tasks[-1].pid}"}
        filled["TID"] = str(stated.chosen_thread.tid)
        return RecordRun(
            kind=kind,
            arguments=tuple(filled.get(word, word) for word in arguments),
            version=self._perf.info.version,
            stderr=process.stderr.decode(errors="replace"),
            workload=stated,
            machine=self._machine,
            sysfs=self._sysfs[kind.made_up],
            features=self._features[kind.made_up],
            start=start,
            end=end,
        )

    def settle(self) -> str:
        """Returns the `setting`, which judging/writer_changes.py explains.

        Call this between making the recordings and checking them. A value that changed meanwhile,
        such as the memory size of a virtual machine, is dropped from the expected features.
        """
        later = self._read_features()
        states = [sorted(features[None].items()) for features in (self._features, later)]
        for name, features in self._features.items():
            for key in [key for key, value in features.items() if later[name].get(key) != value]:
                del features[key]
        machine, fixed = replace(self._machine, cgroups={}), (KINDS, programs.version())
        # The features and attrs that perf writes follow from the kernel and the hardware.
        kernel = (os.uname().release, os.uname().machine, bool(machine.kernel_symbols))
        rights = (machine.permissions, bool(machine.tracefs), machine.online, machine.allowed)
        platform = (kernel, rights, sorted(later[None]), fixed)
        parts = (platform, (machine, states, digest(self._workload)))
        return ".".join(short_digest(repr(part)) for part in parts)

    def describe(self, run: RecordRun, path: Path, setting: str) -> CorpusFile:
        kind = run.kind
        about = f"perf {' '.join(kind.command)}{' -o -' if kind.mode == 'pipe' else ''}"
        file = from_recording(path, self._directory, path.name, about, "fresh")
        recording = Recording(programs.dump(path, "--offsets"))
        audit, release = checks.audited(run, recording), self._perf.info.release
        info = replace(
            file.info,
            mode=kind.mode,
            writer=release,
            oldest=release,
            flaws=(*file.info.flaws, *_symbol_flaws(path, kind), *audit.flaws),
            details=file.info.details | audit.flaws,
            offsets=file.info.offsets | audit.offsets,
            traits=file.info.traits | traits(run, recording),
            setting=setting,
        )
        return replace(file, info=info)


def record(
    engine: Engine, perf: PerfReader, directory: Path, kinds: Sequence[str] = tuple(KINDS)
) -> tuple[list[CorpusFile], dict[str, list[str]], str]:
    """Returns the recordings, the kinds that failed (grouped by reason), and the setting."""
    recorder = Recorder(engine, perf, directory)
    paths = {name: directory / (RECORDED + name) for name in kinds}
    made = engine.map("recording", lambda name: recorder.make(KINDS[name], paths[name]), kinds)
    outcomes = dict(zip(kinds, made, strict=True))
    setting = recorder.settle()
    runs = [(run, paths[name]) for name, run in outcomes.items() if isinstance(run, RecordRun)]
    files = engine.map("checking", lambda pair: recorder.describe(*pair, setting), runs)
    failures: dict[str, list[str]] = {}
    for name, outcome in outcomes.items():
        if isinstance(outcome, NotRecorded):
            failures.setdefault(outcome.reason, []).append(name)
    return files, failures, setting
