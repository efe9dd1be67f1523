"""Makes the tables of docs/compatibility.md, the page for people who install nothing."""

import itertools
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from perfcompat import programs
from perfcompat.corpus.held_types import types_of_rows
from perfcompat.results.predictions import Prediction, Predictions, Span
from perfcompat.support.text import from_to, listed

PREFIX_OF_BITS = {"sample_type": "PERF_SAMPLE_", "read_format": "PERF_FORMAT_"}


@dataclass(frozen=True)
class Exchange:
    """Consecutive releases whose recordings of one kind are read by the same releases."""

    writers: str
    readers: str
    # Those of the writers of which the suite has a real recording.
    recorded: list[str]


def _reads_all(span: Span) -> bool:
    return set(span.outcomes.values()) == {"complete"}


def _readers_of(recording: Prediction) -> str:
    runs = (list(run) for reads, run in itertools.groupby(recording.readers, _reads_all) if reads)
    return listed([from_to(run[0].first, run[-1].last) for run in runs]) or "none"


def exchanges(predictions: Predictions, kind: str) -> list[Exchange]:
    by_writer = {each.writer: each for each in predictions.recordings if each.kind == kind}

    def readers(writer: str) -> str | None:
        return _readers_of(by_writer[writer]) if writer in by_writer else None

    found = []
    for read_by, run in itertools.groupby(predictions.releases, readers):
        writers = list(run)
        if read_by:
            recorded = [writer for writer in writers if by_writer[writer].case]
            found.append(Exchange(from_to(writers[0], writers[-1]), read_by, recorded))
    return found


def additions() -> dict[str, list[str]]:
    """What each release added to the format, in perf's own names. The newest comes first."""
    history, added = programs.history(), defaultdict(list)
    for row in history["rows"]:
        if row["kind"] == "attr-size":
            added[row["first"]].append(f"`perf_event_attr` of {row['value']} bytes")
    for row in history["rows"]:
        added[row["first"]] += [f"`{name}`" for name in types_of_rows([row["name"]])]
    for table in programs.layouts()["constants"]:
        if prefix := PREFIX_OF_BITS.get(table["name"]):
            for bit in table["constants"]:
                added[bit["first"]].append(f"`{prefix}{bit['name']}`")
    return {release: added[release] for release in history["series"][:0:-1] if added[release]}


def context(predictions: Predictions) -> dict[str, Any]:
    return {
        "predictions": predictions,
        "exchanges": {kind: exchanges(predictions, kind) for kind in predictions.kinds},
        "additions": additions(),
        "first": {row["name"]: row["first"] for row in programs.history()["rows"]},
    }
