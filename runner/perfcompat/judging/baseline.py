"""A baseline: the cells in which a reader is known to fall short, one to a line."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from perfcompat.corpus.cases import matches
from perfcompat.results.matrix import Cell, Results
from perfcompat.support.files import write_whole
from perfcompat.support.schema import SCHEMA, SchemaError, load

PASSING = "complete"


@dataclass(frozen=True)
class Waiver:
    """Its cells may come out any way at all."""

    cells: str
    reason: str

    def __post_init__(self) -> None:
        if not self.reason.strip():
            raise SchemaError("reason", "expected a sentence that says why these cells are waived")

    def covers(self, key: str) -> bool:
        return matches(key, [self.cells])


@dataclass(frozen=True)
class Baseline:
    reader: str = ""
    waiver: tuple[Waiver, ...] = ()
    # By "case delivery command". A cell that is not here must be complete and break no rule.
    known: dict[str, str] = field(default_factory=dict)
    # The deliveries of each case that existed when the baseline was written.
    cases: dict[str, str] = field(default_factory=dict)

    def has(self, cell: Cell) -> bool:
        return cell.delivery in self.cases.get(cell.case, "").split()

    def waiver_for(self, key: str) -> Waiver | None:
        return next((waiver for waiver in self.waiver if waiver.covers(key)), None)


def entry_for(cell: Cell) -> str:
    text: str = cell.outcome
    if cell.outcome in ("partial", "wrong"):
        text += f" {cell.right}/{cell.expected}"
    return text + (f", breaks {' '.join(cell.broken)}" if cell.broken else "")


def load_baseline(path: Path) -> Baseline:
    return load(Baseline, path)


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")


def write_baseline(path: Path, results: Results, reader: str, waivers: tuple[Waiver, ...]) -> None:
    cells = results.cells_of(reader)
    live = Baseline(waiver=tuple(waiver for waiver in waivers if any(map(waiver.covers, cells))))
    deliveries: dict[str, dict[str, None]] = {}
    lines = [
        "# Written by 'perfcompat gate --update', which keeps only the waivers from the old file.",
        f"schema = {SCHEMA}",
        f"reader = {_string(results.by_name[reader].label)}",
    ]
    for waiver in live.waiver:
        lines += [
            "",
            "[[waiver]]",
            f"cells = {_string(waiver.cells)}",
            f"reason = {_string(waiver.reason)}",
        ]
    lines += ["", "# Every cell that is not listed must be complete and break no rule.", "[known]"]
    for key, cell in sorted(cells.items()):
        deliveries.setdefault(cell.case, {})[cell.delivery] = None
        if entry_for(cell) != PASSING and not live.waiver_for(key):
            lines.append(f"{_string(key)} = {_string(entry_for(cell))}")
    lines += ["", "# A case that is not listed is newer than this baseline.", "[cases]"]
    lines += (f"{_string(case)} = {_string(' '.join(own))}" for case, own in deliveries.items())
    write_whole(path, "\n".join(lines) + "\n")
