"""Loads the cases from their TOML files, which are in fixtures/cases/ unless the user has others.

A case says what it tests and how its file is made: by the generator with given arguments, from
lines of the text form, or by taking a real recording. One entry stands for several cases if it has
an `each` table. In a file with a [command] table, each case is a scenario.

The comments on the fields of CaseEntry and CaseFile become docs/keys.md.
"""

import itertools
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from perfcompat.corpus.scenarios import RECORDS, Command, Scenario, check_needs, one_script
from perfcompat.results.rules import Rule
from perfcompat.results.terms import Delivery, Mode, cell_key
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.locations import FIXTURES
from perfcompat.support.schema import SchemaError, load

# A `script` cell compares these only where its case asks, since each needs another run of perf.
Extra = Literal["stack", "cpus", "lost", "gaps", "tasks"]
_TEXT_KEYS = ("text", "text_file", "add", "add_file")
_ID, _ID_RULE = r"[a-z0-9][a-z0-9.-]*", "lower-case letters, digits, '.' and '-'"
SCENARIOS = FIXTURES / "scenarios"


@dataclass(frozen=True)
class CaseText:
    """Lines of the text form, which are the whole file or are added to the generator's own."""

    is_whole: bool
    # The file that holds the lines. For inline lines, this is the case file.
    path: Path
    # The lines, if they are written in the case file itself.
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
    # Globs that select the probes to run. None means script, report and inject.
    probes: tuple[str, ...] | None = None
    # The arguments of the same file without the field that only shows whether others were shifted.
    control: tuple[str, ...] = ()
    # The case's text has values that cannot be right, whether or not the checker detects them.
    is_malformed: bool = False
    scenario: Scenario | None = None

    @property
    def has_program(self) -> bool:
        """Whether the generator makes up its samples, and so writes their ELF file."""
        is_given = self.recording or self.source or self.scenario
        return not (is_given or (self.text and self.text.is_whole))


@dataclass(frozen=True)
class CaseEntry:
    """One [[case]] table, as it is written."""

    # The name of the case, in lower-case letters, digits, `.` and `-`. Keep it stable, because
    # baselines refer to it.
    id: str
    # A sentence that says what the case tests.
    about: str
    # The arguments for `perfcompat-gen`, quoted as in a shell.
    args: str = ""
    # If `args` add a field only to show whether other fields were shifted, the same arguments
    # without that field. See [which lines count as warnings](#lines).
    control: str = ""
    # Overrides the file's `modes`.
    modes: tuple[Mode, ...] | None = None
    # Overrides the file's `rules`, for example to add `"skips-unknown"`.
    rules: tuple[Rule, ...] | None = None
    # What else to check: `"stack"` (call chains), `"cpus"` (the CPU map), `"lost"` (lost samples),
    # `"gaps"` (in AUX data) or `"tasks"` (COMM and FORK records).
    compare: tuple[Extra, ...] = ()
    # If true, a reader may warn about this file although it is valid.
    expects_warning: bool = False
    # The GitHub threads that the case reproduces, as `OWNER/REPO/issues/NUMBER`.
    reports: tuple[str, ...] = ()
    # A real recording to use in place of `args`. The case's own `modes` must name the recording's
    # one mode.
    recording: str = ""
    # The perf release that wrote `recording`.
    writer: str = ""
    # The whole recording, in the text form. `args` can still give encoding options.
    text: str | None = None
    # Like `text`, but read from this file.
    text_file: str | None = None
    # Lines of the text form to add to the generator's own recording, as `perfcompat-gen --add`
    # does.
    add: str | None = None
    # Like `add`, but read from this file.
    add_file: str | None = None
    # Overrides the file's `probes`.
    probes: tuple[str, ...] | None = None
    # Shell commands that create the scenario's files, usually `perf.data`. They run once, in an
    # empty directory, and must not use perf. `$HERE` is the directory of the case file.
    setup: str = ""
    # What every command of this case requires, in addition to the command's own `needs`.
    needs: tuple[str, ...] = ()
    # Makes one case for each combination of values. With `each.size = [8, 16]`, there are two
    # cases, and `{size}` is replaced in `id`, `about`, `args`, paths, texts, `setup` and `run`.
    each: dict[str, tuple[str | int, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        check_needs(self.needs)
        for key in ("args", "control"):
            try:
                shlex.split(getattr(self, key))
            except ValueError as error:
                raise SchemaError(
                    key, f"cannot be split into the generator's arguments ({error})"
                ) from error
        if self.control and not self.args:
            raise SchemaError("control", "needs 'args' too, since it is a variant of them")
        if self.recording and (self.args or not self.modes or len(self.modes) != 1):
            raise SchemaError(
                "recording",
                "a case with a recording cannot have 'args', and must give the recording's one "
                'mode, as in modes = ["file"]',
            )
        given = [key for key in _TEXT_KEYS if getattr(self, key) is not None]
        for key in given:
            if not getattr(self, key).strip():
                raise SchemaError(key, "is empty; expected lines of the text form, or a file name")
        if self.recording:
            given.insert(0, "recording")
        if len(given) > 1:
            raise SchemaError(given[1], f"cannot be used together with '{given[0]}'")


@dataclass(frozen=True)
class CaseFile:
    # The heading under which results list these cases.
    title: str
    # One table for each case.
    case: tuple[CaseEntry, ...]
    # The forms in which to write each case: `"file"`, `"pipe"` (as by `perf record -o -`) or
    # `"dir"` (as by `--threads`).
    modes: tuple[Mode, ...] = ("file",)
    # `"skips-unknown"` and `"says-update"` apply only to cases that list them here. The other
    # [rules](judging.md) need no listing.
    rules: tuple[Rule, ...] = ()
    # Globs that select [the probes](judging.md), which are the perf commands to run. The default is
    # `script`, `report` and `inject`. Models run only if `script` is selected.
    probes: tuple[str, ...] | None = None
    # If true, the texts in this file count as malformed. Use it for values that fit their layout
    # but cannot be right, such as a group leader that does not exist.
    malformed: bool = False
    # Shell commands by name. With this table, every case in the file is [a scenario](#scenarios).
    command: dict[str, Command] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name in self.command:
            if not re.fullmatch(_ID, name):
                raise SchemaError(f"command.{name}", f"expected {_ID_RULE} in its name")
        for number, entry in enumerate(self.case, 1):
            own = CaseEntry(
                entry.id, entry.about, setup=entry.setup, needs=entry.needs, each=entry.each
            )
            if self.command and entry != own:
                raise SchemaError(
                    f"case[{number}]",
                    "in a file with a [command] table, a case can have only the keys id, about, "
                    "setup, needs and each",
                )
            if not self.command and (entry.setup or entry.needs):
                raise SchemaError(
                    f"case[{number}]", "'setup' and 'needs' require a [command] table in the file"
                )


def _fill(text: str, values: dict[str, str | int]) -> str:
    return re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], found[0])), text)


