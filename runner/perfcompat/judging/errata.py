"""The faults of readers. matrix/errata.toml explains those of the real ones.

One fault can break hundreds of cells. Each erratum has filters that pick out its cells, and in the
recorded results every cell of a real reader that breaks a rule must belong to one. Other cells,
such as those of a user's own parser, are taken for one fault if they show the same symptom.
"""

import functools
import hashlib
import re
from dataclasses import dataclass, replace

from perfcompat.corpus.cases import matches
from perfcompat.judging.baseline import open_baseline
from perfcompat.judging.cell_changes import on_one_file
from perfcompat.results.matrix import Cell, ReaderInfo, Results
from perfcompat.results.rules import Rule
from perfcompat.results.stored import load_results
from perfcompat.results.terms import PARSER_COMMAND, PERF_MAIN_COMMAND, Delivery, Outcome
from perfcompat.support.locations import MATRIX
from perfcompat.support.schema import SchemaError, load
from perfcompat.support.text import listed, series_of, version_key


@dataclass(frozen=True, kw_only=True)
class Filter:
    """A cell must pass each of these that is not empty. Of a list, any one item will do."""

    # A perf goes by its release, as perf-6.12, whatever its column is called.
    readers: tuple[str, ...] = ("perf-*",)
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
            raise SchemaError("cases", "expected patterns that leave some case out")

    def passes(self, cell: Cell, reader: ReaderInfo) -> bool:
        name = f"perf-{series_of(reader.release)}" if reader.kind == "perf" else reader.name
        names_a_row = cell.is_of_scenario and self.commands
        return (
            # It must say more than who runs which probe.
            bool(self.cases or self.output or self.cause or self.fields or names_a_row)
            and matches(name, self.readers)
            and self.built_without in reader.note
            and matches(cell.case, self.cases or ["*"])
            and cell.delivery in (self.deliveries or [cell.delivery])
            and matches(cell.command, self.commands or ["*"])
            and cell.outcome in (self.outcomes or [cell.outcome])
            and (not self.rules or any(rule in self.rules for rule in cell.broken))
            and any(message in cell.output for message in self.output or [""])
            and self.cause in cell.cause
            and (not self.fields or any(matches(each, self.fields) for each in cell.mismatches))
        )


@dataclass(frozen=True)
class Erratum(Filter):
    """Its own filters pick out the cells of cases."""

    id: str
    title: str
    text: str = ""
    # The row of the history table that brought or ended it, and the cause that the models give.
    history_row: str = ""
    model_cause: str = ""
    # How it shows on fresh recordings, and in the cells that say whether those are sound.
    recorded: tuple[Filter, ...] = ()
    # How it shows in builds that lack a library, which the recorded results do not have.
    other_builds: tuple[Filter, ...] = ()
    # How else it shows in the cells of scenarios.
    scenarios: tuple[Filter, ...] = ()

    def passes(self, cell: Cell, reader: ReaderInfo) -> bool:
        further = self.scenarios if cell.is_of_scenario else ()
        return super().passes(cell, reader) or any(own.passes(cell, reader) for own in further)


@dataclass(frozen=True)
class _ErrataFile:
    erratum: tuple[Erratum, ...]


@functools.cache
def load_errata() -> tuple[Erratum, ...]:
    return load(_ErrataFile, MATRIX / "errata.toml").erratum


def _claiming(cell: Cell, reader: ReaderInfo) -> Erratum | None:
    if not cell.broken or reader.kind == "model":
        return None
    return next((erratum for erratum in load_errata() if erratum.passes(cell, reader)), None)


def assign(results: Results) -> dict[Erratum, list[Cell]]:
    """Gives each cell that breaks a rule to the first erratum that claims it, or to its symptom.

    A symptom is an erratum without a text.
    """
    claimed: dict[Erratum, list[Cell]] = {}
    for cell in (cell for cell in results.cells if cell.broken):
        reader = results.by_name[cell.reader]
        # Offsets, sizes and times differ from case to case.
        message = re.sub(r"\b\w*\d[\w.:]*", "N", cell.output.partition("\n")[0] or cell.cause)
        symptom = (reader.kind == "model" and cell.cause) or next(iter(cell.mismatches), message)
        title = f"{cell.outcome_name}: {symptom or 'no message'}"
        name = "symptom-" + hashlib.sha256(title.encode(errors="replace")).hexdigest()[:8]
        claimed.setdefault(_claiming(cell, reader) or Erratum(name, title), []).append(cell)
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
def _shipped() -> Results:
    return load_results(MATRIX)


def _stand_ins(reader: ReaderInfo) -> list[ReaderInfo]:
    """The shipped columns of a reader. For a perf that has none, the releases on either side."""
    if reader.kind != "perf":
        return [each for each in _shipped().real_readers if each.name == reader.name]
    own = version_key(reader.release)[:2]
    perfs = {version_key(r.release)[:2]: r for r in _shipped().readers if r.kind == "perf"}
    older, newer = ([s for s in perfs if s <= own], [s for s in perfs if s >= own])
    return [perfs[series] for series in {*sorted(older)[-1:], *sorted(newer)[:1]}]


def explaining(cell: Cell, reader: ReaderInfo, *, is_fresh: bool) -> str:
    """Names the errata that explain all that is amiss in the cell, for that release, if any do."""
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
        # How the release ends in some cells varies, since it uses memory that is not its own.
        waivers = MATRIX / "waivers" / f"{column.name}.toml"
        if waivers.exists() and (waiver := open_baseline(waivers).waiver_for(cell.key)):
            return waiver.reason
        # Otherwise it was seen to have this fault in this very cell, and to do no better.
        seen = _shipped().cells_of(column.name).get(cell.key)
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
