"""A real perf binary, driven through script, report and inject."""

import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from perfcompat import programs
from perfcompat.corpus.cases import Case
from perfcompat.readers.definition import Definition, perf_lines
from perfcompat.readers.perf import script as perf_output
from perfcompat.readers.perf.script import COLUMNS
from perfcompat.readers.reading import Reading, Trial
from perfcompat.results.matrix import ReaderInfo
from perfcompat.results.terms import Delivery
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.files import digest
from perfcompat.support.process import ProcessResult
from perfcompat.support.text import series_of

PROBE_SECONDS = 30
# --itrace=e keeps AUX data from adding samples; -f accepts a file of another owner.
COMMON = ("-f", "--itrace=e", "--symfs", "$SYMFS")
# No --group or --no-group: on a pipe, either makes perf mark the first event before there is one.
# That write lands in its hash of event ids, and one id in 256 then crashes it.
REPORT = (
    "report",
    "--stdio",
    "--no-children",
    "--no-branch-stack",
    "-g",
    "none",
    "-F",
    "sample,sym",
)
WITH_STACK = ("tid", "time", "period", "stack")
BUILD_OPTIONS = {"zstd": "zstd", "libtraceevent": "traceevent"}


def _probe(argv: Sequence[str], *arguments: str) -> str:
    environment = {**os.environ, "PERF_CONFIG": os.devnull, "LC_ALL": "C"}
    done = subprocess.run(
        [*argv, *arguments],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        timeout=PROBE_SECONDS,
        check=False,
        env=environment,
    )
    return (done.stdout + done.stderr).decode(errors="replace")


class PerfReader:
    first_event_only = False

    def __init__(
        self, definition: Definition, argv: Sequence[str], program: Path, path: str
    ) -> None:
        self.argv, self.path, self.gaps = tuple(argv), path, definition.gap
        self._program, self._limits, self._lines = program, definition.limits, perf_lines()
        try:
            build = _probe(argv, "version", "--build-options")
            version = re.search(r"^perf version (\d+\.\d+)(\.\d+)?", build, re.MULTILINE)
            # Asked for a field that does not exist, perf lists those that do.
            self._printable = (
                set(re.findall(r"\w+", _probe(argv, "script", "-F", "?").partition("Fields:")[2]))
                if version
                else set()
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise PerfcompatError(
                f"cannot run {path}: {getattr(error, 'strerror', 'it does not answer')}"
            ) from error
        if not version:
            raise PerfcompatError(
                f"{path} is not perf: 'version' gave '{build.strip()[:200]}'. Describe "
                "another parser in a TOML file"
            )
        release = version[1] + (version[2] or ".0")
        lacks = [
            row for option, row in BUILD_OPTIONS.items() if re.search(rf"\b{option}: \[ OFF", build)
        ]
        self.model = ",-".join([release, *lacks])
        notes = [f"built without {row}" for row in lacks]
        # The models replay a little-endian reader.
        foreign = bool(definition.fetch and definition.fetch.architecture)
        beyond = programs.describe_model(self.model)["beyond_history"]
        if beyond:
            notes.append(
                f"{series_of(release)} is newer than the history table, so it has no model"
            )
        self.info = ReaderInfo(
            name=definition.name,
            kind="perf",
            version=release,
            release=release,
            digest=digest(program),
            model_column="" if foreign or beyond else f"model:{self.model}",
            note="; ".join(notes),
        )

    def commands(self, case: Case, delivery: Delivery) -> tuple[str, ...]:
        return ("script", "report", "inject")

    def read(self, trial: Trial, command: str) -> Reading:
        if command == "inject":
            return self._inject(trial)
        if command == "report":
            return self._report(trial)
        reading = self._script(trial, "$FILE")
        if trial.file.facts and not reading.ending:
            return self._add_facts(trial, reading)
        return reading

    def _run(
        self, trial: Trial, words: Sequence[str], source: str = "$FILE"
    ) -> tuple[ProcessResult, Reading]:
        paths = {"$FILE": trial.file.path, "$OUT": trial.out, "$SYMFS": trial.file.symfs}
        piped = trial.delivery == "pipe"
        words = [*words, "-i", "-" if piped else source]
        finished = trial.execute(
            [*self.argv, *(str(paths.get(word, word)) for word in words)],
            self._limits,
            piped=paths[source] if piped else None,
        )
        reading = trial.conclude(
            finished, self._lines, ["$READER", *words], {str(self._program): "$READER"}
        )
        return finished, replace(reading, run=reading.run.replace("cat $FILE", f"cat {source}"))

    def _script(self, trial: Trial, source: str) -> Reading:
        wanted = trial.file.fields
        # With call chains, perf prints the frames in place of everything from the address on.
        with_stack = "stack" in wanted
        printable = [name for name, column in COLUMNS.items() if column.option in self._printable]
        fields = [name for name in (WITH_STACK if with_stack else printable) if name in wanted]
        options = ",".join(COLUMNS[name].option for name in fields) or "event"
        finished, reading = self._run(
            trial,
            ["script", *COMMON, "--ns", "--no-inline" if with_stack else "-G", "-F", options],
            source,
        )
        return replace(
            reading,
            fields=tuple(fields),
            samples=perf_output.script_samples(finished.stdout.decode(errors="replace"), fields),
        )

    def _add_facts(self, trial: Trial, reading: Reading) -> Reading:
        finished, dump = self._run(trial, ["report", "--stdio", "-D", *COMMON])
        facts = perf_output.dump_facts(
            finished.stdout.decode(errors="replace"), finished.stderr.decode(errors="replace")
        )
        if dump.ending:
            return replace(dump, run=f"{reading.run} && {dump.run}")
        return replace(
            reading,
            facts=facts,
            run=f"{reading.run} && {dump.run}",
            sanitizer_report=reading.sanitizer_report or dump.sanitizer_report,
        )

    def _report(self, trial: Trial) -> Reading:
        finished, reading = self._run(trial, [*REPORT, *COMMON])
        by_function = "function" in trial.file.fields
        samples = perf_output.report_samples(
            finished.stdout.decode(errors="replace"), by_function=by_function
        )
        return replace(reading, fields=("function",) if by_function else (), samples=samples)

    def _inject(self, trial: Trial) -> Reading:
        """inject's own exit status says little, so its output is read back."""
        piped = trial.delivery == "pipe"
        finished, inject = self._run(trial, ["inject", "-f", "-o", "-" if piped else "$OUT"])
        if piped:
            trial.out.write_bytes(finished.stdout)
            inject = replace(inject, run=f"{inject.run} > $OUT")
        if inject.ending:
            return inject
        back = self._script(trial, "$OUT")
        unreadable = back.ending == "refused"
        complaints = [f"reading back: {line}" for line in back.output.splitlines()]
        decompressed = None
        if trial.file.compressed and not back.ending:
            decompressed = programs.check(trial.out)["file"]["compression"] == "none"
        return replace(
            back,
            # inject claimed success, so an output that nothing reads is a loss, not a refusal.
            ending=None if unreadable else back.ending,
            samples={} if unreadable else back.samples,
            cause="its output does not read back" if unreadable else back.cause,
            notice=inject.notice,
            sanitizer_report=inject.sanitizer_report or back.sanitizer_report,
            run=f"{inject.run} && {back.run}",
            output="\n".join(filter(None, [inject.output, *complaints])),
            decompressed=decompressed,
        )
