"""What a real perf records is altered in one field, and a check has to name that field."""

import copy
import os
import re

import pytest

from commands import titles
from perfcompat import programs
from perfcompat.run.recorder import NotRecorded, Recorder
from perfcompat.writing import checks
from perfcompat.writing.kinds import KINDS
from perfcompat.writing.recording import Recording, is_synthesized
from perfcompat.writing.traits import is_choice, traits
from real_perf import ZERO_PGOFF, perf, rewriting
from support import PERFCOMPAT, run

pytestmark = pytest.mark.usefixtures("without_sanitizers")

# perf 7.3 really has these: its CMDLINE has no arguments, and with --no-buildid-cache it ignores
# --timestamp-boundary unless it collects build ids.
REAL_FLAWS = ("CMDLINE.cmdline ", "SAMPLE_TIME.")


@pytest.fixture(scope="module")
def recorded(engine):
    """Gives the run and a copy of the dump of one kind, which is recorded only once."""
    directory = engine.work / "writing"
    recorders, made = {}, {}

    def get(kind, series="7.3"):
        if series not in recorders:
            recorders[series] = Recorder(engine, perf(series), directory / series)
        if (kind, series) not in made:
            path = directory / series / kind
            outcome = recorders[series].make(KINDS[kind], path)
            if isinstance(outcome, NotRecorded):
                pytest.skip(f"cannot record {kind} here: {outcome.reason}")
            made[kind, series] = outcome, programs.dump(path)
        outcome, lines = made[kind, series]
        return outcome, copy.deepcopy(lines)

    return get


def alter(lines, path, value):
    """Sets "NAME.field.0.member" in all lines that have it. `value` may map the old value."""
    name, *keys = (int(key) if key.isdigit() else key for key in path.split("."))
    altered = 0
    for line in lines:
        if line.get("name", line["kind"]) != name:
            continue
        try:
            holder = line
            for key in keys[:-1]:
                holder = holder[key]
            old = holder[keys[-1]]
        except LookupError:
            continue
        holder[keys[-1]] = value(old) if callable(value) else value
        altered += 1
    assert altered, f"the recording has no {path}"


def new_findings(outcome, lines, edit):
    before = checks.audited(outcome, Recording(lines)).flaws
    edit(lines)
    after = checks.audited(outcome, Recording(lines)).flaws
    return {flaw.partition(" at odds")[0]: after[flaw] for flaw in after.keys() - before.keys()}


def plus_one(number):
    return number + 1


@pytest.mark.parametrize("kind", KINDS)
def test_a_sound_recording_has_no_other_flaw(recorded, kind):
    outcome, lines = recorded(kind)
    found = checks.audited(outcome, Recording(lines)).flaws
    assert {flaw: found[flaw] for flaw in found if not flaw.startswith(REAL_FLAWS)} == {}


