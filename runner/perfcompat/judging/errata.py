"""The faults of readers. matrix/errata/ explains those of the real ones.

One fault can break hundreds of cells. Each erratum has filters that pick out its cells, and in the
recorded results every cell of a real reader that breaks a rule must belong to one. Other cells,
such as those of a user's own parser, count as one fault if they show the same symptom. That can
split one bug into two faults, or merge two bugs into one.
"""

import functools
import hashlib
import re
from dataclasses import dataclass, replace
from typing import Literal

from perfcompat.corpus.cases import matches
from perfcompat.judging.baseline import open_baseline
from perfcompat.judging.cell_changes import on_one_file
from perfcompat.results.matrix import Cell, ReaderInfo, Results
from perfcompat.results.rules import Rule
from perfcompat.results.severity import Harm, Reach
from perfcompat.results.stored import load_results
from perfcompat.results.terms import PARSER_COMMAND, PERF_MAIN_COMMAND, Delivery, Outcome
from perfcompat.support.locations import MATRIX
from perfcompat.support.schema import SchemaError, load
from perfcompat.support.text import listed, version_key

# The titles of the faults that no erratum explains begin with these.
_DEEDS: dict[Outcome, str] = {
    "complete": "It triggers a sanitizer report",
    "partial": "It leaves out some or all of the data",
    "wrong": "It shows wrong or extra data",
    "refused": "It refuses a file",
    "crashed": "It crashes",
    "hung": "It hangs",
    "erratic": "It reads the wrong bytes as records",
    "not-run": "It was not run",
}
_DEEDS_WHEN_COMPLETE: dict[Rule, str] = {
    "says-update": "It skips unknown content without asking the user to update",
    "no-false-alarm": "It warns about a valid file",
}


def _is_named(reader: ReaderInfo, pattern: str) -> bool:
    if reader.kind != "perf" or not pattern.startswith("perf-"):
        return reader.name == pattern
    first, dots, last = pattern.removeprefix("perf-").partition("..")
    own, last = version_key(reader.release)[:2], last if dots else first
    return (not first or version_key(first) <= own) and (not last or own <= version_key(last))


@dataclass(frozen=True, kw_only=True)
class Filter:
    """A cell must match every field that is set. For a list, matching any one item is enough."""

    # A perf is named by its release, as perf-6.12, whatever it is called. perf-6.16..7.1 names
    # those two and all between them, and either end can be left open.
    readers: tuple[str, ...] = ("perf-..",)
    # A library that the perf lacks, as its model names it.
    built_without: str = ""
    cases: tuple[str, ...] = ()
    deliveries: tuple[Delivery, ...] = ()
    commands: tuple[str, ...] = ()
    outcomes: tuple[Outcome, ...] = ()
    rules: tuple[Rule, ...] = ()
    # Text that the cell's messages hold, and text that its cause holds.
    output: tuple[str, ...] = ()
    cause: str = ""
    # Globs over the fields that came out wrong, such as MMAP2.prot.
    fields: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if any(not pattern.strip("*") for pattern in self.cases):
            raise SchemaError(
                "cases", "expected patterns that leave some case out, but one matches all"
            )

    def covers(self, reader: ReaderInfo) -> bool:
        is_named = any(_is_named(reader, pattern) for pattern in self.readers)
        return is_named and self.built_without in reader.note

    def fits(self, cell: Cell) -> bool:
        names_a_row = cell.is_of_scenario and self.commands
        return (
            (not self.commands or matches(cell.command, self.commands))
            and (not self.cases or matches(cell.case, self.cases))
            # A filter that names only readers and a probe would be too broad, so it never matches.
            and bool(self.cases or self.output or self.cause or self.fields or names_a_row)
            and cell.delivery in (self.deliveries or [cell.delivery])
            and cell.outcome in (self.outcomes or [cell.outcome])
            and (not self.rules or any(rule in self.rules for rule in cell.broken))
            and any(message in cell.output for message in self.output or [""])
            and self.cause in cell.cause
            and (not self.fields or any(matches(each, self.fields) for each in cell.mismatches))
        )

    def passes(self, cell: Cell, reader: ReaderInfo) -> bool:
        return self.covers(reader) and self.fits(cell)


