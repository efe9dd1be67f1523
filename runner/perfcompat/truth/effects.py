"""Adds to each sample the values that follow from the features and from earlier records.

A reader can print a record correctly and still apply it wrongly, so these keys are checked too:

    comm                            from COMM and FORK
    event_name, period              from the sample's id, EVENT_DESC and EVENT_UPDATE; for a
                                    sample that reads counters, the period is their increase
    dso, dso_offset, function,      from MMAP, MMAP2, FORK, KSYMBOL and CALLCHAIN_DEFERRED
      function_offset, frames
    cgroup_path, cgroup_namespace   from CGROUP and NAMESPACES
    tod_ns, socket                  from CLOCK_DATA and CPU_TOPOLOGY
    trace                           from the tracepoint's format in TRACING_DATA
    machine_pid, vcpu               from ID_INDEX

A key is left out where the file does not determine it. The checker replays some of this too, for
its models. The two share no code, so that each checks the other.
"""

from collections.abc import Iterator, Sequence

from perfcompat.programs import Line
from perfcompat.truth.address_space import Mapping, Program, dso_name, find_mapping, locate
from perfcompat.truth.events import Event, apply_update, described_events, events_by_id
from perfcompat.truth.lines import constants, cpumode, features, records, samples_have
from perfcompat.truth.machine import Machine, is_kernel_mode
from perfcompat.truth.ordering import in_time_order
from perfcompat.truth.tracepoints import tracepoints

HOST = 0
U64 = 2**64


def stated_build_ids(lines: Sequence[Line]) -> list[Line]:
    """The entries of the BUILD_ID feature, and the BUILD_ID records that a pipe has instead."""
    return [*features(lines).get("BUILD_ID", {}).get("build_ids", []), *records(lines, "BUILD_ID")]


def _context_markers() -> dict[int, str]:
    return {value % U64: name for name, value in constants("callchain_context").items()}


