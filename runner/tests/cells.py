"""Runs and gates the cells of a case one at a time."""

from typing import NamedTuple

from perfcompat import programs
from perfcompat.corpus.cases import Case
from perfcompat.judging import gating
from perfcompat.judging.side import Side
from perfcompat.readers.reading import Reader
from perfcompat.results.matrix import Results
from perfcompat.results.terms import cell_key, mode_of
from perfcompat.run.plan import asked


class Planned(NamedTuple):
    case: Case
    reader: Reader
    delivery: str
    command: str

    @property
    def key(self):
        return cell_key(self.case.id, self.delivery, self.command)

    @property
    def test_id(self):
        return f"{self.reader.info.name} {self.key}".replace(" ", "-")

    def file(self, engine):
        return engine.prepare(self.case, mode_of(self.delivery))

    def run(self, engine):
        return engine.run_cell(self.file(engine), self.reader, self.delivery, self.command)


def plan(readers, cases):
    return [
        Planned(case, *each)
        for case in cases
        for mode in case.modes
        for each in asked(case, mode, readers)
    ]


def gate_result_of(cell, file, reader, baseline):
    """`file` and `reader` are as results describe them."""
    side = Side(Results(programs.version(), (reader,), (file,), (cell,)), reader.name)
    (gate_result,) = gating.by_baseline(side, baseline)
    return gate_result
