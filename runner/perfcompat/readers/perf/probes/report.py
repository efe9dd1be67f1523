"""`perf report --stdio`, which shows how many samples fell into each function."""

import re
from collections.abc import Iterator
from dataclasses import replace

from perfcompat.readers.perf.binary import READ_OPTIONS, PerfBinary
from perfcompat.readers.reading import Reading, Trial

# Neither --group nor --no-group is given. On a pipe, either one makes perf mark the first event
# before there is one. That write lands in its hash table of event ids, and one id in 256 then
# crashes it.
COMMAND = "report --stdio --no-children --no-branch-stack -g none -F sample,sym"


def parse(text: str) -> Iterator[tuple[bytes, int]]:
    # For an event group, a line has one count for each event.
    for counts, function in re.findall(r"^((?: +\d+)+) +\[.\] (\S+)", text, re.MULTILINE):
        yield function.encode(), sum(map(int, counts.split()))


def ask(perf: PerfBinary, trial: Trial) -> Reading:
    run = perf.run(trial, [*COMMAND.split(), *READ_OPTIONS])
    fields = [name for name in trial.file.fields if name == "function"]
    return replace(run.reading, samples=trial.table(fields, parse(run.stdout)))
