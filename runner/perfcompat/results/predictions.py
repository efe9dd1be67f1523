"""What the models predict for every release, as a reader of every other release's recordings.

The predictions do not depend on any run, and trying all the fixes takes minutes. So they are stored
in matrix/predictions.json. Tests check that file against the models and the real perfs, and check
the generated recordings against the real ones.
"""

import functools
from dataclasses import dataclass, field
from pathlib import Path

from perfcompat.results.terms import Notice
from perfcompat.support.locations import MATRIX
from perfcompat.support.schema import load

PREDICTIONS = MATRIX / "predictions.json"


@dataclass(frozen=True)
class Span:
    """Consecutive releases whose models do the same with one file."""

    first: str
    last: str
    # The outcome of each command, or "not-modelled".
    outcomes: dict[str, str]
    notice: Notice
    cause: str = ""
    # The options of a `perfcompat convert` whose output the model reads, and what it loses.
    # $RELEASE stands for each release of the span.
    fix: tuple[str, ...] = ()
    losses: tuple[str, ...] = ()
    no_fix: str = ""


@dataclass(frozen=True)
class Prediction:
    """One kind of recording by one release."""

    kind: str
    writer: str
    # The case of the real recording that was replayed, or else the generator's arguments.
    case: str
    arguments: tuple[str, ...]
    readers: tuple[Span, ...]


@dataclass(frozen=True)
class Predictions:
    releases: tuple[str, ...]
    # The releases whose model has been checked against a real perf.
    checked: tuple[str, ...]
    # For each kind of recording, the command that writes it.
    kinds: dict[str, str]
    # What the releases do with a record of a type that none of them knows.
    unknown_record: tuple[Span, ...]
    recordings: tuple[Prediction, ...]
    # For each kind of recording that the oldest release cannot write, the first release that can.
    since: dict[str, str] = field(default_factory=dict)


@functools.cache
def load_predictions(path: Path = PREDICTIONS) -> Predictions:
    return load(Predictions, path, "JSON")