@dataclass(frozen=True, kw_only=True)
class Reproducer:
    """Lines of bash that show a fault. They run in this order, in an empty directory."""

    # Uses perfcompat to write the files that a local perf cannot record.
    generate: str = ""
    # These succeed with any perf. If one fails, this machine cannot reproduce the fault.
    prepare: str = ""
    # One of these fails if perf has the fault. Otherwise they all succeed.
    check: str
    # Text that a perf with the fault prints during `check`.
    prints: str = ""


@dataclass(frozen=True)
class Erratum(Filter):
    """Its own filters pick out the cells of cases. matrix/errata/README.md explains the keys."""

    id: str
    title: str
    text: str = ""
    reach: Reach = "unrated"
    harm: Harm = "refusal"
    evidence: str = ""
    deliberate: bool = False
    may_extend: Literal["", "earlier", "later"] = ""
    file: str = ""
    function: str = ""
    fix: str = ""
    reproducer: Reproducer | None = None
    # The row of the history table that introduced or fixed it, and the models' cause for it.
    history_row: str = ""
    model_cause: str = ""
    # The checker's cause for the damage in the files that a perf with this fault writes.
    writes: str = ""
    # More filters, for the cells of cases or of scenarios.
    also: tuple[Filter, ...] = ()
    # Filters for fresh recordings, including the cells that check whether those are valid.
    recorded: tuple[Filter, ...] = ()
    # Filters for particular builds, such as those that lack a library.
    other_builds: tuple[Filter, ...] = ()
    # Filters for the cells of scenarios only.
    scenarios: tuple[Filter, ...] = ()

    def __hash__(self) -> int:
        return hash(self.id)

    def filters(self, reader: ReaderInfo, *, of_scenario: bool) -> list[Filter]:
        own = (self, *self.also, *self.other_builds, *(self.scenarios if of_scenario else ()))
        return [each for each in own if each.covers(reader)]

    def passes(self, cell: Cell, reader: ReaderInfo) -> bool:
        return any(own.fits(cell) for own in self.filters(reader, of_scenario=cell.is_of_scenario))


@dataclass(frozen=True)
class _ErrataFile:
    erratum: tuple[Erratum, ...]


@functools.cache
def load_errata() -> tuple[Erratum, ...]:
    paths = sorted((MATRIX / "errata").glob("*.toml"))
    return tuple(erratum for path in paths for erratum in load(_ErrataFile, path).erratum)


@functools.cache
def _filters(
    reader: ReaderInfo, command: str, *, of_scenario: bool
) -> list[tuple[Erratum, Filter]]:
    """The few filters that can match one command. This saves time on many thousands of cells."""
    return [
        (erratum, own)
        for erratum, own in _filters_of(reader, of_scenario=of_scenario)
        if not own.commands or matches(command, own.commands)
    ]


@functools.cache
def _filters_of(reader: ReaderInfo, *, of_scenario: bool) -> list[tuple[Erratum, Filter]]:
    return [(e, own) for e in load_errata() for own in e.filters(reader, of_scenario=of_scenario)]


def _claiming(cell: Cell, reader: ReaderInfo) -> Erratum | None:
    if not cell.broken or reader.kind == "model":
        return None
    filters = _filters(reader, cell.command, of_scenario=cell.is_of_scenario)
    return next((erratum for erratum, own in filters if own.fits(cell)), None)


def _harm(cell: Cell) -> Harm:
    if "no-silent-loss" in cell.broken:
        return "silent"
    if "no-crash" in cell.broken:
        return "crash"
    return "noise" if cell.outcome == "complete" else "refusal"


