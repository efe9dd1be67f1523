"""What the counters of `perf stat record` add up to, whatever their writer made of the CPU."""

from perfcompat import programs
from perfcompat.truth import counters
from perfcompat.truth.lines import comparable, records
from support import RECORDINGS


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
