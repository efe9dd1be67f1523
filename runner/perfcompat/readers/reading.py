"""What all readers have in common.

A `Reader` is given a `Trial`, which is one file with a directory to run in, and returns a
`Reading`: how the program ended, what it said, and the lines that it showed. Comparing those with
the truth is left to the judge.
"""

import errno
import os
import re
import shutil
import signal
import tempfile
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar, cast

from perfcompat.comparing.tables import SampleTable
from perfcompat.corpus.cases import Case
from perfcompat.corpus.files import CorpusFile
from perfcompat.programs import Line
from perfcompat.readers.definition import Gap, MessagePatterns
from perfcompat.results.matrix import ReaderInfo
from perfcompat.results.terms import Delivery, Notice, Outcome
from perfcompat.support.process import MIB, Limits, ProcessResult, Sink, Supervisor
from perfcompat.support.room import require_room
from perfcompat.support.text import printable, quote

Made = TypeVar("Made")

SANITIZER_REPORT = re.compile(r": runtime error: |\b(ERROR|WARNING|SUMMARY): \w+Sanitizer\b")
# Python prints the exception last, where the frames would crowd it out of the lines that are kept.
TRACEBACK = re.compile(
    r"^Traceback \(most recent call last\):\n(?:  File (?P<place>.*)\n| .*\n)+(?P<exception>.+)",
    re.MULTILINE,
)
# A wrapper script exits with one of these when the program that it runs dies of a fault.
FAULT_STATUSES = {
    128 + s for s in (signal.SIGILL, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGSEGV)
}
# A shell or the dynamic loader exits with one of these when it cannot start the program.
CANNOT_START_STATUSES = (126, 127)
# How much of a reader's messages the results keep.
KEPT_LINES, KEPT_COLUMNS = 8, 240
# How a reader's limits grow with the file.
OUTPUT_BYTES_PER_SAMPLE = 1000
SAMPLES_PER_SECOND = 5000


class Answer(NamedTuple):
    """What perf showed, in the text form, and the lines that it should have shown."""

    wanted: Sequence[Line]
    seen: Sequence[Line]
    # The records must also come in the order in which they are wanted.
    in_order: bool = False


class Output(NamedTuple):
    """The lines that a scenario's command should have printed, and those that it did."""

    wanted: Sequence[str]
    seen: Sequence[str]


@dataclass(frozen=True)
class Reading:
    # How the reader failed. None means that it claimed success, and then its samples decide.
    ending: Outcome | None
    notice: Notice = "none"
    # The reader's output is in one of `samples`, `answer`, `lines` and `dump`. With a dump,
    # `plain_dump` is what the same parser prints for the plain file.
    samples: SampleTable | None = None
    answer: Answer | None = None
    lines: Output | None = None
    dump: str | None = None
    plain_dump: str = ""
    # What it showed of truth.samples.totals(), if it was asked and can show them.
    totals: Line | None = None
    # What a model predicts even if its samples and totals are right: "partial" or "wrong".
    predicted: Outcome | None = None
    # If a parser printed something but its pattern matched none of it, a sentence that says so.
    unmatched: str = ""
    sanitizer_report: bool = False
    # Each distinct line that tells the user something, and whether it asks for an update.
    messages: dict[str, bool] = field(default_factory=dict)
    # The messages that the reader does not print for the case's control file.
    incidental: frozenset[str] = frozenset()
    # The rest go into the cell's fields of the same names.
    run: str = ""
    status: int = 0
    output: str = ""
    cause: str = ""
    decompressed: bool | None = None
    transcript: str = ""
    values: str = ""
    gap: str = ""

    def keeping(self, is_kept: Callable[[str], bool] = lambda line: True) -> "Reading":
        """Keeps the messages that pass `is_kept`, and derives `notice` and `output` from them."""
        kept = {line: asks for line, asks in self.messages.items() if is_kept(line)}
        notice: Notice = "update" if any(kept.values()) else "other" if kept else "none"
        excerpt = (printable(line)[:KEPT_COLUMNS] for line in list(kept)[:KEPT_LINES])
        return replace(self, messages=kept, notice=notice, output="\n".join(excerpt))


def pinned_variables(home: Path) -> dict[str, str]:
    """Shuts out the user's perf config, build-id cache, locale, time zone and debuginfod.

    A Rust parser's backtrace would crowd its message out of the lines that a cell keeps.
    """
    return {
        "HOME": str(home),
        "PERF_CONFIG": os.devnull,
        "LC_ALL": "C",
        "TZ": "UTC",
        "DEBUGINFOD_URLS": "",
        "PERF_PAGER": "cat",
        "RUST_BACKTRACE": "0",
    }


def pinned_environment(home: Path) -> dict[str, str]:
    return {**os.environ, **pinned_variables(home)}


