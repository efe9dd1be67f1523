"""Loads the cases from their TOML files, which are in fixtures/cases/ unless the user has others.

A case says what it tests and how its file is made: by the generator with given arguments, from
lines of the text form, or by taking a real recording. One entry stands for several cases if it has
an `each` table.
"""

import itertools
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from perfcompat.results.rules import Rule
from perfcompat.results.terms import Delivery, Mode
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.locations import FIXTURES
from perfcompat.support.schema import SchemaError, load

# A `script` cell compares these only where its case asks, since each needs another run of perf.
Extra = Literal["stack", "cpus", "lost", "gaps", "tasks"]
_TEXT_KEYS = ("text", "text_file", "add", "add_file")


@dataclass(frozen=True)
class CaseText:
    """Lines of the text form, which are the whole file or are added to the generator's own."""

    is_whole: bool
    # The file that holds the lines. If they stand in the case file, this is that file.
    path: Path
    # The lines, if they stand in the case file.
    inline: str = ""

    @property
    def key(self) -> str:
        """The key of a case that holds such lines."""
        return "text" if self.is_whole else "add"

    @property
    def option(self) -> str:
        return "--assemble" if self.is_whole else "--add"

    @property
    def operand(self) -> str:
        """What follows the option in a command that repeats the case by hand.

        A built-in file is named from the top of the checkout, and any other by its last part, so
        that results hold no path of the machine that made them.
        """
        if self.inline:
            return "-"
        if self.path.is_relative_to(FIXTURES):
            return str(self.path.relative_to(FIXTURES.parent))
        return self.path.name


@dataclass(frozen=True)
class Case:
    id: str
    about: str
    group: str
    arguments: tuple[str, ...] = ()
    modes: tuple[Mode, ...] = ("file",)
    rules: tuple[Rule, ...] = ()
    compare: tuple[Extra, ...] = ()
    expects_warning: bool = False
    # The bug reports of other projects that this case reproduces.
    reports: tuple[str, ...] = ()
    # A real recording that is used as it is, and the perf release that wrote it.
    recording: Path | None = None
    writer: str = ""
    # A real recording that the generator re-encodes, for `matrix --from`.
    source: Path | None = None
    text: CaseText | None = None
    # Globs over the probes that it runs. None means the usual ones.
    probes: tuple[str, ...] | None = None
    # The arguments of the same file without the field that only shows whether others were shifted.
    control: tuple[str, ...] = ()
    # Its text holds values that cannot be right, whether or not the checker sees that.
    is_malformed: bool = False

    @property
    def has_program(self) -> bool:
        """Whether the generator makes up its samples, and so writes their ELF file."""
        return not (self.recording or self.source or (self.text and self.text.is_whole))


@dataclass(frozen=True)
class _Entry:
    """One [[case]] table, as it is written."""

    id: str
    about: str
    args: str = ""
    control: str = ""
    modes: tuple[Mode, ...] | None = None
    rules: tuple[Rule, ...] | None = None
    compare: tuple[Extra, ...] = ()
    expects_warning: bool = False
    reports: tuple[str, ...] = ()
    recording: str = ""
    writer: str = ""
    text: str | None = None
    text_file: str | None = None
    add: str | None = None
    add_file: str | None = None
    probes: tuple[str, ...] | None = None
    each: dict[str, tuple[str | int, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for key in ("args", "control"):
            try:
                shlex.split(getattr(self, key))
            except ValueError as error:
                raise SchemaError(
                    key, f"expected generator arguments as in a shell ({error})"
                ) from error
        if self.control and not self.args:
            raise SchemaError("control", "expected args beside it, which it stands in for")
        if self.recording and (self.args or not self.modes or len(self.modes) != 1):
            raise SchemaError("recording", "expected no args beside it, and its one mode in modes")
        given = [key for key in _TEXT_KEYS if getattr(self, key) is not None]
        for key in given:
            if not getattr(self, key).strip():
                raise SchemaError(key, "is empty; expected lines of the text form, or their file")
        if self.recording:
            given.insert(0, "recording")
        if len(given) > 1:
            raise SchemaError(given[1], f"expected either this or {given[0]}, but not both")


@dataclass(frozen=True)
class _CaseFile:
    title: str
    case: tuple[_Entry, ...]
    modes: tuple[Mode, ...] = ("file",)
    rules: tuple[Rule, ...] = ()
    probes: tuple[str, ...] | None = None
    malformed: bool = False


def _fill(text: str, values: dict[str, str | int]) -> str:
    return re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], found[0])), text)


def _text_of(path: Path, entry: _Entry, values: dict[str, str | int]) -> CaseText | None:
    is_whole = bool(entry.text or entry.text_file)
    if inline := entry.text or entry.add:
        return CaseText(is_whole, path, _fill(inline, values))
    if name := entry.text_file or entry.add_file:
        return CaseText(is_whole, (path.parent / _fill(name, values)).resolve())
    return None


def _expand(path: Path, group: _CaseFile, entry: _Entry) -> Iterator[Case]:
    for choice in itertools.product(*entry.each.values()):
        values = dict(zip(entry.each, choice, strict=True))
        case_id = re.sub("[_:]", "-", _fill(entry.id, values))
        if not re.fullmatch(r"[a-z0-9][a-z0-9.-]*", case_id):
            raise PerfcompatError(
                f"{path}: id: expected lower-case letters, digits, '.' and '-', got '{case_id}'"
            )
        recording = _fill(entry.recording, values)
        yield Case(
            id=case_id,
            about=_fill(entry.about, values),
            group=group.title,
            arguments=tuple(shlex.split(_fill(entry.args, values))),
            modes=entry.modes or group.modes,
            rules=group.rules if entry.rules is None else entry.rules,
            compare=entry.compare,
            expects_warning=entry.expects_warning,
            reports=entry.reports,
            recording=(path.parent / recording).resolve() if recording else None,
            writer=_fill(entry.writer, values),
            text=_text_of(path, entry, values),
            probes=group.probes if entry.probes is None else entry.probes,
            is_malformed=group.malformed,
            control=tuple(shlex.split(_fill(entry.control, values))),
        )


def load_cases(path: Path | None = None) -> list[Case]:
    """Loads one file, or every TOML file of a directory. The default is the built-in cases."""
    path = path or FIXTURES / "cases"
    cases: dict[str, Case] = {}
    files = sorted(path.glob("*.[tT][oO][mM][lL]")) if path.is_dir() else [path]
    for file in files:
        group = load(_CaseFile, file)
        for entry in group.case:
            for case in _expand(file, group, entry):
                if case.id in cases:
                    raise PerfcompatError(f"{file}: id: '{case.id}' is used twice")
                cases[case.id] = case
    if not cases:
        raise PerfcompatError(f"{path} holds no case")
    return list(cases.values())


def matches(name: str, patterns: Sequence[str]) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def lists_probe(probes: Sequence[str], name: str, delivery: Delivery) -> bool:
    """Stored pipe data differs from a real pipe only in framing, which other cases cover."""
    return delivery != "stored" and matches(name, probes)


def select_cases(cases: Sequence[Case], patterns: Sequence[str]) -> list[Case]:
    for pattern in patterns:
        if not any(matches(case.id, [pattern]) for case in cases):
            raise PerfcompatError(f"no case matches '{pattern}'; 'perfcompat cases' lists them")
    return [case for case in cases if not patterns or matches(case.id, patterns)]


def cases_from(source: Path) -> list[Case]:
    """The cases of `matrix --from`, each of which re-encodes the user's own recording."""
    return [
        replace(case, source=source.absolute())
        for case in load_cases(FIXTURES / "reencodings.toml")
    ]
