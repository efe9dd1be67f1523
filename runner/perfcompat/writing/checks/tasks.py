"""Checks the records that name the workload's tasks, their parents, namespaces and cgroups."""

from perfcompat.comparing.comparer import Hex
from perfcompat.programs import Line
from perfcompat.truth.lines import misc
from perfcompat.writing.audit import ITSELF, MACHINE, WORKLOAD, Audit, RecordRun
from perfcompat.writing.recording import is_synthesized
from perfcompat.writing.workload import Task

TASK_RECORDS = ("FORK", "COMM", "NAMESPACES", "MMAP", "MMAP2")


def described_tasks(run: RecordRun) -> list[Task]:
    """The tasks that were running before perf started, and that it has to describe."""
    if run.kind.target == "command":
        return []
    if run.kind.target == "thread":
        return [run.workload.main, run.workload.chosen_thread]
    return run.workload.tasks


def _synthesized_for(audit: Audit, name: str, task: Task) -> list[Line]:
    records = [r for r in audit.recording.synthesized(name) if r["tid"] == task.tid]
    if not records:
        audit.fail(f"{name}.tid", WORKLOAD, f"a record with tid {task.tid}", None, task.name)
    return records


def names(audit: Audit) -> None:
    run = audit.run
    for task in described_tasks(run):
        for record in _synthesized_for(audit, "COMM", task):
            wanted = {"pid": task.pid, "comm": task.name, "misc": Hex(0)}
            audit.fields("COMM", WORKLOAD, wanted, record, task.name)
    # A command has a name of perf's choosing until it calls exec.
    if run.kind.target == "command":
        for record in _synthesized_for(audit, "COMM", run.workload.main):
            audit.equal("COMM.pid", WORKLOAD, run.workload.main.pid, record["pid"])


def parents(audit: Audit) -> None:
    if not audit.run.kind.is_on_cpus:
        return
    for task in audit.run.workload.tasks:
        # A reader lets a thread share the mappings of its parent, so that must be its process.
        parent = task.ppid if task.tid == task.pid else task.pid
        wanted = {"pid": task.pid, "ppid": parent, "ptid": parent, "misc": misc("FORK_EXEC")}
        for record in _synthesized_for(audit, "FORK", task):
            audit.fields("FORK", WORKLOAD, wanted, record, task.name)


def other_processes(audit: Audit) -> None:
    """Each process that lived from before perf started until after it ended needs a COMM."""
    lasting = {pid for pid, _ in audit.run.start.processes & audit.run.end.processes}
    for pid in sorted(lasting - {record["pid"] for record in audit.recording.named("COMM")}):
        audit.fail("COMM of other processes", MACHINE, f"a record with pid {pid}", None)


def namespaces(audit: Audit) -> None:
    if "--namespaces" not in audit.run.kind.options:
        return
    for task in described_tasks(audit.run):
        for record in _synthesized_for(audit, "NAMESPACES", task):
            audit.equal("NAMESPACES.pid", WORKLOAD, task.pid, record["pid"], task.name)
            links = record["link_info"][: len(task.namespaces)]
            for column, name in enumerate(("dev", "ino")):
                wanted, seen = [n[column] for n in task.namespaces], [n[name] for n in links]
                audit.equal(f"NAMESPACES.link_info.{name}", WORKLOAD, wanted, seen, task.name)


def cgroups(audit: Audit) -> None:
    """Other cgroups come and go, but those that the workload is in have to stay."""
    if "--all-cgroups" not in audit.run.kind.options:
        return
    seen = {record["path"]: record["id"] for record in audit.recording.synthesized("CGROUP")}
    for path, id_ in audit.run.machine.cgroups.items():
        if path in seen:
            audit.equal("CGROUP.id", MACHINE, id_, seen[path], path)
        else:
            audit.fail("CGROUP.path", MACHINE, path, " ".join(seen) or None)


def order(audit: Audit) -> None:
    """FORK must come first, since it resets a task, and FINISHED_INIT must end the set-up."""
    tids = {task.tid for task in audit.run.workload.tasks}
    described: dict[int, str] = {}
    is_set_up = has_samples = False
    for record in audit.recording.records:
        name = record["name"]
        has_samples |= name == "SAMPLE"
        if name == "FINISHED_INIT":
            is_set_up = True
            if has_samples:
                audit.fail("place of FINISHED_INIT", ITSELF, "before the samples", "after some")
        elif name in TASK_RECORDS and is_synthesized(record) and record["tid"] in tids:
            if is_set_up:
                audit.fail("place of FINISHED_INIT", ITSELF, f"after {name}", "before it")
            if name == "FORK" and record["tid"] in described:
                audit.fail("place of FORK", ITSELF, f"before {described[record['tid']]}", "after")
            described[record["tid"]] = name


def followed_tasks(audit: Audit) -> None:
    """The kernel reports on a command's tasks, provided that perf asks it to and keeps it all."""
    run, recording = audit.run, audit.recording
    if recording.has_lost_records:
        return
    wanted: list[tuple[str, Task]] = []
    if run.kind.target == "command":
        wanted += [(name, task) for name in ("FORK", "EXIT") for task in run.workload.tasks[1:]]
        wanted += [("COMM", task) for task in run.workload.tasks]
    if "--switch-events" in run.kind.options:
        wanted += [("SWITCH", task) for task in run.workload.tasks]
    for name, task in wanted:
        tids = {
            record.get("tid", record["sample_id"]["tid"]) for record in recording.from_kernel(name)
        }
        if task.tid not in tids:
            audit.fail(f"the kernel's {name}", WORKLOAD, "a record", None, task.name)


CHECKS = (names, parents, other_processes, namespaces, cgroups, order, followed_tasks)
