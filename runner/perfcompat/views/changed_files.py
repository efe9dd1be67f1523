"""Saves the input file that shows each change, and builds the command that reproduces it."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from perfcompat import programs
from perfcompat.corpus.cases import Case
from perfcompat.judging.side import Change, Side
from perfcompat.readers.reading import Reader
from perfcompat.results.matrix import FileInfo
from perfcompat.results.terms import file_name
from perfcompat.support.files import copy_recording, write_whole
from perfcompat.support.locations import FIXTURES
from perfcompat.support.text import as_operand, quote
from perfcompat.views.reproduce import Commands, fill

# The subdirectory of --out in which the files are saved.
CHANGED_FILES = "changed"
PRIVATE_NOTE = (
    "Only you can read the recordings there. They describe this machine, and one made with -a or "
    "-C lists all its processes, so look before you send one."
)


def _keep(file: FileInfo, source: Path | None, cases: Sequence[Case], kept: Path) -> Path | None:
    """Copies a changed cell's file into `kept`, or generates it again, for the user to try."""
    kept.mkdir(parents=True, exist_ok=True)
    target = kept / file_name(file.case, file.mode)
    if file.recording:
        source = source or FIXTURES / "recordings" / Path(file.recording).name
        if source.exists():
            copy_recording(source, target)
        return target if source.exists() else None
    # Saved results hold a case's inline text, but of a separate text file only its name.
    text = next((case.text.path for case in cases if case.text and case.id == file.case), None)
    if file.text:
        write_whole(text := target.with_name(f"{target.name}.jsonl"), file.text)
    if not file.has_program or (file.is_from_text and not text):
        return None
    arguments = (*file.arguments[:-1], str(text)) if file.is_from_text else file.arguments
    programs.generate(*arguments, "--symfs", kept, "-o", target)
    return target


def _shortened(program: str) -> str:
    """Writes ~ for the user's home, which should not end up in an email."""
    path, home = Path(program), Path.home()
    return f"~/{quote(path.relative_to(home))}" if path.is_relative_to(home) else quote(program)


def _started_directly(reader: Reader) -> str:
    """What $READER stands for in a command for people who may not have perfcompat.

    PERF_CONFIG is set because after some failures perf returns a stale errno, which its search for
    config files would change. The values in a reader's `env` may be secrets, so the command takes
    them from the user's environment instead of spelling them out.
    """
    asked = [f'{name}="${{{name}:?set it as in the TOML file}}"' for name in reader.variables]
    pinned = ["PERF_CONFIG=/dev/null"] if reader.info.kind == "perf" else []
    return " ".join([*(["env"] if asked else []), *pinned, *asked, _shortened(reader.path)])


@dataclass
class ChangedFiles:
    directory: Path
    sides: tuple[Side, Side]
    # For each side, the paths of its real recordings, by case.
    recordings: Sequence[Mapping[str, Path]]
    # The readers that this run has started.
    readers: Sequence[Reader]
    cases: Sequence[Case]
    # The user's own recordings, which may be large, and stay where they are.
    lasting: Collection[Path]
    kept: dict[tuple[bool, str, str], Path | None] = field(default_factory=dict)
    has_fresh_recordings: bool = False

    def keep(self, change: Change) -> Path | None:
        """Both sides' recordings have the same names, so BEFORE's go into a subdirectory."""
        side = 0 if change.is_before_file else 1
        file = self.sides[side].results.file_of(change.cell)
        file = replace(file, arguments=change.cell.arguments or file.arguments)
        key = (change.is_before_file, file.case, file.mode)
        if key not in self.kept:
            source = {**self.recordings[0], **self.recordings[side]}.get(file.case)
            directory = self.directory / "before" if change.is_before_file else self.directory
            is_lasting = source in self.lasting
            self.kept[key] = source if is_lasting else _keep(file, source, self.cases, directory)
            self.has_fresh_recordings |= bool(source) and file.is_of_this_run
        return self.kept[key]

    def reproduce(self, change: Change) -> str:
        path, cell = self.keep(change), change.cell
        if cell.is_of_scenario:
            named = [(os.path.abspath(reader.path), reader) for reader in self.readers]
            return Commands(self.cases, named, is_local=True).of_change(self.sides[1], change)
        names = {"FILE": quote(as_operand(path))} if path else {}
        if reader := next((r for r in self.readers if r.info.name == cell.reader), None):
            names["READER"] = _started_directly(reader)
            names["HERE"] = _shortened(str(reader.here))
        return fill(cell.run, SYMFS=quote(as_operand(self.directory)), OUT="out.data", **names)
