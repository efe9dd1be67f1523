"""Real recordings whose bytes mean something else to another release keep their meaning."""

import re
from pathlib import Path

import pytest

from commands import apply_fix, convert, explain
from perfcompat.writing.kinds import KINDS
from real_perf import SPIN, perf, record, run_perf, script_lines
from support import dump, generate, is_in_share, lines_of, listing, named, run, run_tool

THREADS = b"""
#include <pthread.h>
void *slow(void *p) { for (volatile int i = 0; i < 60000000; i++); return p; }
void quick(void) { for (volatile int i = 0; i < 20000000; i++); }
int main() { pthread_t t; pthread_create(&t, 0, slow, 0); quick(); return pthread_join(t, 0); }
"""


def stat_record(series, options, path):
    words = ["stat", "record", "-e", "page-faults", *options.split(), "-o", path, "true"]
    if run_perf(series, *words, home=path.parent).returncode:
        pytest.skip(f"perf {series} cannot count with {options} here")


def stat_rows(series, path, home):
    """The label of each row, if it has one, and its count."""
    report = run_perf(series, "stat", "-x;", "report", "-i", path, home=home, status=0).err
    return re.findall(r"^(?:([A-Z][\w-]+);(?:\d+;)?)?(\d+);;page-faults", report, re.MULTILINE)


def test_each_threads_counts_give_the_same_periods(tmp_path, data):
    record("7.3", "-e {cpu-clock,task-clock}:Su", data, THREADS)
    convert(data, "6.12")
    fields = ("-F", "tid,time,period,event")
    periods = script_lines("7.3", data, tmp_path, *fields)
    assert len({line.split()[0] for line in periods}) == 2
    assert script_lines("6.12", "out.data", tmp_path, *fields) == periods


@pytest.mark.parametrize(
    ("writer", "options", "target"),
    [
        ("6.1", "", "5.10"),
        ("6.12", "-C 1 -A", "5.10"),
        ("6.12", "-a --per-core", "6.1"),
        ("6.1", "-a --per-core", "6.12"),
    ],
)
def test_counters_keep_their_counts_and_rows(tmp_path, data, writer, options, target):
    stat_record(writer, options, data)
    convert(data, perf(target).model)
    assert stat_rows(target, "out.data", tmp_path) == stat_rows(writer, data, tmp_path) != []
    run_perf(target, "script", "-i", "out.data", home=tmp_path, status=0)


def test_another_aggregation_is_no_reading(tmp_path, data):
    stat_record("6.1", "-a --per-core", data)
    assert stat_rows("6.12", data, tmp_path) != stat_rows("6.1", data, tmp_path)
    assert re.search(
        r"6.5 to [^:]* will show wrong values \(in perf stat report, but not",
        explain(data, status=0),
    )
    assert "Fix: " in explain(data, "--reader", perf("6.12").path, status=1)


def test_a_pipe_that_only_report_fails_on_is_cured(tmp_path, data):
    record("7.3", "-g -o -", data)
    text = explain(data, "--reader", perf("6.12").path, status=1)
    assert "perf script read the file, but perf report" in text
    apply_fix(text)
    [fixed] = tmp_path.glob("perf.for-*")
    assert "work" in run_perf("6.12", "report", "--stdio", "-i", fixed, home=tmp_path).out


def test_two_programs_at_one_path_keep_their_functions(tmp_path, data):
    for name in ("first", "second"):
        run("cc", f"-Dwork={name}", "-x", "c", "-o", name, "-", input=SPIN, status=0)
        run_perf("7.3", "buildid-cache", "-a", name, home=tmp_path, status=0)
    script = "for p in first second; do rm -f app; cp $p app; ./app; done"
    words = ["record", "-N", "--no-bpf-event", "-e", "cpu-clock:u", "-o", data, "sh", "-c", script]
    if run_perf("7.3", *words, home=tmp_path).returncode:
        pytest.skip("perf cannot record here")
    assert "has several build ids" in convert(data, perf("5.10").model).out

    def functions(series, path):
        lines = script_lines(series, path, tmp_path, "-F", "time,ip,sym")
        return [line.split()[::2] for line in lines if line.endswith(("first", "second"))]

    assert {name for _, name in functions("7.3", data)} == {"first", "second"}
    assert functions("5.10", "out.data") == functions("7.3", data)


def test_lost_samples_are_counted_once(tmp_path, data):
    record("7.3", "-c 20000 -m 1 -g", data)
    report = run_perf("7.3", "report", "--stdio", "-i", data, home=tmp_path).out
    lost = int(re.search(r"Total Lost Samples: (\d+)", report)[1])
    if not lost:
        pytest.skip("no sample was lost")
    assert re.search(f" {lost} (sample|record)s? lost", explain(data, status=0))


def test_the_first_weight_stays(tmp_path, data):
    generate("--sample-type weight_struct", data)
    convert(data, "5.10", "--allow-loss")
    shown = script_lines("5.10", "out.data", tmp_path, "-G", "-F", "weight")
    assert shown == sorted(str(row["weight"]) for row in listing(data))


def test_deferred_call_chains_are_merged(tmp_path, data):
    generate("--deferred --symfs symfs", data)
    assert "user call chain merged" in convert(data, "6.12").out
    assert not named(lines_of(dump("out.data")), "CALLCHAIN_DEFERRED")
    fields = ("--symfs", Path("symfs").absolute(), "--no-inline", "-F", "tid,time,ip,sym")
    merged = script_lines("7.3", data, tmp_path, *fields)
    assert any("main" in line for line in merged)
    assert script_lines("6.12", "out.data", tmp_path, *fields) == merged


def test_every_kind_of_recording_shows_the_same_after_converting(tmp_path):
    readers = ("--writer", perf("7.3").info.name, "--target", perf("6.12").info.name)
    kinds = [f"--kind={kind}" for kind in KINDS if is_in_share(kind)]
    done = run_tool("conversions/conversions.py", *readers, *kinds)
    if "permission to record" in done.err:
        pytest.skip("perf cannot record here")
    # Only this kind has intervals, which the target adds up.
    refused = re.findall(r"^Refused, (\S+)", done.out, re.MULTILINE)
    assert (done.returncode, set(refused) - {"stat-threads"}) == (0, set()), done.out
