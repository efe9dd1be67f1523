"""Parses the columns of `perf script -F` into a table of samples."""

import functools
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from perfcompat.comparing.tables import CHUNK, SampleTable
from perfcompat.readers.perf.output.patterns import page_size

HEX = "[0-9a-f]+"
WORD = "[0-9a-f]{1,16}"
# Register names differ by release and architecture, so any name will do. A kernel thread has no
# user registers, and perf then prints nothing.
REGISTERS = rf"(?:ABI:\d+(?: +[^\s:]+:0x{HEX})*)?"
# perf pads addr, weight and phys_addr to 16 characters, and puts no space before them. So a value
# that fills its column touches the one before. Then only its place tells where addr ends, and only
# its length where phys_addr begins.
ADDRESS = rf"({WORD}(?!\S)|(?:^|(?<=\S ))[ 0-9a-f]{{16}})(?: \[unknown\])?"
COLUMN_END = r"(?:(?!\S)|(?=[0-9a-f]{16}))"


def _hex_list(text: bytes) -> bytes:
    return b",".join([*re.findall(b"0x([0-9a-f]+)", text), b""])


@functools.lru_cache
def _in_bytes(text: bytes) -> bytes:
    return b"%d" % page_size(text.decode())


def _functions(frames: bytes) -> bytes:
    names = (frame.split()[1:] for frame in frames.strip().split(b"\n"))
    return b"".join(b"_".join(name) + b"," for name in names)


@dataclass(frozen=True)
class Column:
    """How `perf script` prints one sample field."""

    # Its name in `perf script -F`.
    option: str
    pattern: str
    # Gives the spelling of perfcompat-check --columns, if that is not perf's own.
    respell: Callable[[bytes], bytes] | None = None


# perf prints the columns in this order, whatever the order in -F.
COLUMNS = {
    "tid": Column("tid", r"(-?\d+)"),
    "cpu": Column("cpu", r"\[(-?\d+)\]"),
    "time": Column("time", r"(\d+\.\d+):"),
    "period": Column("period", r"(\d+)"),
    "addr": Column("addr", ADDRESS, bytes.strip),
    "weight": Column("weight", r"(\d+)"),
    "ip": Column("ip", f"({WORD})"),
    "function": Column("sym", r"(\S+)"),
    "regs_intr": Column("iregs", f"({REGISTERS})", _hex_list),
    "regs_user": Column("uregs", f"({REGISTERS})", _hex_list),
    "branch_stack": Column("brstack", rf"((?: *0x{HEX}/0x{HEX}/\S*)*)", _hex_list),
    "phys_addr": Column("phys_addr", f"({WORD})"),
    "data_page_size": Column("data_page_size", r"(\d+[BKMGT]|N/A)", _in_bytes),
    "code_page_size": Column("code_page_size", r"(\d+[BKMGT]|N/A)", _in_bytes),
    "stack": Column("ip,sym", rf"((?:\n\t *{HEX} .*)+)", _functions),
}

# `perf script` also prints trace errors and the counters of `perf stat record`.
_NOT_A_SAMPLE = re.compile(r" *instruction trace error.*|CPU +THREAD.*| *-?\d+ +-?\d+( +\d+){4} .*")


class TableParser:
    """Fills a table from perf's output as it comes. `fields` must be in the order of COLUMNS.

    Most values stay as perf spells them, so that no Python code runs for each sample.
    `names_registers` says that perf has a name for each register in the file. If it calls one
    "unknown", it has then misread the register mask.
    """

    def __init__(self, fields: Sequence[str], *, names_registers: bool = False) -> None:
        self._table = SampleTable(fields)
        self._columns = [COLUMNS[name] for name in fields]
        sample = " *".join(column.pattern + COLUMN_END for column in self._columns)
        named = "(?!.* unknown:0x)" if names_registers else ""
        # With no columns, the lines are only counted, in the same way as garbled lines.
        self._sample = re.compile(f"^{named} *{sample or '(?!)'} *$".encode(), re.MULTILINE)
        self._pending = bytearray()

    def _parse(self, text: bytes) -> None:
        found = self._sample.findall(text)
        if len(self._columns) == 1:
            found = [(value,) for value in found]
        if any(column.respell for column in self._columns):
            by_column = zip(self._columns, zip(*found, strict=True), strict=False)
            spelled = [map(c.respell, values) if c.respell else values for c, values in by_column]
            found = list(zip(*spelled, strict=True))
        rows = list(map(b" ".join, found))
        if len(rows) != text.count(b"\n"):
            # The frames of a call chain are on lines of their own, which start with a tab.
            others = re.split(r"\n(?!\t)", self._sample.sub(b"", text).decode(errors="replace"))
            garbled = [
                each for each in others if each.strip() and not _NOT_A_SAMPLE.fullmatch(each)
            ]
            rows += [b" ".join([b"?"] * len(self._columns))] * len(garbled)
        self._table.add(rows)

    def take(self, piece: bytes) -> None:
        self._pending += piece
        if len(self._pending) >= CHUNK:
            end = self._pending.rfind(b"\n\n" if "stack" in self._table.fields else b"\n") + 1
            self._parse(bytes(self._pending[:end]))
            del self._pending[:end]

    def finish(self) -> SampleTable:
        self._parse(bytes(self._pending))
        return self._table
