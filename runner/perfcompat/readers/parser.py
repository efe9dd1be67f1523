"""Any program other than perf that reads perf.data, as a column of the matrix.

Its TOML file gives the one command to run. Either that prints the text form, or a regular
expression finds the samples in what it prints. It is judged only on the values that it gives.
"""

import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from perfcompat.comparing.tables import SampleTable
from perfcompat.corpus.cases import Case
from perfcompat.corpus.files import CorpusFile
from perfcompat.programs import newest_series
from perfcompat.readers.definition import PLACEHOLDER, Definition, Samples
from perfcompat.readers.executable import Executable, launcher, secret_names
from perfcompat.readers.reading import Reading, Trial
from perfcompat.results.matrix import ReaderInfo
from perfcompat.results.terms import PARSER_COMMAND, Delivery
from perfcompat.support.files import digest
from perfcompat.support.process import ProcessResult
from perfcompat.support.text import hexadecimal, nanoseconds, one_line
from perfcompat.truth.samples import row_of

# For each named group of `samples.each`, the sample field that it gives and how to convert it.
GROUPS: dict[str, tuple[str, Callable[[str], object]]] = {
    "tid": ("tid", int),
    "time": ("time", int),
    "seconds": ("time", nanoseconds),
    "ip": ("ip", hexadecimal),
    "function": ("function", str),
}
# The choices of `samples.from`, as messages name them.
OUTPUTS = {"stdout": "standard output", "stderr": "standard error", "file": "$OUT"}
# How much of a line is quoted to show what a pattern should have matched.
QUOTED_COLUMNS = 100


def _number(text: str | None) -> int:
    digits = re.sub("[,_]", "", text or "")
    return int(digits) if digits.isdecimal() and len(digits) < 20 else 0


def _row(match: re.Match[str], groups: Sequence[str], ip_base: int) -> bytes:
    try:
        values: dict[str, Any] = {GROUPS[each][0]: GROUPS[each][1](match[each]) for each in groups}
        if "ip" in values:
            values["ip"] += ip_base
        return row_of(values, list(values))
    except (ValueError, TypeError, AttributeError):
        # A garbled value makes this a wrong sample, and is no error of ours.
        return b" ".join([b"?"] * len(groups))


def _find_samples(text: str, samples: Samples, trial: Trial) -> SampleTable:
    """The table has a column for each field that is in both the file and the pattern."""
    if samples.count:
        counts = map(_number, re.findall(samples.count, text, re.MULTILINE))
        return trial.table((), [(b"", sum(counts))])
    pattern = re.compile(samples.each, re.MULTILINE)
    shown = {GROUPS[group][0]: group for group in GROUPS if group in pattern.groupindex}
    fields = [name for name in trial.file.fields if name in shown]
    groups, is_counted = [shown[name] for name in fields], "count" in pattern.groupindex
    rows = (
        (_row(match, groups, samples.ip_base), _number(match["count"]) if is_counted else 1)
        for match in pattern.finditer(text)
    )
    return trial.table(fields, rows)


