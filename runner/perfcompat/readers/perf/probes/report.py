"""`perf report --stdio`, which shows how many samples fell into each function."""

import re
from collections import Counter
from dataclasses import replace

from perfcompat.programs.listing import Values
from perfcompat.readers.perf.binary import READ_OPTIONS, PerfBinary
from perfcompat.readers.perf.probe import Probe
from perfcompat.readers.reading import Reading, Trial

# Neither --group nor --no-group is given. On a pipe, either one makes perf mark the first event
# before there is one. That write lands in its hash table of event ids, and one id in 256 then
# crashes it.
COMMAND = "report --stdio --no-children --no-branch-stack -g none -F sample,sym"


def parse(text: str, *, by_function: bool) -> Counter[Values]:
    samples: Counter[Values] = Counter()
    # For an event group, a line has one count for each event.
    for counts, function in re.findall(r"^((?: +\d+)+) +\[.\] (\S+)", text, re.MULTILINE):
        samples[(function,) if by_function else ()] += sum(map(int, counts.split()))
    return samples


def ask(perf: PerfBinary, trial: Trial, fields: tuple[str, ...]) -> Reading:
    run = perf.run(trial, [*COMMAND.split(), *READ_OPTIONS])
    samples = parse(run.stdout, by_function="function" in fields)
    return replace(run.reading, fields=fields, samples=samples)


PROBE = Probe("report", shows=("function",), ask=ask)