class _Replay:
    def __init__(self, lines: Sequence[Line], program: Program) -> None:
        self._program = program
        self._features = features(lines)
        self._events = described_events(lines)
        self._events_by_id = events_by_id(self._events)
        self._tracepoints = tracepoints(lines)
        self._markers = _context_markers()
        self._build_ids = {
            dso_name(entry["filename"]): entry["build_id"] for entry in stated_build_ids(lines)
        }
        self._machines: dict[int, Machine] = {}
        self._cgroups: dict[int, str] = {}
        # The entries_2 of PERF_RECORD_ID_INDEX, by id.
        self._guests: dict[int, Line] = {}
        # The last value of each counter that samples have read.
        self._counters: dict[tuple[int, int], int] = {}
        # The samples whose user frames have yet to come.
        self._deferred: list[Line] = []

    def _guest(self, record: Line) -> Line:
        holder = record.get("sample_id") or record
        guest = self._guests.get(holder.get("identifier", holder.get("id", 0)), {})
        return guest if guest.get("machine_pid") else {}

    def _machine(self, record: Line) -> Machine:
        misc = constants("misc")
        in_guest = cpumode(record) in (misc["GUEST_KERNEL"], misc["GUEST_USER"])
        key = self._guest(record).get("machine_pid", -1) if in_guest else HOST
        return self._machines.setdefault(key, Machine())

    def _place(self, sample: Line, mode: int, address: int) -> Line:
        machine = self._machine(sample)
        mapping: Mapping | None = None
        if is_kernel_mode(mode):
            # Without a mapping of the kernel, perf looks at the kernel that it runs on.
            if not machine.kernel:
                return {}
            mapping = find_mapping(machine.kernel, address)
        elif machine.thread(sample["tid"]).has_exited:
            return {}
        elif mode != constants("misc")["HYPERVISOR"]:
            mapping = find_mapping(machine.mappings(sample["pid"]), address)
        place = locate(mapping, address, self._program)
        if mapping:
            place["build_id"] = mapping.build_id or self._build_ids.get(mapping.dso)
        if mapping and mapping.record:
            place["mapping"] = mapping.record
        return place

    def _frames(self, sample: Line) -> list[Line]:
        frames, mode = [], constants("misc")["USER"]
        for address in sample["callchain"]:
            marker = self._markers.get(address)
            if marker == "USER_DEFERRED":
                break
            if marker:
                mode = constants("misc").get("HYPERVISOR" if marker == "HV" else marker, mode)
            else:
                frames.append(self._place(sample, mode, address))
        return frames

    def _from_features(self, sample: Line) -> Line:
        effects: Line = {}
        if "time" in sample and (clock := self._features.get("CLOCK_DATA")):
            effects["tod_ns"] = clock["tod_ns"] + sample["time"] - clock["clockid_ns"]
        cpus = self._features.get("CPU_TOPOLOGY", {}).get("cpu", [])
        if 0 <= sample.get("cpu", -1) < len(cpus):
            effects["socket"] = cpus[sample["cpu"]]["socket_id"]
        return effects

    def _from_thread(self, sample: Line) -> Line:
        thread = self._machine(sample).thread(sample["tid"])
        effects: Line = {"cgroup_namespace": list(thread.cgroup_namespace)}
        if thread.comm is not None and not thread.has_exited:
            effects["comm"] = thread.comm
        if "ip" in sample:
            effects |= self._place(sample, cpumode(sample), sample["ip"])
        if "callchain" in sample:
            effects["frames"] = self._frames(sample)
        return effects

    def _from_event(self, sample: Line, event: Event) -> Line:
        effects: Line = {"period": sample.get("period", event.attr["sample_period"])}
        is_tracepoint = event.attr["type"] == constants("event_type")["TRACEPOINT"]
        if is_tracepoint and (tracepoint := self._tracepoints.get(event.attr["config"])):
            effects["event_name"] = tracepoint.name
            effects["trace"] = tracepoint.values(sample.get("raw", {}).get("rest", ""))
        if event.name is not None:
            effects["event_name"] = event.name
        return effects

    def _resolve(self, sample: Line) -> Iterator[Line]:
        """A sample that reads counters stands for one sample of each counter that has moved."""
        event = self._events[sample.get("event", 0)]
        resolved = sample | self._guest(sample) | self._from_features(sample)
        if "tid" in sample:
            resolved |= self._from_thread(sample)
        if sample.get("cgroup") in self._cgroups:
            resolved["cgroup_path"] = self._cgroups[sample["cgroup"]]
        if not samples_have(event.attr, "READ"):
            yield resolved | self._from_event(sample, event)
            return
        for index, counter in enumerate(sample["read"].get("values", [sample["read"]])):
            member = self._events_by_id.get(counter.get("id"), event)
            # An inherited event counts for each thread apart.
            key = (counter.get("id", 0), sample.get("tid", 0) if event.attr["inherit"] else 0)
            period = (counter["value"] - self._counters.get(key, 0)) % U64
            self._counters[key] = counter["value"]
            if period:
                own = {"period": period, "member": index}
                yield resolved | self._from_event(sample, member) | own

    def _is_deferred(self, sample: Line) -> bool:
        chain = sample.get("callchain", [])
        return len(chain) >= 2 and self._markers.get(chain[-2]) == "USER_DEFERRED"

    def _complete_deferred(self, record: Line) -> Iterator[Line]:
        tid = (record.get("sample_id") or {}).get("tid")
        own = [sample for sample in self._deferred if sample.get("tid") == tid]
        self._deferred = [sample for sample in self._deferred if sample.get("tid") != tid]
        for sample in own:
            chain = sample["callchain"]
            if chain[-1] == record["cookie"]:
                chain = [*chain[:-2], constants("callchain_context")["USER"] % U64, *record["ips"]]
            yield from self._resolve(sample | {"callchain": chain})

    def take(self, record: Line) -> Iterator[Line]:
        match record["name"]:
            case "SAMPLE" if self._is_deferred(record):
                self._deferred.append(record)
            case "SAMPLE":
                yield from self._resolve(record)
            case "CALLCHAIN_DEFERRED":
                yield from self._complete_deferred(record)
            case "CGROUP":
                self._cgroups.setdefault(record["id"], record["path"])
            case "EVENT_UPDATE" if record["id"] in self._events_by_id:
                apply_update(self._events_by_id[record["id"]], record)
            case "ID_INDEX":
                ids = (entry["id"] for entry in record["entries"])
                self._guests |= dict(zip(ids, record.get("entries_2", []), strict=False))
            case _:
                self._machine(record).apply(record)

    def finish(self) -> Iterator[Line]:
        for sample in self._deferred:
            yield from self._resolve(sample)


def resolved_samples(lines: Sequence[Line], program: Program) -> list[Line]:
    """The samples in the order in which a reader should deliver them."""
    replay = _Replay(lines, program)
    samples = [sample for record in in_time_order(lines) for sample in replay.take(record)]
    return [*samples, *replay.finish()]