class ParserReader:
    def __init__(
        self, definition: Definition, executable: Executable, here: Path, origin: str
    ) -> None:
        """`here` is the directory of the reader's TOML file, and `origin` names it in messages."""
        self.path = executable.path
        self.argv = (*launcher(definition.env, here), *executable.argv)
        self.limits = definition.limits
        self.gaps = definition.gap
        self.variables = tuple(definition.env)
        self.first_event_only = bool(definition.samples and definition.samples.events == "first")
        self.info = ReaderInfo(
            name=definition.name,
            kind="parser",
            version=definition.version or executable.version,
            release=definition.reads or newest_series(),
            digest=digest(executable.file),
        )
        self._definition = definition
        self._origin = origin
        self._executable = executable
        self.here = here
        self._names = {str(executable.file): "$READER", f"{here}/": "$HERE/"}
        self._names |= secret_names(definition.env)

    def commands(self, file: Case | CorpusFile, delivery: Delivery) -> tuple[str, ...]:
        lacks_program = not file.has_program and any("$ELF" in w for w in self._definition.words)
        if file.scenario or lacks_program or (delivery == "pipe" and not self._definition.stdin):
            return ()
        return (PARSER_COMMAND,)

    def _is_beside(self, word: str) -> bool:
        return bool(re.fullmatch(r"[\w.][\w./-]*\.\w+", word)) and os.path.isfile(self.here / word)

    def _words(self, trial: Trial) -> list[str]:
        """The command as the results show it, with names such as $FILE in place of paths."""
        definition = self._definition
        words = []
        for template in definition.words:
            word = template
            if trial.delivery == "pipe":
                word = word.replace("$FILE", definition.stdin)
            word = re.sub(r"\$ELF\b", lambda _: "$SYMFS" + trial.file.truth.elf.path, word)
            # Each run has its own directory, so a script beside the TOML file needs a full path.
            if self._is_beside(word):
                word = f"$HERE/{word}"
            words.append(word)
        if not (definition.program or definition.fetch):
            words[0] = "$READER"
        return words

    def _argv(self, trial: Trial, words: Sequence[str]) -> list[str]:
        paths = {
            "READER": self._executable.file,
            "FILE": trial.file.path,
            "OUT": trial.out,
            "SYMFS": trial.file.symfs,
            "HERE": self.here,
        }
        argv = list(launcher(self._definition.env, self.here))
        for word in words:
            if word == "$READER":
                argv += self._executable.argv
            else:
                argv.append(PLACEHOLDER.sub(lambda found: str(paths[found[1]]), word))
        return argv

    def _explain_no_match(self, trial: Trial, samples: Samples, outputs: dict[str, str]) -> str:
        """Returns "" if the parser printed nothing, since then no pattern could have matched."""
        source: str = samples.from_
        key = "count" if samples.count else "each"
        problem = f"{self._origin}: samples.{key} matches no line of {OUTPUTS[source]}"
        if not outputs[source].strip():
            source = next((other for other in OUTPUTS if outputs[other].strip()), source)
            problem += f", which is empty. Check samples.from, because {OUTPUTS[source]} has lines"
        lines = [line for line in outputs[source].split("\n") if line.strip()]
        if not lines:
            return ""
        # The middle line is the least likely to be a heading or a total.
        line = trial.scrub(lines[len(lines) // 2], self._names)[:QUOTED_COLUMNS]
        return one_line(f"{problem}, such as: {line}")

    def _with_samples(
        self, reading: Reading, trial: Trial, samples: Samples, process: ProcessResult
    ) -> Reading:
        outputs = dict.fromkeys(OUTPUTS, "")
        if not process.exceeded:
            outputs["stdout"] = process.stdout.decode(errors="replace")
            outputs["stderr"] = process.stderr.decode(errors="replace")
            if trial.out.is_file():
                outputs["file"] = trial.out.read_text(errors="replace")
        text = outputs[samples.from_]
        reading = replace(reading, samples=_find_samples(text, samples, trial))
        if re.search(samples.pattern, text, re.MULTILINE):
            return reading
        return replace(reading, unmatched=self._explain_no_match(trial, samples, outputs))

    def _with_dump(self, reading: Reading, trial: Trial, process: ProcessResult) -> Reading:
        lines = [] if process.exceeded else process.stdout.decode(errors="replace").split("\n")
        # A notice leaves a blank line, so that the other lines keep their numbers.
        kept = ("" if self._definition.lines.is_a("stdout", line) else line for line in lines)
        # A line that is not JSON is quoted in the cell.
        shown = (line if line.startswith("{") else trial.scrub(line, self._names) for line in kept)
        return replace(reading, dump="\n".join(shown))

    def read(self, trial: Trial, command: str) -> Reading:
        definition = self._definition
        words = self._words(trial)
        process = trial.execute(
            self._argv(trial, words),
            definition.limits,
            piped=trial.file.path if trial.delivery == "pipe" else None,
            confine=True,
        )
        patterns, samples = definition.lines, definition.samples
        if samples and samples.from_ == "stderr":
            # The lines that state samples are not warnings.
            patterns = replace(patterns, noise=(*patterns.noise, samples.pattern))
        shown = [word.replace(f"{self.here}/", "$HERE/") for word in words]
        reading = trial.conclude(process, patterns, shown, self._names)
        if samples:
            return self._with_samples(reading, trial, samples, process)
        return self._with_dump(reading, trial, process)
