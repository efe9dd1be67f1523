"""The ways of asking perf. Each gives a cell for every case and delivery.

To add one, write a module that defines a `PROBE`, and name it in the table below. report.py is
the shortest example. The plan, `matrix --command`, the views and the baselines follow the table.
"""

from perfcompat.readers.perf.probe import Probe
from perfcompat.readers.perf.probes import inject, report, script

PROBES: list[Probe] = [
    script.PROBE,
    report.PROBE,
    inject.PROBE,
]


def probe_names() -> tuple[str, ...]:
    return tuple(probe.name for probe in PROBES)
