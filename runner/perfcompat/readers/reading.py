"""What came of showing one file to one reader, before it is judged."""

import os
import re
import shutil
import signal
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from perfcompat.corpus.cases import Case
from perfcompat.corpus.files import CorpusFile
from perfcompat.programs.listing import Facts, Values
from perfcompat.readers.definition import Gap, MessagePatterns
from perfcompat.results.matrix import ReaderInfo
from perfcompat.results.terms import Delivery, Notice, Outcome
from perfcompat.support.process import MIB, Limits, ProcessResult, Supervisor
from perfcompat.support.text import printable, quote

SANITIZER_REPORT = re.compile(r": runtime error: |\b(ERROR|WARNING|SUMMARY): \w+Sanitizer\b")
# What a wrapper script exits with when its program dies of a fault.
FAULT_STATUSES = {
    128 + s for s in (signal.SIGILL, signal.SIGABRT, signal.SIGBUS, signal.SIGFPE, signal.SIGSEGV)
}
# What a shell or the dynamic loader exits with.
CANNOT_START_STATUSES = (126, 127)
KEPT_LINES, KEPT_COLUMNS = 8, 240
OUTPUT_BYTES_PER_SAMPLE = 1000
SAMPLES_PER_SECOND = 5000


@dataclass(frozen=True)
class Reading:
    # None if the reader claimed success; its samples then decide.
    ending: Outcome | None
    notice: Notice = "none"
    # How often each combination of `fields` came out.
    samples: dict[Values, int] = field(default_factory=dict)
    fields: tuple[str, ...] = ()
    # None if the reader has no way to tell them.
    facts: Facts | None = None
    sanitizer_report: bool = False
    run: str = ""
    status: int = 0
    output: str = ""
    cause: str = ""
    decompressed: bool | None = None


@dataclass(frozen=True)
class Trial:
    """One delivery of one file, with a directory of its own to work in."""

    file: CorpusFile
    delivery: Delivery
    supervisor: Supervisor
    directory: Path
    seconds: float | None

    @property
    def out(self) -> Path:
        return self.directory / "out"

    def environment(self) -> dict[str, str]:
        pinned = {
            "HOME": str(self.directory),
            "PERF_CONFIG": os.devnull,
            "LC_ALL": "C",
            "DEBUGINFOD_URLS": "",
            "PERF_PAGER": "cat",
        }
        return {**os.environ, **pinned}

    def execute(
        self,
        argv: Sequence[str],
        limits: Limits,
        *,
        piped: Path | None = None,
        confine: bool = False,
    ) -> ProcessResult:
        """Limits grow with the file, so that a user's own large recording fits them."""
        samples = self.file.info.samples
        size = self.file.path.stat().st_size
        limits = replace(
            limits,
            seconds=self.seconds or limits.seconds + samples // SAMPLES_PER_SECOND,
            output_mb=limits.output_mb + (samples * OUTPUT_BYTES_PER_SAMPLE + 100 * size) // MIB,
        )
        return self.supervisor.run(
            argv, limits, cwd=self.directory, env=self.environment(), stdin=piped, confine=confine
        )

    def scrub(self, text: str, names: dict[str, str]) -> str:
        """Puts names in place of this machine's paths."""
        own = {
            str(self.file.path): "$FILE",
            str(self.file.symfs): "$SYMFS",
            str(self.out): "$OUT",
            str(self.directory): "$HOME",
        }
        for path, name in sorted({**own, **names}.items(), key=lambda item: -len(item[0])):
            text = text.replace(path, name)
        return text

    def conclude(
        self,
        finished: ProcessResult,
        lines: MessagePatterns,
        words: Sequence[str],
        names: dict[str, str],
    ) -> Reading:
        """How a run ended and what it said. `words` is its command, with names for paths."""
        stdout = finished.stdout.decode(errors="replace") if lines.stdout else ""
        stderr = finished.stderr.decode(errors="surrogateescape")
        notices = lines.notices(stdout, stderr)
        ending: Outcome | None = None
        cause = ""
        if finished.exceeded or finished.status == -signal.SIGXFSZ:
            ending, cause = (
                "hung",
                "stopped at the deadline"
                if finished.exceeded == "time"
                else "stopped for flooding its output",
            )
        elif finished.status < 0 or finished.status in FAULT_STATUSES:
            ending, cause = (
                "crashed",
                signal.strsignal(-finished.status if finished.status < 0 else finished.status - 128)
                or "",
            )
        elif finished.status in CANNOT_START_STATUSES:
            ending, cause = "not-run", printable(self.scrub(stderr.strip(), names))[:KEPT_COLUMNS]
        elif finished.status:
            ending = "crashed" if any(lines.is_a("crash", line) for line in notices) else "refused"
        kept = [
            printable(self.scrub(line.strip(), names))[:KEPT_COLUMNS]
            for line in list(dict.fromkeys(notices))[:KEPT_LINES]
        ]
        return Reading(
            ending=ending,
            notice=lines.notice(notices),
            sanitizer_report=bool(SANITIZER_REPORT.search(stderr)),
            run=shell_command(words, piped=self.delivery == "pipe"),
            status=finished.status,
            output="\n".join(kept),
            cause=cause,
        )


def shell_command(words: Sequence[str], *, piped: bool = False) -> str:
    def spell(word: str) -> str:
        return word if re.fullmatch(r"([\w=/.,:+-]|\$[A-Z]+)+", word, re.ASCII) else quote(word)

    return ("cat $FILE | " if piped else "") + " ".join(map(spell, words))


@contextmanager
def open_trial(
    file: CorpusFile,
    delivery: Delivery,
    supervisor: Supervisor,
    work: Path,
    seconds: float | None,
) -> Iterator[Trial]:
    directory = Path(tempfile.mkdtemp(prefix="run.", dir=work))
    try:
        yield Trial(file, delivery, supervisor, directory, seconds)
    finally:
        shutil.rmtree(directory, ignore_errors=True)


class Reader(Protocol):
    info: ReaderInfo
    # What a person types to run it.
    path: str
    gaps: tuple[Gap, ...]
    first_event_only: bool

    def commands(self, case: Case, delivery: Delivery) -> tuple[str, ...]: ...

    def read(self, trial: Trial, command: str) -> Reading: ...
