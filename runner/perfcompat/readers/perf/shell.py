"""Runs a scenario's commands in a shell in which `perf` is the build under test."""

import os
import re
import shlex
import shutil
import tempfile
from collections import Counter
from dataclasses import replace
from functools import partial
from pathlib import Path

from perfcompat.comparing.outputs import Printed, lines_of
from perfcompat.corpus.routes import BY_ROUTE, DIRECT, ENCODED, INJECTED, RECORDING, Route, route_of
from perfcompat.corpus.scenarios import RECORDS, Command, known_needs, one_script
from perfcompat.readers.definition import perf_message_patterns
from perfcompat.readers.executable import Executable, secret_names
from perfcompat.readers.perf.binary import SOURCE_LINE, VOLATILE
from perfcompat.readers.reading import FAULT_STATUSES, KEPT_COLUMNS, Output, Reading, Trial
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.locations import search_path
from perfcompat.support.process import SHELL, Limits, ProcessResult
from perfcompat.support.text import printable, version_key

# What perf says when it is given a subcommand, an option or a value that it does not have.
LACKS = re.compile(
    r"^.*(?:is not a perf-command|unknown (?:option|switch) `|Ambiguous option|Invalid field req"
    r"|(?:Unknown|Invalid) --\w+ key|is not available|^ ?Usage: perf ).*",
    re.MULTILINE,
)
# What `perf record` and its like say of their own progress, and what bash says of a job that died.
CHATTER = r"^\[ *perf .*\]$|^\S+: line \d+: +\d+ .*(\n +\d+ .*)*"
# When perf inject writes to a pipe, it describes the machine that it runs on. To get the same
# result on every machine, inject is shown a sysfs with two CPUs and nothing else. The tunables make
# glibc fill new and freed memory with a pattern, which exposes uninitialized reads and use after
# free.
LAUNCHER = """\
#!/bin/sh
[ "$1" = inject ] && export SYSFS_PATH={sysfs}
export GLIBC_TUNABLES=glibc.malloc.tcache_count=0:glibc.malloc.perturb=165
exec {perf} "$@"
"""
# A pipeline has the status of its last failure. When perf dies, that may be a grep that then
# finds nothing, so the shell is told to exit with the status of the crash.
EXIT_WITH_A_CRASH = (
    "trap 'for status in ${PIPESTATUS[*]}; do case $status in "
    f"{'|'.join(map(str, sorted(FAULT_STATUSES)))}) exit $status; esac; done' EXIT"
)


def _archive_script(perf: Path) -> Path | None:
    """`perf archive` is a script. A build leaves it beside perf, and a package in its own place."""
    places = [perf.parent, *perf.parent.parent.glob("lib*/perf*-core")]
    return next((path for place in places if (path := place / "perf-archive").is_file()), None)


def install_launcher(executable: Executable, directory: Path) -> dict[str, str]:
    """Gives the variables with which a shell finds this build as `perf`, through `directory`."""
    cpus = directory / "sys/devices/system/cpu"
    cpus.mkdir(parents=True)
    for name in ("possible", "present"):
        (cpus / name).write_text("0-1\n")
    launcher = directory / "perf"
    # The words may hold the values of the reader's `env`.
    launcher.touch(mode=0o700)
    sysfs, perf = shlex.quote(str(directory / "sys")), shlex.join(executable.argv)
    launcher.write_text(LAUNCHER.format(sysfs=sysfs, perf=perf))
    if script := _archive_script(executable.file.resolve()):
        (directory / script.name).symlink_to(script)
    return {"PATH": f"{directory}{os.pathsep}{search_path()}", "PERF_EXEC_PATH": str(directory)}


def _not_run(reason: str) -> Reading:
    return Reading("not-run", cause=reason, gap=reason)


def _unless_unsupported(reading: Reading, said: str, printed: list[str]) -> Reading:
    """A command that lacks a program, or that this perf does not understand, has not run."""
    if reading.ending and (missing := re.search(r"(\S+): command not found", said)):
        return _not_run(f"it needs {printable(missing[1])}")
    # perf report exits 0 after such a complaint, and a command may have redirected it.
    complaint = LACKS.search("\n".join([said, *(printed if reading.ending else ())]))
    if complaint and reading.ending in (None, "refused"):
        output = printable(" ".join(complaint[0].split()))[:KEPT_COLUMNS]
        lacking = _not_run("this perf lacks the command or an option")
        return replace(lacking, run=reading.run, status=reading.status, output=output)
    return reading


