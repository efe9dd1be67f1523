"""Makes of one case a script for tools/perf/tests/shell, so that a fix can go upstream with a test.

The script holds the case's files and what their samples must come out as. It holds the perf under
test to the rules, as a perf that is at least as new as the case.
"""

import base64
import gzip
import shlex
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from perfcompat.corpus.files import CorpusFile
from perfcompat.programs.listing import comparable_values
from perfcompat.readers.definition import perf_message_patterns
from perfcompat.readers.perf.output.columns import COLUMNS
from perfcompat.readers.perf.probes import PROBES
from perfcompat.readers.perf.probes.report import COMMAND as REPORT
from perfcompat.results.terms import DELIVERIES
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.files import parts_of
from perfcompat.support.text import listed, one_line
from perfcompat.views.pages import TEMPLATES, render

COMMANDS = tuple(probe.name for probe in PROBES if probe.is_usual)
# The sample fields that perf script prints as one word, and how it spells each.
SPELLINGS: dict[str, Callable[[Any], str]] = {
    "tid": str,
    "cpu": lambda cpu: f"[{cpu if cpu < 2**31 else cpu - 2**32:03d}]",
    "time": lambda time: f"{time // 10**9}.{time % 10**9:09d}:",
    "period": str,
    "addr": "{:x}".format,
    "weight": str,
    "ip": "{:x}".format,
    "phys_addr": "{:x}".format,
}
# These fill their columns and then touch the word before, so each is asked for in a run of its own.
PRINTED_APART = ("addr", "weight", "phys_addr")


def _packed(content: bytes) -> str:
    return base64.encodebytes(gzip.compress(content, mtime=0)).decode().rstrip()


@dataclass(frozen=True)
class Listing:
    """One `perf script -F`, and the lines that it must print, sorted."""

    option: str
    packed: str


def _listings(file: CorpusFile) -> list[Listing]:
    fields = [name for name in SPELLINGS if name in file.fields]
    together = [name for name in fields if name not in PRINTED_APART]
    listings = []
    for names in filter(None, [together, *([name] for name in fields if name in PRINTED_APART)]):
        rows = comparable_values(file.truth.rows, tuple(names)).elements()
        lines = sorted(
            " ".join(SPELLINGS[name](value) for name, value in zip(names, row, strict=True)) + "\n"
            for row in rows
        )
        option = ",".join(COLUMNS[name].option for name in names)
        listings.append(Listing(option, _packed("".join(lines).encode())))
    return listings


def _demand(file: CorpusFile) -> str:
    """The script's function that says how a run must end."""
    if file.info.class_ == "valid":
        return "must_read" if file.expects_warning else "must_read_quietly"
    rows = file.truth.rows
    is_skippable = file.info.class_ == "future" and "skips-unknown" in file.case.rules
    if is_skippable and not any("inside" in row and not file.compressed for row in rows):
        return "must_skip" if "says-update" in file.case.rules and file.has_unknown else "must_read"
    is_newer = file.info.class_ == "future" and "says-update" in file.case.rules
    return "must_read_or_ask" if is_newer else "must_read_or_warn"


def _unchecked(files: Sequence[CorpusFile]) -> list[str]:
    case = files[0].case
    probes = [p.name for p in PROBES if case.lists_probe(p.name, "file") and not p.is_usual]
    fields = [
        name for file in files for name in file.fields if name not in (*SPELLINGS, "function")
    ]
    return list(dict.fromkeys([*fields, *probes]))


def shell_test(files: Sequence[CorpusFile]) -> str:
    case = files[0].case
    commands = [c for c in COMMANDS if case.probes is None or case.lists_probe(c, "file")]
    if not commands:
        raise PerfcompatError(
            f"{case.id} is judged through {listed(_unchecked(files))}, which takes perfcompat to "
            f"compare. A shell test can hold perf {listed(COMMANDS)} to a case's samples"
        )
    about = one_line(case.about)
    if unchecked := _unchecked(files):
        about += f" Of what perfcompat judges in this case, this leaves out {listed(unchecked)}."
    return render(
        TEMPLATES / "shell_test.sh",
        case=case,
        about=textwrap.wrap(about, 78),
        commands=commands,
        report=REPORT,
        noise=[shlex.quote(p.replace(r"\d", "[0-9]")) for p in perf_message_patterns().noise],
        demands={_demand(file) for file in files},
        files=[
            {
                "name": file.info.mode,
                "parts": {
                    f"{file.info.mode}/{part.name}"
                    if file.path.is_dir()
                    else file.info.mode: _packed(part.read_bytes())
                    for part in parts_of(file.path)
                },
                "deliveries": DELIVERIES[file.info.mode],
                "demand": _demand(file),
                "samples": file.info.samples,
                "listings": _listings(file),
                "needs_zstd": file.compressed,
                "needs_traceevent": "feature-tracing-data" in file.history_rows
                or "record-tracing-data" in file.history_rows,
            }
            for file in files
        ],
    )
