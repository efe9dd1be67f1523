"""What the terminal, Markdown and HTML views have in common.

That is the short word for each outcome, the rows and columns of the grid, and each reader's
answers to the main questions: does it skip an unknown record, and does it ask for an update?
"""

from collections import Counter
from dataclasses import dataclass

from perfcompat.readers.perf.probes import probe_names
from perfcompat.results.matrix import Cell, FileInfo, ReaderInfo, Results
from perfcompat.results.rules import RULES, Rule
from perfcompat.results.terms import DELIVERIES, PERF_MAIN_COMMAND, RAN_TO_THE_END, Delivery
from perfcompat.support.text import listed, version_key

WORDS = {
    "complete": "ok",
    "partial": "lost",
    "wrong": "wrong",
    "refused": "stop",
    "crashed": "crash",
    "hung": "hang",
    "erratic": "stray",
    "not-run": "-",
}
LEGEND = (
    "ok: complete. lost: success claimed, samples missing. wrong: values differ. stop: refused. "
    "stray: erratic (models only). -: not run. +u: asked to update. +w: warned."
)


def star_legend() -> str:
    """Explains the mark on a cell whose commands do not all end alike."""
    others = [name for name in probe_names() if name != PERF_MAIN_COMMAND]
    return f"*: {listed(others, 'or')} ends differently from {PERF_MAIN_COMMAND}."


def word(cell: Cell | None) -> str:
    if not cell:
        return ""
    if cell.notice == "update":
        return WORDS[cell.outcome] + "+u"
    if cell.notice == "other" and cell.outcome in RAN_TO_THE_END:
        return WORDS[cell.outcome] + "+w"
    return WORDS[cell.outcome]


def shown_readers(results: Results) -> list[ReaderInfo]:
    """A model gets no column if its real perf ran too. The agreement line sums it up instead."""
    models = {reader.model_column for reader in results.readers}
    return [reader for reader in results.readers if reader.name not in models]


def unchecked(reader: ReaderInfo) -> bool:
    return reader.kind == "model" and bool(reader.release) and not reader.checked


def kind_of(reader: ReaderInfo) -> str:
    if reader.kind != "model":
        return "real"
    return "unchecked model" if unchecked(reader) else "model"


@dataclass(frozen=True)
class Row:
    file: FileInfo
    delivery: Delivery

    def cells(self, results: Results, reader: ReaderInfo) -> list[Cell]:
        return results.cells_in_row(reader, self.file.case, self.delivery)


def rows_by_group(results: Results) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for file in results.files:
        groups.setdefault(file.group, []).extend(
            Row(file, delivery) for delivery in DELIVERIES[file.mode]
        )
    return groups


def _skips(cell: Cell | None) -> str:
    if not cell or cell.outcome == "not-run":
        return "not run"
    other = {
        "refused": "no, stops",
        "erratic": "no, goes astray",
        "crashed": "no, crashes",
        "hung": "no, hangs",
    }
    return "yes" if cell.outcome == "complete" else other.get(cell.outcome, "no, loses samples")


def _says_update(cell: Cell | None) -> str:
    if not cell or cell.outcome == "not-run":
        return "not run"
    return "yes" if cell.notice == "update" else "no"


@dataclass(frozen=True)
class Answer:
    reader: ReaderInfo
    skips: str
    says_update: str
    skips_kernel_range: str
    # These two count only the cells of the reader's main command. The losses are case ids.
    silent_losses: list[str]
    broken: dict[Rule, int]


def answers(results: Results) -> list[Answer]:
    found = []
    for reader in shown_readers(results):
        unknown = results.main_cell(reader, "unknown-user", "file")
        cells = [
            cell
            for cell in results.cells_of(reader.name).values()
            if cell.command == reader.main_command
        ]
        broken = Counter(rule for cell in cells for rule in cell.broken)
        found.append(
            Answer(
                reader=reader,
                skips=_skips(unknown),
                says_update=_says_update(unknown),
                skips_kernel_range=_skips(results.main_cell(reader, "unknown-kernel", "file")),
                silent_losses=list(
                    dict.fromkeys(cell.case for cell in cells if "no-silent-loss" in cell.broken)
                ),
                broken={rule: broken[rule] for rule in RULES},
            )
        )
    return found


def recording_rows(results: Results) -> list[Row]:
    """The rows of real recordings, by writer. Pipe data is "stored", as every reader takes that."""
    files = sorted(
        (file for file in results.files if file.writer), key=lambda file: version_key(file.writer)
    )
    return [Row(file, DELIVERIES[file.mode][-1]) for file in files]
