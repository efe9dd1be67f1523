"""Any other program that reads perf.data, driven as its TOML file says."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from perfcompat.corpus.cases import Case
from perfcompat.programs import newest_series
from perfcompat.programs.listing import Values
from perfcompat.readers.definition import PLACEHOLDER, Definition, Samples
from perfcompat.readers.executable import Executable
from perfcompat.readers.reading import Reading, Trial
from perfcompat.results.matrix import ReaderInfo
from perfcompat.results.terms import PARSER_COMMAND, Delivery
from perfcompat.support.files import digest
from perfcompat.support.process import ProcessResult
from perfcompat.support.text import hexadecimal, nanoseconds

# Group of the pattern: the field that it gives, and how.
GROUPS: dict[str, tuple[str, Callable[[str], object]]] = {
    "tid": ("tid", int),
    "time": ("time", int),
    "seconds": ("time", nanoseconds),
    "ip": ("ip", hexadecimal),
    "function": ("function", str),
}


def _number(text: str | None) -> int:
    digits = re.sub("[,_]", "", text or "")
    return int(digits) if digits.isdecimal() and len(digits) < 20 else 0


def find_samples(
    text: str, samples: Samples, wanted: Sequence[str]
) -> tuple[tuple[str, ...], Counter[Values]]:
    found: Counter[Values] = Counter()
    if samples.count:
        found[()] = sum(map(_number, re.findall(samples.count, text, re.MULTILINE)))
        return (), found
    pattern = re.compile(samples.each, re.MULTILINE)
    groups = [
        group for group in GROUPS if group in pattern.groupindex and GROUPS[group][0] in wanted
    ]
    for match in pattern.finditer(text):
        try:
            values = [
                hexadecimal(match[g]) + samples.ip_base if g == "ip" else GROUPS[g][1](match[g])
                for g in groups
            ]
        except (ValueError, TypeError, AttributeError):
            values = [None] * len(groups)
        found[tuple(values)] += _number(match["count"]) if "count" in pattern.groupindex else 1
    return tuple(GROUPS[group][0] for group in groups), found


class ParserReader:
    def __init__(self, definition: Definition, executable: Executable, here: Path) -> None:
        """`here` is the directory of the reader's TOML file."""
        assert definition.samples
        self.path = executable.path
        self.gaps = definition.gap
        self.first_event_only = definition.samples.events == "first"
        self.info = ReaderInfo(
            name=definition.name,
            kind="parser",
            version=definition.version or executable.version,
            release=definition.reads or newest_series(),
            digest=digest(executable.file),
        )
        self._definition = definition
        self._samples = definition.samples
        self._executable = executable
        self._here = here

    def commands(self, case: Case, delivery: Delivery) -> tuple[str, ...]:
        # Only a synthetic recording comes with the program that it profiled.
        lacks_program = bool(case.recording or case.source) and any(
            "$ELF" in word for word in self._definition.words
        )
        return (
            ()
            if lacks_program or (delivery == "pipe" and not self._definition.stdin)
            else (PARSER_COMMAND,)
        )

    def _is_beside(self, word: str) -> bool:
        return bool(re.fullmatch(r"[\w.][\w./-]*\.\w+", word)) and os.path.isfile(self._here / word)

    def _answer(self, trial: Trial, finished: ProcessResult) -> str:
        if self._samples.from_ == "file":
            return trial.out.read_text(errors="replace") if trial.out.is_file() else ""
        return (finished.stdout if self._samples.from_ == "stdout" else finished.stderr).decode(
            errors="replace"
        )

    def read(self, trial: Trial, command: str) -> Reading:
        definition, file = self._definition, trial.file
        piped = trial.delivery == "pipe"
        words = [
            word.replace("$FILE", definition.stdin) if piped else word for word in definition.words
        ]
        words = [re.sub(r"\$ELF\b", lambda _: "$SYMFS" + file.program, word) for word in words]
        # Each run has its own directory, so a script beside the TOML file needs its full path.
        words = [f"$HERE/{word}" if self._is_beside(word) else word for word in words]
        if not (definition.program or definition.fetch):
            words[0] = "$READER"
        paths = {
            "READER": self._executable.file,
            "FILE": file.path,
            "OUT": trial.out,
            "SYMFS": file.symfs,
            "HERE": self._here,
        }
        argv: list[str] = []
        for word in words:
            argv += (
                self._executable.argv
                if word == "$READER"
                else [PLACEHOLDER.sub(lambda found: str(paths[found[1]]), word)]
            )
        finished = trial.execute(
            argv, definition.limits, piped=file.path if piped else None, confine=True
        )
        answer = "" if finished.exceeded else self._answer(trial, finished)
        lines = definition.lines
        if self._samples.from_ == "stderr":
            lines = replace(lines, noise=(*lines.noise, self._samples.count or self._samples.each))
        fields, samples = find_samples(answer, self._samples, file.fields)
        reading = trial.conclude(
            finished,
            lines,
            words,
            {str(self._executable.file): "$READER", str(self._here) + "/": "$HERE/"},
        )
        return replace(reading, fields=fields, samples=samples)
