"""Which values of its samples a reader of a file is judged on."""

from contextlib import closing
from itertools import islice
from pathlib import Path

from perfcompat import programs
from perfcompat.programs import Line
from perfcompat.programs.listing import Listing
from perfcompat.programs.reports import FileReport
from perfcompat.programs.tables import LargeListing
from perfcompat.truth.lines import constants, with_numbers

# The fields that tell one sample from another.
IDENTITY = ("tid", "time", "ip")
# The fields that both C programs list, and that perf prints.
VALUES = (
    *IDENTITY,
    *("cpu", "period", "addr", "weight", "function", "regs_intr", "regs_user", "branch_stack"),
    *("phys_addr", "data_page_size", "code_page_size"),
)
# For a field that an event can have in several ways, their PERF_SAMPLE_* bits. The period of a
# sample that reads counters is what each counter has gained.
_SOURCES = {"weight": {"weight", "weight_struct"}, "period": {"period", "read"}}
# perf prints nothing for an empty one of these.
_LISTS = {"regs_intr", "regs_user", "branch_stack"}
# perf script has a line of another shape for a branch trace, which shares only these.
_IN_BRANCH_TRACE = {*IDENTITY, "cpu", "period"}
PERF_COUNT_HW_BRANCH_INSTRUCTIONS = 4


def _is_branch_trace(attr: Line) -> bool:
    """As perf's is_bts_event(), which tests a bit of the config where it means the whole."""
    return bool(
        attr.get("type") == constants("event_type")["HARDWARE"]
        and attr.get("config", 0) & PERF_COUNT_HW_BRANCH_INSTRUCTIONS
        and attr.get("sample_period", attr.get("sample_freq")) == 1
    )


def _has_branch_trace(path: Path, report: FileReport) -> bool:
    with closing(programs.dumped_lines(path, containing=b'"kind":"attr"')) as attrs:
        return any(map(_is_branch_trace, map(with_numbers, islice(attrs, len(report["events"])))))


def _has_empty_regs_intr(truth: Listing | LargeListing) -> bool:
    if isinstance(truth, LargeListing):
        return any(b"" in lines for lines in truth.table(["regs_intr"]).chunks())
    return any(row.get("regs_intr") == [] for row in truth.rows)


def fields_of_recording(
    path: Path, report: FileReport, truth: Listing | LargeListing
) -> tuple[str, ...]:
    """The fields that every event has, and that can be told apart in what perf script prints.

    perf script refuses a field that an event lacks. In 5.10 that goes even for the dummy event.
    """
    if not report["events"]:
        return IDENTITY
    fields = {
        name
        for name in VALUES
        if all(_SOURCES.get(name, {name}) & set(event["fields"]) for event in report["events"])
    }
    # The two sets of registers are printed alike, so the second would pass for an absent first.
    if {"regs_intr", "regs_user"} <= fields and _has_empty_regs_intr(truth):
        fields.discard("regs_intr")
    # With only lists to print, a sample could be a blank line.
    if fields <= _LISTS:
        return ()
    if not fields <= _IN_BRANCH_TRACE and _has_branch_trace(path, report):
        fields &= _IN_BRANCH_TRACE
    return tuple(name for name in VALUES if name in fields)
