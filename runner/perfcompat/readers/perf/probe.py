"""A probe is one way of asking perf what a file holds. The probes are in probes/."""

from collections.abc import Callable
from dataclasses import dataclass

from perfcompat.readers.perf.binary import PerfBinary
from perfcompat.readers.reading import Reading, Trial


@dataclass(frozen=True)
class Probe:
    # The command of its cells, in results, in baselines and for `matrix --command`.
    name: str
    # The sample fields that it can show. Its cells are judged on no others.
    shows: tuple[str, ...]
    # Runs perf and parses the output. The last argument holds those fields of `shows` that the
    # trial's file has, in the same order.
    ask: Callable[[PerfBinary, Trial, tuple[str, ...]], Reading]
    # `perfcompat diff` also uses it on what each side has just recorded.
    reads_fresh_recordings: bool = True