def _symptom(cell: Cell, reader: ReaderInfo) -> Erratum:
    # Offsets, sizes and times differ from case to case.
    message = re.sub(r"\b\w*\d[\w.:]*", "N", cell.output.partition("\n")[0] or cell.cause)
    message = message.removesuffix(": N")
    detail = (reader.kind == "model" and cell.cause) or next(iter(cell.mismatches), message)
    deed = _DEEDS[cell.outcome]
    if cell.outcome == "complete":
        deed = _DEEDS_WHEN_COMPLETE.get(cell.broken[0], deed)
    title = f"{deed}: {detail}" if detail else deed
    name = "symptom-" + hashlib.sha256(title.encode(errors="replace")).hexdigest()[:8]
    return Erratum(name, title, harm=_harm(cell))


def assign(results: Results) -> dict[Erratum, list[Cell]]:
    """Gives each cell that breaks a rule to the first erratum that claims it, or to its symptom.

    A symptom is an erratum without a text.
    """
    claimed: dict[Erratum, list[Cell]] = {}
    symptoms: dict[str, Erratum] = {}
    for cell in (cell for cell in results.cells if cell.broken):
        reader = results.by_name[cell.reader]
        if not (erratum := _claiming(cell, reader)):
            symptom = _symptom(cell, reader)
            erratum = symptoms.setdefault(symptom.id, symptom)
        claimed.setdefault(erratum, []).append(cell)
    return claimed


def faults_by_cell(results: Results) -> dict[Cell, Erratum]:
    return {cell: erratum for erratum, cells in assign(results).items() for cell in cells}


def example_of(erratum: Erratum, cells: list[Cell]) -> Cell:
    """Prefers the first case that the erratum names, the main command and the newest reader."""

    def preference(cell: Cell) -> tuple[int, bool]:
        named = next(
            (i for i, pattern in enumerate(erratum.cases) if matches(cell.case, [pattern])), 0
        )
        return named, cell.command not in (PERF_MAIN_COMMAND, PARSER_COMMAND)

    first = min(cells, key=preference)
    return [cell for cell in cells if cell.key == first.key][-1]


@functools.cache
def shipped_results() -> Results:
    return load_results(MATRIX)


def _stand_ins(reader: ReaderInfo) -> list[ReaderInfo]:
    """The shipped columns of a reader. For a perf that has none, the releases on either side."""
    if reader.kind != "perf":
        return [each for each in shipped_results().real_readers if each.name == reader.name]
    own = version_key(reader.release)[:2]
    perfs = {version_key(r.release)[:2]: r for r in shipped_results().readers if r.kind == "perf"}
    older, newer = ([s for s in perfs if s <= own], [s for s in perfs if s >= own])
    return [perfs[series] for series in {*sorted(older)[-1:], *sorted(newer)[:1]}]


def why_flaky(reader: str, key: str) -> str:
    """In some cells a shipped reader races or accesses invalid memory, so the outcome varies."""
    waivers = MATRIX / "waivers" / f"{reader}.toml"
    waiver = open_baseline(waivers).waiver_for(key) if waivers.exists() else None
    return waiver.reason if waiver else ""


def explaining(cell: Cell, reader: ReaderInfo, *, is_fresh: bool) -> str:
    """Names the errata of that release which explain everything that is wrong in the cell."""
    found = [
        (erratum.id, own)
        for erratum in load_errata()
        for own in (*erratum.other_builds, *(erratum.recorded if is_fresh else ()))
        if own.passes(cell, reader)
    ]
    fields = [pattern for _, own in found for pattern in own.fields or ["*"]]
    if found and all(matches(name, fields) for name in cell.mismatches):
        return f"Erratum {listed(dict(found))}."
    for column in _stand_ins(reader):
        if reason := why_flaky(column.name, cell.key):
            return reason
        # Otherwise the shipped results must show the fault in the same cell, and be no better.
        seen = shipped_results().cells_of(column.name).get(cell.key)
        if seen and (erratum := _claiming(seen, column)):
            # A build with fewer libraries shows fewer fields, so only the wrong ones count.
            right = cell.expected - (seen.expected - seen.right)
            change = on_one_file(
                replace(seen, judged={}, right=right, expected=cell.expected), cell
            )
            may_crash = cell.outcome == "crashed" and "crashed" in erratum.outcomes
            if not (change and change.is_regression) or (
                may_crash and erratum.passes(cell, column)
            ):
                return f"Erratum {erratum.id}."
    return ""
