"""What the generator states of its files, and what follows from that for each sample."""

import json
from collections import Counter

import pytest

from described_fields import holders, label_of
from perfcompat import programs
from perfcompat.corpus.cases import load_cases
from perfcompat.truth.address_space import Program
from perfcompat.truth.counters import counts
from perfcompat.truth.effects import resolved_samples
from perfcompat.truth.lines import comparable, records
from support import assemble

CASES = load_cases()
ATTR = {"kind": "attr", "sample_type": "IP|TID|TIME", "sample_id_all": 1, "ids": [7]}


def without_placement(lines):
    """A pipe has its tracing data as a record, and the index of AUX data is filled in later."""
    kept = Counter()
    for line in lines:
        label = label_of(line).replace("HEADER_TRACING_DATA", "TRACING_DATA")
        if label not in ("header", "TRACING_DATA", "HEADER_AUXTRACE", "FEATURE"):
            fields = {k: v for k, v in line.items() if k not in ("inside", "file", "as_record")}
            kept[json.dumps(fields, sort_keys=True)] += 1
    return kept


def test_the_generator_states_what_the_checker_dumps_of_every_valid_file(engine):
    files = [f for f in engine.prepare_all(CASES) if f.truth.stated and f.info.class_ == "valid"]
    differing = [
        file.path.name
        for file in files
        if without_placement(file.truth.text_form()) != without_placement(programs.dump(file.path))
    ]
    assert len(files) > 200
    assert differing == []


@pytest.mark.parametrize(
    ("case", "label", "path"),
    [
        ("fields-header", "HEADER_NRCPUS", ()),
        ("fields-header", "HEADER_CLOCK_DATA", ()),
        ("fields-header", "HEADER_CACHE", ("caches",)),
        ("fields-records", "MMAP2", ()),
        ("fields-records", "FORK", ()),
        ("fields-records", "FORK", ("sample_id",)),
        ("fields-new-samples", "SAMPLE", ("weight_struct",)),
    ],
)
def test_a_lines_numbers_differ_from_each_other_and_from_zero(engine, case, label, path):
    file = engine.prepare(next(each for each in CASES if each.id == case), "file")
    holder = next(holders([line for line in file.truth.lines if label_of(line) == label], path))
    numbers = [
        value
        for key, value in holder.items()
        if isinstance(value, int) and key not in ("misc", "event", "identifier", "version")
    ]
    assert len(set(numbers) - {0}) == len(numbers) > 1


def record(name, time, pid=10, tid=10, **fields):
    line = {"kind": "record", "name": name, "pid": pid, "tid": tid, **fields}
    if name == "SAMPLE":
        return line | {"time": time}
    return line | {"sample_id": {"pid": pid, "tid": tid, "time": time}}


def mapping(time, filename, start, length):
    return record("MMAP2", time, start=start, len=length, pgoff=0x500, prot=5, filename=filename)


def resolve(data, *lines):
    assemble([ATTR, *lines], data)
    return resolved_samples(comparable(programs.dump(data)), Program())


def test_a_name_belongs_to_its_thread_from_its_time_on(data):
    samples = resolve(
        data,
        record("COMM", 1, comm="main"),
        record("COMM", 2, tid=11, comm="worker"),
        record("SAMPLE", 9, tid=11),
        record("COMM", 5, tid=11, comm="renamed"),
        record("SAMPLE", 3, tid=11),
        record("SAMPLE", 6),
    )
    assert [(each["time"], each["comm"]) for each in samples] == [
        (3, "worker"),
        (6, "main"),
        (9, "renamed"),
    ]


def test_a_later_mapping_hides_only_what_it_overlaps_and_a_child_keeps_its_copy(data):
    samples = resolve(
        data,
        mapping(1, "/wide", 0x1000, 0x3000),
        record("FORK", 2, pid=20, tid=20, ppid=10, ptid=10),
        mapping(3, "/narrow", 0x2000, 0x1000),
        record("SAMPLE", 4, ip=0x2010),
        record("SAMPLE", 5, ip=0x3010),
        record("SAMPLE", 6, pid=20, tid=20, ip=0x2010),
    )
    assert [(each["dso"], each["dso_offset"]) for each in samples] == [
        ("/narrow", 0x510),
        ("/wide", 0x2510),
        ("/wide", 0x1510),
    ]


def test_counters_are_running_totals_that_are_scaled_to_the_time_enabled(data):
    def interval(value, enabled, running):
        stat = {"id": 7, "val": value, "ena": enabled, "run": running}
        return [
            {"kind": "record", "name": "STAT", **stat},
            {"kind": "record", "name": "STAT_ROUND"},
        ]

    threads = {"kind": "record", "name": "THREAD_MAP", "entries": [{"pid": 10}]}
    scale = {"kind": "record", "name": "STAT_CONFIG", "data": [{"tag": "SCALE", "val": 1}]}
    assemble([ATTR, threads, scale, *interval(100, 10, 10), *interval(130, 30, 20)], data)
    lines = comparable(programs.dump(data))
    assert len(records(lines, "STAT")) == 2
    assert [count.value for count in counts(lines)] == [100, 60]
