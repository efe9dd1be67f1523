"""Tells which distinct fault a cell that breaks a rule shows.

One fault of a reader can break hundreds of cells, so a count of cells alone ranks readers by how
many cases happen to meet it. A fault is an erratum where one claims the cell. Other cells, such as
those of a user's own reader, are taken for one fault if they show the same symptom.
"""

import hashlib
import re
from dataclasses import dataclass

from perfcompat.judging import errata
from perfcompat.results.matrix import Cell, Results


@dataclass(frozen=True)
class Fault:
    id: str
    title: str
    # Only an erratum has one.
    text: str = ""


def _symptom(cell: Cell, is_predicted: bool) -> str:
    if is_predicted and cell.cause:
        return cell.cause
    if cell.mismatches:
        return next(iter(cell.mismatches))
    # Offsets, sizes and times differ from case to case.
    return re.sub(r"\b\w*\d[\w.:]*", "N", cell.output.partition("\n")[0] or cell.cause)


def _by_symptom(cell: Cell, is_predicted: bool) -> Fault:
    title = f"{cell.outcome_name}: {_symptom(cell, is_predicted) or 'no message'}"
    return Fault("symptom-" + hashlib.sha256(title.encode(errors="replace")).hexdigest()[:8], title)


class Faults:
    def __init__(self, results: Results) -> None:
        self._results = results
        self._errata: dict[tuple[str, str], Fault] = {}
        for erratum, cells in errata.assign(results)[0].items():
            fault = Fault(erratum.id, erratum.title, erratum.text.strip())
            self._errata |= {(cell.reader, cell.key): fault for cell in cells}

    def of(self, cell: Cell) -> Fault | None:
        if not cell.broken:
            return None
        if erratum := self._errata.get((cell.reader, cell.key)):
            return erratum
        return _by_symptom(cell, self._results.by_name[cell.reader].kind == "model")
