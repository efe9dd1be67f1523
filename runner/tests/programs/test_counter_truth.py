"""What the counters of `perf stat record` add up to, whatever their writer made of the CPU."""

import pytest

from commands import convert
from perfcompat import programs
from perfcompat.truth import counters
from perfcompat.truth.lines import comparable, records
from support import RECORDINGS, assemble, named


def lines_of(path):
    return comparable(programs.dump(path))


def counts_of(path, lines):
    meaning = programs.check(path, "--values")
    return counters.counts(lines, cpu_is_index=meaning["stat_cpu_is_index"])


def cpus_in(path):
    return {count.cpu for count in counts_of(path, lines_of(path))}


def test_the_cpu_is_the_same_whether_it_was_written_as_an_index_or_a_number():
    old, new = RECORDINGS / "5.10.stat.data", RECORDINGS / "6.12.stat.data"
    assert [records(lines_of(path), "STAT")[0]["cpu"] for path in (old, new)] == [0, -1]
    assert cpus_in(old) == cpus_in(new) == {-1}


def test_a_cpu_beyond_the_topology_has_no_core():
    path = RECORDINGS / "6.12.stat.data"
    lines = lines_of(path)
    assert "core" in counters.aggregations(lines, counts_of(path, lines))
    records(lines, "STAT")[0]["cpu"] = 4000
    assert "core" not in counters.aggregations(lines, counts_of(path, lines))


@pytest.mark.parametrize("target", ["5.10", "5.15", "6.1"])
def test_a_counter_of_a_task_is_on_no_cpu_in_a_copy_for_an_older_perf(tmp_path, target):
    """The copy's index 0 is also the number of one of the event's own CPUs."""
    convert(RECORDINGS / "7.3.stat.data", target)
    assert cpus_in(tmp_path / "out.data") == {-1}


def test_a_recent_perf_can_bind_the_counter_of_a_task_to_cpu_0(data):
    lines = programs.dump(RECORDINGS / "7.3.stat.data")
    named(lines, "STAT")[0]["cpu"] = 0
    assemble(lines, data)
    assert cpus_in(data) == {0}
