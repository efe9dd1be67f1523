"""Each reader's answer to the first question: is an unknown record skipped, with a warning?

"yes" takes every command and every delivery of the case, apart from the reader's declared gaps.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from perfcompat.results.matrix import Cell, ReaderInfo, Results
from perfcompat.results.terms import UNKNOWN_KERNEL_CASE, UNKNOWN_USER_CASE
from perfcompat.support.text import listed
from perfcompat.views.grid import shown_readers

QUESTION = "Is an unknown record skipped, and is the user asked to update?"
HEADINGS = ("skips it", "asks to update", "skips a kernel type")


@dataclass(frozen=True)
class Reply:
    # "yes", "no", "partly", "not run" or "not modelled".
    verdict: str
    # The case whose cells give it.
    case: str
    # If the reader does not skip the record, how its main command ends instead.
    outcome: str = ""

    @property
    def text(self) -> str:
        return f"{self.verdict}: {self.outcome}" if self.outcome else self.verdict


@dataclass(frozen=True)
class Answer:
    reader: ReaderInfo
    # One for each of HEADINGS.
    replies: tuple[Reply, Reply, Reply]


def _verdict(cells: Sequence[Cell], holds: Callable[[Cell], bool]) -> str:
    if not cells or any(cell.outcome == "not-run" for cell in cells):
        return "not run"
    if any(cell.is_not_modelled for cell in cells):
        return "not modelled"
    if all(map(holds, cells)):
        return "yes"
    # The first cell is that of the main command, on a file.
    return "partly" if holds(cells[0]) else "no"


def _skips(case: str, cells: Sequence[Cell]) -> Reply:
    verdict = _verdict(cells, lambda cell: cell.outcome == "complete")
    return Reply(verdict, case, cells[0].outcome_name if verdict == "no" else "")


def _answer(results: Results, reader: ReaderInfo) -> Answer:
    def cells_of(case: str) -> list[Cell]:
        own = [cell for cell in results.cells_of(reader.name).values() if cell.case == case]
        return [cell for cell in own if not cell.gap] or own

    user, kernel = cells_of(UNKNOWN_USER_CASE), cells_of(UNKNOWN_KERNEL_CASE)
    asks = Reply(_verdict(user, lambda cell: cell.notice == "update"), UNKNOWN_USER_CASE)
    return Answer(
        reader, (_skips(UNKNOWN_USER_CASE, user), asks, _skips(UNKNOWN_KERNEL_CASE, kernel))
    )


def answers(results: Results) -> list[Answer]:
    return [_answer(results, reader) for reader in shown_readers(results)]


def _opening(skips: str, asks: str) -> str:
    if skips == "no":
        return "Not skipped by"
    if skips != "yes" or asks == "partly":
        return "Only with some commands, in"
    return "Yes, in" if asks == "yes" else "Skipped without that request by"


def sentences(found: Sequence[Answer]) -> list[str]:
    """The answer in words, for the readers that really ran. The best answers come first."""
    ran = [
        (*(r.verdict for r in a.replies), a.reader.label) for a in found if a.reader.kind != "model"
    ]
    labels: dict[str, list[str]] = {}
    defeated = []
    for skips, asks, kernel, label in sorted(
        ran, key=lambda row: (row[0] != "yes", row[1] != "yes")
    ):
        if skips != "not run":
            labels.setdefault(_opening(skips, asks), []).append(label)
        defeated += [label] if (skips, kernel) == ("yes", "no") else []
    labels["A type in the kernel's range also defeats"] = defeated
    return [f"{opening} {listed(own)}." for opening, own in labels.items() if own]
