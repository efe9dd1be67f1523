"""The probes. Each is one way of asking perf what a file holds, and its module says how.

script, report and inject run on every case that does not name its probes, and count samples. The
others run where a case lists them under `probes`, and on the recordings that `diff` makes. They
turn perf's output into the text form and count values. Other perf commands are left to the
scenarios, and so are jitdumps, AUX data and stack dumps.

The fields-* and big-fields-* cases are made for the value probes: their values are distinct,
nonzero and fill their width, and each flag occurs both set and clear. The expected values are what
the generator says it wrote, or for a real recording its dump.

To add a probe, write a module with a function `ask`; events.py is a short example. It runs perf and
passes `perf.answer()` the expected lines and the printed ones. Add a row to PROBES below, which the
plan, the views and the baselines all follow. Then list the probe under `probes` in the cases that
need it, or set `is_usual` to run it on every case, and run `make results`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from perfcompat.corpus.files import CorpusFile
from perfcompat.readers.perf.binary import PerfBinary
from perfcompat.readers.perf.probes import (
    build_ids,
    counters,
    effects,
    events,
    header,
    histogram,
    inject,
    inject_dump,
    new_types,
    records,
    report,
    script,
    sideband,
)
from perfcompat.readers.reading import Reading, Trial
from perfcompat.results.terms import NEW_TYPES_COMMAND
from perfcompat.truth import lines


@dataclass(frozen=True)
class Probe:
    # Runs perf and parses the output.
    ask: Callable[[PerfBinary, Trial], Reading]
    # Whether it runs on a fresh recording, or on one of the user's own.
    suits_recording: Callable[[CorpusFile], bool] = lambda file: True
    # It runs on every case that does not name its probes.
    is_usual: bool = False
    # The option of `perf inject` that the probe needs. A build without it gets no cell.
    inject_option: str = ""


def _has_samples(file: CorpusFile) -> bool:
    return bool(file.info.samples)


# The key is the command name in results, in baselines and for `matrix --command`.
PROBES = {
    "script": Probe(script.ask, is_usual=True),
    "report": Probe(report.ask, is_usual=True),
    "inject": Probe(inject.ask, lambda file: False, is_usual=True),
    "header": Probe(header.ask),
    "events": Probe(events.ask),
    "build-ids": Probe(build_ids.ask, _has_samples),
    "records": Probe(records.ask),
    "sideband": Probe(sideband.ask, _has_samples),
    "effects": Probe(effects.ask, _has_samples),
    "histogram": Probe(histogram.ask, _has_samples),
    "counters": Probe(counters.ask, lambda file: bool(lines.records(file.truth.lines, "STAT"))),
    **{
        style.name: Probe(
            partial(inject_dump.ask, style), partial(inject_dump.suits, style), False, style.option
        )
        for style in inject_dump.STYLES
    },
    NEW_TYPES_COMMAND: Probe(new_types.ask, lambda file: False),
}
