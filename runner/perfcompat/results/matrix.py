"""The results file: the readers, the files that they were given, and a cell for each run.

Every view, diff and gate is made from one of these, so saved results serve as well as a new run.
The fields' names are the JSON keys of a stored format.
"""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from perfcompat.comparing.outputs import PRINTED_PATTERN
from perfcompat.results.rules import Rule
from perfcompat.results.terms import (
    NOT_MODELLED,
    PARSER_COMMAND,
    PERF_MAIN_COMMAND,
    RAN_TO_THE_END,
    RECORD_COMMAND,
    Delivery,
    FileClass,
    Mode,
    Notice,
    Origin,
    Outcome,
    cell_key,
    mode_of,
)
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.schema import SchemaError
from perfcompat.support.text import version_key


@dataclass(frozen=True)
class ReaderInfo:
    """One column of the matrix."""

    name: str
    kind: Literal["perf", "parser", "model"]
    version: str
    # The newest perf release whose files it claims to read. Empty means every release.
    release: str = ""
    digest: str = ""
    # For a real perf, the name of the column that holds its model's predictions.
    model_column: str = ""
    # For a model, whether it has been compared with a real perf that has the same history rows.
    checked: bool = False
    note: str = ""
    # For a perf that was built from a kernel tree, the commit's id and subject.
    commit: str = ""

    @property
    def label(self) -> str:
        if self.kind == "model":
            return f"model {self.version}"
        if self.is_perf_release:
            return f"perf {self.version}"
        return f"{self.name} {self.version}".strip()

    @property
    def is_perf_release(self) -> bool:
        """Whether it is an ordinary release of perf, which its version is enough to name."""
        return self.name.startswith("perf-") and bool(self.model_column)

    @property
    def main_command(self) -> str:
        return PARSER_COMMAND if self.kind == "parser" else PERF_MAIN_COMMAND


@dataclass(frozen=True)
class FileInfo:
    """The file of one case in one mode."""

    case: str
    mode: Mode
    group: str
    about: str
    class_: FileClass = field(metadata={"key": "class"})
    # It uses nothing newer than this perf release, which is not to say that any perf writes such a
    # file. For a real recording it is the writer, and a scenario names none.
    oldest: str
    digest: str
    samples: int
    # A generated file has its arguments. A real recording has its name and the perf that wrote it.
    arguments: tuple[str, ...] = ()
    recording: str = ""
    writer: str = ""
    # For a real recording, what is wrong with it, and its writer's choices such as the attr size.
    flaws: tuple[str, ...] = ()
    traits: dict[str, str] = field(default_factory=dict)
    # The lines of the text form that the arguments read from standard input.
    text: str = ""
    # For a scenario, the shell commands that make its files.
    setup: str = ""
    # The values behind each flaw, and where in the file it is, as far as those are known.
    details: dict[str, str] = field(default_factory=dict)
    offsets: dict[str, int] = field(default_factory=dict)
    # For a fresh recording, two digests with a dot between them. The first is of the kind of
    # machine and the permissions. The second is of this very machine, its boot and the workload.
    setting: str = ""
    origin: Origin = "case"
    # The record types and features in it, as in PERF_RECORD_MMAP2 and HEADER_NRCPUS. For a
    # scenario, those of the recordings that its setup makes.
    holds: tuple[str, ...] = field(default=(), compare=False)
    # It was made from a recording that perfcompat does not ship, and so describes some machine.
    is_private: bool = field(default=False, compare=False, metadata={"stored": False})

    @property
    def is_from_text(self) -> bool:
        """If so, the last of its arguments names the text."""
        return "--assemble" in self.arguments or "--add" in self.arguments

    @property
    def has_program(self) -> bool:
        """Whether the generator made up its samples, and so can write their ELF file."""
        return self.origin != "scenario" and not self.recording and "--from" not in self.arguments

    @property
    def recipe(self) -> tuple[str, ...]:
        """What a generated file was made from. A file of text counts by content, not by path."""
        if self.origin in ("own", "scenario"):
            return (self.digest,)
        return (*self.arguments[:-1], self.digest) if self.is_from_text else self.arguments

    @property
    def is_of_this_run(self) -> bool:
        """Whether it differs from run to run, as all does that comes from a fresh recording."""
        return self.origin not in ("case", "scenario", "own")

    def is_newer_than(self, release: str) -> bool:
        if self.class_ == "future":
            return True
        if not (release and self.oldest):
            return False
        return version_key(self.oldest)[:2] > version_key(release)[:2]


