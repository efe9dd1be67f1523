"""`perf script -F`, which shows the values of each sample.

Where a case also compares what other records say, such as a CPU map or a count of lost samples,
the same cell runs `perf report -D` as well.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from perfcompat.programs.listing import Values
from perfcompat.readers.perf.binary import READ_OPTIONS, PerfBinary
from perfcompat.readers.perf.output.facts import parse_facts
from perfcompat.readers.perf.output.patterns import page_size
from perfcompat.readers.perf.probe import Probe
from perfcompat.readers.reading import Reading, Trial
from perfcompat.results.terms import PERF_MAIN_COMMAND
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


def _frames(text: str) -> tuple[str, ...]:
    return tuple(line.split(maxsplit=1)[-1] for line in text.strip().split("\n"))


@dataclass(frozen=True)
class Column:
    """How `perf script` prints one sample field."""

    # Its name in `perf script -F`.
    option: str
    pattern: str
    convert: Callable[[str], object]


# perf prints the columns in this order, whatever the order in -F.
COLUMNS = {
    "tid": Column("tid", r"(-?\d+)", int),
    "cpu": Column("cpu", r"\[(-?\d+)\]", lambda text: int(text) % 2**32),
    "time": Column("time", r"(\d+\.\d+):", nanoseconds),
    "period": Column("period", r"(\d+)", int),
    "addr": Column("addr", ADDRESS, hexadecimal),
    "weight": Column("weight", r"(\d+)", int),
    "ip": Column("ip", f"({WORD})", hexadecimal),
    "function": Column("sym", r"(\S+)", str),
    "regs_intr": Column("iregs", f"({REGISTERS})", _hex_values),
    "regs_user": Column("uregs", f"({REGISTERS})", _hex_values),
    "branch_stack": Column("brstack", rf"((?: *0x{HEX}/0x{HEX}/\S*)*)", _hex_values),
    "phys_addr": Column("phys_addr", f"({WORD})", hexadecimal),
    "data_page_size": Column("data_page_size", r"(\d+[BKMGT]|N/A)", page_size),
    "code_page_size": Column("code_page_size", r"(\d+[BKMGT]|N/A)", page_size),
    "stack": Column("ip,sym", rf"((?:\n\t *{HEX} .*)+)", _frames),
}

# With a call chain, perf prints its frames in place of every column from the address on.
FIELDS_WITH_STACK = ("tid", "time", "period", "stack")

# `perf script` also prints trace errors and the counters of `perf stat record`.
_NOT_A_SAMPLE = re.compile(r" *instruction trace error.*|CPU +THREAD.*| *-?\d+ +-?\d+( +\d+){4} .*")


def parse(text: str, fields: Sequence[str], *, names_registers: bool = False) -> Counter[Values]:
    """`fields` must be in the order of COLUMNS. A garbled line gives None for each value.

    `names_registers` says that perf has a name for each register in the file. If it calls one
    "unknown", it has then misread the register mask.
    """
    columns = [COLUMNS[name] for name in fields]
    sample = re.compile(" *" + " *".join(column.pattern + COLUMN_END for column in columns) + " *")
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


def read_samples(
    perf: PerfBinary, trial: Trial, fields: tuple[str, ...], source: str = "$FILE"
) -> Reading:
    """Asks for as many of `fields` as this perf can print together."""
    if "stack" in fields:
        fields = tuple(name for name in fields if name in FIELDS_WITH_STACK)
        call_chains = "--no-inline"
    else:
        fields = tuple(name for name in fields if COLUMNS[name].option in perf.script_fields)
        call_chains = "-G"
    # Without any of the fields, the event's name still gives one line for each sample.
    columns = ",".join(COLUMNS[name].option for name in fields) or "event"
    run = perf.run(trial, ["script", *READ_OPTIONS, "--ns", call_chains, "-F", columns], source)
    samples = parse(run.stdout, fields, names_registers=bool(trial.file.statement))
    return replace(run.reading, fields=fields, samples=samples)


def _add_facts(perf: PerfBinary, trial: Trial, reading: Reading) -> Reading:
    dump = perf.run(trial, ["report", "--stdio", "-D", *READ_OPTIONS])
    commands = f"{reading.run} && {dump.reading.run}"
    if dump.reading.ending:
        return replace(dump.reading, run=commands)
    return replace(
        reading,
        facts=parse_facts(dump.stdout, dump.stderr),
        run=commands,
        sanitizer_report=reading.sanitizer_report or dump.reading.sanitizer_report,
    )


def ask(perf: PerfBinary, trial: Trial, fields: tuple[str, ...]) -> Reading:
    reading = read_samples(perf, trial, fields)
    if trial.file.facts and not reading.ending:
        return _add_facts(perf, trial, reading)
    return reading


PROBE = Probe(PERF_MAIN_COMMAND, shows=tuple(COLUMNS), ask=ask)
