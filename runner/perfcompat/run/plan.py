"""Which cells a run has: every case, in every delivery, through every command of every reader.

The plan is made without writing a file, so that pytest can list the cells while it collects.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from perfcompat.corpus.cases import Case
from perfcompat.readers.reading import Reader
from perfcompat.results.terms import DELIVERIES, Delivery, Mode, cell_key


@dataclass(frozen=True)
class Job:
    """A cell that has yet to be run."""

    reader: Reader
    case: Case
    mode: Mode
    delivery: Delivery
    command: str

    @property
    def key(self) -> str:
        return cell_key(self.case.id, self.delivery, self.command)

    @property
    def test_id(self) -> str:
        return f"{self.reader.info.name}-{self.key}".replace(" ", "-")


def jobs_for(
    case: Case, mode: Mode, readers: Sequence[Reader], only: Sequence[str] = ()
) -> Iterator[Job]:
    """The jobs of one file. `only` selects among perf's commands, so other parsers ignore it."""
    for delivery in DELIVERIES[mode]:
        for reader in readers:
            for command in reader.commands(case, delivery):
                if not only or command in only or reader.info.kind == "parser":
                    yield Job(reader, case, mode, delivery, command)


def plan(readers: Sequence[Reader], cases: Sequence[Case]) -> list[Job]:
    return [job for case in cases for mode in case.modes for job in jobs_for(case, mode, readers)]
