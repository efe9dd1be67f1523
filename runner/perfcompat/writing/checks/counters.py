"""Checks the settings, the rounds and the counts that `perf stat record` writes."""

import itertools

from perfcompat.programs import Line
from perfcompat.support.text import version_key
from perfcompat.truth import counters
from perfcompat.writing.audit import ITSELF, MACHINE, OPTIONS, WORKLOAD, Audit
from perfcompat.writing.checks.events import ANY, asked_events, target_threads
from perfcompat.writing.kinds import ONE_CPU, PAGE_FAULTS
from perfcompat.writing.workload import SPIN_NS, Task

ROUND_INTERVAL, ROUND_FINAL = 0, 1
# The kernel's clock for counters is not the one that the workload spins by, so leave it room.
LEAST_NS = SPIN_NS // 2


def _rounds(audit: Audit) -> list[list[Line]]:
    """The STAT records before each STAT_ROUND, and any after the last."""
    rounds: list[list[Line]] = [[]]
    for record in audit.recording.records:
        if record["name"] == "STAT":
            rounds[-1].append(record)
        elif record["name"] == "STAT_ROUND":
            rounds.append([])
    return rounds if rounds[-1] else rounds[:-1]


def _is_bound(audit: Audit) -> bool:
    return any(f"cpu={ONE_CPU}" in option for option in audit.run.kind.options)


def stat_config(audit: Audit) -> None:
    kind = audit.run.kind
    terms = counters.stat_config(audit.recording.records)
    interval = int(kind.value_of("--interval-print") or 0)
    scale = int("--no-scale" not in kind.options)
    audit.equal("STAT_CONFIG's INTERVAL", OPTIONS, interval, terms.get("INTERVAL"))
    audit.equal("STAT_CONFIG's SCALE", OPTIONS, scale, terms.get("SCALE"))
    # The AGGR_MODE value for --per-thread is not the same in every release.
    if "--per-thread" not in kind.options:
        mode = counters.AGGR_NONE if "--no-aggr" in kind.options else counters.AGGR_GLOBAL
        audit.equal("STAT_CONFIG's AGGR_MODE", OPTIONS, mode, terms.get("AGGR_MODE"))


def stat_rounds(audit: Audit) -> None:
    rounds = audit.recording.named("STAT_ROUND")
    has_interval = bool(audit.run.kind.value_of("--interval-print"))
    wanted = [ROUND_INTERVAL] * max(len(rounds), 1) if has_interval else [ROUND_FINAL]
    audit.equal("STAT_ROUND.type", OPTIONS, wanted, [record["type"] for record in rounds])
    # With an interval, perf reads the counters once more at the end, and writes no STAT_ROUND.
    bounds = len(rounds), len(rounds) + has_interval
    audit.within("STAT records per STAT_ROUND", ITSELF, bounds, len(_rounds(audit)), "sets of them")
    times = [record["time"] for record in rounds]
    audit.equal("STAT_ROUND.time", ITSELF, sorted(set(times)), times)
    for last in times[-1:]:
        audit.within("STAT_ROUND.time", WORKLOAD, (LEAST_NS, audit.run.elapsed_ns), last)


def stat_places(audit: Audit) -> None:
    """Every round has one count for each event, CPU and thread."""
    run = audit.run
    cpus = run.machine.online if run.kind.is_on_cpus else [ANY]
    if _is_bound(audit):
        cpus = [run.machine.one_cpu]
    threads = range(len(target_threads(run)))
    ids = sorted(id_ for attr in audit.recording.attrs for id_ in attr["ids"])
    for counts in _rounds(audit):
        audit.equal("STAT.id", ITSELF, ids, sorted(count["id"] for count in counts))
        for event, attr in asked_events(audit):
            seen = sorted((c["cpu"], c["thread"]) for c in counts if c["id"] in attr["ids"])
            wanted = list(itertools.product(cpus, threads))
            # Older releases give the CPU as an index into CPU_MAP, and none of them has cpu=.
            if _is_bound(audit) or seen != list(itertools.product(range(len(cpus)), threads)):
                audit.equal("STAT.cpu and thread", OPTIONS, wanted, seen, event.name)


def stat_times(audit: Audit) -> None:
    most = audit.run.elapsed_ns * len(audit.run.workload.tasks)
    latest: dict[int, Line] = {}
    for count in audit.recording.named("STAT"):
        of = f"id {count['id']}"
        audit.within("STAT.run", ITSELF, (0, count["ena"]), count["run"], f"{of}, up to ena")
        audit.within("STAT.ena", MACHINE, (0, most), count["ena"], of)
        # A count is the total since the start, not that of its interval.
        for name in ("val", "ena", "run"):
            earlier = latest.get(count["id"], {}).get(name, 0)
            audit.within(f"STAT.{name}", ITSELF, (earlier, None), count[name], of)
        latest[count["id"]] = count


def _counted_tasks(audit: Audit, count: Line) -> list[Task]:
    run, tasks = audit.run, audit.run.workload.tasks
    if run.kind.is_on_cpus:
        online = run.machine.online
        is_contiguous = online == list(range(len(online)))
        return [task for task in tasks if task.cpu == count["cpu"] and is_contiguous]
    if run.kind.target == "processes":
        tid = audit.recording.named("THREAD_MAP")[0]["entries"][count["thread"]]["pid"]
        return [task for task in tasks if task.tid == tid]
    return tasks


def stat_values(audit: Audit) -> None:
    run = audit.run
    # Before 5.18, perf stat may start its command first and enable the counters too late.
    if run.kind.target != "command" and version_key(run.version) < (5, 18):
        return
    for event, attr in asked_events(audit):
        for count in (c for last in _rounds(audit)[-1:] for c in last if c["id"] in attr["ids"]):
            tasks = _counted_tasks(audit, count)
            of = f"{event.name} of {', '.join(task.name for task in tasks)}"
            if _is_bound(audit) and any(task.cpu != run.machine.one_cpu for task in tasks):
                if all(task.cpu >= 0 for task in tasks):
                    audit.within("STAT.run", WORKLOAD, (0, count["ena"] - 1), count["run"], of)
                continue
            audit.within("STAT.run", WORKLOAD, (LEAST_NS * len(tasks), None), count["run"], of)
            if event.attr["config"] == PAGE_FAULTS:
                # Only the faults of a task that perf attached to are all known.
                most = tasks[0].faults if run.kind.target == "processes" else None
                bounds = sum(len(task.pages) for task in tasks), most
            else:
                bounds = count["run"] // 2, count["run"] * 2
            audit.within("STAT.val", WORKLOAD, bounds, count["val"], of)


CHECKS = (stat_config, stat_rounds, stat_places, stat_times, stat_values)
