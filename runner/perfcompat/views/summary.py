"""What the terminal, Markdown and HTML views have in common.

That is the short word for each outcome, the rows and columns of the grid, and each reader's
answers to the main questions: does it skip an unknown record, and does it ask for an update?
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from perfcompat.results.matrix import Cell, FileInfo, ReaderInfo, Results
from perfcompat.results.rules import RULES, Rule
from perfcompat.results.terms import DELIVERIES, PERF_MAIN_COMMAND, RAN_TO_THE_END, Delivery
from perfcompat.support.text import version_key
from perfcompat.views.basis import Basis, basis_of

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
NOT_MODELLED_WORD = "?"
LEGEND = (
    "ok: complete, in what was judged. lost: success claimed, data missing. wrong: values differ. "
    "stop: refused. stray: erratic (models only). ?: the model does not know. -: not run. "
    "+u: asked to update. +w: warned. "
    f"A perf's cell shows perf {PERF_MAIN_COMMAND}, or in a row without that, the command that "
    "ended worst."
)
STAR_LEGEND = "*: another command of the row ends differently."
ANSWERS_LEGEND = (
    f"These answers are those of perf {PERF_MAIN_COMMAND}, or of a parser's one command."
)
WORST_FIRST = ("crashed", "hung", "wrong", "partial", "erratic", "refused", "not-run", "complete")


def word(cell: Cell | None) -> str:
    if not cell:
        return ""
    if cell.is_not_modelled:
        return NOT_MODELLED_WORD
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
        """The first is the one that a grid shows: the main command's, or else the worst."""
        cells = results.cells_in_row(reader, self.file.case, self.delivery)
        if not cells or cells[0].command == reader.main_command:
            return cells
        return sorted(cells, key=lambda cell: (WORST_FIRST.index(cell.outcome), not cell.broken))


def odd_cells(cells: Sequence[Cell]) -> list[Cell]:
    """The cells of a row that the first one does not speak for."""
    return [
        cell
        for cell in cells[1:]
        if cell.outcome != cells[0].outcome or (cell.broken and not cells[0].broken)
    ]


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
    if cell.is_not_modelled:
        return "not modelled"
    other = {
        "refused": "no, stops",
        "erratic": "no, goes astray",
        "crashed": "no, crashes",
        "hung": "no, hangs",
    }
    loses = "no, loses samples" if cell.unit == "sample" else "no, loses data"
    return "yes" if cell.outcome == "complete" else other.get(cell.outcome, loses)


def _says_update(cell: Cell | None) -> str:
    if not cell or cell.outcome == "not-run":
        return "not run"
    if cell.is_not_modelled:
        return "not modelled"
    return "yes" if cell.notice == "update" else "no"


@dataclass(frozen=True)
class Answer:
    reader: ReaderInfo
    skips: str
    says_update: str
    skips_kernel_range: str
    # Whether its main command ran in any cell. If not, having no losses means nothing.
    has_run: bool
    # These two count only the cells of the reader's main command. The losses are case ids.
    silent_losses: list[str]
    broken: dict[Rule, int]
    # This is over the cells of all its commands.
    basis: Basis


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
                has_run=any(cell.outcome != "not-run" for cell in cells),
                silent_losses=list(
                    dict.fromkeys(cell.case for cell in cells if "no-silent-loss" in cell.broken)
                ),
                broken={rule: broken[rule] for rule in RULES},
                basis=basis_of(results.cells_of(reader.name).values()),
            )
        )
    return found


def recording_rows(results: Results) -> list[Row]:
    """The rows of real recordings, by writer. Pipe data is "stored", as every reader takes that."""
    files = sorted(
        (file for file in results.files if file.writer), key=lambda file: version_key(file.writer)
    )
    return [Row(file, DELIVERIES[file.mode][-1]) for file in files]
