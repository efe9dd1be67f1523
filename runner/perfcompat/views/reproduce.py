"""Shell commands that let a person repeat one cell, in an empty directory.

A cell stores its command with names such as $READER and $FILE, which are filled in here. The reader
is started by `perfcompat run`, because its outcome can depend on the environment and the limits.
"""

import os
import re
import shutil
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from perfcompat.corpus.cases import SCENARIOS, Case
from perfcompat.corpus.scenarios import Scenario
from perfcompat.judging.side import Change, Side
from perfcompat.readers.reading import Reader, shell_command
from perfcompat.readers.registry import name_for_any_directory, shipped_definition
from perfcompat.results.matrix import Cell, Diagnosis, FileInfo, ReaderInfo
from perfcompat.results.terms import file_name
from perfcompat.support.files import digest
from perfcompat.support.locations import FIXTURES, ROOT, program
from perfcompat.support.text import quote

# A reader that hangs is stopped after this long.
HUNG_SECONDS = 5
# A scenario writes files with common names such as perf.data, which must not overwrite the user's.
NEW_DIRECTORY = 'cd "$(mktemp -d)"'


def fill(command: str, **values: str) -> str:
    return re.sub(r"\$([A-Z]+)", lambda found: values.get(found[1], found[0]), command)


def _generating(file: FileInfo, words: str, generator: str) -> str:
    symfs = " --symfs ." if file.has_program else ""
    output = quote(file_name(file.case, file.mode))
    write = " ".join(filter(None, [generator, words])) + f"{symfs} -o {output}"
    if file.text:
        lines = [line.strip() for line in file.text.split("\n") if line.strip()]
        return rf"printf '%s\n' {' '.join(map(quote, lines))} | {write}"
    return write


def _asked_for(variable: str, what: str) -> str:
    """A word that stops the shell with a message, unless the person has set the variable."""
    plain = re.sub(r"[^\w .,+-]", "", what, flags=re.ASCII)
    return f'"${{{variable}:?set it to the path of {plain}}}"'


