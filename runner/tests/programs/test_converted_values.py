"""convert compares what input and output mean, so a copy with other values does not pass."""

import pytest

from commands import convert
from perfcompat import converting, programs
from perfcompat.corpus.cases import load_cases
from support import assemble, dump, generate, lines_of, listing, named

CASES = {case.id: case for case in load_cases()}


@pytest.mark.parametrize(
    ("name", "key", "value", "kind"),
    [
        ("SAMPLE", "period", 7, "period"),
        ("SAMPLE", "weight", 7, "weight"),
        ("SAMPLE", "ip", "0x7", "ip"),
        ("SAMPLE", "callchain", ["0x7"], "callchain"),
        ("COMM", "comm", "other", "tasks"),
        ("MMAP2", "filename", "/other", "mappings"),
        ("MMAP2", "build_id", "07" * 20, "build ids"),
    ],
)
def test_one_altered_value_is_named(data, name, key, value, kind):
    generate("--writer 7.3 --sample-type weight,callchain", data)
    lines = lines_of(dump(data))
    assemble(lines, "same.data")
    assert converting.differing_values(data, "same.data", "7.3") == []
    named(lines, name)[0][key] = value
    assemble(lines, "other.data")
    assert kind in converting.differing_values(data, "other.data", "7.3")


@pytest.mark.parametrize(
    ("case", "model", "kind"),
    [
        ("thread-counts", "6.12", "period"),
        ("off-cpu", "6.12", "tid"),
        ("counters-by-core-6.12", "6.1", "aggregation"),
        ("deferred-chains", "6.12", "callchain"),
    ],
)
def test_the_same_bytes_can_mean_something_else(tmp_path, engine, case, model, kind):
    path = engine.prepare(CASES[case], "file").path
    assert kind in converting.differing_values(path, path, model)
    assert "LOSS" not in convert(path, model).out
    assert converting.differing_values(path, "out.data", model) == []


def test_a_conversion_that_alters_a_value_is_refused(tmp_path, data, monkeypatch):
    generate("", data)
    lines = lines_of(dump(data))
    named(lines, "SAMPLE")[3]["period"] += 1
    assemble(lines, "altered.data")
    sound = programs.generate
    monkeypatch.setattr(
        programs, "generate", lambda _from, _path, *rest: sound("--from", "altered.data", *rest)
    )
    with pytest.raises(programs.RefusedError, match=r"the original holds \(affected: period"):
        converting.convert(data, "6.1", tmp_path / "draft")


def test_branch_counters_follow_the_group(tmp_path, engine):
    path = engine.prepare(CASES["branch-counters-of-group"], "file").path
    convert(path, "6.1", "--allow-loss")
    assert listing(path)[0]["weight"] == listing("out.data", "--as", "6.1")[0]["weight"] == 640


def test_totals_that_an_old_perf_would_scale_otherwise_are_a_loss(tmp_path, engine):
    path = engine.prepare(CASES["counters-multiplexed"], "file").path
    assert "gives a different total" in convert(path, "6.1", status=1).err
    assert "LOSS: perf stat report in 6.1" in convert(path, "6.1", "--allow-loss").out
    assert "LOSS" not in convert(path, "6.12").out
    # With equal shares both orders give one total, even though perf rounds each counter.
    lines = lines_of(dump(path))
    for counter in (line for line in lines if "run" in line):
        counter["run"] = 300
    assemble(lines, "even.data")
    assert "LOSS" not in convert("even.data", "6.1").out
