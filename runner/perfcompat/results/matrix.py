"""The results file: the readers, the files that they were given, and a cell for each run.

Every view, diff and gate is made from one of these, so saved results serve as well as a new run.
The names of the fields are the keys of results.json, and the comments here document them. A key is
left out of the file when it has its default value. results/terms.py lists the enumerated values.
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

    # The name by which cells refer to this reader.
    name: str
    kind: Literal["perf", "parser", "model"]
    version: str
    # The newest perf release whose files it claims to read. Empty means every release.
    release: str = ""
    # The SHA-256 of the reader's binary. A model has none.
    digest: str = ""
    # For a real perf, the name of the column that holds its model's predictions.
    model_column: str = ""
    # For a model, whether it has been compared with a real perf that has the same history rows.
    checked: bool = False
    # A remark to show with the reader, such as "built without zstd".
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
    # The title of the case file that the case comes from.
    group: str
    # What the case tests.
    about: str
    # Whether the file is valid, uses something that no release has yet ("future"), is malformed, or
    # is damaged.
    class_: FileClass = field(metadata={"key": "class"})
    # The file uses nothing newer than this perf release, though no real perf need write such a
    # file. For a real recording this is the release that wrote it. A scenario has none.
    oldest: str
    # The SHA-256 of the file. For a scenario, it covers the commands and the files of the setup.
    digest: str
    # How many samples a reader should deliver.
    samples: int
    # For a generated file, the arguments of perfcompat-gen.
    arguments: tuple[str, ...] = ()
    # For a real recording, its file name.
    recording: str = ""
    # For a real recording, the perf release that wrote it.
    writer: str = ""
    # For a real recording, what is wrong with the file itself, with one sentence for each defect.
    flaws: tuple[str, ...] = ()
    # For a real recording, the choices of the perf that wrote it, such as "attr size" and
    # "features".
    traits: dict[str, str] = field(default_factory=dict)
    # The lines of the text form that the arguments read from standard input.
    text: str = ""
    # For a scenario, the shell commands that make its files.
    setup: str = ""
    # For each entry of `flaws`, the values that show the defect, if they are known.
    details: dict[str, str] = field(default_factory=dict)
    # For each entry of `flaws`, the file offset of its first occurrence, if that is known.
    offsets: dict[str, int] = field(default_factory=dict)
    # For a recording made during the run, two digests separated by a dot. The first identifies the
    # kind of machine and the permissions. The second identifies this very machine, its boot and the
    # workload.
    setting: str = ""
    # Where the file comes from.
    origin: Origin = "case"
    # The record types and features in the file, such as PERF_RECORD_MMAP2 and HEADER_NRCPUS. For a
    # scenario, those in the recordings that its setup makes.
    holds: tuple[str, ...] = field(default=(), compare=False)
    # The file was made from a recording that perfcompat does not ship, so it may reveal details of
    # someone's machine.
    is_private: bool = field(default=False, compare=False, metadata={"stored": False})

    @property
    def is_from_text(self) -> bool:
        """Whether it was made from the text form. If so, the last argument names the text."""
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
        """Whether the file differs from run to run, because it comes from a fresh recording."""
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
    # The name of a probe or of a scenario's command. It is "read" for a parser, and "record" for
    # the cell that checks what a perf wrote.
    command: str
    outcome: Outcome
    # What the reader told its user: nothing, a request to update, or some other warning.
    notice: Notice
    # Of the `expected` items, how many the reader got right. `unit` says what an item is.
    right: int
    # How many items the reader should have shown.
    expected: int
    # How many samples the reader showed, whether right or wrong.
    delivered: int
    # The rules that the reader broke in this cell.
    broken: tuple[Rule, ...] = ()
    # For a refusal that a declared gap excuses, the gap's reason. For a scenario's command that was
    # not run, what the machine or the build lacks.
    gap: str = ""
    # The shell command, with names such as $FILE in place of paths.
    run: str = ""
    # The exit status, or minus the number of the signal that killed the reader.
    status: int = 0
    # The first few warnings and errors that the reader printed.
    output: str = ""
    # The reason for the outcome: a name from docs/causes.md for a model, and otherwise a few words.
    cause: str = ""
    # For `perf inject` on compressed input, whether its output was no longer compressed.
    decompressed: bool | None = None
    # What `right` and `expected` count: samples, single values of the text form, or the lines that
    # a scenario's command prints.
    unit: Literal["sample", "value", "line"] = "sample"
    # The fields that were checked, by kind of line, as in {"MMAP2": "len pgoff start"}. A field
    # that is not listed was not checked, and has not passed.
    judged: dict[str, str] = field(default_factory=dict, hash=False)
    # For each field that was wrong or missing, the expected value and the value shown.
    mismatches: dict[str, str] = field(default_factory=dict, hash=False)
    # For each of the `mismatches` that lies in one record, feature or attr, its file offset.
    offsets: dict[str, int] = field(default_factory=dict, hash=False)
    # A digest of everything that perf printed, without the parts that vary between runs.
    printed: str = ""
    # The text that `printed` is the digest of. It is not stored.
    transcript: str = field(default="", compare=False, repr=False, metadata={"stored": False})
    # For a scenario's command without `prints`, the values that it printed. See Printed in
    # comparing/outputs.py.
    values: str = ""
    # If samples were missing or wrong, a digest of the values shown for each checked field. A
    # complete cell needs none, since its values are the true ones.
    value_digests: dict[str, str] = field(default_factory=dict, hash=False)
    # For a model: the samples are right, and the outcome is its prediction about other data.
    beyond_samples: bool = False
    # Set if this perf uses the case's unknown record type for a real record. It then got a file
    # with an unused type number instead, and these are the generator's arguments for that file.
    arguments: tuple[str, ...] = ()
    # How long the run took. It is not stored, so that the same results give the same file.
    seconds: float = field(default=0, compare=False, repr=False, metadata={"stored": False})

    def __post_init__(self) -> None:
        if self.values and not PRINTED_PATTERN.fullmatch(self.values):
            raise SchemaError(
                "values", "expected two digests followed by counted values, such as main*3"
            )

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
    """Why a real reader fails on a file and what helps, as `perfcompat explain` reports it."""

    reader: str
    case: str
    delivery: Delivery
    # Why the reader's model fails on the file too. This is a prediction.
    cause: str = ""
    # The options of a `perfcompat convert` whose output the real reader then read completely.
    fix: tuple[str, ...] = ()
    # What that conversion loses.
    losses: tuple[str, ...] = ()
    # If a conversion was tried and none worked, the reason.
    no_fix: str = ""


@dataclass(frozen=True)
class Results:
    # The release of perfcompat that made the results.
    perfcompat: str
    readers: tuple[ReaderInfo, ...]
    files: tuple[FileInfo, ...]
    cells: tuple[Cell, ...]
    # Only some of the cases or commands were run.
    partial: bool = False
    # In the results that diff saves, the reader under test. The others only read its recordings.
    subject: str = ""
    # Remarks on the run, to be shown with the results.
    notes: tuple[str, ...] = ()
    # How many cells each reader had when the run ended, so that missing cells are detected.
    cell_counts: dict[str, int] = field(default_factory=dict, hash=False)
    # The day of the run in UTC, as in 2026-12-29.
    date: str = field(default="", compare=False)
    # For the files that a real reader failed to read, the cause and a conversion that helps.
    diagnoses: tuple[Diagnosis, ...] = ()
    # If the reader under test was asked to record, the `setting` (see FileInfo) of its recordings,
    # even if it made none.
    setting: str = ""

    def __post_init__(self) -> None:
        for number, cell in enumerate(self.cells, 1):
            if (
                cell.reader not in self.by_name
                or (cell.case, mode_of(cell.delivery)) not in self._files
            ):
                raise SchemaError(
                    f"cells[{number}]",
                    "names a reader or a case that is not in 'readers' or 'files'",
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
        """A diagnosis applies to the cell's file and reader, whatever the command."""
        return self._diagnoses.get((cell.reader, cell.case, cell.delivery))

    def require_reader(self, name: str, origin: object) -> None:
        if name not in self.by_name:
            raise PerfcompatError(
                f"{origin} has no reader '{name}'; its readers are {', '.join(self.by_name)}"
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