@dataclass(frozen=True)
class Commands:
    """Without arguments, the commands hold no path of this machine, and ask for what they need."""

    cases: Sequence[Case] = ()
    # The readers that the user named, each with that name.
    readers: Sequence[tuple[str, Reader]] = ()
    # The commands are for this machine, where perfcompat need not be on PATH.
    is_local: bool = False
    # Where the fresh recordings of this run were kept, by case.
    kept: Mapping[str, Path] = field(default_factory=dict)

    def _program(self, name: str) -> str:
        if not self.is_local:
            return name
        if name == "perfcompat" and Path(sys.argv[0]).name != name:
            return name
        path, on_path = (
            Path(sys.argv[0]) if name == "perfcompat" else program(name),
            shutil.which(name),
        )
        is_the_same = on_path and os.path.samefile(on_path, path)
        return name if is_the_same else quote(path.absolute())

    def _path(self, path: Path) -> str:
        if self.is_local or not any(path.is_relative_to(ROOT / d) for d in ("fixtures", "matrix")):
            return quote(path.absolute())
        return f'"$(perfcompat --data-path)"/{quote(path.relative_to(ROOT))}'

    @property
    def fixtures(self) -> str:
        return self._path(FIXTURES)

    def _own(self, reader: ReaderInfo) -> tuple[str, Reader] | None:
        return next((pair for pair in self.readers if pair[1].info.name == reader.name), None)

    def _recording(self, file: FileInfo, case: Case | None) -> str:
        if path := self.kept.get(file.case, case.recording if case else None):
            return self._path(path)
        shipped = FIXTURES / "recordings" / Path(file.recording).name
        if shipped.exists() and digest(shipped) == file.digest:
            return self._path(shipped)
        return _asked_for("RECORDING", file.recording)

    def _text(self, name: str, case: Case | None) -> str:
        if case and case.text:
            return self._path(case.text.path)
        if name.startswith(f"{FIXTURES.name}/"):
            return self._path(ROOT / name)
        return _asked_for("TEXT", Path(name).name)

    def _reader_names(self, reader: ReaderInfo) -> tuple[str, Mapping[str, str]]:
        """The name for `perfcompat run`, and the other names that its cells' commands hold."""
        if own := self._own(reader):
            given, found = own
            here = self._path(found.here)
            names = {"READER": quote(os.path.abspath(found.path)), "HERE": here}
            return quote(name_for_any_directory(given, found)), names
        if shipped_definition(reader.name):
            return quote(reader.name), {"HERE": self._path(ROOT / "matrix" / "readers")}
        what = reader.label + (" or of its TOML file" if reader.kind == "parser" else "")
        here = _asked_for("HERE", "the directory of its TOML file")
        return _asked_for("READER", what), {"HERE": here}

    def setup(self, script: str, here: Path) -> str:
        """As in a run, the commands after it inherit neither its directory nor its variables."""
        return f"( {fill(script, HERE=self._path(here))} )" if script else ""

    def _scenario(self, file: FileInfo) -> Scenario | None:
        return next((case.scenario for case in self.cases if case.id == file.case), None)

    def _setup(self, file: FileInfo) -> str:
        own = self._scenario(file)
        return self.setup(file.setup, own.here if own else SCENARIOS)

    def _preparing(self, file: FileInfo, reader: ReaderInfo) -> list[str]:
        """A setup can take ten lines, so one that this perfcompat has is called by its name."""
        own = self._scenario(file)
        if self.is_local and own and (own.here, own.setup) == (SCENARIOS, file.setup):
            return [self.entering_shell(reader, f"--env --setup {quote(file.case)}")]
        return [self.entering_shell(reader), self._setup(file)]

    def fetching(self, reader: ReaderInfo) -> str:
        """The command that fetches the reader. Empty if it cannot be fetched or is already here."""
        if self.is_local and self._own(reader):
            return ""
        if self._reader_names(reader)[0] != reader.name:
            return ""
        return f"{self._program('perfcompat')} readers fetch {reader.name}"

    def writing(self, file: FileInfo, cell: Cell) -> str:
        """Leaves the file in the current directory, under the name that `file_name` gives."""
        case = next((case for case in self.cases if case.id == file.case), None)
        if file.origin == "scenario":
            return " && ".join(filter(None, [NEW_DIRECTORY, self._setup(file)]))
        if file.recording:
            return f"cp -RT {self._recording(file, case)} {quote(file_name(file.case, file.mode))}"
        arguments = cell.arguments or file.arguments
        words = shell_command(arguments)
        if file.is_from_text and not file.text:
            words = f"{shell_command(arguments[:-1])} {self._text(arguments[-1], case)}"
        source = _asked_for("SOURCE", "the recording")
        return _generating(file, fill(words, SOURCE=source), self._program("perfcompat-gen"))

    def entering_shell(self, reader: ReaderInfo, options: str = "--env") -> str:
        """A command after which `perf` runs that reader, as it does in a scenario."""
        return f". <({self._program('perfcompat')} run {options} {self._reader_names(reader)[0]})"

    def reading(self, reader: ReaderInfo, cell: Cell) -> str:
        """$FILE is left in it, so that the page can share one command among many cells."""
        name, others = self._reader_names(reader)
        run = re.sub(r"(?:^|(?<=[&|] ))perfcompat-check\b", "$CHECK", cell.run)
        # Where $READER is only part of a word, it can stand for nothing but a path.
        run = re.sub(r"(?<!\S)\$READER(?!\S)", "$RUN", run)
        deadline = f"timeout {HUNG_SECONDS} " if cell.outcome == "hung" else ""
        return fill(
            run,
            RUN=f"{deadline}{self._program('perfcompat')} run {name}",
            CHECK=self._program("perfcompat-check"),
            SYMFS=".",
            OUT="out.data",
            **others,
        )

    def converting(self, diagnosis: Diagnosis) -> str:
        """$FILE is left in it, as in `reading`."""
        options = " ".join(map(quote, diagnosis.fix))
        return f"{self._program('perfcompat')} convert $FILE {options} -o converted.data"

    def of(self, file: FileInfo, reader: ReaderInfo, cell: Cell) -> str:
        """One line that writes the file and reads it."""
        if file.origin == "scenario":
            steps = [NEW_DIRECTORY, *self._preparing(file, reader), cell.run]
            return f"({' && '.join(filter(None, steps))})"
        read = fill(self.reading(reader, cell), FILE=quote(file_name(file.case, file.mode)))
        return " && ".join(filter(None, [self.writing(file, cell), read]))

    def of_change(self, side: Side, change: Change) -> str:
        cell = change.cell
        # A recording that can no longer be made has no file.
        if change.is_before_file:
            return self.reading(side.info, cell)
        return self.of(side.results.file_of(cell), side.results.by_name[cell.reader], cell)
