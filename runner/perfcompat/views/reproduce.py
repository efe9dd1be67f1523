"""Shell commands that let a person repeat one cell.

A cell stores its command with names such as $READER and $FILE, which are filled in here.
"""

import re

from perfcompat.readers.reading import shell_command
from perfcompat.results.matrix import Cell, FileInfo
from perfcompat.results.terms import file_name
from perfcompat.support.text import quote


def fill(command: str, **values: str) -> str:
    return re.sub(r"\$([A-Z]+)", lambda found: values.get(found[1], found[0]), command)


def from_scratch(file: FileInfo, cell: Cell, reader: str = "perf") -> str:
    """Gives a command that writes the file into the current directory and then reads it."""
    if file.recording:
        return fill(
            cell.run,
            READER=reader,
            FILE=f"fixtures/recordings/{file.recording}",
            SYMFS=".",
            OUT="out.data",
        )
    name = file_name(file.case, file.mode)
    symfs = ("--symfs", ".") if file.has_program else ()
    write = shell_command(["perfcompat-gen", *file.arguments, *symfs, "-o", name])
    if file.text:
        lines = [line.strip() for line in file.text.split("\n") if line.strip()]
        write = rf"printf '%s\n' {' '.join(map(quote, lines))} | {write}"
    return f"{write} && {fill(cell.run, READER=reader, FILE=name, SYMFS='.', OUT='out.data')}"
