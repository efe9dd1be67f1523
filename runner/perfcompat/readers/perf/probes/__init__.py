"""The ways of asking perf. Each gives a cell for every delivery of the cases that use it.

To add one, write a module that defines a `PROBE`, and name it in the table below. events.py is
a short example. The plan, `matrix --command`, the views and the baselines follow the table.
"""

from perfcompat.readers.perf.probe import Probe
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

PROBES: list[Probe] = [
    script.PROBE,
    report.PROBE,
    inject.PROBE,
    header.PROBE,
    events.PROBE,
    build_ids.PROBE,
    records.PROBE,
    sideband.PROBE,
    effects.PROBE,
    histogram.PROBE,
    counters.PROBE,
    *inject_dump.PROBES,
    new_types.PROBE,
]


def probe_names() -> tuple[str, ...]:
    return tuple(probe.name for probe in PROBES)