@dataclass(frozen=True)
class Cell:
    """What one reader did with one file, delivered in one way, under one command."""

    reader: str
    case: str
    delivery: Delivery
    command: str
    outcome: Outcome
    notice: Notice
    # How many samples or values came out right, how many the file holds, and how many samples
    # came out in all.
    right: int
    expected: int
    delivered: int
    broken: tuple[Rule, ...] = ()
    # The reason of the declared gap that excuses this refusal, or what the machine or the build
    # lacks to run this command of a scenario.
    gap: str = ""
    # The shell command, with names such as $FILE for paths, its exit status and its warnings.
    run: str = ""
    status: int = 0
    output: str = ""
    # Why it ended so: a cause from docs/causes.md for a model, and otherwise a few words.
    cause: str = ""
    # For `perf inject` on compressed input, whether its output was no longer compressed.
    decompressed: bool | None = None
    # What `right` and `expected` count. Lines of the text form are compared value by value.
    unit: Literal["sample", "value", "line"] = "sample"
    # What was compared: for each kind of line, its fields with spaces between them. Nothing else
    # has passed.
    judged: dict[str, str] = field(default_factory=dict, hash=False)
    # For each field that was wrong or missing, the value wanted and the value seen.
    mismatches: dict[str, str] = field(default_factory=dict, hash=False)
    # For those of them that lie in one record, feature or attr, its offset in the file.
    offsets: dict[str, int] = field(default_factory=dict, hash=False)
    # A digest of all that perf printed, with the volatile parts masked, and that text itself.
    printed: str = ""
    transcript: str = field(default="", compare=False, repr=False, metadata={"stored": False})
    # For a scenario's command that has no right answer, the values that it printed.
    values: str = ""
    # Where samples were missing or wrong, a digest of what came out for each field that was judged.
    # A complete cell needs none, since its values are the true ones.
    value_digests: dict[str, str] = field(default_factory=dict, hash=False)
    # For a model: its samples are right, and the outcome is what it predicts of something else.
    beyond_samples: bool = False
    # The generator's arguments for the file that this reader got, if it has taken the case's
    # unknown type for a record of its own.
    arguments: tuple[str, ...] = ()
    # How long the run took. It is not stored, so that the same results give the same file.
    seconds: float = field(default=0, compare=False, repr=False, metadata={"stored": False})

    def __post_init__(self) -> None:
        if self.values and not PRINTED_PATTERN.fullmatch(self.values):
            raise SchemaError("values", "expected two digests, and then words such as main*3")

    @property
    def key(self) -> str:
        return cell_key(self.case, self.delivery, self.command)

    @property
    def is_of_scenario(self) -> bool:
        return self.unit == "line"

    @property
    def is_not_modelled(self) -> bool:
        return self.outcome == "erratic" and self.cause == NOT_MODELLED

    @property
    def outcome_name(self) -> str:
        """The outcome as every view spells it."""
        return "not modelled" if self.is_not_modelled else self.outcome.replace("-", " ")

    @property
    def scored_outcome(self) -> str:
        """The outcome, with the count of right samples where some are missing or wrong."""
        if self.outcome in ("partial", "wrong") and self.command != RECORD_COMMAND:
            return f"{self.outcome} {self.right}/{self.expected}"
        return self.outcome

    @property
    def summary(self) -> str:
        if self.is_not_modelled:
            return "not modelled"
        if self.notice == "update":
            return f"{self.scored_outcome}, asks to update"
        if self.notice == "other" and self.outcome in RAN_TO_THE_END:
            return f"{self.scored_outcome}, warns"
        return self.scored_outcome

    @property
    def ending(self) -> str:
        """The outcome and the notice, without the counts."""
        return self.summary.replace(self.scored_outcome, self.outcome_name, 1)


