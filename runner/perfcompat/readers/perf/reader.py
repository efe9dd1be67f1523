"""A real perf as a column of the matrix, with a cell for each probe."""

import re
from dataclasses import replace
from pathlib import Path

from perfcompat import programs
from perfcompat.corpus.cases import Case, lists_probe, matches
from perfcompat.corpus.files import CorpusFile
from perfcompat.readers.definition import Definition
from perfcompat.readers.executable import Executable
from perfcompat.readers.perf.binary import PerfBinary, PerfRun
from perfcompat.readers.perf.probes import PROBES
from perfcompat.readers.perf.shell import PerfShell
from perfcompat.readers.reading import Reading, Trial
from perfcompat.results.matrix import ReaderInfo
from perfcompat.results.terms import Delivery
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.files import digest
from perfcompat.support.text import listed, series_of


class PerfReader:
    first_event_only = False
    here = Path()

    def __init__(self, definition: Definition, executable: Executable) -> None:
        self.argv = executable.argv
        self.path = executable.path
        self.gaps = definition.gap
        self.variables = tuple(definition.env)
        self._binary = PerfBinary(executable, definition.limits, definition.reads)

        self.executable = executable
        release = self._binary.release
        self._shell = PerfShell(executable, definition.limits, release)
        # The model of this very build, such as "5.10.223,-zstd".
        self.model = ",-".join([release, *self._binary.built_without])
        notes = (
            [f"built without {listed(without)}"] if (without := self._binary.built_without) else []
        )
        if definition.reads:
            notes.append(f"treated as perf {definition.reads}, as its TOML file says")
        # The models replay a little-endian perf, which an emulated one need not be.
        has_model = not executable.is_emulated
        if programs.describe_model(self.model)["beyond_history"]:
            has_model = False
            notes.append(
                f"{series_of(release)} is newer than any release that perfcompat has a model of"
            )
        self.info = ReaderInfo(
            name=definition.name,
            kind="perf",
            version=self._binary.version,
            release=release,
            digest=digest(executable.file),
            model_column=f"model:{self.model}" if has_model else "",
            note="; ".join(notes),
            commit=executable.commit,
        )

    def commands(self, file: Case | CorpusFile, delivery: Delivery) -> tuple[str, ...]:
        if file.scenario:
            # An emulated perf can neither record, nor use this machine's binutils.
            return () if self.executable.is_emulated else file.scenario.cell_commands
        for pattern in file.probes or ():
            if not any(matches(name, [pattern]) for name in PROBES):
                raise PerfcompatError(
                    f"case {file.id}: probes: expected one of {', '.join(PROBES)}; got '{pattern}'"
                )
        return tuple(
            name
            for name, probe in PROBES.items()
            if (probe.is_usual if file.probes is None else lists_probe(file.probes, name, delivery))
            and (not probe.inject_option or self._binary.has_option("inject", probe.inject_option))
        )

    def read(self, trial: Trial, command: str) -> Reading:
        if trial.file.scenario:
            return self._shell.read(trial, command)
        reading = PROBES[command].ask(self._binary, trial)
        return replace(reading, transcript="".join(trial.transcript))

    def count_samples(self, trial: Trial) -> tuple[PerfRun, int]:
        """Counts the samples that `perf script` prints by default, including a hardware trace's."""
        lines = 0

        def take(piece: bytes) -> None:
            nonlocal lines
            lines += piece.count(b"\n")

        run = self._binary.run(trial, ["script", "-f", "-F", "event"], sink=take)
        return run, lines

    def name_of_type(self, trial: Trial, number: int) -> str:
        """What `perf report -D` calls a record of this type in the trial's file.

        The result is empty if this perf does not use that type number, and "UNKNOWN" if it handles
        the type but has no name for it.
        """
        run = self._binary.run(trial, ["report", "-f", "--stdio", "-D"])
        dumped = re.search(rf"\]: event: {number}\n.*?PERF_RECORD_(\w+)", run.stdout, re.DOTALL)
        # The content is made up, so a perf that knows the type may well reject it, by its name.
        refused = re.search(rf"of type:? (\w+) \({number}\)", run.stdout + run.stderr)
        named = dumped or refused
        if named and named[1] not in ("INVALID", "UNKNOWN"):
            return named[1]
        return "UNKNOWN" if dumped and not run.reading.ending and not run.reading.output else ""

    def missing_features(self, trial: Trial) -> list[str]:
        """The features that this perf knows and the trial's file lacks, ordered by id."""
        header = self._binary.run(trial, ["report", "-f", "--header-only"]).stdout
        return "".join(re.findall("^# missing features: (.*)", header, re.MULTILINE)).split()
