"""What the counters of `perf stat record` add up to, whatever their writer made of the CPU."""

import pytest

from commands import convert
from perfcompat import programs
from perfcompat.truth import counters
from perfcompat.truth.lines import comparable, records
from support import RECORDINGS, assemble, named


def lines_of(release):
    return comparable(programs.dump(RECORDINGS / f"{release}.stat.data"))


def counts_of(release, lines):
    meaning = programs.check(RECORDINGS / f"{release}.stat.data", "--values")
    return counters.counts(lines, cpu_is_index=meaning["stat_cpu_is_index"])


def test_the_cpu_is_the_same_whether_it_was_written_as_an_index_or_a_number():
    old, new = lines_of("5.10"), lines_of("6.12")
    assert [records(lines, "STAT")[0]["cpu"] for lines in (old, new)] == [0, -1]
    assert {count.cpu for count in counts_of("5.10", old) + counts_of("6.12", new)} == {-1}


def test_a_cpu_beyond_the_topology_has_no_core():
    lines = lines_of("6.12")
    assert "core" in counters.aggregations(lines, counts_of("6.12", lines))
    records(lines, "STAT")[0]["cpu"] = 4000
    assert "core" not in counters.aggregations(lines, counts_of("6.12", lines))


def cpus_in(path):
    is_index = programs.check(path, "--values")["stat_cpu_is_index"]
    counts = counters.counts(comparable(programs.dump(path)), cpu_is_index=is_index)
    return {count.cpu for count in counts}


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