class PerfShell:
    def __init__(self, executable: Executable, limits: Limits, release: str) -> None:
        self._executable, self._limits, self._release = executable, limits, release
        self._patterns = perf_message_patterns()

    def _execute(self, trial: Trial, script: str) -> ProcessResult:
        def install() -> dict[str, str]:
            directory = Path(tempfile.mkdtemp(prefix="bin.", dir=trial.trials.work))
            return install_launcher(self._executable, directory)

        variables = trial.trials.once((self, "launcher"), install)
        # Without a trap, bash execs its last command, so any signal that kills it is seen.
        script = f"{EXIT_WITH_A_CRASH}; {script}" if "|" in script else script
        return trial.execute([*SHELL, script], self._limits, variables=variables)

    def _lacking(self, trial: Trial, command: Command, route: Route) -> str:
        def is_met(name: str) -> bool:
            with trial.trials.open(trial.file, trial.delivery) as own:
                return not self._execute(own, known_needs()[name].test).status

        if command.since and version_key(self._release)[:2] < version_key(command.since):
            return f"perf {command.since} or later"
        lacking = (
            name
            for name in (*command.needs, *route.needs)
            if not trial.trials.once((self, name), partial(is_met, name))
        )
        return next((known_needs()[name].what for name in lacking), "")

    def _encode(self, trial: Trial, route: Route) -> Path:
        """Gives a directory with the scenario's files, and the recording as the route needs it."""
        if not route.encoding:
            return trial.file.path
        own = replace(trial, directory=Path(tempfile.mkdtemp(dir=trial.trials.work)))
        shutil.copytree(trial.file.path, own.directory, symlinks=True, dirs_exist_ok=True)
        if (done := self._execute(own, route.encoding_script)).status:
            raise PerfcompatError(
                f"case {trial.file.id}: cannot re-encode the recording to pass it {route.about}. "
                f"Remove that route from 'routes'. The error was: "
                f"{done.stderr.decode(errors='replace').strip()}"
            )
        return own.directory

    def _run(self, trial: Trial, command: Command, route: Route) -> tuple[Reading, list[str]]:
        """Also gives the lines of the standard output."""
        if lacking := self._lacking(trial, command, route):
            return _not_run(f"it needs {lacking}"), []
        if trial.file.setup_failure:
            raise PerfcompatError(f"case {trial.file.id}: setup: {trial.file.setup_failure}")
        files = trial.trials.once(
            (trial.file.path, route.encoding), partial(self._encode, trial, route)
        )
        shutil.copytree(files, trial.directory, symlinks=True, dirs_exist_ok=True)
        script = route.applied_to(one_script(command.run))
        process = self._execute(trial, script)
        names = {str(self._executable.file): "perf"} | secret_names(self._executable.variables)

        def masked(output: bytes, *more: str) -> str:
            text = trial.scrub(output.decode(errors="replace"), names)
            text = text.replace(ENCODED, RECORDING).replace(INJECTED, RECORDING)
            for pattern in (*command.mask, CHATTER, VOLATILE, *more):
                text = re.sub(pattern, "", text, flags=re.MULTILINE)
            return text

        said, lines = masked(process.stderr, SOURCE_LINE), lines_of(masked(process.stdout))
        reading = trial.conclude(replace(process, stderr=said.encode()), self._patterns, (), names)
        reading = replace(reading, run=" && ".join(filter(None, [route.encoding_script, script])))
        return _unless_unsupported(reading, said, lines), lines

    def _run_apart(self, trial: Trial, command: Command) -> tuple[Reading, list[str]]:
        with trial.trials.open(trial.file, trial.delivery) as own:
            return self._run(own, command, DIRECT)

    def _run_directly(
        self, trial: Trial, command: Command, *, is_apart: bool
    ) -> tuple[Reading, list[str]]:
        """A command that records fails only if it fails twice in a row, since recordings vary.

        Before 7.3, for instance, perf record writes a sample twice once in a few hundred runs. To
        catch such a race, write a command that forces it, as record-head-moves does.
        """
        first = self._run_apart(trial, command) if is_apart else self._run(trial, command, DIRECT)
        reading, lines = first
        is_amiss = reading.ending or reading.messages or lines != lines_of(command.prints or "")
        if RECORDS in command.needs and is_amiss and reading.ending not in ("hung", "not-run"):
            return self._run_apart(trial, command)
        return first

    def read(self, trial: Trial, cell_command: str) -> Reading:
        assert trial.file.scenario
        name, _, route_name = cell_command.partition(BY_ROUTE)
        command = trial.file.scenario.command_of(name)
        # Every route is compared with one direct run, which the first cell that needs it makes.
        directly = partial(self._run_directly, trial, command, is_apart=bool(route_name))
        direct, direct_lines = trial.trials.once((self, trial.file.path, name), directly)
        reading, lines = direct, direct_lines
        if route_name and not direct.gap:
            reading, lines = self._run(trial, command, route_of(cell_command))
        if reading.ending:
            return reading
        # Where the direct run fails, there is nothing to compare a route with.
        has_reference = bool(route_name) and not direct.ending
        wanted = direct_lines if has_reference else lines
        output = Output(lines_of(command.prints) if command.prints is not None else wanted, lines)
        if command.prints is not None or (has_reference and lines == direct_lines):
            return replace(reading, lines=output)
        printed = Printed.of(lines, trial.file.names)
        if route_name:
            # After perf inject, the words may include this machine's name.
            printed = replace(printed, words=Counter())
        return replace(reading, lines=output, values=str(printed), transcript="\n".join(lines))
