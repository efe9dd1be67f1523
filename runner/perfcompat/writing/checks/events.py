"""Checks the attrs, and all that describes the events and says where they were opened."""

import math
from collections import Counter

from perfcompat.programs import Line
from perfcompat.readers.perf.output.patterns import cpu_list
from perfcompat.truth.lines import cpus_of
from perfcompat.writing.audit import ITSELF, MACHINE, MADE_UP, OPTIONS, WORKLOAD, Audit, RecordRun
from perfcompat.writing.kinds import AskedEvent
from perfcompat.writing.machine import read

UPDATE_UNIT, UPDATE_SCALE, UPDATE_NAME, UPDATE_CPUS = range(4)
ANY = -1


def asked_events(audit: Audit) -> list[tuple[AskedEvent, Line]]:
    """The events of the command line, with their attrs. Those that perf adds come after them."""
    return list(zip(audit.run.kind.events, audit.recording.attrs, strict=False))


def target_threads(run: RecordRun) -> list[int]:
    if run.kind.is_on_cpus:
        return [ANY]
    if run.kind.target == "command":
        return [run.workload.main.pid]
    return sorted(task.tid for task in run.measured_tasks)


def _target_cpus(run: RecordRun) -> list[int]:
    if run.kind.target == "cpu":
        return [run.machine.one_cpu]
    return [ANY] if run.kind.is_stat and not run.kind.is_on_cpus else run.machine.online


def attrs(audit: Audit) -> None:
    kind, seen = audit.run.kind, audit.recording.attrs
    audit.within("number of attrs", OPTIONS, (len(kind.events), None), len(seen))
    clock = {"use_clockid": int(kind.clockid is not None), "clockid": kind.clockid or 0}
    for event, attr in asked_events(audit):
        audit.fields("attr", OPTIONS, {**event.attr, **clock}, attr, event.name)
    for flag in kind.flags:
        audit.equal(f"attr.{flag}", OPTIONS, 1, max(attr[flag] for attr in seen))
    for number, attr in enumerate(seen):
        audit.within("attr.ids", ITSELF, (1, None), len(attr["ids"]), f"ids of event {number}")
    for id_, times in Counter(id_ for attr in seen for id_ in attr["ids"]).items():
        audit.equal("attr.ids", ITSELF, 1, times, f"uses of id {id_}")


def _check_name(audit: Audit, field: str, event: AskedEvent, seen: str) -> None:
    if seen != event.name and (event.is_named or not seen.startswith(event.name)):
        audit.fail(field, OPTIONS, event.name, seen)


def event_desc(audit: Audit) -> None:
    recording = audit.recording
    if "EVENT_DESC" not in recording.features:
        return
    entries = recording.features["EVENT_DESC"]["events"]
    audit.equal("EVENT_DESC.nr", ITSELF, len(recording.attrs), len(entries))
    for number, (attr, entry) in enumerate(zip(recording.attrs, entries, strict=False)):
        wanted = {key: attr[key] for key in attr.keys() - {"kind", "ids", "as_record", "at"}}
        audit.fields("EVENT_DESC.attr", ITSELF, wanted, entry["attr"], f"event {number}")
        audit.equal("EVENT_DESC.ids", ITSELF, attr["ids"], entry["ids"], f"event {number}")
    for event, entry in zip(audit.run.kind.events, entries, strict=False):
        _check_name(audit, "EVENT_DESC.name", event, entry["name"])


def group_desc(audit: Audit) -> None:
    wanted = audit.run.kind.groups
    seen = audit.recording.features.get("GROUP_DESC", {}).get("groups", [])
    audit.equal("GROUP_DESC.nr_groups", OPTIONS, len(wanted), len(seen))
    for (name, leader, members), group in zip(wanted, seen, strict=False):
        fields = {"name": name, "leader_idx": leader, "nr_members": members}
        audit.fields("GROUP_DESC", OPTIONS, fields, group)


