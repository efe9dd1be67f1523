"""`perf report -D`, which prints every record with most of its fields, samples included.

The warnings in which perf counts the flags of AUX and MMAP2 records are checked too.
"""

from collections.abc import Sequence

from perfcompat.programs import Line, described
from perfcompat.readers.perf.binary import READ_OPTIONS, PerfBinary
from perfcompat.readers.perf.output.patterns import find, merged
from perfcompat.readers.perf.output.records import FRAMING, as_shown, parse_dumped_records
from perfcompat.readers.reading import Reading, Trial
from perfcompat.truth.lines import attrs, constants, has_misc, records, samples_have

# The warnings that count PERF_RECORD_AUX by its flags.
AUX_WARNINGS = {
    "TRUNCATED": "AUX data lost {TRUNCATED:d} times",
    "PARTIAL": "AUX data had gaps in it {PARTIAL:d} times",
    "COLLISION": "AUX data detected collision {COLLISION:d} times",
}


def _aux_totals(lines: Sequence[Line]) -> Line:
    flags = [record["flags"] for record in records(lines, "AUX")]
    bits = constants("aux_flags")
    return {name: sum(bool(each & bits[name]) for each in flags) for name in AUX_WARNINGS}


def ask(perf: PerfBinary, trial: Trial) -> Reading:
    run = perf.run(trial, ["report", "--stdio", "-D", *READ_OPTIONS])
    lines = trial.file.truth.lines
    events = attrs(lines)
    wanted = [
        as_shown(record, events) for record in records(lines) if record["name"] not in FRAMING
    ]
    for record in wanted:
        # perf does not look for a trailer in a record of its own, and prints zeros.
        if record["name"] == "BUILD_ID":
            record.pop("sample_id", None)
    stamp = [key for key in ("cpu", "time") if any(samples_have(e, key.upper()) for e in events)]
    # A patched perf also names the types that it has added, which the new-types probe judges.
    seen = [r for r in parse_dumped_records(run.stdout, stamp) if r["name"] in described("records")]
    if records(lines, "AUX"):
        totals = {"kind": "summary", "name": "AUX warnings"}
        wanted.append(totals | _aux_totals(lines))
        seen.append(merged(totals, *(find(each, run.stderr) for each in AUX_WARNINGS.values())))
    if cut_short := sum(
        has_misc(each, "PROC_MAP_PARSE_TIMEOUT") for each in records(lines, "MMAP2")
    ):
        totals = {"kind": "summary", "name": "mapping warning"}
        wanted.append(totals | {"PROC_MAP_PARSE_TIMEOUT": cut_short})
        warning = find("^{PROC_MAP_PARSE_TIMEOUT:d} map information files", run.stderr)
        seen.append(totals | {"PROC_MAP_PARSE_TIMEOUT": 0} | warning)
    return perf.answer([run], wanted, seen)