FAULTS = [
    ("attached-pipe", "MMAP2.pgoff", "0x0", "MMAP2.pgoff"),
    ("attached-pipe", "MMAP2.start", "0x1000", "MMAP2.pid or start"),
    ("attached-pipe", "MMAP2.flags", "0x2", "MMAP2.flags"),
    ("attached-pipe", "MMAP2.build_id_size", 20, "MMAP2.build_id_size"),
    ("attached-pipe", "EVENT_UPDATE.scale", 1.0, "EVENT_UPDATE.scale"),
    ("attached-pipe", "EVENT_UPDATE.event_name", "other", "EVENT_UPDATE.name"),
    ("attached", "MMAP2.min", plus_one, "MMAP2.min"),
    ("attached", "MMAP2.misc", "0x2", "MMAP2.misc"),
    ("attached", "COMM.comm", lambda name: name[:14], "COMM.comm"),
    ("namespaces", "NAMESPACES.link_info.1.ino", 7, "NAMESPACES.link_info.ino"),
    ("attached", "CGROUP.id", plus_one, "CGROUP.id"),
    ("attached", "ID_INDEX.entries.0.tid", plus_one, "ID_INDEX.tid"),
    ("attached", "THREAD_MAP.entries.1.pid", 1, "THREAD_MAP.pid"),
    ("attached", "CPU_MAP.end_cpu", plus_one, "CPU_MAP"),
    ("attached", "GROUP_DESC.groups.0.leader_idx", 0, "GROUP_DESC.leader_idx"),
    ("attached", "EVENT_DESC.events.1.ids", lambda ids: ids[::-1], "EVENT_DESC.ids"),
    ("attached", "CLOCK_DATA.tod_ns", lambda ns: ns // 1000, "CLOCK_DATA.tod_ns"),
    ("attached", "CPU_TOPOLOGY.cpu.0.socket_id", 0, "CPU_TOPOLOGY.cpu.socket_id"),
    ("attached", "NUMA_TOPOLOGY.numa_nodes.1.node", 1, "NUMA_TOPOLOGY.numa_nodes.node"),
    ("attached", "NUMA_TOPOLOGY.numa_nodes.0.mem_free", 9, "NUMA_TOPOLOGY.numa_nodes.mem_free"),
    ("attached", "SAMPLE.addr", "0x0", "number of SAMPLEs"),
    ("namespaces", "attr.namespaces", 0, "attr.namespaces"),
    ("file", "NUMA_TOPOLOGY.numa_nodes.0.mem_free", 1 << 60, "NUMA_TOPOLOGY.numa_nodes.mem_free"),
    ("file", "HOSTNAME.hostname", "", "HOSTNAME.hostname"),
    ("file", "VERSION.version", "1.0", "VERSION.version"),
    ("file", "SAMPLE.tid", 1, "SAMPLE.pid and tid"),
    ("file", "header.mode", "dir", "header.mode"),
    ("z", "COMPRESSED.comp_mmap_len", 4096, "COMPRESSED.comp_mmap_len"),
    ("one-thread", "SAMPLE_TIME.last_sample_time", plus_one, "SAMPLE_TIME.last_sample_time"),
    ("one-thread", "MMAP.pgoff", "0x0", "kernel MMAP.pgoff"),
    ("build-ids", "BUILD_ID.build_ids", [], "the program's build id"),
    ("one-thread", "BUILD_ID.build_ids.0.pid", 0, "BUILD_ID.pid"),
    ("system", "FORK.ptid", 1, "FORK.ptid"),
    ("one-cpu", "EVENT_UPDATE.cpus.mask.1", "0x0", "EVENT_UPDATE.cpus"),
    ("tracepoint", "TRACING_DATA.systems.0.system", "x", "TRACING_DATA.formats"),
    ("stat", "STAT_ROUND.type", 0, "STAT_ROUND.type"),
    ("stat-threads", "STAT_CONFIG.data.1.val", 0, "STAT_CONFIG's INTERVAL"),
    ("stat-threads", "STAT.thread", 0, "STAT.cpu and thread"),
    ("stat-threads", "STAT.val", lambda val: val * 3, "STAT.val"),
    ("stat-bound", "STAT.ena", 1, "STAT.run"),
]


@pytest.mark.parametrize(("kind", "path", "value", "field"), FAULTS)
def test_an_altered_field_is_named(recorded, kind, path, value, field):
    found = new_findings(*recorded(kind), lambda lines: alter(lines, path, value))
    assert re.search("(?s)expected .+, got .+", found[field])


@pytest.mark.parametrize(
    ("kind", "name", "field"),
    [
        ("file", "EXIT", "the kernel's EXIT"),
        ("file", "MMAP2", "the kernel's MMAP2"),
        ("one-thread", "COMM", "COMM.tid"),
        ("one-cpu", "COMM", "COMM of other processes"),
        ("stat", "STAT_CONFIG", "STAT_CONFIG's SCALE"),
    ],
)
def test_a_dropped_record_is_missed(recorded, kind, name, field):
    def drop(lines):
        lines[:] = [line for line in lines if line.get("name") != name]

    assert field in new_findings(*recorded(kind), drop)


def test_misplaced_and_repeated_records_are_noticed(recorded):
    assert "place of FORK" in new_findings(*recorded("system"), list.reverse)
    assert "repeated SAMPLEs" in new_findings(*recorded("file"), lambda lines: lines.extend(lines))


def test_a_record_without_its_fields_is_a_flaw_and_no_crash(recorded):
    def cut(lines):
        for line in lines:
            if line.get("name") == "MMAP2" and is_synthesized(line):
                del line["start"]

    assert "synthesized mappings" in new_findings(*recorded("attached"), cut)


@pytest.mark.parametrize("kind", ["attached", "attached-pipe", "stat"])
@pytest.mark.parametrize("keeps_fields", [True, False])
def test_no_record_or_feature_that_is_cut_short_ends_the_checks(recorded, kind, keeps_fields):
    """The dump says `false` for a sample_id or a layout that does not fit."""
    outcome, lines = recorded(kind)

    def cut(line):
        bare = {key: line[key] for key in ("kind", "name", "misc") if key in line}
        return (line if keeps_fields else bare | {"layout": False}) | {"sample_id": False}

    sound = checks.audited(outcome, Recording(lines)).flaws
    noticed = 0
    for name in {line["name"] for line in lines if "name" in line}:
        recording = Recording([cut(line) if line.get("name") == name else line for line in lines])
        noticed += checks.audited(outcome, recording).flaws != sound
        assert traits(outcome, recording)
    assert noticed or keeps_fields


def test_the_command_line_is_checked_where_perf_writes_it(recorded):
    found = new_findings(
        *recorded("file", "6.12"), lambda lines: alter(lines, "CMDLINE.cmdline", lambda w: w[:-1])
    )
    assert list(found) == ["CMDLINE.cmdline"]


@pytest.mark.parametrize(
    ("path", "value", "trait", "is_fact"),
    [
        ("CLN_SIZE.cln_size", 8, "CLN_SIZE.cln_size", True),
        ("CGROUP.misc", "0x2", "CGROUP.misc", True),
        ("attr.exclude_idle", 1, "attr[0].exclude_idle", True),
        ("attr.exclude_guest", 1, "attr[0].exclude_guest", False),
        ("VERSION.version", "9.9", "VERSION.version", False),
    ],
)
def test_what_has_no_witness_is_a_trait(recorded, path, value, trait, is_fact):
    outcome, lines = recorded("attached")
    before = traits(outcome, Recording(lines))
    alter(lines, path, value)
    assert traits(outcome, Recording(lines))[trait] != before.get(trait)
    assert is_choice(trait) != is_fact


def test_diff_names_a_wrong_pgoff_from_saved_results_too(recorded, tmp_path):
    recorded("attached")
    patched = rewriting("attached", tmp_path / "perf.patched", ZERO_PGOFF)
    real = tmp_path / "perf.plain"
    # With an empty cache, no released perf reads the recordings, which would take most of the time.
    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path)}
    arguments = ("--case", "plain", "--out", "out")
    text = run(PERFCOMPAT, "diff", real, patched, *arguments, env=environment, status=1).out
    assert "Regression: perf record now writes a wrong PERF_RECORD_MMAP2.pgoff\n" in text
    assert re.search(r"at 0x\w+: expected 0x\w+, got 0x0", " ".join(text.split()))
    findings = text.partition("\nFound ")[0]
    assert set(re.findall(r"recorded-[\w-]+", findings)) == {"recorded-attached"}
    saved = run(PERFCOMPAT, "diff", "out/before.json", "out/after.json", status=1).out
    assert titles(saved) == titles(text)


@pytest.mark.parametrize("name", ["HOSTNAME", "CPU_MAP"])
def test_bytes_appended_to_a_feature_or_a_record_are_a_change(recorded, name):
    outcome, lines = recorded("file")
    before = traits(outcome, Recording(lines))
    next(line for line in lines if line.get("name") == name)["rest"] = "0100000000000000"
    added = traits(outcome, Recording(lines)).items() - before.items()
    assert added == {(f"{name}.appended_bytes", "8")}
    assert is_choice(f"{name}.appended_bytes")