def event_updates(audit: Audit) -> None:
    run, updates = audit.run, audit.recording.named("EVENT_UPDATE")
    ids = [id_ for attr in audit.recording.attrs for id_ in attr["ids"]]
    for update in updates:
        if update["id"] not in ids:
            audit.fail("EVENT_UPDATE.id", ITSELF, f"one of {ids}", update["id"])
    for event, attr in asked_events(audit):
        own = {update["type"]: update for update in updates if update["id"] in attr["ids"]}
        unit = own.get(UPDATE_UNIT, {}).get("unit", "")
        scale = own.get(UPDATE_SCALE, {}).get("scale", 1)
        audit.equal("EVENT_UPDATE.unit", OPTIONS, event.unit, unit, event.name)
        if not math.isclose(event.scale, scale, rel_tol=1e-12):
            audit.fail("EVENT_UPDATE.scale", OPTIONS, event.scale, scale, event.name)
        if UPDATE_NAME in own or run.kind.mode == "pipe":
            name = own.get(UPDATE_NAME, {}).get("event_name", "")
            _check_name(audit, "EVENT_UPDATE.name", event, name)
        cpus = cpus_of(own[UPDATE_CPUS]["cpus"]) if UPDATE_CPUS in own else None
        pmu = run.sysfs / "bus/event_source/devices" / event.name.partition("/")[0]
        if mask := cpu_list(read(pmu / "cpumask")):
            audit.equal("EVENT_UPDATE.cpus", MADE_UP, mask, cpus, event.name)
        elif cpus not in (None, _target_cpus(run)):
            audit.equal("EVENT_UPDATE.cpus", MACHINE, run.machine.online, cpus, event.name)


def thread_map(audit: Audit) -> None:
    run, maps = audit.run, audit.recording.named("THREAD_MAP")
    entries = [entry for record in maps for entry in record["entries"]]
    seen = sorted(entry["pid"] for entry in entries)
    audit.equal("THREAD_MAP.pid", WORKLOAD, target_threads(run), seen)
    names = {task.tid: task.name for task in run.workload.tasks}
    # perf looks the names up only when it is going to print them.
    for entry in entries:
        if "--per-thread" in run.kind.options or (entry["comm"] and run.kind.target != "command"):
            audit.equal("THREAD_MAP.comm", WORKLOAD, names.get(entry["pid"]), entry["comm"] or None)


def cpu_map(audit: Audit) -> None:
    run = audit.run
    seen = [cpu for record in audit.recording.named("CPU_MAP") for cpu in cpus_of(record)]
    # Some releases add all the CPUs of an uncore PMU, and the made-up ones are not online.
    if run.kind.made_up == "uncore":
        seen = [cpu for cpu in seen if cpu <= run.machine.online[-1]]
    # With -C, a newer perf record follows tasks on every CPU, and lists them all.
    if run.kind.target != "cpu" or seen != run.machine.online:
        audit.equal("CPU_MAP", OPTIONS, _target_cpus(run), seen)


def id_index(audit: Audit) -> None:
    run, recording = audit.run, audit.recording
    entries = [entry for record in recording.named("ID_INDEX") for entry in record["entries"]]
    if not entries:
        return
    ids = sorted(id_ for attr in recording.attrs for id_ in attr["ids"])
    audit.equal("ID_INDEX.id", ITSELF, ids, sorted(entry["id"] for entry in entries))
    for event, attr in asked_events(audit):
        own = [entry for entry in entries if entry["id"] in attr["ids"]]
        wanted = [(cpu, tid) for cpu in _target_cpus(run) for tid in target_threads(run)]
        seen = sorted((entry["cpu"], entry["tid"]) for entry in own)
        audit.equal("ID_INDEX.cpu and tid", OPTIONS, wanted, seen, event.name)
    # There is a ring for each CPU, in order.
    cpus = sorted({entry["cpu"] for entry in entries})
    for entry in entries:
        audit.equal("ID_INDEX.idx", ITSELF, cpus.index(entry["cpu"]), entry["idx"])
    by_id = {entry["id"]: entry for entry in entries}
    for sample in recording.named("SAMPLE"):
        if entry := by_id.get(sample.get("id", sample.get("identifier"))):
            of = f"id {entry['id']}"
            audit.equal("ID_INDEX.cpu", ITSELF, sample.get("cpu", entry["cpu"]), entry["cpu"], of)
            if run.kind.target in ("processes", "thread"):
                audit.equal("ID_INDEX.tid", ITSELF, sample["tid"], entry["tid"], of)


CHECKS = (attrs, event_desc, group_desc, event_updates, thread_map, cpu_map, id_index)
