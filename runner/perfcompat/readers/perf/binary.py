"""A perf binary: what it says about its own build, and how to run it on a trial's file."""

import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace

from perfcompat.corpus.text_keys import PERF_AUXTRACE_S390_CPUMSF
from perfcompat.programs import Line
from perfcompat.readers.definition import perf_message_patterns
from perfcompat.readers.executable import Executable, secret_names
from perfcompat.readers.reading import Answer, Reading, Trial
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.process import Limits, ProcessResult, Sink
from perfcompat.truth.releases import known_to

QUERY_SECONDS = 30
# Options of `perf version --build-options` that change what perf reads, with their history rows.
BUILD_OPTIONS = {"zstd": "zstd", "libtraceevent": "traceevent", "bpf": "libbpf"}
# Not every release lists OpenCSD there, but from 6.3 on a build without it holds this message.
WITHOUT_OPENCSD = b"OpenCSD is not linked in"
# For the commands that resolve samples. -f accepts a file of another owner, and --itrace=e keeps
# perf from synthesizing samples out of AUX data.
READ_OPTIONS = ("-f", "--itrace=e", "--symfs", "$SYMFS")
# What perf prints that differs from run to run, from commit to commit, or with the place where it
# is installed.
VOLATILE = r"^# captured on .*|^# \((Tip:|Cannot load tips).*|(?<=this version of perf) \(.*?\)"
# The line of perf's own source that a message comes from.
SOURCE_LINE = r"(?<=\.[ch]):\d+"
# Longer output, as of a user's own recording, is left out of the transcript.
TRANSCRIPT_BYTES = 256 << 10


def _query(executable: Executable, *arguments: str) -> str:
    try:
        done = subprocess.run(
            [*executable.argv, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=QUERY_SECONDS,
            check=False,
            env={**os.environ, "PERF_CONFIG": os.devnull, "LC_ALL": "C"},
        )
    except OSError as error:
        raise PerfcompatError(f"cannot run {executable.path}: {error.strerror}") from error
    except subprocess.TimeoutExpired as error:
        raise PerfcompatError(
            f"cannot run {executable.path}: it did not finish in {QUERY_SECONDS} seconds"
        ) from error
    return (done.stdout + done.stderr).decode(errors="replace")


@dataclass(frozen=True)
class PerfRun:
    """One perf command that has ended."""

    process: ProcessResult
    # How it ended and what it warned of. A probe adds what it finds in the output.
    reading: Reading

    @property
    def stdout(self) -> str:
        return self.process.stdout.decode(errors="replace")

    @property
    def stderr(self) -> str:
        return self.process.stderr.decode(errors="replace")


class PerfBinary:
    """Asks perf what it supports. Backports and build options make its version a poor guide."""

    def __init__(self, executable: Executable, limits: Limits, reads: str = "") -> None:
        """`reads` names the release that it reads like, if backports make that a later one."""
        self._executable = executable
        self._limits = limits
        self._patterns = perf_message_patterns()
        self._usages: dict[str, str] = {}

        build = _query(executable, "version", "--build-options")
        version = re.search(
            r"^perf version (\d+\.\d+)(\.\d+)?(?:[.~-](rc\d+))?", build, re.MULTILINE
        )
        if not version:
            raise PerfcompatError(
                f"{executable.path} is not perf: its 'version' command printed "
                f"'{build.strip()[:200]}'. To test another parser, describe it in a TOML file"
            )
        own_release = version[1] + (version[2] or ".0")
        # A release candidate keeps its -rc in the version, but has the model of its release.
        self.version = f"{own_release}-{version[3]}" if version[3] else own_release
        self.release = reads or own_release
        self.built_without = [
            row for option, row in BUILD_OPTIONS.items() if re.search(rf"\b{option}: \[ OFF", build)
        ]
        if WITHOUT_OPENCSD in executable.file.read_bytes():
            self.built_without.append("opencsd")
        self.has_libbpf = "libbpf" not in self.built_without
        # When `perf script -F` is given a field that does not exist, it lists those that do.
        usage = _query(executable, "script", "-F", "?")
        self.script_fields = set(re.findall(r"\w+", usage.partition("Fields:")[2]))

    def has_option(self, command: str, option: str) -> bool:
        """`command` is one or more words, such as "stat report"."""
        if command not in self._usages:
            self._usages[command] = _query(self._executable, *command.split(), "-h")
        return bool(re.search(rf"{re.escape(option)}(?![\w-])", self._usages[command]))

    def run(
        self, trial: Trial, words: Sequence[str], source: str = "$FILE", sink: Sink | None = None
    ) -> PerfRun:
        """Runs `perf WORDS -i SOURCE`, or pipes the source in if that is the trial's delivery.

        $FILE, $OUT and $SYMFS stand for the trial's paths, and stay as they are in the results.
        """
        paths = {"$FILE": trial.file.path, "$OUT": trial.out, "$SYMFS": trial.short_symfs}
        piped = trial.delivery == "pipe"
        words = [word for word in words if trial.trials.forced or word != "-f"]
        if trial.file.aux_type == PERF_AUXTRACE_S390_CPUMSF:
            # That decoder refuses --itrace, so the samples of its trace cannot be left out.
            words = [word for word in words if word != "--itrace=e"]
        words += ["-i", "-" if piped else source]
        kept = bytearray()

        def take(piece: bytes) -> None:
            if sink:
                sink(piece)
            kept.extend(piece[: TRANSCRIPT_BYTES - len(kept)])

        process = trial.execute(
            [*self._executable.argv, *(str(paths.get(word, word)) for word in words)],
            self._limits,
            piped=paths[source] if piped else None,
            sink=take if sink else None,
        )
        names = {str(self._executable.file): "$READER"} | secret_names(self._executable.variables)
        reading = trial.conclude(process, self._patterns, ["$READER", *words], names)
        command = reading.run.replace("cat $FILE", f"cat {source}")
        printed = (bytes(kept) or process.stdout) + process.stderr
        # The standard output of `perf inject` is a recording, which its probes look into.
        if words[0] != "inject" and len(printed) < TRANSCRIPT_BYTES:
            text = re.sub(f"(?m){VOLATILE}|{SOURCE_LINE}", "", printed.decode(errors="replace"))
            trial.transcript.append(trial.scrub(text, names))
        return PerfRun(process, replace(reading, run=command))

    def answer(
        self,
        runs: Sequence[PerfRun],
        wanted: list[Line],
        seen: list[Line],
        *,
        in_order: bool = False,
    ) -> Reading:
        """Combines the runs as if they were joined by &&, so runs after a failure do not count.

        Records and features that are newer than this perf are not checked.
        """
        readings = [run.reading for run in runs]
        last = next((at for at, reading in enumerate(readings) if reading.ending), len(runs) - 1)
        return replace(
            readings[last],
            messages={
                k: v for reading in readings[: last + 1] for k, v in reading.messages.items()
            },
            sanitizer_report=any(reading.sanitizer_report for reading in readings),
            run=" && ".join(reading.run for reading in readings),
            answer=Answer(known_to(self.release, wanted), known_to(self.release, seen), in_order),
        ).keeping()