@dataclass(frozen=True)
class Diagnosis:
    """Why a real reader does not read a file, and what helps, as `perfcompat explain` tells it."""

    reader: str
    case: str
    delivery: Delivery
    # Why the reader's model fails on the file too. This is a prediction.
    cause: str = ""
    # The options of a `perfcompat convert` whose output the reader then read, and what it loses.
    fix: tuple[str, ...] = ()
    losses: tuple[str, ...] = ()
    # If a fix was sought in vain, the reason.
    no_fix: str = ""


@dataclass(frozen=True)
class Results:
    perfcompat: str
    readers: tuple[ReaderInfo, ...]
    files: tuple[FileInfo, ...]
    cells: tuple[Cell, ...]
    # Only some of the cases or commands were run.
    partial: bool = False
    # In the results that diff saves, the reader under test. The others only read its recordings.
    subject: str = ""
    notes: tuple[str, ...] = ()
    # How many cells each reader had when the run ended, so that a loss of some is noticed.
    cell_counts: dict[str, int] = field(default_factory=dict, hash=False)
    # The day of the run in UTC, as in 2026-12-29.
    date: str = field(default="", compare=False)
    diagnoses: tuple[Diagnosis, ...] = ()
    # If the subject was asked to record, the setting of its recordings, even if it made none.
    setting: str = ""

    def __post_init__(self) -> None:
        for number, cell in enumerate(self.cells, 1):
            if (
                cell.reader not in self.by_name
                or (cell.case, mode_of(cell.delivery)) not in self._files
            ):
                raise SchemaError(
                    f"cells[{number}]", "expected a reader and a case that the file lists"
                )

    @cached_property
    def by_name(self) -> dict[str, ReaderInfo]:
        return {reader.name: reader for reader in self.readers}

    @cached_property
    def _files(self) -> dict[tuple[str, Mode], FileInfo]:
        return {(file.case, file.mode): file for file in self.files}

    @cached_property
    def _cells(self) -> dict[str, dict[str, Cell]]:
        cells: dict[str, dict[str, Cell]] = {reader.name: {} for reader in self.readers}
        for cell in self.cells:
            cells[cell.reader][cell.key] = cell
        return cells

    @cached_property
    def _rows(self) -> dict[tuple[str, str, Delivery], list[Cell]]:
        rows: dict[tuple[str, str, Delivery], list[Cell]] = {}
        for cell in self.cells:
            rows.setdefault((cell.reader, cell.case, cell.delivery), []).append(cell)
        return rows

    @cached_property
    def _diagnoses(self) -> dict[tuple[str, str, Delivery], Diagnosis]:
        return {(each.reader, each.case, each.delivery): each for each in self.diagnoses}

    def diagnosis_of(self, cell: Cell) -> Diagnosis | None:
        """It holds for the cell's file and reader, whatever the command."""
        return self._diagnoses.get((cell.reader, cell.case, cell.delivery))

    def require_reader(self, name: str, origin: object) -> None:
        if name not in self.by_name:
            raise PerfcompatError(
                f"{origin} has no reader '{name}', only {', '.join(self.by_name)}"
            )

    def cells_of(self, reader: str) -> dict[str, Cell]:
        return self._cells[reader]

    def cells_in_row(self, reader: ReaderInfo, case: str, delivery: Delivery) -> list[Cell]:
        """A cell for each command that was run, with the main command's first."""
        cells = self._rows.get((reader.name, case, delivery), [])
        return sorted(cells, key=lambda cell: cell.command != reader.main_command)

    def file_of(self, cell: Cell) -> FileInfo:
        return self._files[cell.case, mode_of(cell.delivery)]

    @property
    def real_readers(self) -> list[ReaderInfo]:
        return [reader for reader in self.readers if reader.kind != "model"]
