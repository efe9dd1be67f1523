"""What the records of `perf stat record` add up to.

A PERF_RECORD_STAT holds a running total for one counter, CPU and thread, and a
PERF_RECORD_STAT_ROUND closes each set of them.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from perfcompat.programs import Line
from perfcompat.truth.events import Event, events_by_id, updated_events
from perfcompat.truth.lines import constants, features, records
from perfcompat.truth.samples import totals

# enum aggr_mode, as far as every release numbers it alike.
AGGR_NONE, AGGR_GLOBAL, AGGR_SOCKET, AGGR_DIE = range(4)


@dataclass(frozen=True)
class Count:
    """What one counter has counted on one CPU and thread, since the round before."""

    event: Event
    cpu: int
    # The entry of the thread map.
    thread: Line
    value: int
    enabled: int
    running: int
    # The time of its round.
    time: int
    # The record that it comes from.
    record: Line


def stat_config(lines: Sequence[Line]) -> dict[str, int]:
    terms = {number: name for name, number in constants("stat_config_term").items()}
    entries = [entry for record in records(lines, "STAT_CONFIG") for entry in record["data"]]
    return {terms[entry["tag"]]: entry["val"] for entry in entries if entry["tag"] in terms}


def counts(lines: Sequence[Line], *, cpu_is_index: bool = False) -> list[Count]:
    """Under SCALE, a counter that shared its PMU is scaled up to the time that it was enabled.

    Until 5.16 the CPU of a STAT record is an index into CPU_MAP. The checker tells which it is.
    """
    events, scales = events_by_id(updated_events(lines)), stat_config(lines).get("SCALE")
    threads = [entry for record in records(lines, "THREAD_MAP") for entry in record["entries"]]
    cpus = dict(enumerate(totals(lines)["cpus"] or ())) if cpu_is_index else {}
    found: list[Count] = []
    waiting: list[Line] = []
    previous: dict[tuple[int, int, int], Line] = {}
    for record in records(lines, "STAT", "STAT_ROUND"):
        if record["name"] == "STAT":
            if record["id"] in events and record["thread"] < len(threads):
                waiting.append(record)
            continue
        for stat in waiting:
            key = (stat["id"], stat["cpu"], stat["thread"])
            value, enabled, running = (
                stat[name] - previous.get(key, {}).get(name, 0) for name in ("val", "ena", "run")
            )
            previous[key] = stat
            if scales and 0 < running < enabled:
                value = int(float(value) * enabled / running)
            event, thread = events[stat["id"]], threads[stat["thread"]]
            cpu, time = cpus[stat["cpu"]] if stat["cpu"] in cpus else stat["cpu"], record["time"]
            found.append(Count(event, cpu, thread, value, enabled, running, time, stat))
        waiting = []
    return found


def aggregations(
    lines: Sequence[Line], counted: Sequence[Count]
) -> dict[str, Callable[[Count], str]]:
    """For each way of summing counts that the file allows, the label that perf gives a count."""
    ways: dict[str, Callable[[Count], str]] = {
        "global": lambda count: "",
        "cpu": lambda count: f"CPU{count.cpu}",
        "thread": lambda count: f"{count.thread['comm']}-{count.thread['pid']}",
    }
    topology = features(lines).get("CPU_TOPOLOGY", {})
    cpus, dies = topology.get("cpu", []), topology.get("die_id", [])
    # A faulty writer can give a counter a CPU that its own topology lacks.
    known = min(len(cpus), len(dies))
    if known and all(count.cpu < known for count in counted):
        ways["socket"] = lambda count: f"S{cpus[count.cpu]['socket_id']}"
        ways["die"] = lambda count: f"{ways['socket'](count)}-D{dies[count.cpu]}"
        ways["core"] = lambda count: f"{ways['die'](count)}-C{cpus[count.cpu]['core_id']}"
    return ways