@dataclass(frozen=True)
class Trial:
    """One delivery of one file, with a directory of its own to work in."""

    file: CorpusFile
    delivery: Delivery
    directory: Path
    trials: "Trials"
    # What each command has printed, for `perfcompat diff` to compare.
    transcript: list[str] = field(default_factory=list)

    @property
    def out(self) -> Path:
        """The file that $OUT stands for."""
        return self.directory / "out"

    @property
    def short_symfs(self) -> Path:
        """$SYMFS as a relative path, since perf 7.3 would split the full path at a comma."""
        return Path(os.path.relpath(self.file.symfs, self.directory))

    def execute(
        self,
        argv: Sequence[str],
        limits: Limits,
        *,
        piped: Path | None = None,
        confine: bool = False,
        sink: Sink | None = None,
        variables: Mapping[str, str] | None = None,
    ) -> ProcessResult:
        """Runs a program. The limits grow with the file, to suit a user's large recording."""
        samples = self.file.info.samples
        size = self.file.path.stat().st_size
        limits = replace(
            limits,
            seconds=self.trials.seconds or limits.seconds + samples // SAMPLES_PER_SECOND,
            output_mb=limits.output_mb + (samples * OUTPUT_BYTES_PER_SAMPLE + 100 * size) // MIB,
        )
        process = self.trials.supervisor.run(
            argv,
            limits,
            cwd=self.directory,
            env=pinned_environment(self.directory) | dict(variables or {}),
            stdin=piped,
            confine=confine,
            sink=sink,
        )
        require_room(self.directory, process, self.out)
        return process

    def table(self, fields: Sequence[str], counts: Iterable[tuple[bytes, int]]) -> SampleTable:
        """For a reader that says how often each row occurs."""
        table = SampleTable(fields)
        for row, times in counts:
            table.add_times(row, times, most=2 * self.file.info.samples + 1)
        return table

    def scrub(self, text: str, names: dict[str, str]) -> str:
        """Puts names in place of this machine's paths."""
        own = {
            str(self.file.path): "$FILE",
            str(self.file.symfs): "$SYMFS",
            str(self.short_symfs): "$SYMFS",
            str(self.out): "$OUT",
            str(self.directory): "$HOME",
        }
        for path, name in sorted({**own, **names}.items(), key=lambda item: -len(item[0])):
            text = text.replace(path, name)
        return text

    def conclude(
        self,
        process: ProcessResult,
        patterns: MessagePatterns,
        words: Sequence[str],
        names: dict[str, str],
    ) -> Reading:
        """Starts a reading from how a run ended and what it said. The caller adds the samples.

        `words` is the command to show, and `names` gives a name for each of the reader's paths.
        """
        stdout = process.stdout.decode(errors="replace") if patterns.stdout else ""
        stderr = process.stderr.decode(errors="surrogateescape")
        notices = patterns.notices(stdout, stderr)
        status = process.status
        ending: Outcome | None = None
        cause = ""
        if process.exceeded == "time":
            ending, cause = "hung", "killed after exceeding the time limit"
        elif process.exceeded == "output" or status == -signal.SIGXFSZ:
            ending, cause = "hung", "killed after exceeding the output limit"
        elif status < 0:
            ending, cause = "crashed", signal.strsignal(-status) or ""
        elif status in FAULT_STATUSES:
            ending, cause = "crashed", signal.strsignal(status - 128) or ""
        elif status in CANNOT_START_STATUSES:
            ending, cause = "not-run", printable(self.scrub(stderr.strip(), names))[:KEPT_COLUMNS]
        elif status and any(patterns.is_a("crash", line) for line in notices):
            ending = "crashed"
        elif status:
            ending = "refused"
        said = TRACEBACK.sub(r"\g<exception> (Python traceback: \g<place>)", "\n".join(notices))
        messages = {
            self.scrub(line.strip(), names): patterns.is_a("update", line)
            for line in dict.fromkeys(filter(None, said.split("\n")))
        }
        return Reading(
            ending=ending,
            sanitizer_report=bool(SANITIZER_REPORT.search(stderr)),
            run=shell_command(words, piped=self.delivery == "pipe"),
            status=process.status,
            messages=messages,
            cause=cause,
        ).keeping()


def shell_command(words: Sequence[str], *, piped: bool = False) -> str:
    """Quotes words for a shell, but leaves names such as $FILE for it to expand."""

    def spell(word: str) -> str:
        return word if re.fullmatch(r"([\w=/.,:+-]|\$[A-Z]+)+", word, re.ASCII) else quote(word)

    return ("cat $FILE | " if piped else "") + " ".join(map(spell, words))


class Reader(Hashable, Protocol):
    """A real perf, another parser or a model."""

    info: ReaderInfo
    # What a person types to run it.
    path: str
    # The directory of its TOML file.
    here: Path
    gaps: tuple[Gap, ...]
    # The names of the environment variables that its TOML file sets.
    variables: tuple[str, ...]
    # It makes samples only of the file's first event, so the others are not expected of it.
    first_event_only: bool

    def commands(self, file: Case | CorpusFile, delivery: Delivery) -> tuple[str, ...]:
        """The commands that get a cell. There are none if it cannot be given this file."""

    def read(self, trial: Trial, command: str) -> Reading:
        """Runs one of those commands."""


@dataclass(frozen=True)
class Trials:
    """Gives each run of a reader a directory of its own under `work`."""

    supervisor: Supervisor
    work: Path
    # The user's --timeout, which overrides the reader's own deadline.
    seconds: float | None
    # perf is given -f, with which it reads a file whoever owns it.
    forced: bool
    _locks: dict[Hashable, threading.Lock] = field(default_factory=dict)
    _made: dict[Hashable, Any] = field(default_factory=dict)

    def once(self, key: Hashable, make: Callable[[], Made]) -> Made:
        """Computes a value that several trials share. The first caller does so, and others wait."""
        with self._locks.setdefault(key, threading.Lock()):
            if key not in self._made:
                self._made[key] = make()
            return cast(Made, self._made[key])

    @contextmanager
    def open(self, file: CorpusFile, delivery: Delivery) -> Iterator[Trial]:
        directory = Path(tempfile.mkdtemp(prefix="run.", dir=self.work))
        try:
            yield Trial(file, delivery, directory, self)
        finally:
            shutil.rmtree(directory, ignore_errors=True)

    def read(self, file: CorpusFile, reader: Reader, delivery: Delivery, command: str) -> Reading:
        with self.open(file, delivery) as trial:
            try:
                return reader.read(trial, command)
            except OSError as error:
                if error.errno in (errno.ENOSPC, errno.EDQUOT):
                    raise
                return Reading("not-run", cause=error.strerror or "interrupted")
