"""Shell commands that let a person repeat one cell.

A cell stores its command with names such as $READER and $FILE, which are filled in here.
"""

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from perfcompat.corpus.cases import Case
from perfcompat.readers.reading import Reader, shell_command
from perfcompat.results.matrix import Cell, FileInfo
from perfcompat.results.terms import file_name
from perfcompat.support.locations import program
from perfcompat.support.text import quote


def fill(command: str, **values: str) -> str:
    return re.sub(r"\$([A-Z]+)", lambda found: values.get(found[1], found[0]), command)


def _writing(file: FileInfo, cell: Cell, generator: str) -> str:
    symfs = ("--symfs", ".") if file.has_program else ()
    words = [*(cell.arguments or file.arguments), *symfs, "-o", file_name(file.case, file.mode)]
    write = f"{generator} {shell_command(words)}"
    if file.text:
        lines = [line.strip() for line in file.text.split("\n") if line.strip()]
        return rf"printf '%s\n' {' '.join(map(quote, lines))} | {write}"
    return write


def from_scratch(file: FileInfo, cell: Cell, reader: str = "perf") -> str:
    """Gives a command that writes the file into the current directory and then reads it.

    It holds no path of this machine, and so is the one to publish.
    """
    names = {"READER": reader, "SYMFS": ".", "OUT": "out.data"}
    if file.recording:
        return fill(cell.run, FILE=f"fixtures/recordings/{file.recording}", **names)
    read = fill(cell.run, FILE=file_name(file.case, file.mode), **names)
    return f"{_writing(file, cell, 'perfcompat-gen')} && {read}"


def _as_typed(name: str) -> str:
    """One of the C programs, by its name alone if PATH leads to it."""
    on_path = shutil.which(name)
    is_the_same = on_path and os.path.samefile(on_path, program(name))
    return name if is_the_same else quote(program(name).absolute())


@dataclass(frozen=True)
class LocalCommands:
    """Commands that run as they stand, in any directory of this machine."""

    cases: Sequence[Case]
    # None if the cells are saved ones, of a reader that is not here.
    reader: Reader | None

    def _reader_names(self) -> dict[str, str]:
        if not self.reader:
            return {"READER": '"${READER:?set it to the reader}"'}
        path = self.reader.path
        typed = quote(os.path.abspath(path)) if "/" in path else _as_typed(path)
        return {"READER": typed, "HERE": quote(getattr(self.reader, "here", "."))}

    def of(self, file: FileInfo, cell: Cell) -> str:
        case = next((case for case in self.cases if case.id == file.case), None)
        run = re.sub(r"(?<=&& )perfcompat-check\b", "$CHECK", cell.run)
        names = {"SYMFS": ".", "OUT": "out.data", "CHECK": _as_typed("perfcompat-check")}
        names |= self._reader_names()
        if file.recording:
            recording = case.recording if case and case.recording else Path(file.recording)
            return fill(run, FILE=quote(recording.absolute()), **names)
        if case and case.text and not case.text.inline:
            file = replace(file, arguments=(*file.arguments[:-1], str(case.text.path)))
        read = fill(run, FILE=file_name(file.case, file.mode), **names)
        return f"{_writing(file, cell, _as_typed('perfcompat-gen'))} && {read}"
