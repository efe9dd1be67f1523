"""Checks that the samples which the kernel made all came through, each of them once."""

from collections import Counter

from perfcompat.comparing.comparer import Hex
from perfcompat.truth.lines import constants
from perfcompat.writing.audit import ITSELF, OPTIONS, WORKLOAD, Audit
from perfcompat.writing.checks.events import asked_events
from perfcompat.writing.kinds import PAGE_FAULTS, RING_PAGES


def sample_fields(audit: Audit) -> None:
    for sample in audit.recording.named("SAMPLE"):
        for name in ("ip", "pid", "tid", "time", *audit.run.kind.sample_fields):
            if name not in sample:
                audit.fail(f"SAMPLE.{name}", OPTIONS, "the field", None)


def sampled_tasks(audit: Audit) -> None:
    run, recording = audit.run, audit.recording
    # Other tasks can take all the samples of a CPU, and a small ring can drop all of a task's.
    if run.kind.is_on_cpus or run.kind.ring_pages < RING_PAGES or recording.has_lost_records:
        return
    wanted = {(task.pid, task.tid) for task in run.measured_tasks}
    seen = {(sample["pid"], sample["tid"]) for sample in recording.named("SAMPLE")}
    audit.equal("SAMPLE.pid and tid", WORKLOAD, sorted(wanted), sorted(seen))


def page_faults(audit: Audit) -> None:
    """Each page that a task touched is one sample, unless the recording says that it was lost."""
    run, recording = audit.run, audit.recording
    if "-d" not in run.kind.options:
        return
    event, attr = asked_events(audit)[0]
    if event.attr["config"] != PAGE_FAULTS:
        return
    entries = [entry for record in recording.named("ID_INDEX") for entry in record["entries"]]
    tids = {entry["id"]: entry["tid"] for entry in entries if entry["id"] in attr["ids"]}
    samples = [sample for sample in recording.named("SAMPLE") if not sample.get("event")]
    lost: Counter[int | None] = Counter()
    for record in recording.synthesized("LOST_SAMPLES"):
        audit.equal("LOST_SAMPLES.misc", OPTIONS, Hex(0), record["misc"])
        lost[record["sample_id"].get("id")] += record["lost"]
    for task in run.measured_tasks:
        own = [sample for sample in samples if sample["tid"] == task.tid]
        touched = [address for s in own if (address := s["addr"]) in task.pages]
        if run.kind.ring_pages == RING_PAGES and not recording.has_lost_records:
            name = "number of SAMPLEs"
            audit.equal(name, WORKLOAD, len(task.pages), len(set(touched)), f"pages of {task.name}")
        # A record without an id does not say whose samples were lost.
        if attr["read_format"] & constants("read_format")["LOST"] and None not in lost:
            total = len(own) + sum(lost[id_] for id_, tid in tids.items() if tid == task.tid)
            bounds = len(task.pages), task.faults
            audit.within("SAMPLEs plus LOST_SAMPLES.lost", WORKLOAD, bounds, total, task.name)


def repeats(audit: Audit) -> None:
    samples = audit.recording.named("SAMPLE")
    keys = ("event", "cpu", "tid", "time", "ip", "addr")
    different = {tuple(sample.get(key) for key in keys) for sample in samples}
    # A clock that only moves with the timer tick gives a few samples the same time, but not half.
    if samples and len(different) <= len(samples) // 2:
        audit.fail("repeated SAMPLEs", ITSELF, f"{len(samples)} different ones", len(different))


CHECKS = (sample_fields, sampled_tasks, page_faults, repeats)
