"""The JSON that the two C programs print with --json. docs/checker.md describes the keys.

Only the keys that Python reads are declared, so the programs are free to add others. These are
TypedDicts and not dataclasses because nothing is then converted or imported at run time, and
`perfcompat convert` has little memory to spare. A test holds them against the real output.
"""

from typing import NotRequired, TypedDict

from perfcompat.results.terms import FileClass, Mode, Notice, Outcome


class Place(TypedDict):
    offset: int


class Flaw(TypedDict):
    cause: str
    meaning: str
    detail: str
    first: list[Place]


class Writer(TypedDict):
    tool: str
    version: str | None
    # The oldest release that could have written the file, and whether it is beyond every release.
    oldest: str
    future: bool
    kernel: str | None
    arch: str | None


class RecordCount(TypedDict):
    # None for the entry that counts all further unknown types together.
    type: int | None
    name: str
    count: int


class Feature(TypedDict):
    id: int
    name: str | None


class Event(TypedDict):
    name: str | None
    attr_size: int
    # The names of the PERF_SAMPLE_* bits of its sample_type, in lower case.
    fields: list[str]


class Part(TypedDict):
    """One file of a recording. Only a directory has more than one."""

    name: str


class FileReport(TypedDict):
    """What the checker found in the file, whoever reads it."""

    # None if it is not a recording at all.
    mode: Mode | None
    state: str
    # The worst flaw and its place, unless the file is intact.
    cause: NotRequired[str]
    offset: NotRequired[int]
    samples: int
    endian: str
    compression: str
    bytes: int
    files: list[Part]
    writer: Writer
    records: list[RecordCount]
    features: list[Feature]
    events: list[Event]
    end_marker: NotRequired[int]
    lost: int
    aux_gaps: int
    flaws: list[Flaw]


class Verdict(TypedDict):
    """What one model does with the file."""

    model: str
    outcome: Outcome
    notice: Notice
    samples: int
    # Why and where it stopped or first lost something, if it did.
    cause: str | None
    offset: int | None
    meaning: NotRequired[str]
    checked: bool
    beyond_history: bool
    warnings: list[str]


class Function(TypedDict):
    name: str


class BuildId(TypedDict):
    file: str
    check: str


class Symbols(TypedDict):
    functions: list[Function]
    build_ids: list[BuildId]


class CheckReport(TypedDict):
    file: FileReport
    # One for each --as, in the same order.
    readers: list[Verdict]
    # Present with --symfs.
    symbols: NotRequired[Symbols]


class HistoryRow(TypedDict):
    name: str
    kind: str


class Cause(TypedDict):
    name: str


class History(TypedDict):
    """The output of perfcompat-check --history."""

    rows: list[HistoryRow]
    # The release series that the table covers, oldest first.
    series: list[str]
    causes: list[Cause]


class Alteration(TypedDict):
    """Something that the generator changed while it re-encoded a recording."""

    text: str
    records: int
    lossy: bool


# "class" is a Python keyword, so this one cannot be written as a class statement.
GeneratorReport = TypedDict(
    "GeneratorReport",
    {
        "class": FileClass,
        "oldest": str,
        "has_unknown": bool,
        "samples": int,
        "compression": str,
        # The path of the profiled ELF file under --symfs. A re-encoded recording has none.
        "program": NotRequired[str],
        # The names of the history rows that the file makes use of.
        "rows": list[str],
        "changes": list[Alteration],
    },
)
