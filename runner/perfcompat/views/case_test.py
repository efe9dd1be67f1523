"""Writes a shell test for a case that no erratum's test covers, such as a user's own case.

The test checks that perf follows the rules, assuming that it is at least as new as the case. It
compares the samples that perf prints with a digest of the expected ones.
"""

import hashlib
import itertools
import shlex
from collections.abc import Sequence

from perfcompat.corpus.answers import duties
from perfcompat.corpus.cases import Case, matches
from perfcompat.corpus.files import CorpusFile
from perfcompat.judging.errata import Reproducer
from perfcompat.readers.definition import perf_message_patterns
from perfcompat.readers.perf.output.columns import COLUMNS
from perfcompat.readers.perf.probes import PROBES
from perfcompat.readers.perf.probes.report import COMMAND as REPORT
from perfcompat.results.terms import DELIVERIES
from perfcompat.support.cleanup import scratch_directory
from perfcompat.support.errors import PerfcompatError
from perfcompat.support.files import copy_recording
from perfcompat.support.text import listed
from perfcompat.views.pages import TEMPLATES, render
from perfcompat.views.shell_test import script

COMMANDS = tuple(name for name, probe in PROBES.items() if probe.is_usual)
# The sample fields that perf script prints as one word, with the punctuation around each.
WORDS = {"tid": "{}", "cpu": "[{}]", "time": "{}:", "period": "{}"}
WORDS |= dict.fromkeys(("addr", "weight", "ip", "phys_addr"), "{}")
# These can fill their columns and run into the previous word, so each is printed in a separate run.
PRINTED_APART = ("addr", "weight", "phys_addr")
_READS = '[ "${status}" = 0 ]'
_ASKS = "grep -Eiq '(please|consider|try) (consider )?up(dat|grad)(e|ing)' said"
# The script's functions that say how a run must end.
CONDITIONS = {
    "must_read": _READS,
    "must_read_quietly": f"{_READS} && ! has_warned",
    "must_skip": f"{_READS} && {_ASKS}",
    # perf inject copies compressed records without looking at what is inside them.
    "must_skip_unless_copied": f'{_READS} && {{ [ "${{command}}" = inject ] || {_ASKS}; }}',
    "must_read_or_ask": f"{_READS} || {_ASKS}",
    "must_read_or_warn": '[ "${status}" != 100 ] || has_warned',
}


def _listings(file: CorpusFile) -> dict[str, object]:
    """The options of each `perf script -F`, and the count and digest of the expected lines."""
    fields = [name for name in WORDS if name in file.fields]
    together = [name for name in fields if name not in PRINTED_APART]
    options, lines = [], list[str]()
    for names in filter(None, [together, *([name] for name in fields if name in PRINTED_APART)]):
        line = " ".join(WORDS[name] for name in names) + "\n"
        rows = itertools.chain(*file.truth.table(names).chunks())
        lines += (line.format(*row.decode().split()) for row in rows)
        options.append(",".join(COLUMNS[name].option for name in names))
    if not options:
        return {"listings": "event", "lines": file.info.samples, "digest": ""}
    digest = hashlib.md5("".join(sorted(lines)).encode(), usedforsecurity=False).hexdigest()
    return {"listings": " ".join(options), "lines": len(lines), "digest": digest}


def _demand(file: CorpusFile) -> str:
    rules = duties(file)
    if "reads-old" in rules:
        return "must_read_quietly" if "no-false-alarm" in rules else "must_read"
    is_hidden = not file.compressed and file.truth.table((), ["inside"]).count < file.info.samples
    if "skips-unknown" in rules and not is_hidden:
        if "says-update" not in rules or not file.has_unknown:
            return "must_read"
        return "must_skip_unless_copied" if file.compressed else "must_skip"
    return "must_read_or_ask" if "says-update" in rules else "must_read_or_warn"


def _unchecked(files: Sequence[CorpusFile]) -> list[str]:
    probes = [n for n in PROBES if matches(n, files[0].probes or ()) and n not in COMMANDS]
    fields = [name for file in files for name in file.fields if name not in (*WORDS, "function")]
    return list(dict.fromkeys([*fields, *probes]))


def _guards(files: Sequence[CorpusFile]) -> str:
    rows = {row for file in files for row in file.history_rows}
    needs = {
        "zstd": any(file.compressed for file in files),
        "libtraceevent": bool(rows & {"feature-tracing-data", "record-tracing-data"}),
    }
    return "\n".join(
        f"""test -z "$(perf version --build-options | grep ' {library}: \\[ OFF')\""""
        for library, is_needed in needs.items()
        if is_needed
    )


def sample_commands(case: Case) -> list[str]:
    """Those of the case's commands that this test can run. A scenario has none."""
    return [
        command
        for command in COMMANDS
        if not case.scenario and (case.probes is None or matches(command, case.probes))
    ]


def case_test(case: Case, files: Sequence[CorpusFile]) -> str:
    if case.scenario:
        raise PerfcompatError(
            f"{case.id} is a scenario, so it already consists of shell commands; 'perfcompat show "
            f"{case.id} --full' prints them"
        )
    if not (commands := sample_commands(case)):
        raise PerfcompatError(
            f"{case.id} has no shell test, because it is checked through "
            f"{listed(_unchecked(files))}, which needs perfcompat. A shell test can only check "
            f"the samples of perf {listed(COMMANDS)}"
        )
    about = case.about
    if unchecked := _unchecked(files):
        about += f" Unlike perfcompat, this test does not check {listed(unchecked)}."
    noise = (pattern.replace(r"\d", "[0-9]") for pattern in perf_message_patterns().noise)
    check = render(
        TEMPLATES / "case_check.sh",
        commands=commands,
        report=REPORT,
        noise=" \\\n    ".join(f"-e {shlex.quote(pattern)}" for pattern in noise),
        conditions=CONDITIONS,
        demands=dict.fromkeys(map(_demand, files)),
        files=[
            {
                "name": f"{file.info.mode}.data",
                "deliveries": DELIVERIES[file.info.mode],
                "demand": _demand(file),
                "samples": file.info.samples,
                **_listings(file),
            }
            for file in files
        ],
    )
    with scratch_directory() as inputs:
        for file in files:
            copy_recording(file.path, inputs / f"{file.info.mode}.data")
        return script(case.id, about, Reproducer(prepare=_guards(files), check=check), inputs)
