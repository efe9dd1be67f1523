"""A probe is one way of asking perf what a file holds. The probes are in probes/."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from perfcompat.corpus.files import CorpusFile
from perfcompat.programs import Line
from perfcompat.readers.perf.binary import PerfBinary, PerfRun, joined
from perfcompat.readers.reading import Answer, Reading, Trial
from perfcompat.truth.releases import known_to


@dataclass(frozen=True)
class Probe:
    # The command of its cells, in results, in baselines and for `matrix --command`.
    name: str
    # Runs perf and parses the output.
    ask: Callable[[PerfBinary, Trial], Reading]
    # It runs on every case that does not name its probes.
    is_usual: bool = True
    # The perf command and the option without which a build gets no cell.
    needs: tuple[str, str] | None = None
    # Whether it runs on a fresh recording, or on one of the user's own.
    suits_recording: Callable[[CorpusFile], bool] = lambda file: True


def answer(
    perf: PerfBinary,
    runs: Sequence[PerfRun],
    wanted: Sequence[Line],
    seen: Sequence[Line],
    *,
    in_order: bool = False,
) -> Reading:
    """The reading of a probe that answers in the text form.

    A perf is not held to the records and features that are newer than itself.
    """
    known = Answer(known_to(perf.release, wanted), known_to(perf.release, seen), in_order)
    return replace(joined(runs), answer=known)
