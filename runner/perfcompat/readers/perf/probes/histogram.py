"""`perf report` by thread, cgroup, namespace and socket, which `perf script` cannot all show.

It checks the samples and periods of each entry, and the total of lost samples.
"""

import re
from collections.abc import Iterable, Sequence

from perfcompat.programs import Line
from perfcompat.readers.perf.binary import READ_OPTIONS, PerfBinary
from perfcompat.readers.perf.output.patterns import find, find_all
from perfcompat.readers.reading import Reading, Trial
from perfcompat.truth.events import groups
from perfcompat.truth.lines import has_misc, records

COMMAND = "report --stdio --no-children --no-branch-stack -g none -t |"
# For each sort key, the key of a sample that it shows, and its pattern.
SORT_KEYS = {
    "cgroup": ("cgroup_path", "{cgroup_path:s}"),
    "cgroup_id": ("cgroup_namespace", "{dev:d}/{ino:x}"),
    "socket": ("socket", "{socket:d}"),
    "pid": ("tid", "{tid:d}:.*?"),
}


def _totals(entries: Iterable[Line], keys: Sequence[str]) -> list[Line]:
    """Sums over the events, since perf prints a table for each or a column for each."""
    totals: dict[str, Line] = {}
    for entry in entries:
        own = {key: entry.get(key) for key in keys}
        empty = {"kind": "summary", "name": "histogram entry", **own, "samples": 0, "period": 0}
        total = totals.setdefault(repr(own), empty)
        total["samples"] += entry.get("samples", 1)
        total["period"] = (total["period"] + entry["period"]) % 2**64
    return list(totals.values())


def _entries(text: str, sort_keys: Sequence[str]) -> Iterable[Line]:
    """A line begins with each event's number of samples, and then each event's period."""
    keys = r"\s*\|\s*".join(SORT_KEYS[name][1] for name in sort_keys)
    for entry in find_all(r"^(?=[\x20\d]){samples:s}\|{period:s}\|\s*" + keys + r"[\x20|]*$", text):
        for key in ("samples", "period"):
            entry[key] = sum(map(int, re.findall(r"\d+", entry[key])))
        yield entry | {"cgroup_namespace": [entry.get("dev"), entry.get("ino")]}


def ask(perf: PerfBinary, trial: Trial) -> Reading:
    samples = trial.file.truth.resolved_samples
    sort_keys = [
        name for name, (key, _) in SORT_KEYS.items() if all(key in sample for sample in samples)
    ]
    # For a group of events perf cuts the line short, in the middle of the last column.
    if groups(trial.file.truth.lines) and "pid" in sort_keys:
        sort_keys.remove("pid")
    keys = [SORT_KEYS[name][0] for name in sort_keys]
    columns = ",".join(["sample", "period", *sort_keys])
    run = perf.run(trial, [*COMMAND.split(), "-F", columns, *READ_OPTIONS])
    wanted, seen = _totals(samples, keys), _totals(_entries(run.stdout, sort_keys), keys)

    reports = records(trial.file.truth.lines, "LOST_SAMPLES")
    if losses := [each["lost"] for each in reports if not has_misc(each, "LOST_SAMPLES_BPF")]:
        total = {"kind": "summary", "name": "lost samples"}
        wanted.append(total | {"total": sum(losses)})
        seen.append(total | find("^# Total Lost Samples: {total:d}", run.stdout))
    return perf.answer([run], wanted, seen)
