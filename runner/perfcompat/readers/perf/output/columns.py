"""Parses the columns of `perf script -F`: into values, or for a large recording into a table."""

import functools
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from perfcompat.programs.listing import Values
from perfcompat.programs.tables import CHUNK, SampleTable
from perfcompat.readers.perf.output.patterns import page_size
from perfcompat.support.text import hexadecimal, nanoseconds

HEX = "[0-9a-f]+"
WORD = "[0-9a-f]{1,16}"
# Register names differ by release and architecture, so any name will do. A kernel thread has no
# user registers, and perf then prints nothing.
REGISTERS = rf"(?:ABI:\d+(?:\s+[^\s:]+:0x{HEX})*)?"
# perf pads addr, weight and phys_addr to 16 characters, and puts no space before them. So a value
# that fills its column touches the one before. Then only its place tells where addr ends, and only
# its length where phys_addr begins.
ADDRESS = rf"({WORD}(?!\S)|(?:^|(?<=\S ))[ 0-9a-f]{{16}})(?: \[unknown\])?"
COLUMN_END = r"(?:(?!\S)|(?=[0-9a-f]{16}))"


def _hex_values(text: str) -> tuple[int, ...]:
    return tuple(int(value, 16) for value in re.findall(f"0x({HEX})", text))


def _hex_list(text: bytes) -> bytes:
    return b",".join([*re.findall(b"0x([0-9a-f]+)", text), b""])


@functools.lru_cache
def _in_bytes(text: bytes) -> bytes:
    return b"%d" % page_size(text.decode())


def _frames(text: str) -> tuple[str, ...]:
    return tuple(line.split(maxsplit=1)[-1] for line in text.strip().split("\n"))


@dataclass(frozen=True)
class Column:
    """How `perf script` prints one sample field."""

    # Its name in `perf script -F`.
    option: str
    pattern: str
    convert: Callable[[str], object]
    # Gives the spelling of perfcompat-check --columns, if that is not perf's own.
    respell: Callable[[bytes], bytes] | None = None


# perf prints the columns in this order, whatever the order in -F.
COLUMNS = {
    "tid": Column("tid", r"(-?\d+)", int),
    "cpu": Column("cpu", r"\[(-?\d+)\]", lambda text: int(text) % 2**32),
    "time": Column("time", r"(\d+\.\d+):", nanoseconds),
    "period": Column("period", r"(\d+)", int),
    "addr": Column("addr", ADDRESS, hexadecimal, bytes.strip),
    "weight": Column("weight", r"(\d+)", int),
    "ip": Column("ip", f"({WORD})", hexadecimal),
    "function": Column("sym", r"(\S+)", str),
    "regs_intr": Column("iregs", f"({REGISTERS})", _hex_values, _hex_list),
    "regs_user": Column("uregs", f"({REGISTERS})", _hex_values, _hex_list),
    "branch_stack": Column("brstack", rf"((?: *0x{HEX}/0x{HEX}/\S*)*)", _hex_values, _hex_list),
    "phys_addr": Column("phys_addr", f"({WORD})", hexadecimal),
    "data_page_size": Column("data_page_size", r"(\d+[BKMGT]|N/A)", page_size, _in_bytes),
    "code_page_size": Column("code_page_size", r"(\d+[BKMGT]|N/A)", page_size, _in_bytes),
    "stack": Column("ip,sym", rf"((?:\n\t *{HEX} .*)+)", _frames),
}

# `perf script` also prints trace errors and the counters of `perf stat record`.
_NOT_A_SAMPLE = re.compile(r" *instruction trace error.*|CPU +THREAD.*| *-?\d+ +-?\d+( +\d+){4} .*")


def _sample_pattern(columns: Sequence[Column]) -> str:
    return " *" + " *".join(column.pattern + COLUMN_END for column in columns) + " *"


def parse(text: str, fields: Sequence[str], *, names_registers: bool = False) -> Counter[Values]:
    """`fields` must be in the order of COLUMNS. A garbled line gives None for each value.

    `names_registers` says that perf has a name for each register in the file. If it calls one
    "unknown", it has then misread the register mask.
    """
    columns = [COLUMNS[name] for name in fields]
    sample = re.compile(_sample_pattern(columns))
    samples: Counter[Values] = Counter()
    # The frames of a call chain are on lines of their own, which start with a tab.
    for entry in re.split(r"\n(?!\t)", text):
        if not entry.strip():
            continue
        found = sample.fullmatch(entry)
        if found and not (names_registers and " unknown:0x" in entry):
            texts = zip(columns, found.groups(), strict=True)
            samples[tuple(column.convert(text) for column, text in texts)] += 1
        elif not _NOT_A_SAMPLE.fullmatch(entry):
            samples[(None,) * len(columns)] += 1
    return samples


class TableParser:
    """Fills a table from perf's output as it comes. Its lines are those of --columns.

    Most values stay as perf spells them, so that no Python code runs for each sample.
    """

    def __init__(self, fields: Sequence[str]) -> None:
        self._table = SampleTable(fields)
        self._columns = [COLUMNS[name] for name in fields]
        self._sample = re.compile(f"^{_sample_pattern(self._columns)}$".encode(), re.MULTILINE)
        self._pending = bytearray()

    def _lines(self, text: bytes) -> list[bytes]:
        # Without a column the lines are only counted, and each passes for a garbled one.
        if not self._columns:
            return []
        found = self._sample.findall(text)
        if len(self._columns) == 1:
            found = [(value,) for value in found]
        if any(column.respell for column in self._columns):
            by_column = zip(self._columns, zip(*found, strict=True), strict=False)
            spelled = [map(c.respell, values) if c.respell else values for c, values in by_column]
            found = list(zip(*spelled, strict=True))
        return list(map(b" ".join, found))

    def _parse(self, text: bytes) -> None:
        lines = self._lines(text)
        if len(lines) != text.count(b"\n"):
            garbled = b" ".join(b"?" for _ in self._columns)
            lines += (
                garbled
                for line in self._sample.sub(b"", text).decode(errors="replace").split("\n")
                if line.strip() and not _NOT_A_SAMPLE.fullmatch(line)
            )
        self._table.add(lines)

    def take(self, piece: bytes) -> None:
        self._pending += piece
        if len(self._pending) >= CHUNK:
            end = self._pending.rfind(b"\n") + 1
            self._parse(bytes(self._pending[:end]))
            del self._pending[:end]

    def finish(self) -> SampleTable:
        self._parse(bytes(self._pending))
        return self._table
