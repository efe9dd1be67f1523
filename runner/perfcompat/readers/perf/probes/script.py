"""`perf script -F`, which shows the values of each sample.

It checks the thread, time, address and function, and each further field that the file holds and
this perf can print. A case's `compare` can add the frames of each call chain. It can also add the
CPUs, lost samples, AUX gaps or threads, for which the same cell runs `perf report -D` as well.
"""

import re
from dataclasses import replace

from perfcompat.programs import Line
from perfcompat.readers.perf.binary import READ_OPTIONS, PerfBinary
from perfcompat.readers.perf.output.columns import COLUMNS, TableParser
from perfcompat.readers.perf.output.records import parse_dumped_records
from perfcompat.readers.reading import Reading, Trial
from perfcompat.truth.lines import records
from perfcompat.truth.samples import totals

# With a call chain, perf prints its frames in place of every column from the address on.
FIELDS_WITH_STACK = ("tid", "time", "period", "stack")


def read_samples(perf: PerfBinary, trial: Trial, source: str = "$FILE") -> Reading:
    """Asks for as many of the file's fields as this perf can print together."""
    if "stack" in trial.file.fields:
        fields = [name for name in trial.file.fields if name in FIELDS_WITH_STACK]
    else:
        fields = [name for name in trial.file.fields if COLUMNS[name].option in perf.script_fields]
    # Without any of the fields, the event's name still gives one line for each sample.
    columns = ",".join(COLUMNS[name].option for name in fields) or "event"
    call_chains = "--no-inline" if "stack" in fields else "-G"
    parser = TableParser(fields, names_registers=bool(trial.file.truth.stated))
    words = ["script", *READ_OPTIONS, "--ns", call_chains, "-F", columns]
    return replace(perf.run(trial, words, source, parser.take).reading, samples=parser.finish())


def parse_totals(stdout: str, stderr: str) -> Line:
    """As truth.samples.totals() gives them, from what `perf report -D` prints."""
    shown = parse_dumped_records(stdout)
    gaps = re.findall(r"AUX data (?:lost|had gaps in it) (\d+) times", stderr)
    cpus = [record.get("cpus") for record in records(shown, "CPU_MAP")]
    tasks_and_losses = records(shown, "COMM", "FORK", "LOST", "LOST_SAMPLES")
    return totals(tasks_and_losses) | {"cpus": next(iter(cpus), None), "gaps": sum(map(int, gaps))}


def ask(perf: PerfBinary, trial: Trial) -> Reading:
    reading = read_samples(perf, trial)
    if reading.ending or not trial.file.totals:
        return reading
    dump = perf.run(trial, ["report", "--stdio", "-D", *READ_OPTIONS])
    commands = f"{reading.run} && {dump.reading.run}"
    if dump.reading.ending:
        return replace(dump.reading, run=commands)
    return replace(
        reading,
        totals=parse_totals(dump.stdout, dump.stderr),
        run=commands,
        sanitizer_report=reading.sanitizer_report or dump.reading.sanitizer_report,
    )