def _text_of(path: Path, entry: CaseEntry, values: dict[str, str | int]) -> CaseText | None:
    is_whole = bool(entry.text or entry.text_file)
    if inline := entry.text or entry.add:
        return CaseText(is_whole, path, _fill(inline, values))
    if name := entry.text_file or entry.add_file:
        return CaseText(is_whole, (path.parent / _fill(name, values)).resolve())
    return None


def _scenario_of(
    path: Path, group: CaseFile, entry: CaseEntry, case_id: str, values: dict[str, str | int]
) -> Scenario | None:
    if not group.command:
        return None
    commands = tuple(
        (name, replace(own, run=_fill(own.run, values), needs=(*entry.needs, *own.needs)))
        for name, own in group.command.items()
        if matches(case_id, own.cases)
    )
    for name, own in commands:
        if RECORDS in own.needs and own.prints is None:
            raise PerfcompatError(
                f"{path}: command.{name}.prints: missing; a command that records must state its "
                "expected output, because two recordings cannot be compared with each other"
            )
    if not commands:
        raise PerfcompatError(
            f"{path}: no command runs on the case '{case_id}'; check each command's 'cases'"
        )
    return Scenario(one_script(_fill(entry.setup, values)), path.absolute().parent, commands)


def _expand(path: Path, group: CaseFile, entry: CaseEntry) -> Iterator[Case]:
    for choice in itertools.product(*entry.each.values()):
        values = dict(zip(entry.each, choice, strict=True))
        case_id = re.sub("[_:]", "-", _fill(entry.id, values))
        if not re.fullmatch(_ID, case_id):
            raise PerfcompatError(f"{path}: id: expected {_ID_RULE}, got '{case_id}'")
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
            scenario=_scenario_of(path, group, entry, case_id, values),
        )


def load_cases(path: Path | None = None) -> list[Case]:
    """Loads one file, or every TOML file of a directory. By default, the built-in files."""
    path = path or FIXTURES / "cases"
    cases: dict[str, Case] = {}
    files = sorted(path.glob("*.[tT][oO][mM][lL]")) if path.is_dir() else [path]
    for file in files:
        group = load(CaseFile, file)
        for entry in group.case:
            for case in _expand(file, group, entry):
                if case.id in cases:
                    raise PerfcompatError(f"{file}: id: '{case.id}' is used twice")
                cases[case.id] = case
        for name, command in group.command.items():
            if not any(matches(case_id, command.cases) for case_id in cases):
                raise PerfcompatError(f"{file}: command.{name}.cases: no case matches")
    if not cases:
        raise PerfcompatError(f"{path} contains no cases")
    return list(cases.values())


def load_cases_and_scenarios(path: Path | None = None) -> list[Case]:
    """The user's own cases if `path` is given, and otherwise the built-in cases and scenarios."""
    return load_cases(path) if path else [*load_cases(), *load_cases(SCENARIOS)]


def without_recording(cases: Sequence[Case]) -> list[Case]:
    """For --no-record: drops the commands that record, and any scenario that is left empty."""
    kept = []
    for case in cases:
        if not case.scenario:
            kept.append(case)
        elif own := tuple(each for each in case.scenario.commands if RECORDS not in each[1].needs):
            kept.append(replace(case, scenario=replace(case.scenario, commands=own)))
    return kept


def recording_cells(cases: Sequence[Case]) -> set[str]:
    """The keys of the cells that `without_recording` takes away."""
    return {
        cell_key(case.id, "file", name)
        for case in cases
        if case.scenario
        for name in case.scenario.cell_commands
        if RECORDS in case.scenario.command_of(name).needs
    }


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
