"""Keeps the file of each change that `perfcompat diff` found, and gives a command to show it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from perfcompat import programs
from perfcompat.corpus.cases import Case
from perfcompat.judging.change_kinds import Change, Side
from perfcompat.readers.reading import Reader
from perfcompat.results.matrix import Cell, FileInfo
from perfcompat.results.terms import file_name
from perfcompat.support.files import copy_recording, write_whole
from perfcompat.support.locations import FIXTURES
from perfcompat.support.text import as_operand, quote
from perfcompat.views.reproduce import fill, started_directly


def _generate_from_text(file: FileInfo, cases: Sequence[Case], target: Path) -> None:
    """Results hold a case's own lines, but only the path of a file of them."""
    named = {case.id: case.text.path for case in cases if case.text and not case.text.inline}
    lines = named.get(file.case)
    if file.text:
        lines = target.with_name(f"{target.name}.jsonl")
        write_whole(lines, file.text)
    if lines:
        symfs = ("--symfs", target.parent) if file.has_program else ()
        programs.generate(*file.arguments[:-1], lines, *symfs, "-o", target)


def _keep(file: FileInfo, source: Path | None, cases: Sequence[Case], kept: Path) -> Path | None:
    """Copies or generates a changed cell's file into `kept`, so that the user can try it."""
    kept.mkdir(parents=True, exist_ok=True)
    target = kept / file_name(file.case, file.mode)
    if not source and file.recording:
        source = FIXTURES / "recordings" / Path(file.recording).name
    if source and source.exists():
        copy_recording(source, target)
    elif file.is_from_text:
        _generate_from_text(file, cases, target)
    elif file.has_program and not source:
        programs.generate(*file.arguments, "--symfs", kept, "-o", target)
    return target if target.exists() else None


def _shortened(program: str) -> str:
    """Writes ~ for the user's home, which should not end up in an email."""
    path, home = Path(program), Path.home()
    return f"~/{quote(path.relative_to(home))}" if path.is_relative_to(home) else quote(program)


@dataclass
class ChangedFiles:
    directory: Path
    sides: tuple[Side, Side]
    # For each side, the paths of its real recordings, by case.
    recordings: Sequence[Mapping[str, Path]]
    # Those that this run has started.
    readers: Sequence[Reader]
    cases: Sequence[Case]
    # The user's own recordings, which may be large, and stay where they are.
    lasting: Collection[Path]
    kept: dict[tuple[bool, str, str], Path | None] = field(default_factory=dict)

    @property
    def has_private_files(self) -> bool:
        return any(
            path and case.startswith("recorded-") for (_, case, _), path in self.kept.items()
        )

    def keep(self, change: Change) -> Path | None:
        """Both sides' recordings have the same names, so BEFORE's go into a directory apart."""
        is_before, subject = change.is_before_file, change.subject
        file = subject
        if isinstance(file, Cell):
            listed = self.sides[0 if is_before else 1].results.file_of(file)
            file = replace(listed, arguments=file.arguments or listed.arguments)
        key = (is_before, file.case, file.mode)
        if key not in self.kept:
            sources = {**self.recordings[0], **({} if is_before else self.recordings[1])}
            source = sources.get(file.case)
            directory = self.directory / "before" if is_before else self.directory
            if source in self.lasting:
                self.kept[key] = source
            else:
                self.kept[key] = _keep(file, source, self.cases, directory)
        return self.kept[key]

    def reproduce(self, change: Change) -> str:
        path, subject = self.keep(change), change.subject
        names = {"FILE": quote(as_operand(path))} if path else {}
        if not isinstance(subject, Cell):
            return fill("perfcompat-check --symfs / $FILE", **names)
        if reader := next((r for r in self.readers if r.info.name == subject.reader), None):
            names["READER"] = started_directly(reader, _shortened(reader.path))
            names["HERE"] = _shortened(str(getattr(reader, "here", ".")))
        return fill(subject.run, SYMFS=quote(as_operand(self.directory)), OUT="out.data", **names)
