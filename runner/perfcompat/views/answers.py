"""For each reader: does it skip a record of an unknown type, and ask the user to update?

"yes" requires this of every command and every delivery of the case, apart from the reader's
declared gaps. "partly" means that the main command does so on a file, but another cell does not.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from perfcompat.results.matrix import Cell, ReaderInfo, Results
from perfcompat.results.terms import UNKNOWN_KERNEL_CASE, UNKNOWN_USER_CASE
from perfcompat.support.text import listed
from perfcompat.views.grid import shown_readers

QUESTION = "Does the reader skip a record of an unknown type, and ask the user to update?"
HEADINGS = ("skips new types of perf's own", "asks to update", "skips new kernel types")
_FAILURES = {
    "refused": "refuses the file",
    "wrong": "shows wrong data",
    "crashed": "crashes",
    "hung": "hangs",
    "erratic": "misreads the file",
}


@dataclass(frozen=True)
class Reply:
    # "yes", "no", "partly", "not run" or "not modelled".
    verdict: str
    # The case that the verdict is based on.
    case: str
    # If the reader does not skip the record, what its main command does instead.
    outcome: str = ""

    @property
    def text(self) -> str:
        return f"{self.verdict}: {self.outcome}" if self.outcome else self.verdict


@dataclass(frozen=True)
class UnknownRecordAnswer:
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


def _failure(cell: Cell) -> str:
    if cell.outcome == "partial":
        return f"loses {'some' if cell.right else 'all'} {cell.unit}s"
    return _FAILURES[cell.outcome]


def _skips(case: str, cells: Sequence[Cell]) -> Reply:
    verdict = _verdict(cells, lambda cell: cell.outcome == "complete")
    return Reply(verdict, case, _failure(cells[0]) if verdict == "no" else "")


def _answer(results: Results, reader: ReaderInfo) -> UnknownRecordAnswer:
    def cells_of(case: str) -> list[Cell]:
        own = [cell for cell in results.cells_of(reader.name).values() if cell.case == case]
        return [cell for cell in own if not cell.gap] or own

    user, kernel = cells_of(UNKNOWN_USER_CASE), cells_of(UNKNOWN_KERNEL_CASE)
    asks = Reply(_verdict(user, lambda cell: cell.notice == "update"), UNKNOWN_USER_CASE)
    return UnknownRecordAnswer(
        reader, (_skips(UNKNOWN_USER_CASE, user), asks, _skips(UNKNOWN_KERNEL_CASE, kernel))
    )


def answers(results: Results) -> list[UnknownRecordAnswer]:
    return [_answer(results, reader) for reader in shown_readers(results)]


def _in_words(skips: str, asks: str, skips_kernel_type: str) -> str:
    if skips == "no":
        return "unknown types of perf's own are not skipped"
    if skips != "yes" or asks == "partly":
        return "the answer depends on the command"
    update = f"the user is {'asked' if asks == 'yes' else 'not asked'} to update"
    if skips_kernel_type == "yes":
        return f"unknown perf and kernel records are skipped, and {update}"
    limit = ", but unknown kernel records are not skipped" if skips_kernel_type == "no" else ""
    return f"unknown types of perf's own are skipped and {update}{limit}"


def _named(readers: Sequence[ReaderInfo]) -> str:
    """As in "perf 7.2.12 and 7.3.8"."""
    versions = [reader.version for reader in readers if reader.is_perf_release]
    others = [reader.label for reader in readers if not reader.is_perf_release]
    return listed([*(f"perf {version}" for version in versions[:1]), *versions[1:], *others])


def sentences(found: Sequence[UnknownRecordAnswer]) -> list[str]:
    """The answer in words, for the readers that really ran. The best answers come first."""

    def rank(answer: UnknownRecordAnswer) -> tuple[bool, ...]:
        skips, asks, kernel = (reply.verdict == "yes" for reply in answer.replies)
        return not skips, not (skips and asks), not (skips and kernel)

    readers: dict[str, list[ReaderInfo]] = {}
    for answer in sorted(found, key=rank):
        if answer.reader.kind != "model" and answer.replies[0].verdict != "not run":
            words = _in_words(*(reply.verdict for reply in answer.replies))
            readers.setdefault(words, []).append(answer.reader)
    return [f"{_named(own)}: {words}." for words, own in readers.items()]
