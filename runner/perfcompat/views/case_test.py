"""Makes of one case a script for tools/perf/tests/shell, so that a fix can go upstream with a test.

The script holds the case's files and what their samples must come out as. It holds the perf under
test to the rules, as a perf that is at least as new as the case.
"""

import base64
import gzip
import itertools
import shlex
import textwrap
from collections.abc import Sequence

from perfcompat.corpus.answers import duties
from perfcompat.corpus.cases import Case, matches
from perfcompat.corpus.files import CorpusFile
from perfcompat.readers.definition import perf_message_patterns
from perfcompat.readers.perf.output.columns import COLUMNS
from perfcompat.readers.perf.probes import PROBES
from perfcompat.readers.perf.probes.report import COMMAND as REPORT
from perfcompat.results.terms import DELIVERIES
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.files import parts_of
from perfcompat.support.text import listed, one_line
from perfcompat.views.pages import TEMPLATES, render

COMMANDS = tuple(name for name, probe in PROBES.items() if probe.is_usual)
# The sample fields that perf script prints as one word, with what it puts round each.
WORDS = {"tid": "{}", "cpu": "[{}]", "time": "{}:", "period": "{}"}
WORDS |= dict.fromkeys(("addr", "weight", "ip", "phys_addr"), "{}")
# These fill their columns and then touch the word before, so each is asked for in a run of its own.
PRINTED_APART = ("addr", "weight", "phys_addr")


def _packed(content: bytes) -> str:
    return base64.encodebytes(gzip.compress(content, mtime=0)).decode().rstrip()


def _listings(file: CorpusFile) -> list[dict[str, str]]:
    """Each is one `perf script -F`, and the lines that it must print, sorted."""
    fields = [name for name in WORDS if name in file.fields]
    together = [name for name in fields if name not in PRINTED_APART]
    listings = []
    for names in filter(None, [together, *([name] for name in fields if name in PRINTED_APART)]):
        line = " ".join(WORDS[name] for name in names) + "\n"
        rows = itertools.chain(*file.truth.table(names).chunks())
        lines = sorted(line.format(*row.decode().split()) for row in rows)
        option = ",".join(COLUMNS[name].option for name in names)
        listings.append({"option": option, "packed": _packed("".join(lines).encode())})
    return listings


def _demand(file: CorpusFile) -> str:
    """The script's function that says how a run must end."""
    rules = duties(file)
    if "reads-old" in rules:
        return "must_read_quietly" if "no-false-alarm" in rules else "must_read"
    is_hidden = not file.compressed and file.truth.table((), ["inside"]).count < file.info.samples
    if "skips-unknown" in rules and not is_hidden:
        return "must_skip" if "says-update" in rules and file.has_unknown else "must_read"
    return "must_read_or_ask" if "says-update" in rules else "must_read_or_warn"


def _unchecked(files: Sequence[CorpusFile]) -> list[str]:
    probes = [n for n in PROBES if matches(n, files[0].probes or ()) and n not in COMMANDS]
    fields = [name for file in files for name in file.fields if name not in (*WORDS, "function")]
    return list(dict.fromkeys([*fields, *probes]))


def shell_test(case: Case, files: Sequence[CorpusFile]) -> str:
    if case.scenario:
        raise PerfcompatError(
            f"{case.id} is a scenario, whose commands are shell already; 'perfcompat show "
            f"{case.id}' prints them"
        )
    commands = [c for c in COMMANDS if case.probes is None or matches(c, case.probes)]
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
