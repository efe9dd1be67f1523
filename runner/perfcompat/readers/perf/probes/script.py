"""`perf script -F`, which shows the values of each sample.

Where a case also compares what other records say, such as a CPU map or a count of lost samples,
the same cell runs `perf report -D` as well.
"""

from collections.abc import Sequence
from dataclasses import replace

from perfcompat.readers.perf.binary import READ_OPTIONS, PerfBinary
from perfcompat.readers.perf.output.columns import COLUMNS, TableParser, parse
from perfcompat.readers.perf.output.facts import parse_facts
from perfcompat.readers.perf.probe import Probe
from perfcompat.readers.reading import Reading, Trial
from perfcompat.results.terms import PERF_MAIN_COMMAND

# With a call chain, perf prints its frames in place of every column from the address on.
FIELDS_WITH_STACK = ("tid", "time", "period", "stack")


def _read_table(
    perf: PerfBinary, trial: Trial, fields: tuple[str, ...], words: Sequence[str], source: str
) -> Reading:
    parser = TableParser(fields)
    reading = perf.run(trial, words, source, sink=parser.take).reading
    table = parser.finish()
    if not fields:
        return replace(reading, samples={(): table.count})
    return replace(reading, fields=fields, table=table)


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
    words = ["script", *READ_OPTIONS, "--ns", call_chains, "-F", columns]
    if trial.file.is_large:
        return _read_table(perf, trial, fields, words, source)
    run = perf.run(trial, words, source)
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
