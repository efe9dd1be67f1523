"""`perf script` and `perf stat report` on the counters that `perf stat record` writes."""

import re
from collections.abc import Callable, Collection, Sequence

from perfcompat import programs
from perfcompat.programs import Line
from perfcompat.readers.perf.binary import PerfBinary
from perfcompat.readers.perf.output.patterns import find, find_all
from perfcompat.readers.reading import Reading, Trial
from perfcompat.truth import counters
from perfcompat.truth.counters import Count

RECORDED_WAYS = {
    counters.AGGR_NONE: "cpu",
    counters.AGGR_GLOBAL: "global",
    counters.AGGR_SOCKET: "socket",
    counters.AGGR_DIE: "die",
}
_TABLE_ROW = r"^\s*{cpu:d} {pid:d} {val:d} {ena:d} {run:d} {time:d} {event_name:rest}"
# The separator is one that no event's name has. A sum over CPUs has their number after its label.
SEPARATOR = ";"
_SUM = (
    r"^\s*(?:{time:seconds};(?=(?:[^;]*;){5}))?(?:(?=[A-Za-z-]){label:s};(?:\d+;(?=\d))?)?"
    r"{value:f};{unit:s};{event_name:s};{run:d};{share:f};"
)


def _named(count: Count) -> Line:
    return {} if count.event.name is None else {"event_name": count.event.name}


def _table(counts: Sequence[Count]) -> list[Line]:
    return [
        {"kind": "summary", "name": "count", "cpu": count.cpu, "pid": count.thread["pid"]}
        | {"val": count.value, "ena": count.enabled, "run": count.running, "time": count.time}
        | _named(count)
        for count in counts
    ]


def _as_recorded(counts: Sequence[Count]) -> list[Line]:
    return [
        row | {key: count.record[key] for key in ("val", "ena", "run")}
        for row, count in zip(_table(counts), counts, strict=True)
    ]


def _numbers(table: Sequence[Line]) -> list[tuple[int, int, int]]:
    return sorted((row["val"], row["ena"], row["run"]) for row in table)


def _sums(counts: Sequence[Count], way: str, label_of: Callable[[Count], str]) -> list[Line]:
    parts: dict[tuple[int, int, str], list[Count]] = {}
    for count in counts:
        parts.setdefault((count.time, id(count.event), label_of(count)), []).append(count)
    lines = []
    for (time, _, label), own in parts.items():
        event = own[0].event
        value = sum(count.value for count in own) * event.scale
        line = {"kind": "summary", "name": f"sum by {way}", "time": time, "label": label}
        line |= {"value": round(value, 2), "unit": event.unit, **_named(own[0])}
        lines.append(line | {"run": sum(count.running for count in own)})
    return lines


def _parse_sums(text: str, way: str, has_interval: bool) -> list[Line]:
    pattern = _SUM if has_interval else re.sub(r"\(\?:\{time.*?\)\)\?", "", _SUM, count=1)
    # perf prints this for a counter that never ran, whose value is zero.
    lines = text.replace("<not counted>", "0").split("\n")
    found = (find(pattern, line) for line in lines)
    return [{"kind": "summary", "name": f"sum by {way}", **line} for line in found if line]


def _ways(
    perf: PerfBinary, lines: Sequence[Line], counts: Sequence[Count], possible: Collection[str]
) -> dict[str, list[str]]:
    """The aggregation that the file asks for, and a finer one that shows topology or threads."""
    recorded = RECORDED_WAYS.get(counters.stat_config(lines).get("AGGR_MODE", -1), "")
    ways: dict[str, list[str]] = {recorded: []} if recorded in possible else {}
    finer = "thread" if any(count.cpu < 0 for count in counts) else "core"
    if finer in possible and perf.has_option("stat report", f"--per-{finer}"):
        ways[finer] = [f"--per-{finer}"]
    return ways


def ask(perf: PerfBinary, trial: Trial) -> Reading:
    lines = trial.file.truth.lines
    meaning = programs.check(trial.file.truth.recording, "--values")
    counts = counters.counts(lines, cpu_is_index=meaning["stat_cpu_is_index"])
    runs = [perf.run(trial, ["script", "-f"])]
    seen = [
        {"kind": "summary", "name": "count", **row} for row in find_all(_TABLE_ROW, runs[0].stdout)
    ]
    # Where the counters are to be summed, some releases list them as recorded, which is right too.
    wanted = _as_recorded(counts)
    if _numbers(wanted) != _numbers(seen):
        wanted = _table(counts)
    has_interval = bool(counters.stat_config(lines).get("INTERVAL"))
    aggregations = counters.aggregations(lines, counts)
    for way, options in _ways(perf, lines, counts, aggregations).items():
        runs.append(perf.run(trial, ["stat", "-x", SEPARATOR, "report", *options]))
        wanted += _sums(counts, way, aggregations[way])
        seen += _parse_sums(runs[-1].stderr, way, has_interval)
    return perf.answer(runs, wanted, seen)
