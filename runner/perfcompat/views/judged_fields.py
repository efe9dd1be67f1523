"""Says which fields were checked for a reader, so that an unchecked one never looks passed.

The fields are counted against all that the text form has. Some of perf's probes also judge values
that follow from several fields, such as a sample's function, and those are counted apart.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from perfcompat.corpus.text_keys import all_fields
from perfcompat.results.matrix import Cell
from perfcompat.results.terms import RAN_TO_THE_END, RECORD_COMMAND
from perfcompat.support.text import count, listed

ONLY_COUNTED = "only counted"


@dataclass(frozen=True)
class JudgedFields:
    """What some cells were judged on, taken together."""

    # For each kind of line, the fields that any of the cells compared.
    judged: dict[str, list[str]]
    # Those that were wrong or missing in any of them, as in MMAP2.pgoff.
    failed: frozenset[str]
    # How many of the cells ran a command of a scenario.
    outputs: int = 0

    @property
    def _fields(self) -> int:
        known = all_fields()
        return sum(len(set(own) & set(known.get(label, ()))) for label, own in self.judged.items())

    @property
    def extent(self) -> str:
        """How many of the format's fields were judged, as in "586 of 774"."""
        return f"{self._fields} of {sum(map(len, all_fields().values()))}" if self.judged else ""

    def _summary(self, example: str) -> str:
        derived = sum(map(len, self.judged.values())) - self._fields
        parts = [f"{self.extent} fields of the format"] if self.judged else []
        if self.judged and not any(self.judged.values()):
            parts[0] += f" (the records were {ONLY_COUNTED})"
        if derived:
            parts.append(count(derived, "derived value") + example)
        if self.outputs:
            parts.append(f"the output of {count(self.outputs, 'shell command')}")
        text = listed(parts) or "nothing"
        if self.failed:
            which = f"{len(self.failed)} of the checked fields{' and values' if derived else ''}"
            text += f". {which} came out wrong or missing at least once"
        return text

    @property
    def summary(self) -> str:
        return self._summary("")

    @property
    def lines(self) -> list[str]:
        """A line for each kind, which names its fields."""
        lines = []
        for label, names in self.judged.items():
            marked = [
                f"{name} (failed)" if f"{label}.{name}" in self.failed else name for name in names
            ]
            lines.append(f"{label}: {', '.join(marked) or ONLY_COUNTED}")
        return lines

    @property
    def sentence(self) -> str:
        return "Checked " + self._summary(" (such as a sample's function)") + "."


def judged_in(cells: Iterable[Cell]) -> JudgedFields:
    own = list(cells)
    judged: dict[str, dict[str, None]] = {}
    for label, names in dict.fromkeys(pair for cell in own for pair in cell.judged.items()):
        judged.setdefault(label, {}).update(dict.fromkeys(names.split()))
    fields = {f"{label}.{name}" for label, names in judged.items() for name in names}
    return JudgedFields(
        judged={label: list(names) for label, names in judged.items()},
        failed=frozenset(name for cell in own for name in cell.mismatches if name in fields),
        outputs=sum(cell.is_of_scenario and cell.outcome != "not-run" for cell in own),
    )


def score(cell: Cell) -> str:
    """As in "99 of 100 samples right"."""
    if cell.outcome not in RAN_TO_THE_END or cell.command == RECORD_COMMAND:
        return ""
    return f"{cell.right} of {count(cell.expected, cell.unit)} right"


def mismatch_line(cell: Cell, name: str, text: str) -> str:
    place = f" (at offset {cell.offsets[name]:#x})" if name in cell.offsets else ""
    return f"{name}: {text}{place}" if text else f"{name}{place}"


def mismatch_lines(cell: Cell) -> list[str]:
    return [mismatch_line(cell, name, text) for name, text in cell.mismatches.items()]
