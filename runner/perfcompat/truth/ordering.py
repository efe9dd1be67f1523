"""The order in which records take effect, which is not their order in the file.

Each CPU has a ring buffer of its own, and perf record empties them in turn. A
PERF_RECORD_FINISHED_ROUND promises that no later record is older than any record before the
previous FINISHED_ROUND. perf's ordered-events.c relies on the same promise.
"""

from collections.abc import Sequence

from perfcompat.programs import Line
from perfcompat.truth.lines import attrs, records

NO_TIME = (0, 2**64 - 1)


def time_of(record: Line) -> int:
    holder = record if record["name"] == "SAMPLE" else record.get("sample_id") or {}
    return int(holder.get("time", 0))


def in_time_order(lines: Sequence[Line]) -> list[Line]:
    """A record without a time takes effect at once. Records with equal times keep their order."""
    if not all(attr["sample_id_all"] for attr in attrs(lines)):
        return records(lines)
    ordered: list[Line] = []
    waiting: list[Line] = []
    settled = 0
    for record in records(lines):
        if time_of(record) not in NO_TIME:
            waiting.append(record)
            continue
        ordered.append(record)
        if record["name"] == "FINISHED_ROUND" and waiting:
            waiting.sort(key=time_of)
            newest = time_of(waiting[-1])
            ordered += (each for each in waiting if time_of(each) <= settled)
            waiting = [each for each in waiting if time_of(each) > settled]
            settled = newest
    return ordered + sorted(waiting, key=time_of)
