"""Keeps `--unknown TYPE` unknown to a perf that has taken that number for a new record.

Some cases use the next free record type, to test the first number that a perf does not know. If a
patch takes that number, say 87, the patched perf gets the same file with type 88 instead. The
cell's `arguments` then say so.
"""

import functools
import itertools
import re
import tempfile
import threading
from dataclasses import replace
from pathlib import Path

from perfcompat import programs
from perfcompat.corpus.cases import Case
from perfcompat.corpus.files import CorpusFile, prepare_file
from perfcompat.readers.perf.reader import PerfReader
from perfcompat.readers.reading import Reader, Trials

# perf gains a type or two in a year, so only this many numbers after the last known one are tried.
WITHIN_REACH = 32


@functools.cache
def _types_within_reach() -> range:
    first_free = max(record["number"] for record in programs.layouts()["records"]) + 1
    return range(first_free, first_free + WITHIN_REACH)


class FreeTypes:
    def __init__(self, trials: Trials) -> None:
        self._trials = trials
        self._lock = threading.Lock()
        self._names: dict[tuple[PerfReader, int], str] = {}

    def _directory(self) -> Path:
        return Path(tempfile.mkdtemp(prefix="types.", dir=self._trials.work))

    def name_of(self, perf: PerfReader, number: int) -> str:
        """What this perf calls the type, or nothing if it has not taken it."""
        with self._lock:
            if (perf, number) not in self._names:
                case = Case("type", "", "", arguments=("--unknown", f"{number}:256,at=first"))
                file = prepare_file(case, "file", self._directory())
                with self._trials.open(file, "file") as trial:
                    self._names[perf, number] = perf.name_of_type(trial, number)
            return self._names[perf, number]

    def feature_names(self, perf: PerfReader) -> dict[int, str]:
        """By id, what this perf calls each feature that a plain file lacks."""
        file = prepare_file(Case("features", "", ""), "file", self._directory())
        held = {feature["id"] for feature in programs.check(file.path)["file"]["features"]}
        with self._trials.open(file, "file") as trial:
            names = perf.missing_features(trial)
        return dict(zip((n for n in itertools.count(1) if n not in held), names, strict=False))

    def _moved_up(self, argument: str, perf: PerfReader) -> str:
        found = re.match(r"\d+\b", argument)
        if not found:
            return argument
        number = int(found[0])
        while number in _types_within_reach() and self.name_of(perf, number):
            number += 1
        return f"{number}{argument[found.end() :]}"

    def file_for(self, file: CorpusFile, reader: Reader) -> CorpusFile:
        """Returns `file`, or a copy with a higher number if this perf knows its "unknown" type."""
        if not isinstance(reader, PerfReader) or not file.case:
            return file
        given = file.case.arguments
        arguments = tuple(
            self._moved_up(word, reader) if option == "--unknown" else word
            for option, word in zip(("", *given), given, strict=False)
        )
        if arguments == given:
            return file
        case = replace(file.case, arguments=arguments)
        return prepare_file(case, file.info.mode, self._directory())
