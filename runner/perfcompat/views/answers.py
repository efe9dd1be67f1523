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
    skips: Reply
    asks_to_update: Reply
    skips_kernel_type: Reply

    @property
    def replies(self) -> tuple[Reply, ...]:
        """One for each of HEADINGS."""
        return self.skips, self.asks_to_update, self.skips_kernel_type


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
    return Answer(
        reader,
        _skips(UNKNOWN_USER_CASE, user),
        Reply(_verdict(user, lambda cell: cell.notice == "update"), UNKNOWN_USER_CASE),
        _skips(UNKNOWN_KERNEL_CASE, kernel),
    )


def answers(results: Results) -> list[Answer]:
    return [_answer(results, reader) for reader in shown_readers(results)]


def _opening(answer: Answer) -> str:
    if answer.skips.verdict == "no":
        return "Not skipped by"
    if answer.skips.verdict != "yes" or answer.asks_to_update.verdict == "partly":
        return "Only with some commands, in"
    return (
        "Yes, in" if answer.asks_to_update.verdict == "yes" else "Skipped without that request by"
    )


def sentences(found: Sequence[Answer]) -> list[str]:
    """The answer in words, for the readers that really ran. The best answers come first."""
    ran = [a for a in found if a.reader.kind != "model" and a.skips.verdict != "not run"]
    ran.sort(key=lambda a: (a.skips.verdict != "yes", a.asks_to_update.verdict != "yes"))
    labels: dict[str, list[str]] = {}
    for answer in ran:
        labels.setdefault(_opening(answer), []).append(answer.reader.label)
    for answer in ran:
        if (answer.skips.verdict, answer.skips_kernel_type.verdict) == ("yes", "no"):
            opening = "A type in the kernel's range also defeats"
            labels.setdefault(opening, []).append(answer.reader.label)
    return [f"{opening} {listed(own)}." for opening, own in labels.items()]
