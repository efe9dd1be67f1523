"""The JSON that the two C programs print with --json. docs/checker.md describes the keys.

Only the keys that Python reads are declared, so the programs are free to add others. These are
TypedDicts and not dataclasses because nothing is then converted or imported at run time, and
`perfcompat convert` has little memory to spare. A test holds them against the real output.
"""

from typing import Literal, NotRequired, TypedDict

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
    # Of the next two, the first that is not 0.
    lost: int
    lost_samples: int
    lost_records: int
    guest_samples: int
    aux_gaps: int
    # The names of the history rows that the file is seen to make use of.
    rows: list[str]
    flaws: list[Flaw]


class CommandVerdict(TypedDict):
    """What one perf command of one release does with the file."""

    outcome: Outcome
    notice: Notice
    samples: int
    # Why and where it stopped or first lost something, if it did.
    cause: str | None
    offset: int | None
    meaning: NotRequired[str]
    # If the cause is "not-modelled", the content that the model does not cover.
    detail: NotRequired[str]


class Verdict(CommandVerdict):
    """What one model does with the file. Its own verdict is that of perf script."""

    model: str
    # With --every-command: "script", and "report" or "stat report" if the file is for them.
    commands: NotRequired[dict[str, CommandVerdict]]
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
    # The first release that has it.
    first: str


class Cause(TypedDict):
    name: str
    meaning: str


class History(TypedDict):
    """The output of perfcompat-check --history."""

    rows: list[HistoryRow]
    # The release series that the table covers, oldest first.
    series: list[str]
    # The builds whose models a real binary has checked, such as "5.10.223,-zstd".
    checked: list[str]
    causes: list[Cause]


class Field(TypedDict):
    name: str
    # In bytes, or in bits for a bit-field. A record's count from the end of its header. None if
    # the place depends on the content.
    offset: int | None
    # Of one element, in the same unit, or None if it varies.
    width: int | None
    # Such as "u32" or "struct numa_node[nr_numa_nodes]".
    type: str
    first: str
    role: str
    condition: str | None
    appended: bool
    # The text form shows its layout's fields in place, and not as an object.
    inline: bool
    # The text form shows it as a number, even if a layout says what its bits mean.
    number: bool
    # The struct that the field is or is divided into; RECORD_NAME is the body of that record.
    layout: str | None
    # The list that names its bits or values.
    constants: str | None
    alias: str | None
    note: str | None


class Layout(TypedDict):
    name: str
    about: str
    first: str
    fields: list[Field]


class FeatureLayout(Layout):
    number: int


class RecordLayout(Layout):
    number: int
    # The struct that follows the record beyond header.size.
    payload: str | None
    may_be_unaligned: bool
    # It is one of perf's own types, but some writers end it with a sample_id.
    may_have_trailer: bool


class StructLayout(Layout):
    # How the members of a word lie in it, or None for a struct of bytes.
    bit_order: Literal["compiler", "lowest-first"] | None


class Constant(TypedDict):
    name: str
    value: int
    # None if it is as old as the field that holds it.
    first: str | None
    note: str | None


class ConstantList(TypedDict):
    name: str
    about: str
    kind: Literal["bits", "values"]
    constants: list[Constant]


class Layouts(TypedDict):
    """The output of perfcompat-check --layouts."""

    records: list[RecordLayout]
    features: list[FeatureLayout]
    structs: list[StructLayout]
    constants: list[ConstantList]


class Alteration(TypedDict):
    """Something that the generator changed while it re-encoded a recording."""

    text: str
    records: int
    lossy: bool


class ProgramSymbol(TypedDict):
    """A function of the profiled program, by its place in the ELF file."""

    name: str
    offset: int
    size: int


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
        "program_build_id": NotRequired[str],
        "program_symbols": NotRequired[list[ProgramSymbol]],
        # The names of the history rows that the file makes use of.
        "rows": list[str],
        "changes": list[Alteration],
    },
)
